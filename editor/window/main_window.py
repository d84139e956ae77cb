"""The main window, which only puts the parts together."""

from contextlib import nullcontext

from PySide6.QtCore import QByteArray, QEvent, QObject, QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QWidget

from ...model.document import Document
from .. import actions
from ..actions.context import Context
from ..dialogs.command_search import CommandSearch
from ..docks import Docks
from ..examples import blank
from ..files.documents import Documents
from ..files.drops import Drops
from ..files.transfers import Transfers
from ..panels.notes_strip import Notes
from ..panels.status_line import Status
from ..safety.disk_watch import DiskWatch
from ..safety.mesh_watch import MeshWatch
from ..safety.recovery import Recovery
from ..state.workspace import Workspace
from ..style import toggle_theme, without_style_sheet
from ..viewport.canvas import Canvas
from ..viewport.mouse_controls import MouseControls
from ..widgets.form import lay_out_column
from ..widgets.keyboard import LatinShortcuts
from ..widgets.screen import fit_to_screen, room_for
from ..widgets.text import finish_typing
from .commands import Commands
from .controls_sheet import ControlsSheet
from .tool_corner import ToolCorner

FIRST_SIZE = QSize(1600, 900)
_CASCADE = QPoint(32, 32)  # from a window to the next one that it opens
# Windows have no parent, so that each can outlive the one that opened it. This keeps them alive.
_kept_open: set["Window"] = set()


class Window(QMainWindow):
    """One document, with the viewport, the panels and the commands that edit it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(document, self)
        self.documents = Documents(self, workspace)
        self.transfers = Transfers(self, workspace, self.documents)
        self.recovery, self.disk_watch = Recovery(workspace), DiskWatch(self, workspace)
        MeshWatch(self, workspace)
        Drops(self, workspace, self.documents, self.transfers)
        LatinShortcuts(self)
        self.notes, self.canvas = Notes(workspace), Canvas(workspace)
        self.controls = MouseControls(self.canvas)
        with nullcontext() if open_windows() else without_style_sheet():
            self.docks = Docks(self, workspace, self.canvas)
        centre = QWidget()
        lay_out_column(centre, self.notes, self.docks.views, stretched=self.docks.views)
        self.setCentralWidget(centre)
        self.commands = Commands(self._context())
        self._offer_commands()
        self.status = Status(workspace)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        # A click on a control that takes no focus still ends the typing of a number.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        workspace.document_changed.connect(self._show_title)
        self._show_title()
        self._restore_layout()
        self.commands.refresh()
        self.canvas.setFocus()

    def _context(self) -> Context:
        return Context(
            window=self,
            workspace=self.workspace,
            canvas=self.canvas,
            flight=self.controls.flight,
            docks=self.docks,
            documents=self.documents,
            transfers=self.transfers,
            disk_watch=self.disk_watch,
            pop_up=lambda menu: self.commands.pop_up(menu),
            open_window=self.another,
            switch_theme=self._switch_theme,
            search_commands=lambda: CommandSearch(self, self.commands.listed).show(),
            show_controls=lambda: ControlsSheet(self).show(),
        )

    def _offer_commands(self) -> None:
        """Fill the menus and the tool bars, and let the panels open context menus."""
        commands, docks = self.commands, self.docks
        # The tools share the menus' row, which a system menu bar would hide.
        self.menuBar().setNativeMenuBar(False)
        commands.fill(self.menuBar(), actions.MENU_BAR)
        self._tools = ToolCorner(self.menuBar())
        commands.fill(self._tools.layouts, actions.LAYOUTS)
        commands.fill(self._tools.bar, actions.TOOLS)
        commands.fill(docks.scene_tools, actions.SCENE_TOOLS)
        commands.fill(docks.playback_tools, actions.PLAYBACK)
        commands.fill(docks.keying_tools, actions.KEYING)
        commands.fill(docks.playback_options, actions.PLAYBACK_OPTIONS)
        for source in (self.controls, docks.timeline, docks.graph_editor.view, docks.scene_list):
            source.menu_wanted.connect(commands.pop_up)
        self.workspace.repair_wanted.connect(commands["repair.all"].trigger)

    def keep_open(self) -> None:
        """Show the window, and keep it alive until it is closed."""
        _kept_open.add(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.destroyed.connect(lambda: _kept_open.discard(self))
        self.show()

    def another(self) -> "Window":
        """Open a further window, with a blank document of its own."""
        window = Window(blank())
        if not window.isMaximized():
            window.move(self.pos() + _CASCADE)
            fit_to_screen(window)
        window.keep_open()
        return window

    def _switch_theme(self) -> None:
        """Pens and icons are made with their colours, so each window is replaced by a new one."""
        toggle_theme()
        # This one goes last, so that its successor ends up in front.
        for window in sorted(open_windows(), key=lambda each: each is self):
            Window(window.workspace.document)._take_over_from(window)

    def _take_over_from(self, old: "Window") -> None:
        workspace, was, display = self.workspace, old.workspace, old.canvas.display
        workspace.open(was.document, was.geometries)
        workspace.select_object(was.selection.name)
        workspace.select_group(was.selection.group)
        workspace.ripple_edit, workspace.rotations = was.ripple_edit, was.rotations
        workspace.clock.copy_state_from(was.clock)
        self.restoreGeometry(old.saveGeometry())
        self.docks.copy_state_from(old.docks)
        self.notes.copy_state_from(old.notes)
        self.documents.folder = old.documents.folder
        kept = ("layers", "look", "tool", "local_axes", "camera")
        self.canvas.update_display(**{name: getattr(display, name) for name in kept})
        self.canvas.set_view(old.canvas.view)
        self.keep_open()
        was.clock.pause()
        was.sound_player.close()
        workspace.sound_player.set_muted(was.sound_player.muted)
        self.recovery.keep_now()
        old.recovery.close()
        old.hide()
        old.deleteLater()

    def _restore_layout(self) -> None:
        saved = QSettings().value("geometry")
        if not (isinstance(saved, QByteArray) and self.restoreGeometry(saved)):
            self.resize(FIRST_SIZE)
        if self.size().boundedTo(room_for(self).size()) != self.size():
            fit_to_screen(self)
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.docks.restore()

    def _show_title(self) -> None:
        document = self.workspace.document
        # Qt puts the modified mark at [*], and reads two of them as that text itself.
        self.setWindowTitle(f"{document.title.replace('[*]', '[*][*]')}[*] — Weldline")
        self.setWindowModified(document.modified)

    def showEvent(self, _: QShowEvent) -> None:
        """Start to watch the native window, which exists only from here on."""
        self.windowHandle().installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Look for changes to the file when the focus comes back."""
        if event.type() == QEvent.Type.FocusIn:
            self.disk_watch.look_soon()  # A network drive tells of no changes by itself.
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        """Ask about unsaved work, and remember the layout."""
        finish_typing(self)
        if not self.documents.may_drop_work():
            event.ignore()
            return
        self.workspace.clock.pause()
        self.workspace.sound_player.close()
        QSettings().setValue("geometry", self.saveGeometry())
        self.docks.remember()
        self.recovery.close()


def open_windows() -> list[Window]:
    """The editor's windows that are on show."""
    widgets = QApplication.topLevelWidgets()
    return [each for each in widgets if isinstance(each, Window) and each.isVisible()]
