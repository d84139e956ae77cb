"""Each key's point on a plot of velocity or acceleration, which is dragged to set that rate."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from ....model import TrackId, edits
from ....model.analysis.components import Sides
from ....model.arrays import Array, lengths
from ....model.edits.world_rates import is_paced, world_rates
from ....render.quantities import Quantity
from ....render.theme import THEME
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from ...widgets.text import sentence
from ...wording import rough_number
from ..timeline.key_drags import click_key
from .graph import Graph
from .library import pg
from .marks import MOST_MARKED

REACH = 6.0
MAGNITUDE = 3
_MOST_WITH_COMPONENTS = 12


class Point(NamedTuple):
    key: int
    side: int
    part: int  # a component, or the magnitude
    time: float
    values: Array  # of every part, in the plot's unit


class RatePoints:
    """Every key has one on the magnitude, and a selected key has one on each component too."""

    def __init__(self, workspace: Workspace, graph: Graph) -> None:
        self._workspace, self._graph = workspace, graph
        self.points: list[Point] = []
        self._dots = pg.ScatterPlotItem(pen=pg.mkPen(THEME.plot), symbol="s")
        self._brushes = [pg.mkBrush(colour) for colour in (*THEME.axes, THEME.text)]
        graph.addItem(self._dots, ignoreBounds=True)

    def show(self, quantity: Quantity, wanted: bool) -> None:
        self._quantity, had = quantity, bool(self.points)
        self._factor = 180 / np.pi if quantity.channel == "rotation" else 1.0
        self.points = (
            self._find() if wanted and quantity.has_components and quantity.order < 3 else []
        )
        if self.points or had:
            selected, drawn = self._workspace.selection.keys_of(quantity.channel), self.points[::-1]
            self._dots.setData(
                x=[each.time for each in drawn],
                y=[each.values[each.part] for each in drawn],
                size=[8 if each.key in selected else 6 for each in drawn],
                brush=[self._brushes[each.part] for each in drawn] or None,
            )

    @property
    def _which(self) -> TrackId:
        return TrackId(self._workspace.selection.track_id.name, self._quantity.channel)

    def _find(self) -> list[Point]:
        workspace, holder, channel = self._workspace, self._workspace.active, self._quantity.channel
        track = holder.track(channel) if holder else None
        if not holder or not track or workspace.proposal or is_paced(workspace.scene, self._which):
            return []
        played = workspace.evaluator[holder.name]
        times, (start, stop) = workspace.times_of(channel), workspace.clock.span
        keys = np.flatnonzero((times >= start) & (times <= stop))
        if len(keys) > MOST_MARKED or not len((sides := Sides.of(played, track, keys)).keys):
            return []
        rates = world_rates(played, channel, sides, self._quantity.order)
        values = np.column_stack([rates, lengths(rates)]) * self._factor
        chosen = np.isin(sides.keys, workspace.selection.keys_of(channel))
        chosen &= chosen.sum() <= 2 * _MOST_WITH_COMPONENTS
        return [
            Point(int(sides.keys[row]), int(sides.sides[row]), part, sides.times[row], values[row])
            for part in (MAGNITUDE, 0, 1, 2)
            for row in np.flatnonzero(chosen | (part == MAGNITUDE))
        ]

    def pixel(self, point: Point) -> Array:
        place = QPointF(point.time, point.values[point.part])
        return np.array(self._graph.getViewBox().mapViewToScene(place).toTuple())

    def under(self, pointer: Pointer) -> Point | None:
        # Where the two sides of a key coincide, the pointer's side of it is taken.
        apart = [
            lengths(self.pixel(each) + np.array([each.side - 0.5, 0]) - pointer.pixel).round(1)
            for each in self.points
        ]
        return self.points[int(np.argmin(apart))] if min(apart, default=np.inf) <= REACH else None

    def hint(self, point: Point) -> str:
        title = f"{sentence(key_noun(self._quantity.channel))} {point.key + 1}"
        return (
            f"{title}, {self._text(point.part, point.values[point.part])}  ·  Drag sets it"
            + "  ·  Click shows its components" * (point.part == MAGNITUDE)
        )

    def _text(self, part: int, value: float) -> str:
        symbol = self._quantity.symbol
        name = f"|{symbol}|" if part == MAGNITUDE else f"{symbol} along {'XYZ'[part]}"
        return f"{name} {rough_number(value)} {self._quantity.unit}"

    def gesture(self, press: Pointer) -> Gesture | None:
        if press.button != Button.LeftButton or (point := self.under(press)) is None:
            return None
        click = partial(click_key, self._workspace, press, self._which, point.key)
        return Gesture(self._drag(press, point), click)

    def _drag(self, press: Pointer, point: Point) -> Drag:
        workspace, quantity = self._workspace, self._quantity
        # By the scale at the press: the plot's own changes as the curve outgrows it.
        scale = self._graph.getViewBox().viewPixelSize()[1]
        workspace.select(quantity.channel, [point.key])
        with workspace.editing(f"Set {quantity.title.lower()}"):
            while pointer := (yield):
                part = point.part if pointer.lock is None else pointer.lock
                rise = (press.pixel[1] - pointer.pixel[1]) * scale * (0.1 if pointer.shift else 1)
                value = point.values[part] + rise if pointer.value is None else pointer.value
                value = max(value, 0.0) if part == MAGNITUDE else value
                edit = partial(
                    edits.change_world_rate,
                    which=self._which,
                    key=point.key,
                    side=point.side,
                    order=quantity.order,
                    component=None if part == MAGNITUDE else part,
                    amount=(value - point.values[part]) / self._factor,
                )
                if workspace.preview(edit):
                    workspace.hinted.emit(
                        f"{self._text(part, value)}  ·  X, Y or Z sets that component"
                        "  ·  Shift is finer  ·  Type a value  ·  Esc cancels"
                    )
