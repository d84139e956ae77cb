import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QToolButton

from weldline.editor.panels.timeline.transport import NARROWEST
from weldline.model import Mode, edits


def after(user, seconds):
    now, time = user.clock.now() + seconds, user.clock.time
    user.clock.now = lambda: now
    user.until(lambda: user.clock.time != time)
    return user.clock.time


def box(user, start, stop):
    user.drag(user.on_timeline(start, 0), user.on_timeline(stop, 1), on=user.docks.timeline)


def test_a_box_across_rows_moves_scales_and_deletes_as_one(user):
    timeline, before = user.docks.timeline, user.scene
    box(user, 1.9, 2.8)
    user.drag(user.on_timeline(2.5, 0), user.on_timeline(2.7, 0), on=timeline)
    assert (user.path.times[2], user.spin.times[1]) == (2.7, 2.4)
    grip = user.on_timeline(2.7, 0) + (12, 0)
    user.move(grip, on=timeline)
    assert "scales" in user.status
    user.drag(grip, user.on_timeline(3.0, 0) + (12, 0), on=timeline)
    assert (user.path.times[2], user.spin.times[1]) == (3.0, 2.4)
    user.click(user.on_timeline(2.4, 1), "right", on=timeline)
    user.pick("Linear")
    user.activate()
    assert user.path.mode(2) == user.spin.mode(1) == Mode.LINEAR
    user.keys("Del")
    assert (len(user.path), len(user.spin)) == (6, 3)
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert user.scene is before


def test_pushing_takes_later_keys_along_and_esc_drops_it(user):
    timeline, before, times = user.docks.timeline, user.scene, user.path.times
    user.keys("Shift+P")
    user.press(user.on_timeline(2.5, 0), on=timeline)
    user.move(user.on_timeline(4.5, 0), on=timeline)
    assert np.allclose(user.path.times - times, [0, 0, 2, 2, 2, 2, 2])
    assert (user.spin.times[1], user.spin.times[-1]) == (2.2, 8.5)
    user.keys("Esc")
    user.release(user.on_timeline(4.5, 0), on=timeline)
    assert user.scene is before


def test_the_keyboard_selects_moves_and_scales(user):
    user.go_to(2.0)
    user.keys("Ctrl+]", "Alt+Right", "Alt+Right", "Alt+Right")
    assert np.allclose([user.path.times[1], user.spin.times[1]], [1.6, 2.3])
    user.keys("Alt+Up")
    assert user.scene.stop == pytest.approx(6.6 + 1 / 30)
    user.keys("Alt+Down", "Alt+S")
    dialog = QApplication.activeModalWidget()
    user.until(lambda: isinstance(QApplication.focusWidget(), QLineEdit))
    user.write("200")
    dialog.accept_button.click()
    assert user.scene.stop == pytest.approx(2.3 + 2 * 4.3)


def test_a_timed_key_follows_the_pointer_where_it_plays(user):
    user.workspace.apply("Reverse", lambda scene: edits.set_timing(scene, "Cube", reverse=True))
    user.drag(user.on_timeline(4.3, 1), user.on_timeline(5.0, 1), on=user.docks.timeline)
    assert user.workspace.times_of("rotation")[1] == pytest.approx(5.0)


def test_a_range_plays_there_and_back_at_a_speed(user):
    start = user.on_timeline(0) + (-5, 7)
    user.drag(start, user.on_timeline(1) + (-5, 7), on=user.docks.timeline)
    user.go_to(3.0)
    user.keys("]", "Shift+Left", "Shift+L", "Shift+Up")
    assert (user.clock.range, user.read("Playback speed")) == ((1, 3), 2)
    user.clock.now = lambda: 100.0
    user.keys("Space")
    assert [after(user, each) for each in (0.5, 0.75, 0.5, 0.75)] == [2, 2.5, 1.5, 2]
    user.keys("Alt+L")
    assert (after(user, 60), user.clock.playing) == (1, False)
    user.pick("Motion", "Play Range", "Clear")
    assert user.clock.range == (0, 6.5)


def test_the_transport_bar_fits_at_every_width(user):
    bar = user.docks.transport
    for width in (NARROWEST, 731, 891, 950):
        bar.setFixedWidth(width)
        user.wait()
        assert bar.layout().minimumSize().width() <= width
    assert user.find("Ping-Pong", QToolButton)
