"""Finds the objects that were read from the other nodes of the same model."""

from collections import Counter
from collections.abc import Mapping

from .objects import SceneObject
from .source_node import NodeKey


class Relatives:
    """An index of a scene's objects by their source nodes.

    A model may be in a scene several times. An object's relative is then the one that shares the
    nearest ancestor with it, and among those the one that comes as early in the scene.
    """

    def __init__(self, objects: Mapping[str, SceneObject]) -> None:
        self._objects, self._ranks = objects, dict[str, int]()
        self._beneath: dict[tuple[str | None, str, NodeKey], list[str]] = {}
        linked = [
            (obj.name, obj.source.path, obj.source.node) for obj in objects.values() if obj.source
        ]
        self._copies = Counter((path, node) for _, path, node in linked)
        for name, path, node in linked:
            everywhere = self._beneath.setdefault((None, path, node), [])
            self._ranks[name] = len(everywhere)
            everywhere.append(name)
            for ancestor in self._ancestry(name) if self._copies[path, node] > 1 else ():
                self._beneath.setdefault((ancestor, path, node), []).append(name)

    def of(self, name: str, node: NodeKey) -> str | None:
        """The object for another node of the model that `name` is part of, if it is there."""
        if (source := self._objects[name].source) is None:
            return None
        ancestors = self._ancestry(name) if self._copies[source.path, node] > 1 else ()
        for ancestor in (*ancestors, None):
            if found := self._beneath.get((ancestor, source.path, node)):
                return found[min(self._ranks[name], len(found) - 1)]
        return None

    def all_of(self, name: str, nodes: tuple[NodeKey, ...]) -> list[str] | None:
        """The objects for several nodes, or None if any of them is gone."""
        found = [each for node in nodes if (each := self.of(name, node))]
        return found if len(found) == len(nodes) else None

    def _ancestry(self, name: str) -> list[str]:
        chain = [name]
        while parent := self._objects[chain[-1]].parent:
            chain.append(parent)
        return chain
