"""The graph editor: one track's values against time, with the bar that chooses what is shown."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication

from ....model.scene.channels import CHANNELS, TRANSFORM, Channel
from ....render.theme import THEME
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import Choice, lay_out_column, side_by_side, tool_button
from ...widgets.units import unit_of
from ...wording import channel_title
from ..panel import Panel
from ..plots.readout import Readout
from ..timeline.timeline_view import Timeline
from .curve_view import CurveView


class GraphEditor(Panel):
    """A track's curves, under a bar that picks the track and the components to show."""

    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        clock = workspace.clock
        super().__init__(workspace, clock.span_changed, clock.state_changed)
        self.view, self.readout = CurveView(workspace, timeline), Readout()
        self.choice = Choice("Graphed track")
        self.graph = self.view.graph
        self._channels: list[Channel] = []
        self._subject: tuple[str | None, Channel] | None = None
        self.readout.setToolTip("The values at the playhead")
        self.choice.setProperty("quiet", True)
        self.choice.setFixedWidth(128)
        self.choice.activated.connect(self._choose)
        self.toggles = [tool_button("Show curve", partial(self._toggle, k)) for k in range(3)]
        for toggle in self.toggles:
            toggle.setCheckable(True)
        selected = tool_button("Frame the selected keys", self.view.frame_selection)
        whole = tool_button("Frame the curves", self.view.frame_all)
        pictures = "image-filter-center-focus", "fit-to-screen-outline"
        for tool, picture, shortcut in zip((selected, whole), pictures, ("F", "Home"), strict=True):
            tool.setIcon(icon(picture))
            tool.setIconSize(QSize(16, 16))
            tool.setToolTip(f"{tool.accessibleName()}  ({shortcut}, in the graph)")
        controls = self.choice, *self.toggles, selected, whole, self.readout
        header = side_by_side(*controls, stretched=(len(controls) - 1,))
        header.setContentsMargins(0, 1, 0, 1)
        header.setFixedHeight(22)
        lay_out_column(self, header, self.view, stretched=self.view)
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.opened.connect(self._forget_view)
        clock.moved.connect(self._read_out)

    def _follow_selection(self) -> None:
        """Graph the selected track. An empty selection names the position only by default."""
        selection = self.workspace.selection
        chosen = len(selection.keys) or selection.channel != "position"
        if chosen and self.graph.channel not in selection.group:
            self.graph.channel = selection.channel
            if self.isVisible():
                self.refresh()

    def _forget_view(self) -> None:
        self._subject = None

    def _choose(self, index: int) -> None:
        self.graph.channel = self._channels[index]
        if self.graph.channel not in self.workspace.selection.group:
            self.workspace.select(self.graph.channel)
        self.refresh()

    def _toggle(self, component: int) -> None:
        hidden = self.graph.hidden[self.graph.channel]
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            others = set(range(len(self.graph.names))) - {component}
            hidden = set() if hidden == others else others
        else:
            hidden = hidden ^ {component}
        self.graph.hidden[self.graph.channel], self.view.following = hidden, True
        self.refresh()

    def refresh(self) -> None:
        """Offer the active object's tracks, and draw the chosen one."""
        obj, graph = self.workspace.active, self.graph
        channels = list(TRANSFORM)
        if obj:
            channels = [each for each in CHANNELS if obj.has_channel(each) or obj.track(each)]
        self._channels = channels
        self.choice.offer([_title(each) for each in channels])
        graph.channel = graph.channel if graph.channel in channels else "position"
        subject = self.workspace.selection.name, graph.channel
        if subject != self._subject:
            self._subject, self.view.following = subject, True
            self._label_toggles()
        self.choice.setCurrentIndex(channels.index(graph.channel))
        for component, toggle in enumerate(self.toggles):
            toggle.setChecked(component in graph.shown)
        self.view.refresh()
        self.busy_interval_ms = Panel.busy_interval_ms if graph.crowded else 0
        self._read_out()

    def _label_toggles(self) -> None:
        names = self.graph.names
        for toggle in self.toggles:
            toggle.setVisible(len(names) > 1)
        for toggle, name, colour in zip(self.toggles, names, THEME.axes, strict=False):
            toggle.setText(name)
            toggle.setAccessibleName(f"Show the {name} curve")
            toggle.setToolTip(f"Show the {name} curve. Ctrl+click shows it alone")
            toggle.setStyleSheet(
                f"QToolButton {{ color: {THEME.faint}; font-weight: 600; padding: 0; }}"
                f"QToolButton:checked {{ color: {colour}; background: {THEME.raised}; }}"
            )

    def _read_out(self) -> None:
        graph, time = self.graph, self.workspace.clock.time
        if not self.isVisible():
            return
        in_sight = len(graph.times) and graph.times[0] <= time <= graph.times[-1]
        shown, values = (graph.shown, graph.values_at(time)) if in_sight else ([], np.empty(0))
        self.readout.show_parts([(graph.text(k, values[k]), graph.colour(k)) for k in shown])

    def resizeEvent(self, _: QResizeEvent) -> None:
        """Draw the curves again at the new size."""
        self.mark_stale()


def _title(channel: Channel) -> str:
    symbol = unit_of(channel).symbol
    return channel_title(channel) + f" ({symbol})" * bool(symbol)
