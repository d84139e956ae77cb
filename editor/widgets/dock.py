"""A dock whose title bar does a second job, as a tab bar or a tool bar, to leave room for work."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QColor, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QDialog,
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QWidget,
)

from ...render.theme import THEME
from ..style import RESOURCES
from .text import label


class Dock(QDockWidget):
    """A panel that can be moved, floated and closed."""

    def __init__(self, title: str, content: QWidget, header: QWidget | None = None) -> None:
        """`header` goes in the title bar. Without one, the title runs down the side."""
        super().__init__(title)
        self.setObjectName(title)
        self.setWidget(content)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.topLevelChanged.connect(lambda floating: self.setContentsMargins(*[int(floating)] * 4))
        if header is None:
            self.setFeatures(
                self.features() | QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar
            )
            return
        close = QToolButton()
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.setToolTip(f"Close {title}")
        close.setIcon(QIcon(str(RESOURCES / "close.svg")))
        close.setIconSize(QSize(11, 11))
        close.setAccessibleName(close.toolTip())
        close.clicked.connect(self.close)
        bar = QFrame()
        bar.setObjectName("header")
        self.header = QHBoxLayout(bar)
        self.header.setContentsMargins(2, 1, 4, 1)
        self.header.addWidget(header, int(not isinstance(header, QTabBar)))
        self.header.addStretch()
        self.header.addWidget(close)
        self.setTitleBarWidget(bar)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Outline a floating dock, which has no frame of its own."""
        super().paintEvent(event)
        if self.isFloating():
            with QPainter(self) as painter:
                painter.setPen(QColor(THEME.faint))
                painter.drawRect(self.rect().adjusted(0, 0, -1, -1))


class TabbedDock(Dock):
    """A dock of several pages, whose tabs are its title bar."""

    def __init__(self, title: str, pages: dict[str, QWidget]) -> None:
        self.tabs, self._stack = QTabBar(drawBase=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.setAccessibleName(title)
        self._stack.setObjectName("page")
        for name, page in pages.items():
            self.tabs.addTab(name)
            self._stack.addWidget(page)
        # A lone tab is only a title, by which the dock can be dragged.
        self.tabs.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, len(pages) == 1)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        super().__init__(title, self._stack, self.tabs)
        self.guest: QDialog | None = None

    def closeEvent(self, event: QCloseEvent) -> None:
        """While a dialog has its place, its close button cancels that and leaves the dock open."""
        if self.guest:
            self.guest.reject()
            event.ignore()
        else:
            super().closeEvent(event)

    def lend_to(self, dialog: QDialog) -> None:
        """Show a dialog in place of the pages, with its title for the tabs, until it closes."""
        if self.guest:
            self.guest.reject()
        title, was_hidden = label(dialog.windowTitle(), "heading"), self.isHidden()
        title.setIndent(9)
        title.setMinimumSize(1, self.tabs.sizeHint().height())
        self.header.insertWidget(0, title)
        self.tabs.hide()
        self._stack.setCurrentIndex(self._stack.addWidget(dialog))
        self.guest = dialog
        self.show()
        self.raise_()

        def take_back() -> None:
            self.guest = None
            title.hide()
            title.deleteLater()
            self.tabs.show()
            self._stack.setCurrentIndex(self.tabs.currentIndex())
            self._stack.removeWidget(dialog)
            self.setHidden(was_hidden)

        dialog.finished.connect(take_back)
