"""Gives a new file's records the numbers that they had in their source.

An extension that Weldline does not know may name a node, a camera or a skin by its number, under
any key. So its data is left as it is, and the records are put where it expects them.
"""

from collections.abc import Iterator

from .builder import Builder, Json
from .copier import Copier

_POINTER = "KHR_animation_pointer"


def restore_numbers(builder: Builder, source: Copier) -> bool:
    """Reorder the finished file's nodes, cameras and skins. Returns whether any has moved."""
    moved = False
    for kind in ("nodes", "cameras", "skins"):
        count, records = len(source.json.get(kind, ())), builder.lists[kind]
        first = [source.places.get((kind, index), -1) for index in range(count)]
        if -1 in first:
            source.note_new_numbers(kind)
        elif first != list(range(count)):
            order = list(dict.fromkeys([*first, *range(len(records))]))
            records[:] = [records[old] for old in order]
            _renumber(builder, kind, {old: new for new, old in enumerate(order)})
            moved = True
    return moved


def _renumber(builder: Builder, kind: str, new: dict[int, int]) -> None:
    for record, key in _references(builder, kind):
        if (old := record.get(key)) is not None:
            record[key] = [new[each] for each in old] if isinstance(old, list) else new[old]
    new_text = {str(old): str(number) for old, number in new.items()}
    for target in _targets(builder):
        record = target.get("extensions", {}).get(_POINTER, {})
        steps = record.get("pointer", "").split("/")
        if len(steps) > 3 and steps[1] == kind:
            record["pointer"] = "/".join([*steps[:2], new_text.get(steps[2], steps[2]), *steps[3:]])


def _references(builder: Builder, kind: str) -> Iterator[tuple[Json, str]]:
    """Each record and key with which glTF itself may refer to this kind of record."""
    lists = builder.lists
    yield from ((node, "children" if kind == "nodes" else kind[:-1]) for node in lists["nodes"])
    if kind == "nodes":
        yield from ((scene, "nodes") for scene in lists["scenes"])
        yield from ((skin, key) for skin in lists["skins"] for key in ("joints", "skeleton"))
        yield from ((target, "node") for target in _targets(builder))


def _targets(builder: Builder) -> Iterator[Json]:
    return (each["target"] for clip in builder.lists["animations"] for each in clip["channels"])
