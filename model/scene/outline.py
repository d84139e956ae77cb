"""What a scene's objects are and how they nest, apart from their keys and values.

Most edits leave this as it was. So all the scenes of a drag share one outline, and with it whatever
was worked out from that, which spares each step a walk through every object.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Literal, NamedTuple, TypeVar
from weakref import ref

from ..runtime.caching import cached_property
from .channels import Channel
from .geometry import Asset
from .kinds import KINDS
from .source_node import NodeKey

Result = TypeVar("Result")
FEW_OBJECTS = 30  # Walking through so few is as quick as finding their outline.


class Entry(NamedTuple):
    """One object in an outline."""

    name: str
    kind: str
    parent: str | None
    hidden: bool
    locked: bool
    asset: Asset | None
    node: tuple[str, NodeKey] | None  # the file of a model, and the node that it was read from
    channels: tuple[Channel, ...]  # those that have keys
    animated: bool
    layered: bool  # whether it has a timing, limits or a constraint
    linked: bool  # whether it has a parent or a target
    levelled: bool  # whether its path knows which way is up
    has_radius: bool
    is_captured: bool  # whether it is among the cameras or points of a scan
    is_reference: bool


Flag = Literal["hidden", "locked", "layered", "linked", "levelled", "has_radius", "is_reference"]


class Outline:
    """An entry for each object, in the scene's order. Its lists must not be changed."""

    def __init__(self, entries: tuple[Entry, ...]) -> None:
        self.entries = entries
        self.checked_targets: object = None  # those with which its links were last found sound
        self._results: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Something that depends on the entries alone. It names objects, and never holds them."""
        if key not in self._results:
            self._results[key] = work()
        return self._results[key]

    def having(self, flag: Flag) -> list[str]:
        """The names of the objects for which a field of `Entry` is set, such as "locked"."""
        return self.cached(flag, lambda: [x.name for x in self.entries if getattr(x, flag)])

    @cached_property
    def by_name(self) -> dict[str, Entry]:
        """Its entries by their names."""
        return {each.name: each for each in self.entries}

    @cached_property
    def assets(self) -> frozenset[Asset]:
        """The meshes and clouds that its objects link."""
        return frozenset(each.asset for each in self.entries if each.asset)

    @cached_property
    def asset_files(self) -> frozenset[str]:
        """The files that hold its `assets`."""
        return frozenset(each.path for each in self.assets)

    @cached_property
    def cameras(self) -> list[str]:
        """The objects that have a lens."""
        return [each.name for each in self.entries if KINDS[each.kind].has_lens]

    @cached_property
    def children(self) -> dict[str | None, list[str]]:
        """The names of each parent's children. Those of the top level are listed under None."""
        children: dict[str | None, list[str]] = {}
        for each in self.entries:
            children.setdefault(each.parent, []).append(each.name)
        return children

    def walk(
        self, tops: Iterable[str], unless: Callable[[str], bool] | None = None
    ) -> Iterator[str]:
        """Some objects and all beneath them, each before its children."""
        waiting, children = list(tops)[::-1], self.children
        while waiting:
            name = waiting.pop()
            if not (unless and unless(name)):
                yield name
                if name in children:
                    waiting += children[name][::-1]

    @cached_property
    def parents_first(self) -> list[str]:
        """Every object, each followed by all that are beneath it."""
        return list(self.walk(self.children.get(None, ())))

    @cached_property
    def visible(self) -> list[str]:
        """The objects that are neither hidden nor beneath a hidden one, parents first."""
        hidden = set(self.having("hidden"))
        return (
            list(self.walk(self.children[None], hidden.__contains__))
            if hidden
            else self.parents_first
        )

    @cached_property
    def visible_rows(self) -> dict[str, int]:
        """The place of each name in `visible`."""
        return {name: row for row, name in enumerate(self.visible)}

    @cached_property
    def visible_with_paths(self) -> list[str]:
        """Those of `visible` that have keys of position."""
        return [name for name in self.visible if "position" in self.by_name[name].channels]

    @cached_property
    def shown(self) -> list[str]:
        """The visible objects in the scene's order, but for references."""
        visible = self.visible_rows
        return [x.name for x in self.entries if x.name in visible and not x.is_reference]


_MOST_KNOWN = 64  # outlines
_known: list[ref[Outline]] = []


def outline_of(entries: tuple[Entry, ...]) -> Outline:
    """The outline with these entries: one that some scene has already, or else a new one."""
    living = [outline for each in _known.copy() if (outline := each())]
    if found := next((each for each in living if each.entries == entries), None):
        return found
    outline = Outline(entries)
    _known[:] = map(ref, [outline, *living[:_MOST_KNOWN]])
    return outline
