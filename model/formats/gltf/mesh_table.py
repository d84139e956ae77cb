"""The meshes that a glTF file shows, with names that outlast a change in their order."""

from collections import Counter
from typing import NamedTuple
from zlib import crc32

from ...errors import within
from ...scene.geometry import Asset
from .schema import Root, entry


class MeshUse(NamedTuple):
    """One of the file's meshes, and the node whose skin or weights pose it, if any."""

    mesh: int
    node: int | None = None


class MeshTable:
    """What `Asset.mesh` counts: the file's meshes, then any second poses of them by a node."""

    def __init__(self, root: Root) -> None:
        self.uses = [MeshUse(index) for index in range(len(root.meshes))]
        self.of_node: dict[int, int] = {}
        places, taken = dict[MeshUse, int](), set[int]()
        for index, node in enumerate(root.nodes):
            if node.mesh is None:
                continue
            with within(f"node {index}"):
                entry(root.meshes, node.mesh, "mesh")
            use = MeshUse(node.mesh, None if node.skin is None and not node.weights else index)
            if use not in places:
                places[use] = place = len(self.uses) if node.mesh in taken else node.mesh
                self.uses[place : place + 1] = [use]
                taken.add(node.mesh)
            self.of_node[index] = places[use]
        self.by_name = self._unique_names(root)
        self._best_names = {place: name for name, place in reversed(self.by_name.items())}

    def place_of(self, asset: Asset) -> int:
        """Which mesh an asset that is known to be sound links."""
        return asset.mesh or 0 if asset.mesh_name is None else self.by_name[asset.mesh_name]

    def name(self, place: int) -> str | None:
        """The best name of a mesh, or None if nothing tells it from another."""
        return self._best_names.get(place)

    def _unique_names(self, root: Root) -> dict[str, int]:
        """Best first: a mesh's own, its nodes', that it is the only one, and its size."""
        nodes = ((root.nodes[node].name, place) for node, place in self.of_node.items())
        named = [
            *((root.meshes[use.mesh].name, place) for place, use in enumerate(self.uses)),
            *((node_alias(name), place) for name, place in nodes if name),
            *([("(only)", 0)] if len(self.uses) == 1 else []),
            *((_size_alias(root, use.mesh), place) for place, use in enumerate(self.uses)),
        ]
        pairs = dict.fromkeys(named)
        counts = Counter(name for name, _ in pairs)
        return {name: place for name, place in pairs if name and counts[name] == 1}


def node_alias(name: str) -> str:
    """What a mesh is called after a node that shows it."""
    return f"(node {name})"


def _size_alias(root: Root, mesh: int) -> str:
    """A checksum of the counts and the bounds of a mesh's vertices."""
    used = (each.attributes.get("POSITION", -1) for each in root.meshes[mesh].primitives)
    accessors = (root.accessors[index] for index in used if 0 <= index < len(root.accessors))
    sizes = [(each.count, each.min, each.max) for each in accessors]
    return f"(size {crc32(repr(sizes).encode()):08x})"
