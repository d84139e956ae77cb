"""Four plots of the active object's motion, on the timeline's time axis."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from ....model import Scene
from ....model.analysis.trace import Trace
from ....render import quantities
from ...workspace import Workspace
from ..panel import Panel
from .plot import Plot

_LAYOUT = (
    (quantities.VELOCITY, quantities.ANGULAR_VELOCITY),
    (quantities.ACCELERATION, quantities.ANGULAR_ACCELERATION),
)
_SAMPLES = 720


class Plots(Panel):
    BUSY_INTERVAL_MS = 0  # They follow a drag as closely as the viewport does.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.span_changed, workspace.proposed)
        self.plots: list[Plot] = []
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for row, pair in enumerate(_LAYOUT):
            for column, quantity in enumerate(pair):
                plot = Plot(workspace, quantity, with_time_labels=row == len(_LAYOUT) - 1)
                plot.quantity_changed.connect(self.mark_stale)
                grid.addWidget(plot, row, column)
                self.plots.append(plot)

    def refresh(self) -> None:
        workspace = self.workspace
        trace = self._trace(workspace.shown)
        former = self._trace(workspace.scene) if workspace.proposal else None
        for plot in self.plots:
            plot.show_trace(trace, former)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.mark_stale()

    def _trace(self, scene: Scene) -> Trace | None:
        name, (start, stop) = self.workspace.selection.name, self.workspace.clock.span
        stop = min(stop, max(scene.stop, scene.last_key_time))
        if name is None or stop <= start:
            return None
        order = max(plot.quantity.order for plot in self.plots)
        return Trace(scene.pivot_lineage(name), start, stop, _SAMPLES, order)
