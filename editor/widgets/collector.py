"""Collects cyclic garbage on the window's thread, at moments when the pause is not felt.

PySide destroys a Qt object on whichever thread collects its Python wrapper, and Qt crashes if that
is a worker. So automatic collection is off in the editor.
"""

import gc
from sys import getallocatedblocks
from time import perf_counter, thread_time

from PySide6.QtCore import QAbstractEventDispatcher, QCoreApplication, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

# Python's count of new objects is less those freed, so a search's own time tells their number.
_BATCH = 0.006  # seconds spent on new objects, after which those that are left are searched again
_LONGEST_GAP = 0.03  # seconds between two searches of new objects, of which a job makes many
_SECONDS_A_BLOCK = 3e-7  # of a full search, roughly, for each block of Python's memory
_UNFELT = 0.08  # seconds. A longer search waits until the user is in another program.
_MOST_GROWTH = 20_000_000  # blocks, or over a gigabyte, after which it cannot wait
_IDLE_TURN, _SLOW_TURN = 0.002, 0.02  # seconds of processor time
_MOST_PUT_OFF = 2  # turns
_REST_MS = 5000  # for which the window must have been idle, before a full search


class Collector(QObject):
    """Searches new objects in small steps between turns, and all objects when the user rests."""

    def __init__(self, application: QCoreApplication) -> None:
        super().__init__(application)
        gc.disable()
        gc.freeze()  # The modules hold no garbage, and searching them would stall frames.
        self._in_middle, self._has_old, self._put_off = 0.0, False, 0
        self._searched = perf_counter()
        self._frozen = self._surviving = getallocatedblocks()
        self._last_turn = thread_time()
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._use_rest)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self.end_turn)

    def end_turn(self) -> None:
        """Collect what is due. After a slow turn that would add to the wait, so it is put off."""
        took = thread_time() - self._last_turn
        is_put_off = took > _SLOW_TURN and self._put_off < _MOST_PUT_OFF
        self._put_off = self._put_off + 1 if is_put_off else 0
        if not is_put_off:
            self._collect_new()
        if self._has_old and (took > _IDLE_TURN or not self._rest.isActive()):
            self._rest.start(_REST_MS)
        self._last_turn = thread_time()

    def _collect_new(self) -> None:
        is_due = (
            gc.get_count()[0] > gc.get_threshold()[0]
            or perf_counter() > self._searched + _LONGEST_GAP
        )
        if self._in_middle > _BATCH:
            gc.collect(1)
            self._in_middle, self._has_old = 0.0, True
            if getallocatedblocks() > 2 * self._surviving + _MOST_GROWTH:
                self._collect_all()
        elif is_due:
            start = thread_time()
            gc.collect(0)
            self._in_middle += thread_time() - start
            self._searched = perf_counter()

    def _use_rest(self) -> None:
        """Scenes hold no cycles and are freed without a search, so a long one finds little."""
        is_away = QGuiApplication.applicationState() != Qt.ApplicationState.ApplicationActive
        if is_away or (getallocatedblocks() - self._frozen) * _SECONDS_A_BLOCK < _UNFELT:
            self._collect_all()

    def _collect_all(self) -> None:
        self._rest.stop()
        gc.collect()
        self._in_middle, self._has_old, self._surviving = 0.0, False, getallocatedblocks()


def end_turn() -> None:
    """For a loop that handles events by hand, of whose turns Qt does not tell."""
    if (application := QCoreApplication.instance()) and (found := application.findChild(Collector)):
        found.end_turn()
