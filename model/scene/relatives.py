"""Finds the objects that were read from the other nodes of the same model."""

from bisect import bisect_left

from .outline import Outline
from .source_node import NodeKey

_Node = tuple[str, NodeKey]  # a model's file, and a node in it


def relatives_in(outline: Outline) -> "Relatives":
    """The index for a scene. It is made once for all the scenes with that outline."""
    return outline.cached("relatives", lambda: Relatives(outline))


class Relatives:
    """An index of a scene's objects by their source nodes.

    A model may be in a scene several times. An object's relative is then the one that shares the
    nearest ancestor with it, and among those the one that comes as early in the scene.
    """

    def __init__(self, outline: Outline) -> None:
        self._entries, self._names = outline.by_name, outline.parents_first
        # With parents first, an object and all that is beneath it fill one run of rows.
        self._starts = {name: row for row, name in enumerate(self._names)}
        self._stops: dict[str | None, int] = {}
        for row, name in reversed(list(enumerate(self._names))):
            self._stops.setdefault(
                self._entries[name].parent, self._stops.setdefault(name, row + 1)
            )
        self._ranks = dict[str, int]()  # among the copies of a node, in the scene's order
        self._rows: dict[_Node, list[int]] = {}
        for each in outline.entries:
            if each.node:
                self._ranks[each.name] = len(rows := self._rows.setdefault(each.node, []))
                rows.append(self._starts[each.name])
        for rows in self._rows.values():
            rows.sort()
        self._copies: dict[tuple[str | None, _Node], list[str]] = {}
        self._groups: dict[tuple[str, tuple[NodeKey, ...]], list[str] | None] = {}

    def of(self, name: str, node: NodeKey) -> str | None:
        """The object for another node of the model that `name` is part of, if it is there."""
        if (own := self._entries[name].node) is None or (own[0], node) not in self._rows:
            return None
        ancestor: str | None = name
        while not (found := self._beneath(ancestor, (own[0], node))):
            ancestor = self._entries[ancestor or ""].parent
        return found[min(self._ranks[name], len(found) - 1)]

    def all_of(self, name: str, nodes: tuple[NodeKey, ...]) -> list[str] | None:
        """The objects for several nodes, or None if any of them is gone."""
        if (name, nodes) not in self._groups:
            found = [each for node in nodes if (each := self.of(name, node))]
            self._groups[name, nodes] = found if len(found) == len(nodes) else None
        return self._groups[name, nodes]

    def _beneath(self, top: str | None, node: _Node) -> list[str]:
        """The copies of a node in an object's family or in the scene, in the scene's order."""
        if (top, node) not in self._copies:
            rows, start = self._rows[node], 0 if top is None else self._starts[top]
            within = rows[bisect_left(rows, start) : bisect_left(rows, self._stops[top])]
            names = map(self._names.__getitem__, within)
            self._copies[top, node] = sorted(names, key=self._ranks.__getitem__)
        return self._copies[top, node]
