"""Rows of captioned controls, shown or hidden to suit what is selected."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...model import Mode
from .text import label

Control = TypeVar("Control", bound=QWidget)
CAPTION_WIDTH = 78


class Form(QFormLayout):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(6)
        self.setVerticalSpacing(4)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, caption: str, control: Control) -> Control:
        title = label(caption, "quiet")
        title.setMinimumWidth(CAPTION_WIDTH)
        title.setMinimumHeight(22)
        self.addRow(title, control)
        return control

    def caption(self, control: QWidget) -> QLabel:
        title = self.labelForField(control)
        assert isinstance(title, QLabel)
        return title

    def offer(self, control: QWidget, wanted: object) -> bool:
        if self.isRowVisible(control) != bool(wanted):
            self.setRowVisible(control, bool(wanted))
        return bool(wanted)


class Choice(QComboBox):
    def __init__(self, name: str, options: Sequence[str] = ()) -> None:
        super().__init__()
        self.addItems(list(options))
        self.setAccessibleName(name)
        self.setMaxVisibleItems(16)
        # A long name among the choices must not widen the panel.
        self.setMinimumWidth(56)
        tab_only(self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not edit the scene."""
        event.ignore()


def mode_choice(modes: Sequence[Mode]) -> Choice:
    choice = Choice("Mode", [mode.label for mode in modes])
    choice.setPlaceholderText("mixed")
    for index, mode in enumerate(modes):
        choice.setItemData(index, mode.summary, Qt.ItemDataRole.ToolTipRole)
    return choice


def button(text: str, tip: str, clicked: Callable[[], object]) -> QPushButton:
    widget = tab_only(QPushButton(text))
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: clicked())
    return widget


def check_box(text: str, clicked: Callable[[bool], object]) -> QCheckBox:
    widget = tab_only(QCheckBox(text))
    widget.clicked.connect(lambda: clicked(widget.isChecked()))
    return widget


def tab_only(control: Control) -> Control:
    """If a click gave it the focus, it would take Space and the arrows from playback."""
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return control


def side_by_side(*widgets: QWidget, stretched: Sequence[int] = (0,)) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index in stretched))
    return row


def stacked(strip: QWidget, rest: QWidget) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    layout.addWidget(strip)
    layout.addWidget(rest, 1)
    return column
