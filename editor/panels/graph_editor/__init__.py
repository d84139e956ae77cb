"""The graph editor: one track's values against time, with the bar that chooses what is shown."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QToolButton, QVBoxLayout

from ....model.scene.channels import TRANSFORM
from ....model.scene.objects import CHANNELS, Channel
from ....render.theme import THEME
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import Choice, tab_only
from ...widgets.units import unit_of
from ...wording import channel_title
from ..panel import Panel
from ..plots.readout import Readout
from ..timeline import Timeline
from .view import CurveView


class GraphEditor(Panel):
    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        clock = workspace.clock
        super().__init__(workspace, clock.span_changed, clock.state_changed)
        self.view, self.readout, self.choice = (
            CurveView(workspace, timeline),
            Readout(),
            Choice("Graphed track"),
        )
        self.sheet = self.view.sheet
        self._offered: list[Channel] = []
        self._subject: tuple[str | None, Channel] | None = None
        self.readout.setToolTip("The values at the playhead")
        self.choice.setProperty("quiet", True)
        self.choice.setFixedWidth(128)
        self.choice.activated.connect(self._choose)
        self.toggles = [tab_only(QToolButton()) for _ in range(3)]
        header = QHBoxLayout()
        header.setContentsMargins(0, 1, 0, 1)
        header.setSpacing(2)
        header.addWidget(self.choice)
        for component, toggle in enumerate(self.toggles):
            toggle.setCheckable(True)
            toggle.setAccessibleName(f"Show curve {component + 1}")
            toggle.setFixedSize(24, 20)
            toggle.clicked.connect(partial(self._toggle, component))
            header.addWidget(toggle)
        header.addSpacing(10)
        for name, picture, keys, frame in (
            (
                "Frame the selected keys",
                "image-filter-center-focus",
                "F",
                self.view.frame_selection,
            ),
            ("Frame the curves", "fit-to-screen-outline", "Home", self.view.frame_all),
        ):
            tool = tab_only(QToolButton())
            tool.setIcon(icon(picture))
            tool.setIconSize(QSize(16, 16))
            tool.setFixedSize(24, 20)
            tool.setAccessibleName(name)
            tool.setToolTip(f"{name}  ({keys}, in the graph)")
            tool.clicked.connect(frame)
            header.addWidget(tool)
        header.addWidget(self.readout, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(header)
        layout.addWidget(self.view, 1)
        self.setObjectName("page")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        workspace.selection_changed.connect(self._follow_selection)
        workspace.opened.connect(self._forget_view)
        clock.moved.connect(self._read_out)

    def _follow_selection(self) -> None:
        """Clearing the selection falls back to the position, which is no wish to see that."""
        selection = self.workspace.selection
        wished = len(selection.keys) or selection.channel != "position"
        if wished and self.sheet.channel not in selection.group:
            self.sheet.channel = selection.channel
            if self.isVisible():
                self.refresh()

    def _forget_view(self) -> None:
        self._subject = None

    def _choose(self, index: int) -> None:
        self.sheet.channel = self._offered[index]
        if self.sheet.channel not in self.workspace.selection.group:
            self.workspace.select(self.sheet.channel)
        self.refresh()

    def _toggle(self, component: int, *_: object) -> None:
        hidden = self.sheet.hidden[self.sheet.channel]
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            others = set(range(len(self.sheet.names))) - {component}
            hidden = set() if hidden == others else others
        else:
            hidden = hidden ^ {component}
        self.sheet.hidden[self.sheet.channel], self.view.following = hidden, True
        self.refresh()

    def refresh(self) -> None:
        holder, sheet = self.workspace.active, self.sheet
        offered = list(TRANSFORM)
        if holder:
            offered = [each for each in CHANNELS if holder.has_channel(each) or holder.track(each)]
        if offered != self._offered:
            self._offered = offered
            self.choice.clear()
            self.choice.addItems([_title(each) for each in offered])
        sheet.channel = sheet.channel if sheet.channel in offered else "position"
        subject = self.workspace.selection.name, sheet.channel
        if subject != self._subject:
            self._subject, self.view.following = subject, True
            self._label_toggles()
        self.choice.setCurrentIndex(offered.index(sheet.channel))
        for component, toggle in enumerate(self.toggles):
            toggle.setChecked(component in sheet.shown)
        self.view.refresh()
        self.busy_interval_ms = Panel.busy_interval_ms * sheet.crowded
        self._read_out()

    def _label_toggles(self) -> None:
        names = self.sheet.names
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
        sheet, time = self.sheet, self.workspace.clock.time
        if not self.isVisible():
            return
        in_sight = len(sheet.times) and sheet.times[0] <= time <= sheet.times[-1]
        shown, values = (sheet.shown, sheet.values_at(time)) if in_sight else ([], np.empty(0))
        self.readout.show_parts([(sheet.text(k, values[k]), sheet.colour(k)) for k in shown])

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.mark_stale()


def _title(channel: Channel) -> str:
    symbol = unit_of(channel).symbol
    return channel_title(channel) + f" ({symbol})" * bool(symbol)
