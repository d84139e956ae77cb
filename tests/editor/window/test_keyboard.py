"""Everything can be found, named and reached without a mouse."""

import re
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTabBar,
    QToolBar,
    QWidget,
)

from weldline.editor import actions
from weldline.editor.actions.record import Menu
from weldline.editor.panels.inspector.inspector_dock import PAGES
from weldline.editor.widgets.dock import TabbedDock
from weldline.model import Aim, Scene, SceneObject, Spline, Timing, edits
from weldline.render.theme import THEME

CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QSlider, QTabBar)


def menus_in(title, entries):
    yield title, [each for each in entries if each is not None]
    for each in entries:
        if isinstance(each, Menu) and not callable(each.entries):
            yield from menus_in(f"{title} > {each.title}", each.entries)


def test_no_menu_has_an_accelerator_letter_twice():
    clashes = {}
    for root, top in {"Menu bar": actions.MENU_BAR, **actions.CONTEXT_MENUS}.items():
        for title, entries in menus_in(root, top):
            texts = [each.title if isinstance(each, Menu) else each.text for each in entries]
            letters = Counter(re.findall("&(.)", " ".join(texts).replace("&&", "").lower()))
            for letter in (each for each, count in letters.items() if count > 1):
                clashes[title, letter] = [each for each in texts if f"&{letter}" in each.lower()]
    assert not clashes


def controls_in(root):
    """Not the parts of a larger control, which speaks for them."""
    found = [each for each in root.findChildren(QWidget) if isinstance(each, CONTROLS)]
    return [
        each
        for each in found
        if not isinstance(each, QHeaderView)
        and not each.objectName().startswith("qt_")
        and not any(other is not each and other.isAncestorOf(each) for other in found)
        and each.window() is root.window()
    ]


@pytest.fixture
def busy(user):
    """A scene that gives every inspector page something to show."""
    path = Spline.through(range(3), [(0, 0, 0), (2, 1, 0), (4, 0, 2)], "linear")
    camera = SceneObject("Camera", path, kind="camera", aim=Aim(point=(1, 1, 5)), timing=Timing())
    user.load(edits.key_pose(Scene((camera,)), "Camera", 1))
    user.workspace.select("position", [1])
    return user


def test_every_control_has_an_accessible_name(busy):
    for title in PAGES:
        busy.open_page(title)
    nameless = [
        (type(each).__name__, type(each.parent()).__name__)
        for each in controls_in(busy.window)
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ]
    assert not nameless


def tab_round(user):
    user.canvas.setFocus()
    reached = []
    while len(reached) < 200 and user.canvas not in reached:
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        reached.append(QApplication.focusWidget())
    assert user.canvas in reached, f"Tab is trapped in {reached[-1].accessibleName()}"
    return reached


def test_tab_reaches_every_control_of_every_page(busy):
    tabbed = [each for each in busy.docks.all if isinstance(each, TabbedDock)]
    for page in range(max(each.tabs.count() for each in tabbed)):
        for dock in tabbed:
            dock.tabs.setCurrentIndex(page % dock.tabs.count())
        busy.wait()
        reached = tab_round(busy)
        missed = [
            each.accessibleName() or each.text()
            for dock in busy.docks.all
            for each in controls_in(dock)
            if each.isVisible() and each.isEnabled() and each not in reached
            # Tools and close buttons repeat commands that the menus have.
            if not isinstance(each.parent(), QToolBar)
            and not each.accessibleName().startswith("Close ")
        ]
        assert not missed


def search(user, text):
    user.keys("Ctrl+K")
    popup = QApplication.activePopupWidget()
    QTest.keyClicks(popup.field, text)
    rows = [popup.list.topLevelItem(each) for each in range(popup.list.topLevelItemCount())]
    return popup, rows


def test_the_search_takes_words_in_any_order_and_enter_runs_the_best(user):
    popup, rows = search(user, "POSE key")
    assert [rows[0].text(column) for column in range(3)] == ["Key the Pose", "Object", "I"]
    QTest.keyClick(popup.field, Qt.Key_Escape)
    user.activate()
    popup, rows = search(user, "add")
    titles = [row.text(0) for row in rows]
    for _ in range(titles.index("Camera")):
        QTest.keyClick(popup.field, Qt.Key_Down)
    QTest.keyClick(popup.field, Qt.Key_Return)
    user.until(lambda: user.workspace.active.kind == "camera")


def test_the_search_lists_every_command_and_runs_those_of_changing_menus(user):
    popup, rows = search(user, "")
    shown = [
        each
        for each in actions.actions_in(actions.MENU_BAR)
        if user.window.commands[each.id].isVisible()
    ]
    assert len(rows) > len(shown)
    QTest.keyClicks(popup.field, "panels problems")
    QTest.keyClick(popup.field, Qt.Key_Return)
    user.until(lambda: not user.docks.problems.isVisible())


def test_a_command_that_does_not_apply_is_grey_and_does_not_run(user):
    popup, rows = search(user, "redo")
    assert rows[0].foreground(0).color() == QColor(THEME.faint)
    QTest.keyClick(popup.field, Qt.Key_Return)
    assert popup.isVisible() and "does not apply" in popup.footer.text()
    QTest.keyClicks(popup.field, " zzz")
    QTest.keyClick(popup.field, Qt.Key_Return)
    assert "No command" in popup.footer.text()
    popup.close()
