"""glTF's skins and morph targets as a rig.

glTF places a skinned mesh by its joints alone, and ignores the transform of the mesh's own node.
The posed vertices are taken back into that node's space, so its object shows them in the right
place while it keeps the node's pose.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from ...arrays import Array, numbers, ratio
from ...curves.spline import Spline
from ...errors import WeldlineError, within
from ...scene.geometry import Part
from ...scene.rig import BoundPart, Morphed, Rig
from ...scene.source_node import NodeKey
from .clips import clip_length, morphed_node, sampler_keys, spanning
from .file import GltfFile
from .hierarchy import Hierarchy
from .keys import as_spline
from .mesh_table import MeshUse
from .schema import Primitive, entry


class RigReader:
    """Reads the rigs of one file's meshes."""

    def __init__(self, file: GltfFile) -> None:
        self._file, self._hierarchy = file, Hierarchy(file.root)
        # For each mesh, the clip, the node and the sampler of all that animates its weights.
        self._channels = defaultdict[int | None, list[tuple[int, int, int]]](list)
        for number, clip in enumerate(file.root.animations):
            for channel in clip.channels:
                if (node := morphed_node(file.root, channel.target)) is not None:
                    self._channels[file.root.nodes[node].mesh].append(
                        (number, node, channel.sampler)
                    )

    def rig(self, use: MeshUse, parts: Sequence[BoundPart]) -> Rig:
        """The rig of a mesh, as one node uses it."""
        root, keys = self._file.root, self._hierarchy.keys
        mesh, node = root.meshes[use.mesh], None if use.node is None else root.nodes[use.node]
        weights = np.zeros(max(len(each.targets) for each in mesh.primitives))
        given = numbers((node and node.weights) or mesh.weights, "weights")[: len(weights)]
        weights[: len(given)] = given
        joints, inverse_binds = list[int](), None
        if node and node.skin is not None:
            skin = entry(root.skins, node.skin, "skin")
            joints, inverse_binds = skin.joints, skin.inverse_bind_matrices
        resting = np.reshape(
            [self._hierarchy.relative_matrix(x, use.node) for x in joints], (-1, 4, 4)
        )
        if any(part.joints.max(initial=-1) >= len(joints) for part in parts):
            raise WeldlineError("its JOINTS name a joint that its skin does not have")
        clips = self._weight_tracks(use.mesh, len(weights)) if len(weights) else {}
        binds = self._inverse_binds(inverse_binds, len(joints))
        return Rig(
            tuple(parts), tuple(keys[each] for each in joints), binds, resting, weights, clips
        )

    def bound(self, primitive: Primitive, part: Part, attributes: Mapping[str, Array]) -> BoundPart:
        """A part's vertices with their morph targets, and the joints among its attributes."""
        joints, shares = np.zeros((2, len(part.positions), 0))
        for name in sorted(each for each in attributes if each.startswith("JOINTS_")):
            if (weights := attributes.get(name.replace("JOINTS_", "WEIGHTS_"))) is not None:
                if not len(attributes[name]) == len(weights) == len(part.positions):
                    raise WeldlineError(f"its {name} and weights are not one for each vertex")
                joints = np.hstack([joints, attributes[name]])
                shares = np.hstack([shares, numbers(weights, "weights").clip(0)])
        indices = np.where(shares > 0, numbers(joints, "joints").clip(0, 2**31), 0).astype(np.intp)
        normals = None if part.normals is None else self._morphed(primitive, "NORMAL", part.normals)
        shares = ratio(shares, shares.sum(axis=1, keepdims=True))
        return BoundPart(
            self._morphed(primitive, "POSITION", part.positions), normals, indices, shares
        )

    def _morphed(self, primitive: Primitive, name: str, base: np.ndarray) -> Morphed:
        offsets = {}
        for number, target in enumerate(primitive.targets):
            if name in target:
                if self._file.accessor(target[name]).count != len(base):
                    raise WeldlineError(
                        f"morph target {number} does not have a row for each vertex"
                    )
                offsets[number] = self._file.floats(target[name], 3).astype(np.float32)
        return Morphed(base, offsets)

    def _inverse_binds(self, accessor: int | None, count: int) -> Array:
        if accessor is None:
            return np.tile(np.eye(4), (count, 1, 1))
        matrices = self._file.floats(accessor, 16).reshape(-1, 4, 4).mT
        if len(matrices) < count:
            raise WeldlineError("its skin has fewer inverse bind matrices than joints")
        return matrices[:count]

    def _weight_tracks(self, mesh: int, width: int) -> dict[tuple[NodeKey, int | None], Spline]:
        file, tracks = self._file, dict[tuple[NodeKey, int | None], Spline]()
        for number, node, sampler in self._channels[mesh]:
            clip = file.root.animations[number]
            with within(f"the morph weights in clip {number}"):
                keys = sampler_keys(file, entry(clip.samplers, sampler, "sampler"), 1, width)
                track = as_spline(spanning(keys, clip_length(file, number)))
            tracks[self._hierarchy.keys[node], number] = track
        return tracks
