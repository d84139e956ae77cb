"""The main window, which only puts the parts together."""

from contextlib import nullcontext

from PySide6.QtCore import QByteArray, QEvent, QObject, QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from ...model.document import Document
from .. import actions
from ..examples import blank
from ..files.documents import Documents
from ..files.drops import Drops
from ..files.transfers import Transfers
from ..look.style import without_sheet
from ..panels.notes import Notes
from ..panels.status import Status
from ..safety.disk_watch import DiskWatch
from ..safety.mesh_watch import MeshWatch
from ..safety.recovery import Recovery
from ..state.workspace import Workspace
from ..viewport.canvas import Canvas
from ..viewport.controls import Controls
from ..widgets.form import stacked
from ..widgets.keyboard import LatinShortcuts
from ..widgets.screen import fit_to_screen, room_for
from ..widgets.text import finish_typing
from .commands import Commands
from .docks import Docks
from .tool_corner import ToolCorner

FIRST_SIZE = QSize(1600, 900)
_STAGGER = QPoint(32, 32)
# They have no parent, so that each can outlive the one that opened it; this keeps them alive.
_kept: set["Window"] = set()


class Window(QMainWindow):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.workspace: Workspace = Workspace(document, self)
        self.documents: Documents = Documents(self, self.workspace)
        self.transfers: Transfers = Transfers(self, self.workspace, self.documents)
        self.recovery: Recovery = Recovery(self.workspace)
        self.disk_watch: DiskWatch = DiskWatch(self, self.workspace)
        MeshWatch(self, self.workspace)
        self.notes = Notes(self.workspace)
        self.canvas: Canvas = Canvas(self.workspace)
        self.setCentralWidget(stacked(self.notes, self.canvas))
        self.controls: Controls = Controls(self.canvas)
        self.commands: Commands = Commands(self)
        with nullcontext() if open_windows() else without_sheet():
            self.docks: Docks = Docks(self)
        self.status = Status(self.workspace)
        self.controls.menu_wanted.connect(self.commands.pop_up)
        self.canvas.staged.connect(self.commands.refresh)

        self.docks.problems.visited.connect(self.canvas.bring_into_view)

        # The tools share the menus' row, which a system menu bar would hide.
        self.menuBar().setNativeMenuBar(False)
        self.commands.fill(self.menuBar(), actions.MENU_BAR)
        self._tools = ToolCorner(self.menuBar(), self.commands.tool_bar(actions.TOOLS))
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        Drops(self)
        LatinShortcuts(self)
        # A click on a control that takes no focus still ends the typing of a number.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.workspace.settled.connect(self._show_title)
        self._show_title()
        self._restore_layout()
        self.canvas.setFocus()

    def keep_open(self) -> None:
        """Show it, and hold on to it until it is closed."""
        _kept.add(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.destroyed.connect(lambda: _kept.discard(self))
        self.show()

    def another(self) -> "Window":
        """A further window, with a document of its own."""
        window = Window(blank())
        if not window.isMaximized():
            window.move(self.pos() + _STAGGER)
            fit_to_screen(window)
        window.keep_open()
        return window

    def _restore_layout(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            self.resize(FIRST_SIZE)
        wanted, room = self.size(), room_for(self).size()
        if wanted.boundedTo(room) != wanted:
            fit_to_screen(self)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.docks.restore()

    def _show_title(self) -> None:
        document = self.workspace.document
        # Qt puts the modified mark at [*], and reads two of them as that text itself.
        self.setWindowTitle(f"{document.title.replace('[*]', '[*][*]')}[*] — Weldline")
        self.setWindowModified(document.modified)

    def showEvent(self, _: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        # Beside a native OpenGL child, Qt does not repaint what a menu or a dialog has uncovered.
        if event.type() == QEvent.Type.Expose:
            self.update()
        elif event.type() == QEvent.Type.FocusIn:
            self.disk_watch.look_soon()  # A network drive tells of no changes by itself.
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing(self)
        if not self.documents.may_drop_work():
            event.ignore()
            return
        self.workspace.clock.pause()
        QSettings().setValue("geometry", self.saveGeometry())
        self.docks.remember()
        self.recovery.close()


def open_windows() -> list[Window]:
    widgets = QApplication.topLevelWidgets()
    return [each for each in widgets if isinstance(each, Window) and each.isVisible()]
