"""What the graph editor shows of one track, and where on the screen each part of it lies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....model import Mode, TrackId
from ....model.analysis.component_curves import KeyTangents, sample_components
from ....model.arrays import Array, Indices, lengths, nearest_within
from ....model.curves.track import Track
from ....model.scene.channels import CHANNELS, Channel
from ....render.theme import THEME
from ...state.selection import NO_KEYS
from ...state.workspace import Workspace
from ...widgets.units import Unit, unit_of
from ..timeline.time_axis import TimeAxis

REACH = 8.0  # pixels within which the pointer takes a key or a handle
# Samples of a curve, and the most keys in view, and with handles, that can be told apart.
_SAMPLES, _MOST_KEYS, _MOST_HANDLED = 700, 400, 40
# A handle reaches a third of the way to the next key, where a cubic's control point lies.
_HANDLE_SHARE = 1 / 3
_LONGEST_HANDLE = 120  # pixels across, so that one stays in view when the next key is not


class GraphPoint(NamedTuple):
    """A key's point on one curve, or one of its handles."""

    key: int
    component: int
    handle: int | None = None  # its row among the graph's sides


class GraphLayout:
    """The sampled curves of one track, and the pixels of its keys and handles.

    Values are in the unit that is shown, and times are the scene's.
    """

    def __init__(
        self, workspace: Workspace, axis: TimeAxis, edges: Callable[[], tuple[float, float]]
    ) -> None:
        """`edges` gives the pixels of the highest and the lowest value."""
        self._workspace, self.axis, self._edges = workspace, axis, edges
        self.channel: Channel = "position"
        self.hidden: dict[Channel, set[int]] = {each: set() for each in CHANNELS}
        self.levels = (-1.0, 1.0)
        self.update()

    @property
    def names(self) -> tuple[str, ...]:
        """What each component is called."""
        return CHANNELS[self.channel].components

    @property
    def unit(self) -> Unit:
        """The unit in which values are shown."""
        return unit_of(self.channel)

    @property
    def shown(self) -> list[int]:
        """The components that are not hidden."""
        return [each for each in range(len(self.names)) if each not in self.hidden[self.channel]]

    @property
    def which(self) -> TrackId:
        """The track that is graphed."""
        return TrackId(self._workspace.active_name, self.channel)

    @property
    def selected(self) -> Indices:
        """Its selected keys."""
        return self._workspace.selection.group.get(self.channel, NO_KEYS)

    def colour(self, component: int) -> str:
        """The colour of a component's curve."""
        return THEME.axes[component] if len(self.names) > 1 else THEME.camera

    def update(self) -> None:
        """Sample the curves over the clock's span, and find the keys and handles in it."""
        workspace, obj = self._workspace, self._workspace.played
        order, factor, span = workspace.rotations.order, self.unit.factor, workspace.clock.span
        self.track: Track | None = obj.authored.track(self.channel) if obj else None
        self.times = self.key_times = np.empty(0)
        self.values = self.key_values = self.slopes = np.empty((0, len(self.names)))
        self.keys, self.crowded = NO_KEYS, False
        self.sides = KeyTangents(NO_KEYS, NO_KEYS, self.times, self.times, self.times)
        if obj is None:
            return
        self.times, values = sample_components(obj, self.channel, span, _SAMPLES, order)
        self.values = values * factor
        if (track := self.track) is None:
            return
        own_times = obj.key_jet(self.times, 0, "right", self.channel)[0]
        self.values = workspace.rotations.as_typed(track, own_times, values) * factor
        times, margin = workspace.times_of(self.channel), REACH * self.axis.seconds_per_pixel
        keys = np.flatnonzero((times >= span[0] - margin) & (times <= span[1] + margin))
        self.crowded = len(keys) > _MOST_KEYS
        if self.crowded or not len(keys):
            return
        self.keys, self.key_times = keys, times[keys]
        self.key_values = self._components(track, track.times[keys])
        handled = np.intersect1d(keys, self.selected)
        handled = handled[track.modes[handled] != Mode.LINEAR]
        if 0 < len(handled) <= _MOST_HANDLED:
            self.sides = KeyTangents.of(obj, track, handled)
            self.slopes = self.sides.slopes(track, order) * factor * self.signs(self.sides.keys)

    def _components(self, track: Track, key_times: Array) -> Array:
        return self._workspace.rotations.components(track, key_times) * self.unit.factor

    def signs(self, keys: Indices) -> Array:
        """-1 for each component of these keys that is shown running the other way, or else 1."""
        assert self.track is not None
        return self._workspace.rotations.signs(self.track, keys)

    def fit(self) -> None:
        """Make room for the curves on show. A steady one is drawn flat, and not magnified."""
        values = self.values[:, self.shown]
        low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)
        flat = high - low <= 1e-9 * max(abs(low), abs(high), 1e-3)
        room = 50 * self.unit.step if flat else 0.12 * (high - low)
        self.levels = low - room, high + room

    def zoom(self, factor: float, y: float) -> None:
        """Scale the range of values by a factor, keeping the value at a height in place."""
        about, (low, high) = self.value_at(y), self.levels
        if 1e-9 * max(abs(about), 1e-3) < (high - low) * factor < 1e15:
            self.levels = about + (low - about) * factor, about + (high - about) * factor

    @property
    def value_per_pixel(self) -> float:
        """The scale of the value axis."""
        top, bottom = self._edges()
        return (self.levels[1] - self.levels[0]) / max(bottom - top, 1)

    def value_at(self, y: float) -> float:
        """The value at a height in pixels."""
        return self.levels[1] - (y - self._edges()[0]) * self.value_per_pixel

    def y_at(self, values: Array | float) -> Array:
        """The heights of some values, in pixels."""
        return self._edges()[0] + (self.levels[1] - np.asarray(values)) / self.value_per_pixel

    def pixels(self, times: Array, values: Array) -> Array:
        """Where some values lie on the screen: by row, then component, then x and y."""
        return np.stack(np.broadcast_arrays(self.axis.x_at(times)[:, None], self.y_at(values)), -1)

    def key_pixels(self) -> Array:
        """Where the keys that are in view lie on each curve."""
        return self.pixels(self.key_times, self.key_values)

    def usual_reaches(self) -> Array:
        """The seconds that each handle is drawn to reach at a weight of 1, with their sign."""
        longest = _LONGEST_HANDLE * self.axis.seconds_per_pixel
        return (self.sides.reaches * _HANDLE_SHARE).clip(-longest, longest)

    def weights(self) -> Array:
        """The weight of each handle."""
        return self.track.weights[self.sides.keys, self.sides.sides] if self.track else np.empty(0)

    def arms(self) -> tuple[Array, Array]:
        """The pixels of each handle's key and of its tip. A steep one is cut to stay in reach."""
        values = self.key_values[self.keys.searchsorted(self.sides.keys)]
        reaches = self.usual_reaches() * self.weights()
        roots = self.pixels(self.sides.times, values)
        arms = (
            self.pixels(self.sides.times + reaches, values + self.slopes * reaches[:, None]) - roots
        )
        sizes, (top, bottom) = lengths(arms), self._edges()
        arms *= (np.maximum(sizes, 2 * REACH) / sizes)[..., None]
        room = np.where(arms[..., 1] < 0, roots[..., 1] - top, bottom - roots[..., 1]) + 2
        cut = np.maximum(room, 2.0) / np.maximum(np.abs(arms[..., 1]), 1e-9)
        return roots, roots + arms * np.clip(cut, 2 * REACH / lengths(arms), 1)[..., None]

    def under(self, pixel: Array) -> GraphPoint | None:
        """The nearest key or handle. Of curves that overlap, the one that is drawn last."""
        shown = self.shown[::-1]
        apart = lengths(np.concatenate([self.key_pixels(), self.arms()[1]])[:, shown] - pixel)
        if (nearest := nearest_within(apart, REACH)) is None:
            return None
        row, column = divmod(nearest, len(shown))
        if row < len(self.keys):
            return GraphPoint(int(self.keys[row]), shown[column])
        handle = row - len(self.keys)
        return GraphPoint(int(self.sides.keys[handle]), shown[column], handle)

    def values_at(self, time: float) -> Array:
        """Each component's value at a time."""
        obj = self._workspace.played
        if self.crowded and obj and (track := obj.authored.track(self.channel)):
            own = np.array([obj.key_time(time)])
            return self._components(track, own)[0]
        return np.array([np.interp(time, self.times, column) for column in self.values.T])

    def keys_within(self, low: Array, high: Array) -> Indices:
        """The keys with a point between two corners, even if there are too many to draw."""
        if self.track is None:
            return NO_KEYS
        values = self._components(self.track, self.track.times)
        places = self.pixels(self._workspace.times_of(self.channel), values)
        inside = ((places >= low) & (places <= high))[:, self.shown]
        return np.unique(np.nonzero(inside[..., 0] & inside[..., 1])[0])

    def text(self, component: int, value: float) -> str:
        """A value with its name and unit, such as "X 1.250 m"."""
        text = f"{self.names[component]} {value:z.{self.unit.decimals}f} {self.unit.symbol}"
        return text.replace(" °", "°").strip()
