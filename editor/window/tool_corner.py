"""The choice of layout and the tool bar, at the far end of the menu bar."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHBoxLayout, QMenuBar, QToolButton, QWidget

from ..style import icon
from ..widgets.form import tool_bar


class ToolCorner(QWidget):
    """In a narrow window the last tools give way, where Qt would hide the last menus."""

    def __init__(self, menus: QMenuBar) -> None:
        super().__init__(menus)
        self._menus, self._menus_width, self.bar = menus, menus.sizeHint().width(), tool_bar()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 0, 0, 0)
        self.layouts = tool_bar()
        self.layouts.setObjectName("layouts")
        layout.addWidget(self.layouts)
        layout.addWidget(self.bar)
        self.bar.setSizePolicy(self.sizePolicy())
        if overflow := self.bar.findChild(QToolButton, "qt_toolbar_ext_button"):
            overflow.setIcon(icon("chevron-double-right"))
        menus.setCornerWidget(self)

    def sizeHint(self) -> QSize:
        """No wider than the room that the menus leave."""
        wanted = super().sizeHint()
        return QSize(min(wanted.width(), self._menus.width() - self._menus_width), wanted.height())
