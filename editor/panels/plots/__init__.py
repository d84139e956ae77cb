"""Four plots of the active object's motion, on the timeline's time axis."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from ....model import Scene
from ....model.analysis.trace import Trace
from ....model.scene.objects import Channel
from ....render import quantities
from ...state.workspace import Workspace
from ..panel import Panel
from .plot import Plot

_LAYOUT = (
    (quantities.VELOCITY, quantities.ANGULAR_VELOCITY),
    (quantities.ACCELERATION, quantities.ANGULAR_ACCELERATION),
)
_SAMPLES = 720


class Plots(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.span_changed, workspace.proposed)
        self.plots: list[Plot] = []
        self._traces: dict[Channel, tuple[object, Trace]] = {}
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
        traces = {
            channel: (
                self._trace(workspace.shown, channel),
                self._trace(workspace.scene, channel) if workspace.proposal else None,
            )
            for channel in {plot.quantity.channel for plot in self.plots}
        }
        for plot in self.plots:
            plot.show_trace(*traces[plot.quantity.channel])
        # They follow a drag as closely as the viewport does, unless they show a crowd of keys.
        crowded = any(trace and trace.crowded for trace, _ in traces.values())
        self.busy_interval_ms = Panel.busy_interval_ms * crowded

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.mark_stale()

    def _trace(self, scene: Scene, channel: Channel) -> Trace | None:
        name, (start, stop) = self.workspace.selection.name, self.workspace.clock.span
        stop = min(stop, max(scene.stop, scene.last_key_time))
        if name is None or stop <= start:
            return None
        order = max(each.order for plot in self.plots if (each := plot.quantity).channel == channel)
        lineage, known = scene.lineage(name), self._traces.get(channel)
        # An edit of the path leaves the turning as it was, and the other way round.
        own, *ancestors = lineage
        layers = getattr(own, "warp", None), getattr(own, "aimer", None)
        sources = own if any(own.pivot) else own.track(channel), own.rest, *layers, *ancestors
        subject = start, stop, order, *map(id, sources)
        if known is None or known[0] != subject:
            known = (
                subject,
                Trace(lineage, start, stop, _SAMPLES, order, None if any(own.pivot) else channel),
            )
            self._traces[channel] = known
        return known[1]
