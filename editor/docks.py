"""The panels, and where they lie round the viewport."""

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from .panels.graph_editor.graph_panel import GraphEditor
from .panels.history_list import HistoryList
from .panels.inspector.inspector_dock import Inspector
from .panels.plots.plot_grid import Plots, PlotsDock
from .panels.problems.problem_list import Problems
from .panels.scene_list import SceneList
from .panels.tables.tables_dock import Tables
from .panels.timeline.timeline_view import Timeline
from .panels.timeline.transport import NARROWEST, Transport
from .state.workspace import Workspace
from .viewport.canvas import Canvas
from .widgets.dock import Dock, TabbedDock
from .widgets.form import tool_bar
from .widgets.screen import fit_to_screen

Area = Qt.DockWidgetArea
# Raise this when docks come or go, so that an older saved layout is ignored.
LAYOUT_VERSION = 1
_USUAL_SIZE = QSize(1600, 860)  # taken for a layout that was saved without its window's size
# Sizes in pixels, chosen so that everything can be reached on a screen of 960 by 540.
_NARROW_WINDOW = 1100  # up to this width the side panels start narrower
_LEAST_LIST_WIDTH, _LEAST_LIST_HEIGHT, _LEAST_TABLE_WIDTH = 150, 48, 330
_CLOSE_BUTTON_WIDTH = 30


class Docks:
    """Builds a window's panels and lays them out. The window fills their tool bars."""

    def __init__(self, window: QMainWindow, workspace: Workspace, canvas: Canvas) -> None:
        self._window = window
        self.scene_list, self.history = SceneList(workspace), HistoryList(workspace)
        self.problems, self.inspector = Problems(workspace), Inspector(workspace)
        self.tables, self.timeline = Tables(workspace), Timeline(workspace)
        self.plots, self.graph_editor = Plots(workspace), GraphEditor(workspace, self.timeline)
        self.scene_tools, bars = tool_bar(icon_size=15), (tool_bar(), tool_bar(), tool_bar())
        self.playback_tools, self.keying_tools, self.playback_options = bars
        self.transport = Transport(workspace, *bars)
        self.problems.visited.connect(canvas.bring_into_view)

        for panel in (self.scene_list, self.history, self.problems):
            panel.setMinimumHeight(_LEAST_LIST_HEIGHT)
        self.scene_list.setMinimumWidth(_LEAST_LIST_WIDTH)
        self.tables.setMinimumWidth(_LEAST_TABLE_WIDTH)
        # Qt sizes the middle column by the viewport alone, and would let the bar overlap a dock.
        canvas.setMinimumWidth(NARROWEST + _CLOSE_BUTTON_WIDTH - _LEAST_LIST_WIDTH)

        scene = TabbedDock("Scene", {"Scene": self.scene_list, "History": self.history})
        scene.header.insertWidget(2, self.scene_tools)
        timeline = Dock("Timeline", self.timeline, self.transport)
        self._areas = {
            Area.LeftDockWidgetArea: (scene, TabbedDock("Problems", {"Problems": self.problems})),
            Area.RightDockWidgetArea: (self.inspector, self.tables),
            Area.BottomDockWidgetArea: (timeline, PlotsDock(self.plots, self.graph_editor)),
        }
        self.all: list[Dock] = [dock for pair in self._areas.values() for dock in pair]
        for dock in self.all:
            dock.setParent(window)
        window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        window.setDockNestingEnabled(True)
        window.setAnimated(False)

    def reset(self) -> None:
        """Put every dock in its usual place, at its usual size."""
        window, vertical = self._window, Qt.Orientation.Vertical
        for area, pair in self._areas.items():
            for dock in pair:
                window.removeDockWidget(dock)
            for dock in pair:
                window.addDockWidget(area, dock, vertical)
                dock.setFloating(False)
                dock.show()
        scene, problems, inspector, tables, timeline, plots = self.all
        widths = [210, 380] if window.width() > _NARROW_WINDOW else [190, 340]
        window.resizeDocks([scene, inspector], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([timeline, plots], [130, max(186, window.height() // 4 - 10)], vertical)
        window.resizeDocks([scene, problems], [170, 250], vertical)
        window.resizeDocks([inspector, tables], [330, max(window.height() - 390, 100)], vertical)

    def reveal(self, panel: QWidget) -> None:
        """Show the dock that holds a panel, and turn to its tab."""
        dock = next(each for each in self.all if each.isAncestorOf(panel))
        dock.show()
        dock.raise_()
        pages = panel.parentWidget()
        if isinstance(dock, TabbedDock) and isinstance(pages, QStackedWidget):
            dock.tabs.setCurrentIndex(pages.indexOf(panel))

    def copy_state_from(self, other: "Docks") -> None:
        """Show the same tabs and plots as another window's panels do."""
        for ours, theirs in zip(self.all, other.all, strict=True):
            if isinstance(ours, TabbedDock) and isinstance(theirs, TabbedDock):
                ours.tabs.setCurrentIndex(theirs.tabs.currentIndex())
        for plot, model in zip(self.plots.plots, other.plots.plots, strict=True):
            plot.choice.setCurrentIndex(model.choice.currentIndex())
        self.tables.copy_state_from(other.tables)

    def restore(self) -> None:
        """Bring back the remembered layout, unless it was made for a larger screen."""
        self.reset()
        settings, screen = QSettings(), self._window.screen().availableGeometry().size()
        saved, size = settings.value("layout"), settings.value("layout size", _USUAL_SIZE)
        # This must be decided first: Qt 6 crashes if docks are moved between restoreState and show.
        fits = isinstance(size, QSize) and size.boundedTo(screen) == size
        if fits and isinstance(saved, QByteArray):
            self._window.restoreState(saved, LAYOUT_VERSION)
        for dock in self.all:
            if dock.isFloating():
                fit_to_screen(dock)

    def remember(self) -> None:
        """Save the layout for the next start."""
        QSettings().setValue("layout", self._window.saveState(LAYOUT_VERSION))
        QSettings().setValue("layout size", self._window.size())
