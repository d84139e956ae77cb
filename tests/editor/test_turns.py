"""Slow work is spread over turns of the event loop, so that input is handled in between."""

import gc
import weakref
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication

from weldline.editor.state import beat
from weldline.editor.widgets import collector
from weldline.render.gl import progressive_renderer


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(beat, "perf_counter", lambda: now[0])
    monkeypatch.setattr(beat.BeatTimer, "_last_overdue", 0.0)
    return now


@pytest.mark.parametrize(("seconds", "turns"), [(0.001, [0, 0, 0]), (0.05, [0, 1, 2])])
def test_slow_views_each_get_a_turn_and_quick_ones_share_it(qapp, clock, seconds, turns):
    owner, fired, turn = QObject(), [], 0

    def work():
        fired.append(turn)
        clock[0] += seconds

    timers = [beat.BeatTimer(owner) for _ in range(3)]
    for timer in timers:
        timer.due.connect(work)
        timer.await_turn()
    while turn < 4:
        for timer in [each for each in timers if each.isActive()]:
            timer.stop()
            timer.timeout.emit()
        turn += 1
    assert fired == turns


def test_a_stream_of_slow_input_cannot_stop_a_view(qapp, clock):
    timer, fired = beat.BeatTimer(owner := QObject()), []
    timer.due.connect(lambda: fired.append(owner))
    for _ in range(6):
        timer.await_turn()
        clock[0] += 1
        QApplication.processEvents()
    assert fired


def test_views_that_slow_frames_have_kept_waiting_do_not_all_go_in_one_turn(qapp, clock):
    owner, fired = QObject(), []
    timers = [beat.BeatTimer(owner) for _ in range(4)]
    for timer in timers:
        timer.due.connect(lambda: fired.append(clock[0]))
        timer.await_turn()
    for _ in range(10):
        clock[0] += 0.05
        for timer in [each for each in timers if each.isActive()]:
            timer.stop()
            timer.timeout.emit()
    assert len(set(fired)) == len(fired) == 4


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collecting(qapp, monkeypatch):
    monkeypatch.setattr(collector, "_REST_MS", 0)
    monkeypatch.setattr(collector, "_MOST_PUT_OFF", 0)
    monkeypatch.setattr(collector, "_BATCH", 0.0)
    made = collector.Collector(qapp)
    yield
    made.deleteLater()
    QApplication.sendPostedEvents(made, QEvent.DeferredDelete)
    gc.unfreeze()
    gc.enable()


def test_new_garbage_goes_between_turns_and_old_garbage_at_a_rest(collecting, qtbot):
    old, kept = Knot(), []
    watched = weakref.ref(old), weakref.ref(Knot())
    for _ in range(4):
        kept += [[] for _ in range(9000)]
        collector.end_turn()
    del old
    collector.end_turn()
    assert [each() is None for each in watched] == [False, True]
    qtbot.waitUntil(lambda: watched[0]() is None)


@pytest.mark.parametrize("reason", ["away", "growth"])
def test_a_search_that_would_be_felt_waits(collecting, qtbot, monkeypatch, reason):
    state = [Qt.ApplicationActive]
    monkeypatch.setattr(
        collector, "QGuiApplication", SimpleNamespace(applicationState=lambda: state[0])
    )
    monkeypatch.setattr(collector, "_SECONDS_A_BLOCK", 1.0)
    watched = weakref.ref((kept := [Knot()])[0])
    for _ in range(4):
        kept += [[] for _ in range(9000)]
        collector.end_turn()
    del kept[0]
    qtbot.wait(50)
    assert watched() is not None
    if reason == "away":
        state[0] = Qt.ApplicationInactive
    else:
        monkeypatch.setattr(collector, "_MOST_GROWTH", -(10**9))
    qtbot.waitUntil(lambda: collector.end_turn() or watched() is None)


def test_a_frame_that_meets_its_shaders_one_by_one_is_shown_whole(user, monkeypatch):
    expected, renderer, shown = user.pixels(), user.canvas._renderer, []
    monkeypatch.setattr(progressive_renderer, "_SHADER_SECONDS", 1)
    renderer._warmed_up.clear()
    renderer._in_software = True
    user.canvas.surface.frame_shown.connect(lambda: shown.append(len(renderer._warmed_up)))
    user.canvas.surface.redraw()
    user.until(lambda: shown)
    assert (user.pixels() == expected).all() and shown[0] == len(renderer._warmed_up) > 4


def test_the_hidden_shot_lets_go_of_the_scene_and_shows_it_again(user):
    user.keys("K")
    user.docks.switch_to("Camera")
    user.wait()
    shot = user.docks.shot
    before = user.pixels(shot)
    user.docks.switch_to("Analyse")
    user.wait()
    assert user.docks.shot is None and not shot.display.scene.objects
    assert not shot._renderer._uploaded
    user.docks.switch_to("Camera")
    user.wait()
    assert user.docks.shot is shot and (user.pixels(shot) == before).all()
