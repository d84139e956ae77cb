"""Collects cyclic garbage on the window's thread, at moments when the pause is not felt.

PySide destroys a Qt object on whichever thread collects its Python wrapper, and Qt crashes if that
is a worker. So automatic collection is off in the editor.
"""

import gc
from time import thread_time

from PySide6.QtCore import QAbstractEventDispatcher, QCoreApplication, QObject, QTimer

_SECONDS_AN_OBJECT = 1e-6  # that a search takes, roughly
# The middle generation is searched once this many objects have joined it, and the oldest is due.
_BATCH = 8_000
_MOST_GROWTH = 2_000_000  # objects that may join the oldest before it must be searched at once
_IDLE_TURN, _SLOW_TURN = 0.002, 0.02  # seconds of processor time
_MOST_PUT_OFF = 5  # turns
# A full collection waits until the window has been idle for this many times its own length, and at
# least these seconds, so that input seldom arrives during one.
_RESTS_A_SEARCH, _LEAST_REST = 100, 2.0


class Collector(QObject):
    """Searches new objects in small steps between turns, and all objects when the user rests."""

    def __init__(self, application: QCoreApplication) -> None:
        super().__init__(application)
        gc.disable()
        gc.freeze()  # The modules hold no garbage, and searching them would stall frames.
        self._in_middle = self._joined = self._survivors = self._put_off = 0
        self._last_turn = thread_time()
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._collect_all)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self.end_turn)

    def end_turn(self) -> None:
        """Collect what is due. After a slow turn that would add to the wait, so it is put off."""
        took = thread_time() - self._last_turn
        is_put_off = took > _SLOW_TURN and self._put_off < _MOST_PUT_OFF
        self._put_off = self._put_off + 1 if is_put_off else 0
        if not is_put_off:
            self._collect_new()
        if self._joined > _BATCH and (took > _IDLE_TURN or not self._rest.isActive()):
            search = (self._survivors + self._joined) * _SECONDS_AN_OBJECT
            self._rest.start(round(1000 * max(_RESTS_A_SEARCH * search, _LEAST_REST)))
        self._last_turn = thread_time()

    def _collect_new(self) -> None:
        if self._joined > _MOST_GROWTH + self._survivors:
            # Most of those that joined may have been freed since, as they were in no cycle.
            self._joined = max(_count_oldest() - self._survivors, 0)
            if self._joined > (_MOST_GROWTH + self._survivors) / 2:
                self._collect_all()
        elif self._in_middle > _BATCH:
            self._joined += self._in_middle + gc.get_count()[0] - gc.collect(1)
            self._in_middle = 0
        elif (new := gc.get_count()[0]) > gc.get_threshold()[0]:
            self._in_middle += max(new - gc.collect(0), 0)

    def _collect_all(self) -> None:
        self._rest.stop()
        gc.collect()
        self._in_middle, self._joined, self._survivors = 0, 0, _count_oldest()


def _count_oldest() -> int:
    return len(gc.get_objects(generation=2))


def end_turn() -> None:
    """For a loop that handles events by hand, of whose turns Qt does not tell."""
    if (application := QCoreApplication.instance()) and (found := application.findChild(Collector)):
        found.end_turn()
