"""The panels, and where they lie round the viewport."""

from dataclasses import replace

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from .layouts import FIRST_LAYOUT, LAYOUTS, Column, Layout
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
from .viewport.shot_view import ShotView
from .widgets.dock import Dock, TabbedDock
from .widgets.form import tool_bar
from .widgets.screen import fit_to_screen

Area = Qt.DockWidgetArea
# Raise this when docks come or go, so that an older saved layout is ignored.
LAYOUT_VERSION = 1
# Sizes in pixels, chosen so that everything can be reached on a screen of 960 by 540.
_NARROW_WINDOW = 1100  # up to this width the inspector starts narrower, and its tabs scroll
_LEAST_LIST_WIDTH, _LEAST_LIST_HEIGHT, _LEAST_TABLE_WIDTH = 150, 48, 330
_CLOSE_BUTTON_WIDTH = 30


class Docks:
    """Builds a window's panels and lays them out. The window fills their tool bars."""

    def __init__(self, window: QMainWindow, workspace: Workspace, canvas: Canvas) -> None:
        self._window, self._canvas = window, canvas
        self.layout, self._states = FIRST_LAYOUT, dict[str, QByteArray]()
        self._shot: ShotView | None = None  # made when it is first shown
        self.views = QSplitter(childrenCollapsible=False)
        self.views.addWidget(canvas)
        self.scene_list, self.history = SceneList(workspace), HistoryList(workspace)
        self.problems, self.inspector = Problems(workspace), Inspector(workspace)
        self.tables, self.timeline = Tables(workspace), Timeline(workspace)
        self.plots, self.graph_editor = Plots(workspace), GraphEditor(workspace, self.timeline)
        self.scene_tools, bars = tool_bar(icon_size=15), (tool_bar(), tool_bar(), tool_bar())
        self.playback_tools, self.keying_tools, self.playback_options = bars
        self.transport = Transport(workspace, *bars)
        self.problems.visited.connect(canvas.bring_into_view)
        self._after_layout = QTimer(window, singleShot=True)
        self._after_layout.timeout.connect(self._make_room_for_lanes)
        self.timeline.grew.connect(self._after_layout.start)

        for panel in (self.scene_list, self.history, self.problems):
            panel.setMinimumHeight(_LEAST_LIST_HEIGHT)
        self.scene_list.setMinimumWidth(_LEAST_LIST_WIDTH)
        self.tables.setMinimumWidth(_LEAST_TABLE_WIDTH)
        # Qt sizes the middle column by the viewport alone, and would let the bar overlap a dock.
        self.views.setMinimumWidth(NARROWEST + _CLOSE_BUTTON_WIDTH - _LEAST_LIST_WIDTH)

        scene = TabbedDock("Scene", {"Scene": self.scene_list, "History": self.history})
        scene.header.insertWidget(2, self.scene_tools)
        timeline = Dock("Timeline", self.timeline, self.transport)
        problems = TabbedDock("Problems", {"Problems": self.problems})
        plots = PlotsDock(self.plots, self.graph_editor)
        self.all: list[Dock] = [scene, problems, self.inspector, self.tables, timeline, plots]
        for dock in self.all:
            dock.setParent(window)
        window.setDockNestingEnabled(True)
        window.setAnimated(False)

    @property
    def shot(self) -> ShotView | None:
        """The camera's picture, if the layout shows it."""
        return self._shot if self._shot and not self._shot.isHidden() else None

    def switch_to(self, name: str) -> None:
        """Change to one of the `LAYOUTS`, as the user last left it."""
        self._states, self.layout = self._all_states(), name
        self._arrange()

    def reset(self) -> None:
        """Put every dock in its usual place in this layout, at its usual size."""
        window, layout, vertical = self._window, LAYOUTS[self.layout], Qt.Orientation.Vertical
        docks = {dock.windowTitle(): dock for dock in self.all}
        corner = Area.BottomDockWidgetArea if layout.wide_bottom else Area.RightDockWidgetArea
        window.setCorner(Qt.Corner.BottomRightCorner, corner)
        for dock in self.all:
            window.removeDockWidget(dock)
        # A dock that is closed here opens where the first layout, which has them all, keeps it.
        homes = {
            title: area for area, column in _columns(LAYOUTS[FIRST_LAYOUT]) for title in column
        }
        shown = {title: area for area, column in _columns(layout) for title in column}
        for title, area in (shown | {x: homes[x] for x in docks if x not in shown}).items():
            window.addDockWidget(area, docks[title], vertical)
            docks[title].setFloating(False)
            docks[title].setVisible(title in shown)
        widths = min(window.width() // 6, 280), 340 if window.width() <= _NARROW_WINDOW else 408
        for column, width in zip((layout.left, layout.right), widths, strict=True):
            sides = [docks[title] for title in column]
            window.resizeDocks(sides, [width] * len(sides), Qt.Orientation.Horizontal)
        for _, column in reversed(_columns(layout)):
            least = layout.least_bottom if column is layout.bottom else 0
            heights = [max(round(share * window.height()), least) for share in column.values()]
            window.resizeDocks([docks[title] for title in column], heights, vertical)

    def _arrange(self) -> None:
        state = self._states.get(self.layout)
        if not (state and self._window.isVisible()):
            self.reset()
        if state:
            self._window.restoreState(state, LAYOUT_VERSION)
        for dock in self.all:
            if dock.isFloating():
                fit_to_screen(dock)
        self._show_shot(LAYOUTS[self.layout].shows_shot)
        self._after_layout.start()

    def _make_room_for_lanes(self) -> None:
        """Have the viewport give the timeline's lanes their height. Qt takes it from the plots."""
        shares, window = LAYOUTS[self.layout].bottom, self._window
        docks = [x for x in self.all if x.windowTitle() in shares and x.isVisible()]
        if self.timeline.rows.lanes and len(docks) > 1:
            heights = [
                max(
                    x.height(),
                    x.minimumSizeHint().height(),
                    round(shares[x.windowTitle()] * window.height()),
                )
                for x in docks
            ]
            window.resizeDocks(docks, heights, Qt.Orientation.Vertical)

    def _show_shot(self, wanted: bool) -> None:
        if wanted == bool(self.shot):
            return
        if self._shot is None:
            self._shot = ShotView(self._canvas)
            self.views.addWidget(self._shot)
        self._shot.setVisible(wanted)
        self.views.setSizes([self._window.width()] * 2)
        layers = replace(self._canvas.display.layers, camera_view=not wanted)
        self._canvas.update_display(layers=layers)

    def reveal(self, panel: QWidget) -> None:
        """Show the dock that holds a panel, and turn to its tab."""
        dock = next(each for each in self.all if each.isAncestorOf(panel))
        dock.show()
        dock.raise_()
        pages = panel.parentWidget()
        if isinstance(dock, TabbedDock) and isinstance(pages, QStackedWidget):
            dock.tabs.setCurrentIndex(pages.indexOf(panel))

    def copy_state_from(self, other: "Docks") -> None:
        """Show the same layout, tabs and plots as another window's panels do."""
        self._states, self.layout = other._all_states(), other.layout
        self._window.restoreState(self._states[self.layout], LAYOUT_VERSION)
        self._show_shot(LAYOUTS[self.layout].shows_shot)
        for ours, theirs in zip(self.all, other.all, strict=True):
            if isinstance(ours, TabbedDock) and isinstance(theirs, TabbedDock):
                ours.tabs.setCurrentIndex(theirs.tabs.currentIndex())
        for plot, model in zip(self.plots.plots, other.plots.plots, strict=True):
            plot.choice.setCurrentIndex(model.choice.currentIndex())
        self.tables.copy_state_from(other.tables)

    def restore(self) -> None:
        """Bring back the remembered layouts, unless they were made for a larger screen."""
        settings, screen = QSettings(), self._window.screen().availableGeometry().size()
        size, name = settings.value("layout size"), str(settings.value("layout in use"))
        # This must be decided first: Qt 6 crashes if docks are moved between restoreState and show.
        if isinstance(size, QSize) and size.boundedTo(screen) == size:
            saved = {each: settings.value(f"layouts/{each}") for each in LAYOUTS}
            self._states = {x: state for x, state in saved.items() if isinstance(state, QByteArray)}
        self.layout = name if name in LAYOUTS else FIRST_LAYOUT
        self._arrange()

    def remember(self) -> None:
        """Save the layouts for the next start."""
        settings = QSettings()
        for name, state in self._all_states().items():
            settings.setValue(f"layouts/{name}", state)
        settings.setValue("layout in use", self.layout)
        settings.setValue("layout size", self._window.size())

    def _all_states(self) -> dict[str, QByteArray]:
        return self._states | {self.layout: self._window.saveState(LAYOUT_VERSION)}


def _columns(layout: Layout) -> list[tuple[Area, Column]]:
    return [
        (Area.LeftDockWidgetArea, layout.left),
        (Area.RightDockWidgetArea, layout.right),
        (Area.BottomDockWidgetArea, layout.bottom),
    ]
