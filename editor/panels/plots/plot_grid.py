"""Four plots of the active object's motion, on the timeline's time axis, and their dock."""

from time import perf_counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QGridLayout, QTabBar, QWidget

from ....model import Scene
from ....model.analysis.trace import Trace
from ....model.denoising.recordings import estimated
from ....model.evaluation.evaluator import Evaluator, evaluate
from ....model.scene.channels import Channel
from ....render.quantities import CLEARANCE, USUAL_PLOTS
from ....render.theme import THEME
from ...state.beat import FOLLOWING_MS, READING_MS
from ...state.budget import NowOrLater
from ...state.workspace import Workspace
from ...widgets.dock import TabbedDock
from ..panel import Panel
from .plot import Plot

_Estimates = tuple[Evaluator | None, Evaluator | None]
_SAMPLES = 720  # about one for each pixel of a plot's width
# Plots that take longer to refresh follow a drag half as often, which leaves the viewport its time.
_QUICK_REFRESH_SECONDS = 0.0025


class Plots(Panel):
    """The grid of plots, which share one sampling of the motion for each channel."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.span_changed, workspace.proposal_changed)
        self.plots: list[Plot] = []
        self._traces: dict[Channel, tuple[object, Trace]] = {}
        self._estimated: tuple[str, _Estimates | None] = "", None
        self._had_radii, self._estimating = False, NowOrLater(self)
        self._estimating.finished.connect(self.mark_stale)
        self._estimating.failed.connect(workspace.refused)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for index, quantity in enumerate(USUAL_PLOTS):
            row, column = divmod(index, 2)
            plot = Plot(workspace, quantity, with_time_labels=row == 1)
            plot.outdated.connect(self.mark_stale)
            grid.addWidget(plot, row, column)
            self.plots.append(plot)

    def refresh(self) -> None:
        """Sample the active object's motion if it has changed, and plot it."""
        workspace, start = self.workspace, perf_counter()
        self._offer_clearance()
        if (estimates := self._estimates()) is None:
            for plot in self.plots:
                plot.show_waiting("Estimating the true motion…")
            return
        shown, former = estimates
        traces = {
            channel: (
                self._trace(shown or workspace.shown_evaluator, channel),
                self._trace(former or workspace.evaluator, channel) if workspace.proposal else None,
            )
            for channel in {plot.quantity.channel for plot in self.plots}
        }
        for plot in self.plots:
            plot.show_trace(*traces[plot.quantity.channel], is_estimate=shown is not None)
        crowded = any(trace and trace.crowded for trace, _ in traces.values())
        if self.underMouse() and not crowded:
            self.busy_interval_ms = 0
        else:
            is_quick = not crowded and perf_counter() - start < _QUICK_REFRESH_SECONDS
            self.busy_interval_ms = FOLLOWING_MS if is_quick else READING_MS

    def resizeEvent(self, _: QResizeEvent) -> None:
        """Fit the axes to the new size."""
        self.mark_stale()

    def _offer_clearance(self) -> None:
        """The last plot turns to the clearance when a scene gets radii, and back when they go."""
        has_radii, last = bool(self.workspace.scene.outline.having("has_radius")), self.plots[-1]
        if has_radii != self._had_radii and last.quantity in (CLEARANCE, USUAL_PLOTS[-1]):
            last.set_quantity(CLEARANCE if has_radii else USUAL_PLOTS[-1])
        self._had_radii = has_radii

    def _estimates(self) -> _Estimates | None:
        """Those of what is shown and of what a proposal replaces, or None while they are made."""
        workspace, name = self.workspace, self.workspace.selection.name or ""
        # An estimate takes too long for each step of a drag, so the last one stays meanwhile.
        if not (workspace.previewing and self._estimated[0] == name and self._estimated[1]):
            shown, former = workspace.shown_scene, workspace.scene if workspace.proposal else None
            self._estimated = (
                name,
                self._estimating.attempt(lambda: (_estimate(shown, name), _estimate(former, name))),
            )
        return self._estimated[1]

    def _trace(self, evaluator: Evaluator, channel: Channel) -> Trace | None:
        name, (start, stop) = self.workspace.selection.name, self.workspace.clock.span
        stop = min(stop, max(evaluator.stop, evaluator.last_key_time))
        if name is None or stop <= start:
            return None
        order = max(each.order for plot in self.plots if (each := plot.quantity).channel == channel)
        obj, known = evaluator[name], self._traces.get(channel)
        # An edit of the path leaves the turning as it was, and the other way round, unless a pivot
        # makes the one move the other.
        own, swings = obj.authored, any(obj.authored.pivot)
        sources = own if swings else own.track(channel), own.rest, obj.warp, obj.parent
        subject = start, stop, order, *map(id, (*sources, *obj.constraints))
        if known is None or known[0] != subject:
            trace = Trace(obj, start, stop, _SAMPLES, order, None if swings else channel)
            known = self._traces[channel] = subject, trace
        return known[1]


def _estimate(scene: Scene | None, name: str) -> Evaluator | None:
    """How an object plays with its recordings estimated, if it has any."""
    smooth = estimated(scene, name) if scene is not None and name in scene else scene
    return None if smooth is None or smooth is scene else evaluate(smooth)


class PlotsDock(TabbedDock):
    """A dock with one tab for the plots and one for the graph editor."""

    def __init__(self, plots: QWidget, graph_editor: QWidget) -> None:
        super().__init__("Plots", {"Plots": plots, "Graph": graph_editor})
        self.setFeatures(self.features() | QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar)
        self.tabs.setShape(QTabBar.Shape.RoundedWest)
        self.tabs.setTabToolTip(0, "Velocities and accelerations in the world frame  (G)")
        self.tabs.setTabToolTip(
            1, "Graph editor: the values of a track, with keys and handles  (G)"
        )
        self.tabs.setStyleSheet(
            "QTabBar::tab { padding: 8px 2px; border: none; border-right: 2px solid transparent; }"
            f"QTabBar::tab:selected {{ border-color: {THEME.accent}; }}"
        )
        self.header.setDirection(QBoxLayout.Direction.TopToBottom)
        self.header.setContentsMargins(1, 2, 1, 2)
        self.header.setAlignment(self.tabs, Qt.AlignmentFlag.AlignRight)
