from collections import Counter
from pathlib import Path

from PySide6.QtWidgets import QTextBrowser

from weldline.editor import actions
from weldline.editor.window.controls_sheet import controls_markdown

IN_MENUS = list(actions.actions_in(actions.MENU_BAR))


def test_no_two_commands_share_an_id_or_a_key():
    names = Counter(name for action in IN_MENUS for name in (action.id, *action.keys))
    assert names.most_common(1)[0][1] == 1


def test_every_tool_has_an_icon_and_is_in_a_menu_too():
    for tool in actions.actions_in((*actions.TOOLS, *actions.PLAYBACK, *actions.KEYING)):
        assert tool in IN_MENUS
        assert tool.icon or tool.live_icon


def test_the_manual_lists_the_controls_that_there_are():
    page = Path(__file__).parents[3] / "docs" / "controls.md"
    assert page.read_text(encoding="utf-8") == controls_markdown(), "run scripts/make_docs.py"


def test_f1_shows_the_controls(user):
    user.keys("F1")
    assert "Ctrl+Shift+Z" in user.window.findChild(QTextBrowser).toPlainText()
