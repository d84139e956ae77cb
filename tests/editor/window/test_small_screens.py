"""The window and its dialogs fit a screen of 960 by 540."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QDialog, QLabel

from weldline.editor.widgets.form_dialog import FormDialog
from weldline.model import Scene, SceneObject, TrackId, edits

SMALL = QRect(0, 0, 960, 540)
BELOW_THE_TITLE = SMALL.adjusted(0, 24, 0, 0)


@pytest.fixture
def shrink(monkeypatch):
    return lambda: monkeypatch.setattr(QScreen, "availableGeometry", lambda _: SMALL)


def test_a_layout_from_a_larger_screen_fits(user, shrink):
    user.docks.tables.setFloating(True)
    user.docks.tables.setGeometry(1300, 200, 500, 800)
    user.window.resizeDocks([user.docks.inspector], [800], Qt.Horizontal)
    user.wait()
    user.window.close()
    user.finish()
    shrink()
    user.start()
    assert not user.docks.tables.isFloating()
    assert user.canvas.width() > 350
    # A window manager maximises it to the real screen, which is not the small one.
    size = user.window.normalGeometry().size()
    assert size.isValid() and size.boundedTo(BELOW_THE_TITLE.size()) == size


def test_the_fullest_window_fits(user):
    scene = Scene((SceneObject("A camera with a very long name " * 4, kind="camera"),))
    name = scene.objects[0].name
    for channel in ("position", "rotation", "scale", "colour", "field_of_view"):
        scene = edits.set_key(scene, TrackId(name, channel), 1.0)
    user.load(scene)
    user.workspace.notice.emit("Import", ["Something was left out of the file, and why. " * 3] * 6)
    user.keys("G")
    needed = user.window.minimumSizeHint()
    assert needed.boundedTo(BELOW_THE_TITLE.size()) == needed


@pytest.mark.parametrize(
    "menus", [("Help", "Mouse"), ("Path", "Presets", "Helix"), ("Motion", "Fit")]
)
def test_dialogs_fit(user, shrink, menus):
    shrink()
    user.pick(*menus)
    (dialog,) = [each for each in user.window.findChildren(QDialog) if each.isVisible()]
    user.wait()
    assert BELOW_THE_TITLE.height() >= dialog.height()
    dialog.reject()


def test_a_form_that_grows_too_tall_scrolls(user, shrink):
    shrink()
    dialog = FormDialog(user.window, "Form", "Go")
    dialog.show()
    for row in range(40):
        dialog.form.add("Row", QLabel(str(row)))
    user.until(lambda: dialog.height() > 400)
    assert BELOW_THE_TITLE.contains(dialog.geometry())
    assert dialog.rect().contains(
        dialog.accept_button.mapTo(dialog, dialog.accept_button.rect().bottomRight())
    )
    dialog.reject()
