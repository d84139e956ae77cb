"""Flying the view with the keyboard, while the mouse looks around."""

from time import perf_counter

import numpy as np
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QKeyEvent

from ..state.clock import TICK_MS
from ..widgets.keyboard import key_by_place, latin_key
from ..widgets.mouse import Drag, Key, Modifier, Pointer
from .canvas import Canvas

HINT = (
    "W A S D fly  ·  Q and E sink and rise  ·  Drag looks around  ·  Shift is faster  ·  "
    "K keys the camera  ·  Esc lands"
)
# To the right, up in the world, and ahead.
_DIRECTIONS = {
    Key.Key_D: (1, 0, 0),
    Key.Key_A: (-1, 0, 0),
    Key.Key_E: (0, 1, 0),
    Key.Key_Q: (0, -1, 0),
    Key.Key_W: (0, 0, 1),
    Key.Key_S: (0, 0, -1),
}
_LANDING = Key.Key_Escape, Key.Key_Return, Key.Key_Enter
# The speed is in glyph sizes a second, and so crosses any scene in about three seconds.
_SPEED, _SHIFT_FACTOR = 3.5, 3.0
_LONGEST_STEP = 0.1  # seconds, so that a slow frame cannot throw the view far


class Flight(QObject):
    """While it is active, W, A, S, D, Q and E move the view and do not run their commands."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.active = False
        self._canvas, self._held, self._hurried, self._last = canvas, set[Key](), False, 0.0
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._advance)
        canvas.installEventFilter(self)

    def set_active(self, active: bool) -> None:
        """Take off, or land."""
        self.active = active
        self._held.clear()
        self._canvas.setFocus()
        self._canvas.show_caption("Flying" if active else "")
        self._canvas.workspace.hint_changed.emit(HINT if active else "")
        self._canvas.workspace.status_message.emit("")

    def look_around(self, press: Pointer) -> Drag:
        """The drag that turns the view about the eye."""
        last = press.pixel
        while pointer := (yield):
            self._canvas.set_view(self._canvas.view.turned(pointer.pixel - last))
            last = pointer.pixel

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Keep track of the keys that are held down."""
        if event.type() == QEvent.Type.FocusOut:
            self._held.clear()
        if not (self.active and isinstance(event, QKeyEvent)):
            return False
        self._hurried = bool(event.modifiers() & Modifier.ShiftModifier)
        key, commanding = latin_key(event), event.modifiers() & Modifier.ControlModifier
        if not Key.Key_A <= key <= Key.Key_Z and key_by_place(event) in _DIRECTIONS:
            key = key_by_place(event)  # Greek and Hebrew have punctuation on Q and W.
        if commanding or key not in (*_DIRECTIONS, *_LANDING):
            if event.type() == QEvent.Type.KeyRelease:
                self._held.discard(key)
            return False
        event.accept()
        if event.type() == QEvent.Type.ShortcutOverride or event.isAutoRepeat():
            return True
        if key in _LANDING:
            self.set_active(False)
        elif event.type() == QEvent.Type.KeyRelease:
            self._held.discard(key)
        else:
            self._held.add(key)
            if not self._timer.isActive():
                self._last = perf_counter()
                self._timer.start()
        return True

    def _advance(self) -> None:
        if not self._held:
            self._timer.stop()
            return
        now, canvas = perf_counter(), self._canvas
        seconds, self._last = min(now - self._last, _LONGEST_STEP), now
        pace = canvas.display.glyph_size * _SPEED * (_SHIFT_FACTOR if self._hurried else 1)
        way = np.sum([_DIRECTIONS[key] for key in self._held], axis=0)
        canvas.set_view(canvas.view.flown(way * pace * seconds))
