"""Places many objects at once, with one array operation for each generation of children."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, compress, count
from operator import is_not
from typing import Self

import numpy as np

from ..arrays import Array, Flags, Indices
from ..scene.channels import CHANNELS, Channel
from .row_sampler import RowSampler
from .sampling import EvaluatedObject, Sampler, Snapshot
from .transform import WORLD, Transform

# Changed objects are sampled twice, so a table in which more have changed is made afresh.
_MOST_PATCHED, _MOST_PATCHED_SHARE = 500, 0.2


@dataclass(frozen=True)
class Placements:
    """Where some objects are. Arrays have an axis for the objects, and then one for the times."""

    children: Indices  # the rows that have a parent
    parents: Transform  # for each of those, from its parent's space to the world
    rotations: Array  # within the parent
    scales: Array  # within the parent
    positions: Array  # in the world

    @property
    def orientations(self) -> Array:
        """The quaternions in the world."""
        if not len(self.children):
            return np.require(self.rotations, requirements="W")
        turned = self.rotations.copy()
        turned[self.children] = self.parents.rotation_to_world(_rows(turned, self.children))
        return turned

    @property
    def parent_matrices(self) -> Array:
        """The linear part of every object's parent's transform."""
        matrices = np.tile(WORLD.matrix, (*self.positions.shape[:2], 1, 1))
        matrices[self.children] = self.parents.matrix
        return matrices


class ObjectTable:
    """Objects as rows of arrays. The parent of each must be among them."""

    def __init__(self, objects: Sequence[EvaluatedObject]) -> None:
        self.objects = objects
        rows = {obj: row for row, obj in enumerate(objects)}
        by_name = {obj.authored.name: row for obj, row in rows.items()} | {None: -1}
        self.parents = np.array([by_name[obj.authored.parent] for obj in objects], np.intp)
        self._every_row, self._patch = RowSampler(rows), RowSampler({})
        self._set_pivots(np.reshape([obj.authored.pivot for obj in objects], (-1, 1, 3)))
        self._channels: dict[Channel, tuple[Array, Flags]] = {}
        # The rows of the top level's children, then of their children, and so on.
        self.generations = []
        generation = self.parents < 0
        while (generation := generation[self.parents] & (self.parents >= 0)).any():
            self.generations.append(np.flatnonzero(generation))
        self._inner_generations = [np.intersect1d(x, self.parents) for x in self.generations[:-1]]

    def patched(self, objects: Sequence[EvaluatedObject]) -> Self:
        """The table of later versions of its objects, which have the same order and parents.

        If only a few have changed, as in a drag, those are sampled over what this table gives.
        """
        changed = list(compress(count(), map(is_not, objects, self.objects)))
        patched = sorted({*self._patch.rows.values(), *changed})
        if len(patched) > min(_MOST_PATCHED, _MOST_PATCHED_SHARE * len(objects)):
            return type(self)(objects)
        table, pivots = copy(self), self._pivots.copy()
        table.objects, table._channels = objects, {}
        table._patch = RowSampler({objects[row]: row for row in patched})
        for channel, known in self._channels.copy().items():
            rests, varying = known[0].copy(), known[1].copy()
            rests[changed], varying[changed] = _rests([objects[row] for row in changed], channel)
            table._channels[channel] = rests, varying
        for row in changed:
            pivots[row] = objects[row].authored.pivot
        table._set_pivots(pivots)
        return table

    def _set_pivots(self, pivots: Array) -> None:
        # Only these rows need a matrix of their own: those with a child or a pivot.
        needed = np.array(pivots.any(axis=(1, 2)))
        needed[self.parents[self.parents >= 0]] = True
        self._pivots, self._transformed = pivots, np.flatnonzero(needed)

    def varying(self, channel: Channel) -> Flags:
        """The rows in which a channel has keys or a constraint."""
        return self._channel(channel)[1]

    def local(self, sampler: Sampler, channel: Channel) -> Array:
        """A channel of every object, in its parent's space. It is read-only if none varies."""
        rests, varying = self._channel(channel)
        shape = len(self.objects), len(sampler.times), rests.shape[-1]
        if not varying.any():
            return np.broadcast_to(rests, shape)
        values = np.empty(shape)
        self._every_row.fill(values, sampler, channel, spared=set(self._patch.rows.values()))
        if self._patch.rows:
            self._patch.fill(values, sampler, channel)
        values[~varying] = rests[~varying]
        return values

    def sample_ahead(self, moment: Snapshot, deadline: float) -> bool:
        """Do the slow part of `placements` until a time by `perf_counter`. True once it is done."""
        patched = set(self._patch.rows.values())
        return self._every_row.sample_ahead(moment, deadline, patched) and self._patch.sample_ahead(
            moment, deadline
        )

    def placements(self, sampler: Sampler) -> Placements:
        """Where every object is at the sampler's times."""
        positions = np.require(self.local(sampler, "position"), requirements="W")
        rotations, scales = self.local(sampler, "rotation"), self.local(sampler, "scale")
        own_rows = self._transformed
        position, rotation, scale = ([_rows(x, own_rows)] for x in (positions, rotations, scales))
        spaces = Transform.of(position, rotation, scale, self._pivots[own_rows])
        positions[own_rows] = spaces.origin
        # From the top down, each space within its parent gives way to the same in the world.
        above = own_rows.searchsorted(self.parents)
        for rows in self._inner_generations:
            places = own_rows.searchsorted(rows)
            composed = _spaces(spaces, above[rows]) @ _spaces(spaces, places)
            for whole, part in zip(_parts(spaces), _parts(composed), strict=True):
                whole[places] = part
        children = np.flatnonzero(self.parents >= 0)
        parents = _spaces(spaces, above[children])
        positions[children] = parents.place([_rows(positions, children)])[0]
        return Placements(children, parents, rotations, scales, positions)

    def _channel(self, channel: Channel) -> tuple[Array, Flags]:
        if channel not in self._channels:
            self._channels[channel] = _rests(self.objects, channel)
        return self._channels[channel]


def _rests(objects: Sequence[EvaluatedObject], channel: Channel) -> tuple[Array, Flags]:
    """The value that a channel of each object has without keys, and whether it varies instead."""
    rests = chain.from_iterable(getattr(each.authored.rest, channel) for each in objects)
    varying = np.array([channel in each.varying for each in objects], bool)
    return np.fromiter(rests, float).reshape(-1, 1, CHANNELS[channel].width), varying


def _parts(transform: Transform) -> tuple[Array, ...]:
    return transform.matrix, transform.origin, transform.rotation, transform.signs


def _rows(values: Array, rows: Indices) -> Array:
    """Some objects' values, with each component lying together, as the arithmetic reads it."""
    return (
        values.T.take(rows, axis=-1).T
        if values.flags.f_contiguous
        else np.asfortranarray(values[rows])
    )


def _spaces(spaces: Transform, rows: Indices) -> Transform:
    matrix, origin, rotation, signs = (_rows(part, rows) for part in _parts(spaces))
    return Transform([matrix], [origin], [rotation], signs)
