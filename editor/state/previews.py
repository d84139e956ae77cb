"""Keeps a drag quick, however much work each of its steps would be."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QObject, QTimer, Signal

from ...model import Scene, WeldlineError
from ...model.evaluation.evaluator import Evaluator, evaluate
from ..widgets.job import POLL_MS, started
from .effort import is_slow_to_plan, made_ready, recompiles


def tried(edit: Callable[[Scene], Scene], before: Scene) -> Scene:
    """An edited scene whose set duration has not grown yet, if finding that out would be slow."""
    # How far the laps of a loop are turned into keys depends on the duration.
    loops = any(track.loop for obj in before for track in obj.tracks.values())
    if before.end is None or loops or not any(map(is_slow_to_plan, before)):
        return edit(before)
    edited = edit(endless := before.changed(end=None))
    return before if edited is endless else edited.changed(end=edited.end or before.end)


def quick_evaluator(before: Scene, edited: Scene) -> Evaluator | None:
    """How a step of a drag plays, or None if that cannot be known at once.

    A slow timing or aim stays as it was until the release, unless it is what is being edited.
    """
    slow = [obj.name for obj in edited if is_slow_to_plan(obj)] if edited is not before else []
    for name in slow:
        old, new = before.by_name.get(name), edited[name]
        if not old or (old.timing, old.limits, old.aim) != (new.timing, new.limits, new.aim):
            return None
    if recompiles(before, edited):
        return None
    previous = evaluate(before)
    return Evaluator(edited, previous, draft=slow) if slow else evaluate(edited, previous)


class LatePreview(QObject):
    """Works out slow steps of a drag on another thread. Only the newest waits for its turn."""

    ready = Signal(Scene)
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: Scene | None = None
        self._running: Future[Scene] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._go_on)

    def offer(self, scene: Scene) -> None:
        """Send a scene to `ready` once it is worked out, unless a newer one overtakes it."""
        self._waiting = scene
        if not self._timer.isActive():
            self._timer.start()

    def stop(self) -> None:
        """Nothing more will come."""
        self._waiting = self._running = None
        self._timer.stop()

    def _go_on(self) -> None:
        if (running := self._running) and running.done():
            self._running = None
            try:
                self.ready.emit(running.result())
            except WeldlineError as error:
                self.refused.emit(str(error))
        if self._running is None and (scene := self._waiting):
            self._waiting, self._running = None, started(lambda: made_ready(scene))
        if self._running is None:
            self._timer.stop()
