"""Further editor windows, each with a document of its own."""

from PySide6.QtCore import QPoint, Qt

from .examples import blank
from .window import Window

_STAGGER = QPoint(32, 32)
# They have no parent, so that each can outlive the one that opened it; this keeps them alive.
_open: dict[int, Window] = {}


def open_window(beside: Window) -> None:
    window = Window(blank())
    key = id(window)
    _open[key] = window
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    window.destroyed.connect(lambda: _open.pop(key, None))
    if not window.isMaximized():
        window.move(beside.pos() + _STAGGER)
    window.show()
