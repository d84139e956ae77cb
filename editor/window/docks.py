"""Where the panels lie around the viewport."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from .. import actions
from ..panels.graph_editor import GraphEditor
from ..panels.history_list import HistoryList
from ..panels.inspector import Inspector
from ..panels.plots import Plots
from ..panels.plots.dock import PlotsDock
from ..panels.problems import Problems
from ..panels.scene_list import SceneList
from ..panels.tables import Tables
from ..panels.timeline import Timeline
from ..panels.timeline.transport import NARROWEST, Transport
from ..widgets.dock import Dock, TabbedDock
from ..widgets.screen import fit_to_screen

if TYPE_CHECKING:
    from . import Window

Area = Qt.DockWidgetArea
# Raise it when docks come or go, so that an older saved layout is ignored.
LAYOUT_VERSION = 1
_USUAL_SIZE = QSize(1600, 860)  # taken for a layout that was saved without its window's size
_NARROW = 1100  # pixels; a narrower window has narrower side panels


class Docks:
    def __init__(self, window: Window) -> None:
        self._window, workspace, commands = window, window.workspace, window.commands
        self.scene_list, self.problems = SceneList(workspace), Problems(workspace)
        self.inspector, self.tables = Inspector(workspace), Tables(workspace)
        self.timeline, self.plots = Timeline(workspace), Plots(workspace)
        self.graph_editor: GraphEditor = GraphEditor(workspace, self.timeline)
        self.transport = Transport(
            workspace,
            commands.tool_bar(actions.PLAYBACK),
            commands.tool_bar(actions.KEYING),
            commands.tool_bar(actions.MANNER),
        )
        # Qt sizes the middle column by the viewport alone, and would let the bar overlap a dock.
        self.scene_list.setMinimumWidth(150)
        window.canvas.setMinimumWidth(NARROWEST + 30 - 150)
        self.tables.setMinimumWidth(330)
        self.timeline.menu_wanted.connect(commands.pop_up)
        self.graph_editor.view.menu_wanted.connect(commands.pop_up)
        workspace.repair_wanted.connect(commands["repair.all"].trigger)
        self.scene_list.menu_wanted.connect(commands.pop_up)
        self.history: HistoryList = HistoryList(workspace)
        for panel in (self.scene_list, self.history, self.problems):
            panel.setMinimumHeight(48)  # By themselves they would outgrow a screen 540 high.
        scene = TabbedDock("Scene", {"Scene": self.scene_list, "History": self.history})
        scene.header.insertWidget(2, commands.tool_bar(actions.SCENE_TOOLS, 15))
        self._columns = {
            Area.LeftDockWidgetArea: (
                scene,
                TabbedDock("Problems", {"Problems": self.problems}),
            ),
            Area.RightDockWidgetArea: (self.inspector, self.tables),
            Area.BottomDockWidgetArea: (
                Dock("Timeline", self.timeline, self.transport),
                PlotsDock(self.plots, self.graph_editor),
            ),
        }
        self.all: list[Dock] = [dock for pair in self._columns.values() for dock in pair]
        for dock in self.all:
            dock.setParent(window)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        window.setDockNestingEnabled(True)
        window.setAnimated(False)

    def reset(self) -> None:
        window, vertical = self._window, Qt.Orientation.Vertical
        for area, pair in self._columns.items():
            for dock in pair:
                window.removeDockWidget(dock)
            for dock in pair:
                window.addDockWidget(area, dock, vertical)
                dock.setFloating(False)
                dock.show()
        scene, problems, inspector, tables, timeline, plots = self.all
        height, widths = window.height(), [210, 380] if window.width() > _NARROW else [190, 340]
        window.resizeDocks([scene, inspector], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([timeline, plots], [90, max(186, height // 4 - 10)], vertical)
        window.resizeDocks([scene, problems], [170, 250], vertical)
        window.resizeDocks([inspector, tables], [330, max(height - 390, 100)], vertical)

    def reveal(self, panel: QWidget) -> None:
        for dock in self.all:
            if dock.isAncestorOf(panel):
                dock.show()
                dock.raise_()
                pages = panel.parentWidget()
                if isinstance(dock, TabbedDock) and isinstance(pages, QStackedWidget):
                    dock.tabs.setCurrentIndex(pages.indexOf(panel))

    def take_after(self, other: Docks) -> None:
        """Show what another window's panels show."""
        for ours, theirs in zip(self.all, other.all, strict=True):
            if isinstance(ours, TabbedDock) and isinstance(theirs, TabbedDock):
                ours.tabs.setCurrentIndex(theirs.tabs.currentIndex())
        for plot, model in zip(self.plots.plots, other.plots.plots, strict=True):
            plot.choice.setCurrentIndex(model.choice.currentIndex())
        self.tables.take_after(other.tables)

    def restore(self) -> None:
        """Bring back the remembered layout, unless it was made for a larger screen."""
        self.reset()
        settings, screen = QSettings(), self._window.screen().availableGeometry().size()
        saved, size = settings.value("layout"), settings.value("layout size", _USUAL_SIZE)
        if (
            isinstance(saved, QByteArray)
            and isinstance(size, QSize)
            and size.boundedTo(screen) == size
        ):
            self._window.restoreState(saved, LAYOUT_VERSION)
        for dock in self.all:
            if dock.isFloating():
                fit_to_screen(dock)

    def remember(self) -> None:
        QSettings().setValue("layout", self._window.saveState(LAYOUT_VERSION))
        QSettings().setValue("layout size", self._window.size())
