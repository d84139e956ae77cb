"""Turns a widget's mouse events into clicks and drags.

A drag is a generator, so it reads from press to commit in one function. It is sent the pointer on
each move and None on release. Esc closes it, which abandons whatever block it is in.
"""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from inspect import GEN_RUNNING, getgeneratorstate

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QSinglePointEvent
from PySide6.QtWidgets import QApplication, QWidget

from ...model import WeldlineError
from ...model.arrays import Array, lengths
from ..wording import parse_number
from .keyboard import latin_key

Button = Qt.MouseButton
Key = Qt.Key
Modifier = Qt.KeyboardModifier
SLOP = 3.0  # pixels that a click may move
_NUMERALS = frozenset("0123456789.,-/")
_AXIS_KEYS = {Key.Key_X: 0, Key.Key_Y: 1, Key.Key_Z: 2}
_MODIFIER_KEYS = {Key.Key_Control: "ctrl", Key.Key_Shift: "shift"}


@dataclass(frozen=True)
class Pointer:
    """The state of the mouse and of the keys that modify a drag."""

    pixel: Array
    button: Button
    ctrl: bool
    shift: bool
    alt: bool
    lock: int | None = None  # the axis that X, Y or Z has locked
    typed: str = ""  # an amount that is being typed during the drag

    @classmethod
    def of(cls, event: QSinglePointEvent) -> "Pointer":
        """The pointer as an event reports it."""
        kinds = Modifier.ControlModifier, Modifier.ShiftModifier, Modifier.AltModifier
        ctrl, shift, alt = (bool(event.modifiers() & kind) for kind in kinds)
        pixel = np.array([event.position().x(), event.position().y()])
        return cls(pixel, event.button(), ctrl, shift, alt)

    @property
    def x(self) -> float:
        """The pixel from the left."""
        return float(self.pixel[0])

    @property
    def value(self) -> float | None:
        """The typed amount, if it is a number yet."""
        try:
            return parse_number(self.typed)
        except WeldlineError:
            return None

    @property
    def axis(self) -> Array | None:
        """The locked axis of the world, as a unit vector."""
        return None if self.lock is None else np.eye(3)[self.lock]


Drag = Generator[None, Pointer | None]


@dataclass(frozen=True)
class Gesture:
    """What a press will do, depending on whether the pointer moves."""

    drag: Drag | None = None
    click: Callable[[], object] | None = None


class Mouse(QObject):
    """Watches a widget, and runs the gesture that `pressed` returns for each press."""

    def __init__(
        self,
        widget: QWidget,
        pressed: Callable[[Pointer], Gesture | None],
        double_clicked: Callable[[Pointer], bool] = lambda _: False,
        hovered: Callable[[Pointer | None], None] = lambda _: None,
    ) -> None:
        """A press with no gesture is left to the widget.

        `double_clicked` returns whether it used the click. If not, that counts as a press.
        """
        super().__init__(widget)
        self._widget = widget
        self._pressed, self._double_clicked, self._hovered = pressed, double_clicked, hovered
        self._gesture: Gesture | None = None
        self._key_receiver: QWidget = widget
        self.dragging = self._handling = False
        widget.setMouseTracking(True)
        widget.installEventFilter(self)

    @property
    def is_busy(self) -> bool:
        """Whether what happens now is the doing of the mouse in this widget."""
        return self._handling or self._gesture is not None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take the widget's mouse events, and every key while a gesture lasts."""
        if isinstance(event, QKeyEvent):
            return self._gesture is not None and self._on_key(event)
        if watched is not self._widget:
            return False
        if isinstance(event, QMouseEvent):
            self._handling = True
            try:
                return self._on_mouse(event.type(), Pointer.of(event), event.buttons())
            finally:
                self._handling = False
        if event.type() == QEvent.Type.Leave and self._gesture is None:
            self._hovered(None)
        elif event.type() in (QEvent.Type.Hide, QEvent.Type.WindowBlocked):
            self.cancel()
        return False

    def _on_mouse(self, kind: QEvent.Type, pointer: Pointer, held: Button) -> bool:
        if self._gesture is None:
            if kind == QEvent.Type.MouseButtonDblClick and self._double_clicked(pointer):
                return True
            if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
                return self._begin(pointer)
            self._hovered(pointer)
            return False
        if not held & self._press.button:
            # Also reached by a move, when the release went to another window.
            self._release(pointer)
        elif kind == QEvent.Type.MouseButtonPress and pointer.button == Button.RightButton:
            self.cancel()
        elif kind == QEvent.Type.MouseMove:
            self._move(replace(pointer, lock=self._latest.lock, typed=self._latest.typed))
        return True

    def _begin(self, press: Pointer) -> bool:
        self._gesture, self._press, self._latest = self._pressed(press), press, press
        if self._gesture is None:
            return False
        # Keys belong to the gesture until it ends, so that Undo cannot cut into it.
        self._key_receiver = QApplication.focusWidget() or self._widget.window()
        self._key_receiver.installEventFilter(self)
        return True

    def _move(self, pointer: Pointer, at_once: bool = False) -> None:
        """Send the pointer to the drag, which starts once it has moved more than a click."""
        self._latest = pointer
        drag = self._gesture.drag if self._gesture else None
        moved = at_once or lengths(pointer.pixel - self._press.pixel) > SLOP
        if drag is None or not (self.dragging or moved):
            return
        with suppress(StopIteration):
            if not self.dragging:
                self.dragging = True
                next(drag)
            drag.send(pointer)
        if self._gesture is None:  # It was cancelled while it waited for a job.
            drag.close()

    def _on_key(self, event: QKeyEvent) -> bool:
        event.accept()
        down, key = event.type() == QEvent.Type.KeyPress, latin_key(event)
        if event.type() == QEvent.Type.ShortcutOverride or event.isAutoRepeat():
            return True
        if key in _MODIFIER_KEYS:
            self._move(replace(self._latest, **{_MODIFIER_KEYS[key]: down}))  # type: ignore[arg-type]
        elif down and key in _AXIS_KEYS:
            lock = None if self._latest.lock == _AXIS_KEYS[key] else _AXIS_KEYS[key]
            self._move(replace(self._latest, lock=lock))
        elif down and (key == Key.Key_Backspace or event.text() in _NUMERALS):
            typed = self._latest.typed
            typed = typed[:-1] if key == Key.Key_Backspace else typed + event.text()
            self._move(replace(self._latest, typed=typed), at_once=True)
        elif down and key in (Key.Key_Return, Key.Key_Enter) and self.dragging:
            self._release(self._latest)
        elif down and key == Key.Key_Escape:
            self.cancel()
        return True

    def _release(self, pointer: Pointer) -> None:
        dragged, gesture = self.dragging, self._end()
        if gesture.drag and dragged:
            with suppress(StopIteration):
                gesture.drag.send(None)
        elif gesture.click:
            gesture.click()
        self._hovered(pointer if self._widget.underMouse() else None)

    def cancel(self) -> None:
        """Abandon the gesture, if there is one."""
        if self._gesture is not None and (drag := self._end().drag) and not _is_running(drag):
            drag.close()

    def _end(self) -> Gesture:
        assert self._gesture is not None
        gesture, self._gesture, self.dragging = self._gesture, None, False
        if self._key_receiver is not self._widget:
            self._key_receiver.removeEventFilter(self)
        return gesture


def _is_running(drag: Drag) -> bool:
    return getgeneratorstate(drag) == GEN_RUNNING
