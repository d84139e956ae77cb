"""Collects cyclic garbage on the window's thread, at moments when the pause is not felt.

PySide destroys a Qt object on whichever thread collects its Python wrapper, and Qt crashes if that
is a worker. So automatic collection is off in the editor.
"""

import gc
from time import thread_time

from PySide6.QtCore import QAbstractEventDispatcher, QCoreApplication, QObject, QTimer

# A search takes about a microsecond for each object. The middle generation is searched before it
# outgrows the first count. The oldest is due at the second, and cannot wait past the third.
_MIDDLE_DUE, _OLDEST_DUE, _OLDEST_URGENT = 8_000, 5_000, 2_000_000  # objects that have joined it
_IDLE_TURN, _SLOW_TURN = 0.002, 0.02  # seconds of processor time
_MOST_PUT_OFF = 5  # turns
_REST_MS = 2000


class Collector(QObject):
    """Searches new objects in small steps between turns, and all objects when the user rests."""

    def __init__(self, application: QCoreApplication) -> None:
        super().__init__(application)
        gc.disable()
        gc.freeze()  # The modules hold no garbage, and searching them would stall frames.
        self._in_middle = self._in_oldest = self._put_off = 0
        self._last_turn = thread_time()
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._collect_all)
        QAbstractEventDispatcher.instance().aboutToBlock.connect(self.end_turn)

    def end_turn(self) -> None:
        """Collect what is due. After a slow turn that would add to the wait, so it is put off."""
        took = thread_time() - self._last_turn
        is_put_off = took > _SLOW_TURN and self._put_off < _MOST_PUT_OFF
        self._put_off = self._put_off + 1 if is_put_off else 0
        if not is_put_off:
            self._collect_new()
        if self._in_oldest > _OLDEST_DUE and (took > _IDLE_TURN or not self._rest.isActive()):
            self._rest.start()
        self._last_turn = thread_time()

    def _collect_new(self) -> None:
        if self._in_oldest > _OLDEST_URGENT:
            self._collect_all()
        elif self._in_middle > _MIDDLE_DUE:
            searched = self._in_middle + gc.get_count()[0]
            self._in_oldest += searched - gc.collect(1)
            self._in_middle = 0
        elif (new := gc.get_count()[0]) > gc.get_threshold()[0]:
            self._in_middle += max(new - gc.collect(0), 0)

    def _collect_all(self) -> None:
        self._rest.stop()
        self._in_middle = self._in_oldest = 0
        gc.collect()


def end_turn() -> None:
    """For a loop that handles events by hand, of whose turns Qt does not tell."""
    if (application := QCoreApplication.instance()) and (found := application.findChild(Collector)):
        found.end_turn()
