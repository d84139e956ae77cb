"""Keeps a drag quick, however much work each of its steps would be."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from ...model import Scene, WeldlineError
from ...model.scene.binding import drafted
from ..widgets.job import POLL_MS, started
from .effort import is_slow_to_plan, made_ready, recompiles


def tried(edit: Callable[[Scene], Scene], before: Scene) -> Scene:
    """A set duration does not grow yet, if a slow timing would have to be planned to find out."""
    # How far the laps of a loop are turned into keys depends on the duration.
    loops = any(track.loop for obj in before for track in obj.tracks.values())
    if before.end is None or loops or not any(map(is_slow_to_plan, before)):
        return edit(before)
    edited = edit(endless := replace(before, end=None))
    return before if edited is endless else replace(edited, end=edited.end or before.end)


class Previews(QObject):
    """A slow timing or aim stays as it was until the release. Other slow steps come late."""

    ready = Signal(Scene)
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.latest: Scene | None = None  # as edited, which is what a release keeps
        self.draft: Scene | None = None  # the same, as long as it plays with old layers
        self._waiting: Scene | None = None
        self._running: Future[Scene] | None = None
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._go_on)

    def offer(self, before: Scene, edited: Scene) -> None:
        slow = [each for each in edited if is_slow_to_plan(each)]
        lasting = all(
            each.name in before
            and (old := before[each.name]).timing == each.timing
            and (old.limits, old.aim) == (each.limits, each.aim)
            for each in slow
        )
        if edited is before or (lasting and not recompiles(before, edited)):
            self.drop()
            if slow and edited is not before:
                self.draft = drafted(edited, before, [each.name for each in slow])
            self.latest = edited
            self.ready.emit(self.draft or edited)
        else:
            self.latest = self._waiting = edited
            if not self._timer.isActive():
                self._timer.start()

    def drop(self) -> None:
        self.latest = self.draft = None
        self.stop()

    def stop(self) -> None:
        """Nothing more will come."""
        self._waiting = self._running = None
        self._timer.stop()

    def _go_on(self) -> None:
        """Only the newest step waits for the one that is being worked out."""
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
