"""What bends a mesh: morph targets, and then linear blend skinning, both as glTF defines them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Indices, unit
from ..curves.spline import Spline
from ..runtime.caching import cached_property
from .source_node import NodeKey, SourceNode


class Morphed(NamedTuple):
    """One attribute of each vertex, and what each morph target adds to it."""

    base: Array
    offsets: Mapping[int, NDArray[np.float32]]  # by the number of the target

    def at(self, weights: Array) -> Array:
        """The attribute with each target added in by its weight."""
        used = (weights[each] * rows for each, rows in self.offsets.items() if weights[each])
        return sum(used, self.base)


class BoundPart(NamedTuple):
    """A part's vertices before they are bent, with the joints that each of them follows."""

    positions: Morphed
    normals: Morphed | None
    joints: Indices  # (vertices, influences); it has no columns if there is no skin
    shares: Array  # of each of those joints; a row adds up to one, or to zero if it follows none

    def posed(self, matrices: Array, weights: Array) -> tuple[Array, NDArray[np.float32] | None]:
        """Its positions and normals, given each joint's matrix from the mesh's bind space."""
        positions = self.positions.at(weights)
        normals = None if self.normals is None else self.normals.at(weights)
        if self.joints.size:
            # Blending what the joints change leaves a vertex that follows none where it is.
            changes = (matrices[:, :3] - np.eye(3, 4)).reshape(-1, 12)
            blend = (self.shares[:, None] @ changes.take(self.joints, axis=0)).reshape(-1, 3, 4)
            linear, shifts = blend[..., :3], blend[..., 3]
            positions = np.einsum("vij,vj->vi", linear, positions) + shifts + positions
            if normals is not None:
                normals = np.einsum("vij,vj->vi", linear, normals) + normals
        return positions, None if normals is None else unit(normals).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Rig:
    """The skin and the morphs of a mesh."""

    parts: tuple[BoundPart, ...]
    joints: tuple[NodeKey, ...]
    inverse_binds: Array  # for each joint, from the mesh's bind space to its own
    resting_joints: Array  # for each joint, from its space to that of the mesh's node, at rest
    resting_weights: Array
    # The weights in each clip, for each node that shows the mesh. They span the whole clip.
    clips: Mapping[tuple[NodeKey, int | None], Spline]

    def reach(self, joints: Array, weights: Array) -> Array:
        """Along each axis, a distance from its origin that no vertex of the posed mesh exceeds.

        A vertex lies among the places to which each of its joints alone would take it.
        """
        used, centres, halves, moves = self._boxes
        matrices = np.concatenate([joints @ self.inverse_binds, np.eye(4)[None]])[used, :3]
        linear, halves = matrices[..., :3], halves + np.abs(weights) @ moves
        centres = np.einsum("jab,jb->ja", linear, centres) + matrices[..., 3]
        return (np.abs(centres) + np.einsum("jab,jb->ja", np.abs(linear), halves)).max(axis=0)

    @cached_property
    def _boxes(self) -> tuple[Indices, Array, Array, Array]:
        """The joints in use, the centre and half size of each one's vertices, and the most that
        each morph target moves any vertex. One more joint stands for following none.
        """
        count, moves = len(self.inverse_binds), np.zeros((len(self.resting_weights), 3))
        lows, highs = np.full((2, 3, count + 1), np.inf)
        for part in self.parts:
            shares = np.column_stack([part.shares, ~part.shares.any(axis=1)])
            vertices, influences = shares.nonzero()
            joints = np.column_stack([part.joints, np.full(len(shares), count)])
            joints = joints[vertices, influences]
            for axis, places in enumerate(part.positions.base[vertices].T):
                np.minimum.at(lows[axis], joints, places)
                np.minimum.at(highs[axis], joints, -places)
            for target, offsets in part.positions.offsets.items():
                moves[target] = np.maximum(moves[target], np.abs(offsets).max(axis=0))
        used = np.isfinite(lows[0]).nonzero()[0]
        lows, highs = lows.T[used], -highs.T[used]
        return used, (lows + highs) / 2, (highs - lows) / 2, moves

    def weights(self, source: SourceNode, time: float) -> Array:
        """The weight of each morph target at a moment of the scene."""
        if (track := self.clips.get((source.node, source.clip))) is None:
            return self.resting_weights
        time, length = (time - source.start) / source.stretch, track.times[-1]
        return track(time % length if source.loop and length else time)
