"""The controls and layouts that panels and dialogs are built from."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPushButton,
    QSizePolicy,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...model import Mode
from ...render.theme import THEME
from ..style import icon
from ..wording import MODE_WORDS
from .text import label

Control = TypeVar("Control", bound=QWidget)
CAPTION_WIDTH = 78
# Qt would measure every option of a list. A longer one goes by their letters, up to so many.
_MOST_MEASURED, _WIDEST = 200, 30


class Form(QFormLayout):
    """A column of controls with their captions aligned."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setContentsMargins(0, 0, 0, 0)
        self.setHorizontalSpacing(6)
        self.setVerticalSpacing(4)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, caption: str, control: Control) -> Control:
        """Add a row, and return its control."""
        title = label(caption, "quiet")
        title.setMinimumSize(CAPTION_WIDTH, 22)
        self.addRow(title, control)
        return control

    def choice(self, caption: str, options: Sequence[str] = ()) -> "Choice":
        """Add a row with a drop-down list, which takes the caption as its name."""
        return self.add(caption, Choice(caption, options))

    def caption(self, control: QWidget) -> QLabel:
        """The label beside a control."""
        title = self.labelForField(control)
        assert isinstance(title, QLabel)
        return title

    def show_row(self, control: QWidget, wanted: object) -> bool:
        """Show or hide a control's row, and return whether it is shown."""
        if self.isRowVisible(control) != bool(wanted):
            self.setRowVisible(control, bool(wanted))
        return bool(wanted)


class Choice(QComboBox):
    """A drop-down list. `name` is what a screen reader calls it."""

    def __init__(self, name: str, options: Sequence[str] = ()) -> None:
        super().__init__()
        self._options: list[str] = []
        self.offer(list(options))
        self.setAccessibleName(name)
        self.setMaxVisibleItems(16)
        # A long name among the choices must not widen the panel.
        self.setMinimumWidth(56)
        tab_only(self)

    def offer(self, options: list[str]) -> None:
        """List other options. If they are the same, an open list is left undisturbed."""
        if options != self._options:
            self._options = options
            self.clear()
            if len(options) > _MOST_MEASURED:
                self.setSizeAdjustPolicy(
                    self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
                )
                self.setMinimumContentsLength(min(max(map(len, options)), _WIDEST))
                self.view().setProperty("uniformItemSizes", True)
            self.addItems(options)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel, as scrolling a panel must not edit the scene."""
        event.ignore()


class ModeChoice(Choice):
    """A list of key modes. An animator's come first, and each is explained in a tooltip."""

    def __init__(self, modes: Sequence[Mode]) -> None:
        self._modes = [each for each in dict.fromkeys([*MODE_WORDS, *modes]) if each in modes]
        super().__init__("Mode", [self.title(mode) for mode in self._modes])
        self.setPlaceholderText("mixed")
        for index, mode in enumerate(self._modes):
            self.setItemData(index, mode.summary, Qt.ItemDataRole.ToolTipRole)

    @staticmethod
    def title(mode: Mode) -> str:
        """An animator's word for a mode, with its term beside it if that differs."""
        word = MODE_WORDS.get(mode, mode.label)
        return word if word.lower() == mode.label else f"{word} ({mode.label})"

    @property
    def mode(self) -> Mode:
        """The chosen mode."""
        return self._modes[self.currentIndex()]

    def show_mode(self, mode: Mode | None) -> None:
        """Show a mode, or with None that the keys have several."""
        self.setCurrentIndex(-1 if mode is None else self._modes.index(mode))
        self.setToolTip("" if mode is None else mode.summary)


def button(text: str, tip: str, clicked: Callable[[], object]) -> QPushButton:
    """A push button that a click does not focus."""
    widget = tab_only(QPushButton(text))
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: clicked())
    return widget


def check_box(text: str, clicked: Callable[[bool], object]) -> QCheckBox:
    """A check box that reports only the user's changes, and that a click does not focus."""
    widget = tab_only(QCheckBox(text))
    widget.clicked.connect(lambda: clicked(widget.isChecked()))
    return widget


def tab_only(control: Control) -> Control:
    """Let only Tab focus a control. After a click, Space and the arrows must still play."""
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return control


def row_layout(parent: QWidget, spacing: int = 3) -> QHBoxLayout:
    """Give a widget an empty layout from left to right, with no margins."""
    layout = QHBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    return layout


def side_by_side(*widgets: QWidget, stretched: Sequence[int] = (0,)) -> QWidget:
    """Widgets in a row. Those whose indices are in `stretched` share the spare width."""
    row = QWidget()
    layout = row_layout(row)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index in stretched))
    return row


def tool_bar(icon_size: int = 19) -> QToolBar:
    """An empty tool bar that is only as large as its buttons."""
    bar = QToolBar(iconSize=QSize(icon_size, icon_size))
    bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return bar


def lay_out_column(
    parent: QWidget,
    *widgets: QWidget,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
    spacing: int = 0,
    stretched: QWidget | None = None,
) -> QVBoxLayout:
    """Fill a widget with others from top to bottom. Margins run clockwise from the left."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretched))
    return layout


def advice_label(text: str = "") -> QLabel:
    """Quiet text at the top of a panel, which says what to do while the panel is empty."""
    advice = label(text, "quiet", wrap=True)
    advice.setAlignment(Qt.AlignmentFlag.AlignTop)
    advice.setContentsMargins(7, 4, 4, 4)
    return advice


def tool_button(name: str, clicked: Callable[[], object]) -> QToolButton:
    """A narrow button for an icon or one letter. Screen readers say its name."""
    tool = tab_only(QToolButton())
    tool.setAccessibleName(name)
    tool.setFixedWidth(24)
    tool.clicked.connect(lambda: clicked())
    return tool


class Disclosure(QToolButton):
    """A quiet line of text with an arrow, which is checked while what it names is on show."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setText(text)
        self.setCheckable(True)
        self.setObjectName("disclosure")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggled.connect(self._point_arrow)
        self._point_arrow()
        tab_only(self)

    def _point_arrow(self) -> None:
        self.setIcon(icon("chevron-down" if self.isChecked() else "chevron-right", THEME.muted))


class TextList(QListWidget):
    """A list of rows of equal height that never scrolls sideways."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tab_only(self)

    def show_texts(self, texts: list[str]) -> None:
        """Show these rows. Items are reused, so the list does not scroll away beneath a click."""
        while self.count() > len(texts):
            self.takeItem(len(texts))
        for row in range(self.count()):
            self.item(row).setText(texts[row])
        self.addItems(texts[self.count() :])
