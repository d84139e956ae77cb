"""A dialog of captioned rows, with a button that goes on and one that cancels."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QVBoxLayout, QWidget

from .form import Form
from .number_field import NumberField
from .text import finish_typing


class FormDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, action: str, width: int = 360) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.finished.connect(self.deleteLater)
        rows, buttons = QWidget(), QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        rows.setMinimumWidth(width)
        self.form = Form(rows)
        self.proceed = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self._proceed)
        buttons.rejected.connect(self.reject)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(16, 14, 16, 14)
        self.column.setSpacing(10)
        self.column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.column.addWidget(rows)
        self.column.addWidget(buttons)
        # Any earlier, and Cancel would stay the default once the focus had passed over it.
        self.proceed.setDefault(True)

    def exec(self) -> int:
        # Deleted while it still runs, it would answer as if it had been cancelled.
        self.finished.disconnect(self.deleteLater)
        answer = super().exec()
        self.deleteLater()
        return answer

    def number(self, caption: str, unit: str, value: float, step: float) -> NumberField:
        """A row for a number above zero."""
        field = self.form.add(caption, NumberField(caption, unit, step, decimals=6))
        field.trims_zeros = True
        field.show_value(value)

        def take(proposed: float) -> None:
            if proposed > 0:
                field.show_value(proposed)
            else:
                field.refuse("it must be more than zero")

        field.proposed.connect(take)
        return field

    def _proceed(self) -> None:
        finish_typing(self)
        self.accept()
