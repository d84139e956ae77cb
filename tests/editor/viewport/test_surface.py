"""What the screen itself shows of the viewport's native window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from weldline.editor.viewport import gl_surface, gl_targets


def on_screen(user, widget):
    area = widget.rect().translated(widget.mapTo(user.window, QPoint()))
    image = user.window.screen().grabWindow(user.window.winId(), *area.getRect()).toImage()
    image = image.convertToFormat(QImage.Format_RGBA8888)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    return rows[..., :3].astype(int)


@pytest.fixture(autouse=True)
def screen_can_be_read(qapp):
    if QApplication.platformName() != "xcb":
        pytest.skip("only X11 lets a program read the screen")


def test_the_screen_shows_the_frame_after_a_resize_and_a_menu(user):
    user.window.resize(1200, 760)
    user.idle(50)
    panels = on_screen(user, user.docks.scene_list)
    user.pick("File")
    user.idle(50)
    QApplication.activePopupWidget().close()
    user.idle(50)
    assert np.array_equal(on_screen(user, user.canvas), user.pixels())
    assert np.array_equal(on_screen(user, user.docks.scene_list), panels)


def test_a_view_that_grows_after_a_frame_that_was_never_shown_is_filled(user):
    user.window.resize(1000, 640)
    user.idle(200)
    user.canvas.surface.draw_frame()
    user.window.resize(1300, 800)
    user.idle(200)
    user.wait()
    assert on_screen(user, user.canvas).any(axis=2).mean() > 0.999


@pytest.mark.parametrize("depth_bits", [0, 16])
def test_a_window_with_another_depth_buffer_shows_the_same(user, monkeypatch, depth_bits):
    user.idle(50)
    assert user.canvas.surface._screen._is_direct
    expected, other = on_screen(user, user.canvas), gl_targets.viewport_format()
    other.setDepthBufferSize(depth_bits)
    other.setStencilBufferSize(0)
    user.finish()
    monkeypatch.setattr(gl_targets, "viewport_format", lambda: other)
    user.start()
    user.idle(50)
    assert not user.canvas.surface._screen._is_direct
    assert (np.abs(on_screen(user, user.canvas) - expected).max(axis=2) > 2).mean() < 0.001


def test_the_widget_of_other_systems_shows_the_same_and_takes_a_drag(user, monkeypatch):
    def after_a_drag():
        user.drag(user.weld(2), user.weld(2) + 30)
        assert user.workspace.document.history.undo_label == "Move weld"
        user.idle(50)
        return on_screen(user, user.canvas)

    expected = after_a_drag()
    user.finish()
    monkeypatch.setattr(gl_surface, "target_over", gl_targets.WidgetTarget)
    user.start()
    assert (np.abs(after_a_drag() - expected).max(axis=2) > 2).mean() < 0.001
    assert (np.abs(user.pixels() - expected).max(axis=2) > 2).mean() < 0.001
