"""Keeps windows, floating panels and dialogs within the screen."""

from PySide6.QtCore import QEvent, QMargins, QObject, QRect, QSize, Qt
from PySide6.QtWidgets import QScrollArea, QWidget

# Room for a title bar and borders, whose true size is known only once a window is on show.
_FRAME = QMargins(4, 32, 4, 4)


def room_for(window: QWidget) -> QRect:
    """The part of its screen that a window's contents can take."""
    return window.screen().availableGeometry().marginsRemoved(_FRAME)


def fit_to_screen(window: QWidget) -> None:
    """Shrink and move a window as far as it takes to show all of it."""
    room, wanted = room_for(window), window.geometry()
    if not room.contains(wanted):
        size = wanted.size().boundedTo(room.size())
        left = max(min(wanted.left(), room.right() + 1 - size.width()), room.left())
        top = max(min(wanted.top(), room.bottom() + 1 - size.height()), room.top())
        window.setGeometry(left, top, size.width(), size.height())


class Scroller(QScrollArea):
    """A frameless area in which its contents scroll up and down."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


class ScrollsIfTall(Scroller):
    """As large as its contents, unless that would make its dialog taller than the screen."""

    def __init__(self, contents: QWidget, others_height: int) -> None:
        """`others_height` is what the rest of the dialog takes."""
        super().__init__()
        self._contents, self._others_height = contents, others_height
        self.setWidget(contents)
        contents.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        """The size of the contents, cut to the height that the screen has room for."""
        width, height = self._contents.sizeHint().toTuple()
        height = (
            self._contents.heightForWidth(width) if self._contents.hasHeightForWidth() else height
        )
        most = room_for(self.window()).height() - self._others_height
        bar = self.verticalScrollBar().sizeHint().width()
        return QSize(width + bar * (height > most), min(height, most))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Follow the contents as they grow and shrink, which a scroll area does not by itself."""
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().eventFilter(watched, event)
