"""Each key's point on a plot of velocity or acceleration, which is dragged to set that rate."""

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF

from ....model import TrackId, edits
from ....model.analysis.component_curves import KeyTangents
from ....model.analysis.trace import Trace
from ....model.arrays import Array, lengths
from ....model.curves.jets import Jet
from ....model.edits.world_rates import is_paced
from ....render.quantities import Quantity
from ....render.theme import THEME
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from ...widgets.text import sentence
from ...wording import rough_number
from ..timeline.key_drags import click_key
from .plot_annotations import MOST_MARKED
from .plot_items import Dot, Dots
from .signal_view import SignalView

REACH = 6.0  # pixels within which the pointer takes a point
MAGNITUDE = 3  # the part that follows X, Y and Z
_MOST_WITH_COMPONENTS = 12  # selected keys; the points of more would hide the curves
# The sides of the keys in sight and the rates there, for as long as a trace of them is plotted.
_rates_at_keys = WeakKeyDictionary[Trace, tuple[KeyTangents, Jet] | None]()


class Point(NamedTuple):
    """One draggable point: a part of a rate on one side of a key."""

    key: int
    side: int
    part: int  # a component, or the magnitude
    time: float
    values: Array  # of every part, in the plot's unit


class RatePoints:
    """The points on a plot: one on the magnitude for each key, and three more if selected."""

    def __init__(self, workspace: Workspace, graph: SignalView) -> None:
        self._workspace, self._graph = workspace, graph
        self.points: list[Point] = []
        self._dots = Dots(THEME.plot, square=True)
        graph.box.addItem(self._dots, ignoreBounds=True)

    def show(self, quantity: Quantity, trace: Trace | None) -> None:
        """Find and draw the points for a quantity on the plot of a trace, or none."""
        self._quantity = quantity
        self._factor = 180 / np.pi if quantity.channel == "rotation" else 1.0
        wanted = quantity.has_components and quantity.order < 3
        self.points = self._find(trace) if trace and wanted else []
        selected = self._workspace.selection.keys_of(quantity.channel)
        colours = *THEME.axes, THEME.text
        dots = [
            Dot(x.time, x.values[x.part], 8 if x.key in selected else 6, colours[x.part])
            for x in self.points
        ]
        self._dots.show_dots(dots[::-1])

    @property
    def _which(self) -> TrackId:
        return TrackId(self._workspace.active_name, self._quantity.channel)

    def _rates(self) -> tuple[KeyTangents, Jet] | None:
        """The sides of the keys in sight and the world's rates there, unless they are too many."""
        workspace, channel = self._workspace, self._quantity.channel
        track, played = workspace.track(channel), workspace.evaluator[workspace.active_name]
        times, (start, stop) = workspace.times_of(channel), workspace.clock.span
        keys = np.flatnonzero((times >= start) & (times <= stop))
        if not track or len(keys) > MOST_MARKED:
            return None
        if not len((sides := KeyTangents.of(played, track, keys)).keys):
            return None
        motion = played.motion(sides.inside, 2)
        return sides, motion.angular if channel == "rotation" else motion.linear

    def _find(self, trace: Trace) -> list[Point]:
        workspace, channel = self._workspace, self._quantity.channel
        if workspace.proposal or is_paced(workspace.scene, self._which):
            return []
        if trace not in _rates_at_keys:
            _rates_at_keys[trace] = self._rates()
        if (found := _rates_at_keys[trace]) is None:
            return []
        sides, rates = found[0], found[1][self._quantity.order]
        values = np.column_stack([rates, lengths(rates)]) * self._factor
        chosen = np.isin(sides.keys, workspace.selection.keys_of(channel))
        chosen &= chosen.sum() <= 2 * _MOST_WITH_COMPONENTS
        return [
            Point(int(sides.keys[row]), int(sides.sides[row]), part, sides.times[row], values[row])
            for part in (MAGNITUDE, 0, 1, 2)
            for row in np.flatnonzero(chosen | (part == MAGNITUDE))
        ]

    def pixel(self, point: Point) -> Array:
        """Where a point lies in the plot."""
        place = QPointF(point.time, point.values[point.part])
        return np.array(self._graph.box.mapViewToScene(place).toTuple())

    def under(self, pointer: Pointer) -> Point | None:
        """The nearest point within reach of the pointer."""
        # Where the two sides of a key coincide, the pointer's side of it is taken.
        apart = [
            lengths(self.pixel(each) + np.array([each.side - 0.5, 0]) - pointer.pixel).round(1)
            for each in self.points
        ]
        return self.points[int(np.argmin(apart))] if min(apart, default=np.inf) <= REACH else None

    def hint(self, point: Point) -> str:
        """The status line's text for a point under the pointer."""
        title = f"{sentence(key_noun(self._quantity.channel))} {point.key + 1}"
        hint = f"{title}, {self._text(point.part, point.values[point.part])}  ·  Drag sets it"
        return f"{hint}  ·  Click shows its components" if point.part == MAGNITUDE else hint

    def _text(self, part: int, value: float) -> str:
        symbol = self._quantity.symbol
        name = f"|{symbol}|" if part == MAGNITUDE else f"{symbol} along {'XYZ'[part]}"
        return f"{name} {rough_number(value)} {self._quantity.unit}"

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag the point that was pressed, or select its key on a click."""
        if press.button != Button.LeftButton or (point := self.under(press)) is None:
            return None
        click = partial(click_key, self._workspace, press, self._which, point.key)
        return Gesture(self._drag(press, point), click)

    def _drag(self, press: Pointer, point: Point) -> Drag:
        workspace, quantity = self._workspace, self._quantity
        # By the scale at the press: the plot's own changes as the curve outgrows it.
        scale = self._graph.box.viewPixelSize()[1]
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
                    workspace.hint_changed.emit(
                        f"{self._text(part, value)}  ·  X, Y or Z sets that component"
                        "  ·  Shift is finer  ·  Type a value  ·  Esc cancels"
                    )
