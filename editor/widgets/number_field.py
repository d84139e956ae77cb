"""A number that can be typed, or scrubbed by dragging."""

from collections.abc import Callable
from typing import Self

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy

from ...model import WeldlineError
from ...render.theme import THEME
from ..style import small_font
from ..wording import format_number, parse_number
from .mouse import Button, Drag, Gesture, Key, Mouse, Pointer
from .text import mark_refusal


def unless_positive(value: float) -> str:
    """The refusal of a field whose number must be above zero."""
    return "" if value > 0 else "it must be more than zero"


class NumberField(QLineEdit):
    """A field that only proposes values. It shows whatever `show_value` was last given."""

    proposed = Signal(float)  # a typed value, or each step of a drag
    accepted = Signal()  # the last value proposed is final
    dropped = Signal()  # the drag was cancelled

    def __init__(self, name: str, unit: str = "", step: float = 0.01, decimals: int = 3) -> None:
        """`step` is the change for each pixel of a drag."""
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.value = 0.0
        self.stripe: str | None = None  # the colour of its axis
        self.trims_zeros = False
        self.beside = 0.0  # the size of the vector that it is a part of
        self._unit, self._step, self._decimals = unit, step, decimals
        self.refusal = ""
        self._mouse = Mouse(self, self._pressed)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # A click must not give it the focus before it is known not to be a drag.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setTextMargins(2, 0, self._unit_width() + 3 if unit else 2, 0)

    def minimumSizeHint(self) -> QSize:
        """Narrow enough for four in a row of the inspector."""
        return QSize(48, super().minimumSizeHint().height())

    def show_value(self, value: float) -> None:
        """Show a value, in full while the field has the focus, unless one is being typed."""
        self.value = float(value)
        if self.isModified():
            return
        if self.hasFocus():
            self.setText(f"{self.value:z.9g}" if abs(self.value) > 1e-12 else "0")
            # Backwards, so that the start of a long number stays in sight.
            self.setSelection(len(self.text()), -len(self.text()))
        elif (text := self._short_text()) != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def show_blank(self, blank: bool, word: str) -> None:
        """Show `word` in place of a number that is not set. Call this after `show_value`."""
        self.setPlaceholderText(f"{word}\N{NO-BREAK SPACE}")  # or it runs into the unit
        if blank and not self.isModified():
            self.setText("")

    def hold(self, value: float, refusal: Callable[[float], str] = lambda _: "") -> Self:
        """Keep a value of its own, as in a dialog: this one, then any that has no `refusal`."""

        def take(proposed: float) -> None:
            self.refusal = refusal(proposed)
            if not self.refusal:
                self.show_value(proposed if self._decimals else round(proposed))

        self.show_value(value)
        self.proposed.connect(take)
        return self

    def refuse(self, reason: str) -> None:
        """Reject the value that is being proposed, with a reason to show beside the field."""
        self.refusal = reason

    def _short_text(self) -> str:
        if self.trims_zeros:
            return f"{round(self.value, self._decimals):z.10g}"
        return format_number(self.value, self._decimals, self.beside)

    def _pressed(self, press: Pointer) -> Gesture | None:
        if self.hasFocus() or press.button != Button.LeftButton:
            return None
        return Gesture(self._scrub(press), self.setFocus)

    def _scrub(self, press: Pointer) -> Drag:
        start = self.value
        try:
            while pointer := (yield):
                step = self._step / 10 if pointer.shift and self._decimals else self._step
                value = start + round(pointer.x - press.x) * step
                coarse = self._step * 10
                value = round(value / coarse) * coarse if pointer.ctrl else round(value, 12)
                self.proposed.emit(value)
        except GeneratorExit:
            self.dropped.emit()
            raise
        self.accepted.emit()

    def _submit(self) -> bool:
        """Offer what was typed. If that is refused it stays, marked, to be corrected."""
        if not self.isModified():
            return True
        self.refusal = ""
        try:
            self.proposed.emit(parse_number(self.text(), self._unit))
        except WeldlineError as error:
            self.refusal = str(error)
        mark_refusal(self, self.refusal)
        if not self.refusal:
            self.setModified(False)
            self.accepted.emit()
        return not self.refusal

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Let Tab leave only if what was typed can be used."""
        return not self._submit() or super().focusNextPrevChild(forwards)

    def event(self, event: QEvent) -> bool:
        """Keep Enter and Esc from the window's shortcuts."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_Escape))
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter submits what was typed, and Esc drops it."""
        if event.key() == Key.Key_Escape:
            self.setModified(False)
            self.clearFocus()
        elif event.key() in (Key.Key_Return, Key.Key_Enter):
            event.setAccepted(self.isModified())  # With nothing typed, it is meant for the dialog.
            if self._submit():
                self.clearFocus()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Show the value in full, ready to be typed over."""
        super().focusInEvent(event)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.show_value(self.value)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """Submit what was typed, or drop it if it cannot be used."""
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._submit()
            self.setModified(False)
            mark_refusal(self, "")
            self.setCursor(Qt.CursorShape.SizeHorCursor)
            self.show_value(self.value)

    def _unit_width(self) -> int:
        return QFontMetrics(small_font()).horizontalAdvance(self._unit)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the axis's stripe and the unit over the plain field."""
        super().paintEvent(event)
        with QPainter(self) as painter:
            if self.stripe:
                painter.fillRect(QRectF(2, 5, 2, self.height() - 10), QColor(self.stripe))
            painter.setFont(small_font())
            painter.setPen(QColor(THEME.muted))
            place = QRect(0, 0, self.width() - 5, self.height())
            alignment = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(place, alignment, self._unit)
