"""A dialog of captioned rows, with a button that goes on and one that cancels."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from .form import Choice, Form, lay_out_column
from .number_field import NumberField, unless_positive
from .screen import ScrollsIfTall, fit_to_screen
from .text import finish_typing

_GAP, _MARGIN = 10, 14  # pixels


class FormDialog(QDialog):
    """Add rows to `form`. It deletes itself once closed, and scrolls on a low screen."""

    def __init__(self, parent: QWidget, title: str, action: str, width: int = 360) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.finished.connect(self.deleteLater)
        rows, buttons = QWidget(), QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        rows.setMinimumWidth(width)
        self.form = Form(rows)
        self.accept_button = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._proceed)
        buttons.rejected.connect(self.reject)
        contents = QWidget()
        # The form, and what a dialog adds round it.
        self.column = lay_out_column(contents, rows, spacing=_GAP)
        self.column.addStretch()
        scroller = ScrollsIfTall(contents, buttons.sizeHint().height() + _GAP + 2 * _MARGIN)
        whole = lay_out_column(self, scroller, buttons, margins=(16, _MARGIN) * 2, spacing=_GAP)
        whole.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self._rows, self._whole = rows, whole
        # Any earlier, and Cancel would stay the default once the focus had passed over it.
        self.accept_button.setDefault(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Stay on the screen, as rows that appear make the dialog grow downwards."""
        super().resizeEvent(event)
        if self.isWindow() and (
            self.isVisible() or self.testAttribute(Qt.WidgetAttribute.WA_Moved)
        ):
            fit_to_screen(self)

    def make_panel(self) -> None:
        """Stop being a window, and fill whatever place in a layout it is given."""
        self.setWindowFlags(Qt.WindowType.Widget)
        self._rows.setMinimumWidth(0)
        self.accept_button.setProperty("primary", True)
        self._whole.setSizeConstraint(QLayout.SizeConstraint.SetDefaultConstraint)
        self._whole.setContentsMargins(11, 6, 10, 8)

    def exec(self) -> int:
        """Run the dialog until it is closed, and return whether it was accepted."""
        # Deleted while it still runs, it would answer as if it had been cancelled.
        self.finished.disconnect(self.deleteLater)
        answer = super().exec()
        self.deleteLater()
        return answer

    def number(
        self, caption: str, unit: str, value: float, step: float, signed: bool = False
    ) -> NumberField:
        """Add a row for a number, which must be above zero unless it is `signed`."""
        field = self.form.add(caption, NumberField(caption, unit, step, decimals=6))
        field.trims_zeros = True
        return field.hold(value) if signed else field.hold(value, unless_positive)

    def lasting_choice(self, caption: str, options: list[str], setting: str, usual: str) -> Choice:
        """Add a drop-down list that starts on the option which was accepted last time."""
        choice = self.form.choice(caption, options)
        choice.setCurrentText(str(QSettings().value(setting, usual)))
        self.accepted.connect(lambda: QSettings().setValue(setting, choice.currentText()))
        return choice

    def _proceed(self) -> None:
        finish_typing(self)
        self.accept()
