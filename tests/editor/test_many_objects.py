"""With many objects, jobs sum up the selection and keep the history, even within a drag."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from weldline.editor.panels.timeline import group_drags, timeline_mouse
from weldline.editor.panels.timeline.row_keys import row_times, selected_times
from weldline.editor.panels.timeline.rows import SUMMARY
from weldline.editor.widgets import job
from weldline.model import Aim, Scene, SceneObject, Spline
from weldline.model.evaluation import row_sampler


@pytest.fixture
def crowd(user):
    paths = (
        Spline.through([0, 1 + n % 2, 4], [(n, 0, 0), (n, 1, 0), (n, 0, 2)]) for n in range(210)
    )
    user.load(Scene(tuple(SceneObject(f"Cube {n}", path) for n, path in enumerate(paths))))
    return user


def on_summary(user, time):
    timeline = user.docks.timeline
    return np.array([timeline.axis.x_at(time), timeline.rows.summary_top + 9])


def test_a_slow_press_keeps_its_drag(crowd, monkeypatch):
    def slowly(*groups):
        threading.Event().wait(0.1)
        return group_drags.holds_keys(*groups)

    monkeypatch.setattr(job, "_QUIET_SECONDS", 0.02)
    monkeypatch.setattr(timeline_mouse, "holds_keys", slowly)
    crowd.drag(on_summary(crowd, 2), on_summary(crowd, 3), on=crowd.docks.timeline)
    crowd.until(lambda: not crowd.workspace.previewing)
    assert [each.position.times[1] for each in crowd.scene] == pytest.approx([1, 3] * 105)
    assert row_times(crowd.workspace, SUMMARY)[0] == pytest.approx([0, 1, 3, 4])
    assert selected_times(crowd.workspace, SUMMARY)[0] == pytest.approx([3])
    crowd.keys("Ctrl+Z")
    assert row_times(crowd.workspace, SUMMARY)[0] == pytest.approx([0, 1, 2, 4])


def test_a_drag_can_be_cancelled_while_its_press_waits_for_a_job(crowd, monkeypatch):
    timeline, before, blocked = crowd.docks.timeline, crowd.scene, threading.Event()

    def block():
        QApplication.sendEvent(timeline, QEvent(QEvent.WindowBlocked))
        blocked.set()

    def waiting(*_):
        blocked.wait(10)
        return False

    monkeypatch.setattr(timeline_mouse, "holds_keys", waiting)
    crowd.press(on_summary(crowd, 2), on=timeline)
    timer = QTimer(timeline, interval=5)
    timer.timeout.connect(lambda: job.awaits_job() and block())
    timer.start()
    crowd.move(on_summary(crowd, 3), on=timeline)
    timer.stop()
    crowd.release(on_summary(crowd, 3), on=timeline)
    assert blocked.is_set() and crowd.scene is before and not timeline.mouse.is_busy


def test_a_flock_that_takes_several_turns_to_place_plays_and_ends_on_time(user, monkeypatch):
    paths = np.random.default_rng(0).normal(0, 3, (6, 3, 3))
    birds = (
        SceneObject(str(n), Spline.through([0, 30, 60], x), aim=Aim()) for n, x in enumerate(paths)
    )
    user.load(Scene(tuple(birds)))
    user.go_to(20.0)
    expected, shown = user.pixels(), []
    monkeypatch.setattr(row_sampler, "_QUICK_ALONE", 0)
    monkeypatch.setattr("weldline.render.instances._PLACING_SECONDS", -1)
    for name in ("_TURN_SECONDS", "_LEAST_SECONDS"):
        monkeypatch.setattr(f"weldline.editor.viewport.gl_surface.{name}", -2)
    user.canvas.surface.frame_shown.connect(lambda: shown.append(user.canvas.is_late))
    user.clock.play()
    user.until(lambda: len(shown) > 2)
    user.clock.go_to(20.0)
    shown.clear()
    user.until(lambda: shown and not shown[-1])
    assert np.abs(user.pixels() - expected).max(axis=2).mean() < 0.5
