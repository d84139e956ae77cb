"""The tools, at the far end of the menu bar."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHBoxLayout, QMenuBar, QToolBar, QToolButton, QWidget

from ..look.style import icon


class ToolCorner(QWidget):
    """In a narrow window the last tools give way, where Qt would hide the last menus."""

    def __init__(self, menus: QMenuBar, tools: QToolBar) -> None:
        super().__init__(menus)
        self._menus, self._taken = menus, menus.sizeHint().width()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(tools)
        tools.setSizePolicy(self.sizePolicy())
        if more := tools.findChild(QToolButton, "qt_toolbar_ext_button"):
            more.setIcon(icon("chevron-double-right"))
        menus.setCornerWidget(self)

    def sizeHint(self) -> QSize:
        wanted = super().sizeHint()
        return QSize(min(wanted.width(), self._menus.width() - self._taken), wanted.height())
