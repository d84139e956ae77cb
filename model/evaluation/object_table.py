"""Places many objects at once, with one array operation for each generation of children."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..arrays import Array, Indices
from ..curves.bundle import Group
from ..scene.channels import CHANNELS, Channel
from .flock import flocks_among
from .sampling import EvaluatedObject, Sampler
from .transform import WORLD, Transform


@dataclass(frozen=True)
class Placements:
    """Where some objects are. Arrays have an axis for the objects, and then one for the times."""

    parents: Transform  # from each parent's space to the world
    rotations: Array  # within the parent
    scales: Array  # within the parent
    positions: Array  # in the world

    @property
    def orientations(self) -> Array:
        """The quaternions in the world."""
        return self.parents.rotation_to_world(self.rotations)


class ObjectTable:
    """Objects as rows of arrays. The parent of each must be among them."""

    def __init__(self, objects: Sequence[EvaluatedObject]) -> None:
        self.objects = objects
        rows = {obj: row for row, obj in enumerate(objects)}
        self.parents = np.array([rows[o.parent] if o.parent else -1 for o in objects], np.intp)
        self._flocks = flocks_among(rows)
        self._pivots = np.reshape([obj.authored.pivot for obj in objects], (-1, 1, 3))
        # Only these rows need a matrix of their own: those with a child or a pivot.
        pivoted = np.flatnonzero(self._pivots.any(axis=(1, 2)))
        self._transformed = np.union1d(self.parents[self.parents >= 0], pivoted)
        self._channels: dict[Channel, tuple[Array, list[int]]] = {}
        self._groups: dict[Channel, tuple[Indices, Group, list[int]]] = {}
        # The rows of the top level's children, then of their children, and so on.
        self.generations = []
        generation = self.parents < 0
        while (generation := generation[self.parents] & (self.parents >= 0)).any():
            self.generations.append(np.flatnonzero(generation))

    def varying(self, channel: Channel) -> list[int]:
        """The rows in which a channel has keys or a constraint."""
        return self._channel(channel)[1]

    def local(self, sampler: Sampler, channel: Channel) -> Array:
        """A channel of every object, in its parent's space."""
        rests, _ = self._channel(channel)
        values = _tiled(rests, (len(self.objects), len(sampler.times), rests.shape[-1]))
        rows, group, others = self._group(channel)
        for places, found in group.values(sampler.times, sampler.side, sampler.on_keys):
            values[rows[places]] = found
        for row in others:
            values[row] = sampler.local(self.objects[row], channel)[0]
        for flock in self._flocks:
            if channel == "position":
                values[flock.rows] = flock.positions(sampler)
            elif channel == "rotation" and flock.turning.any():
                values[flock.rows[flock.turning]] = flock.rotations(sampler)
        return values

    def placements(self, sampler: Sampler) -> Placements:
        """Where every object is at the sampler's times."""
        positions, rotations = self.local(sampler, "position"), self.local(sampler, "rotation")
        scales = self.local(sampler, "scale")
        own_rows = self._transformed
        position, rotation, scale = ([each[own_rows]] for each in (positions, rotations, scales))
        own = Transform.of(position, rotation, scale, self._pivots[own_rows])
        positions[own_rows] = own.origin
        parts = [_tiled(part, positions.shape[:2] + part.shape) for part in _parts(WORLD)]
        parents = Transform([parts[0]], [parts[1]], [parts[2]], parts[3])
        for rows in self.generations:
            above = self.parents[rows]
            spaces = parents[above] @ own[own_rows.searchsorted(above)]
            for whole, part in zip(parts, _parts(spaces), strict=True):
                whole[rows] = part
        return Placements(parents, rotations, scales, parents.place([positions])[0])

    def _group(self, channel: Channel) -> tuple[Indices, Group, list[int]]:
        """The rows that play as they are keyed, their tracks, and the rows to sample one by one."""
        if channel not in self._groups:
            tracks = {row: self.objects[row].varying[channel] for row in self.varying(channel)}
            rows = [row for row, track in tracks.items() if track is not None]
            layered = [row for row, track in tracks.items() if track is None]
            if channel in ("position", "rotation"):
                layered = sorted(set(layered).difference(*(x.rows.tolist() for x in self._flocks)))
            group = Group([track for track in tracks.values() if track is not None])
            others = layered + [rows[place] for place in group.alone]
            self._groups[channel] = np.array(rows, np.intp), group, others
        return self._groups[channel]

    def _channel(self, channel: Channel) -> tuple[Array, list[int]]:
        if channel not in self._channels:
            rests = chain.from_iterable(getattr(x.authored.rest, channel) for x in self.objects)
            varying = [row for row, obj in enumerate(self.objects) if channel in obj.varying]
            width = CHANNELS[channel].width
            self._channels[channel] = np.fromiter(rests, float).reshape(-1, 1, width), varying
        return self._channels[channel]


def _parts(transform: Transform) -> tuple[Array, ...]:
    return transform.matrix, transform.origin, transform.rotation, transform.signs


def _tiled(values: Array, shape: tuple[int, ...]) -> Array:
    # Each component lies together in memory, as the arithmetic reads it.
    return np.array(np.broadcast_to(values, shape), order="F")
