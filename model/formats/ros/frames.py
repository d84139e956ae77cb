"""Stamped poses as tracks, and the tf tree as a scene in which each frame is an object."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...arrays import numbers
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...scene.capacity import MOST_OBJECTS, check_size
from ...scene.objects import Rest, SceneObject
from ..tables import poses
from ..tables.poses import Poses
from ..text import counted, shown
from .bag import StampedPose

Links = dict[str, list[StampedPose]]  # the transforms of each child frame


def has_stamps(rows: list[StampedPose]) -> bool:
    """Whether the headers tell the poses apart in time. Some nodes never set their stamps."""
    return len({row.stamp for row in rows}) > 1 or (len(rows) == 1 and rows[0].stamp != 0)


def stamped(rows: list[StampedPose], notes: list[str]) -> list[StampedPose]:
    """Those that have a stamp. If the stamps are of no use, the times of arrival replace them."""
    if not has_stamps(rows):
        notes.append("The headers have no stamps, so the times of arrival were used.")
        return [row._replace(stamp=row.arrival) for row in rows]
    # A simulation starts at zero. Under any other clock, a zero is a stamp that was not set.
    kept = [row for row in rows if row.stamp]
    first, last = min(row.stamp for row in kept), max(row.stamp for row in kept)
    if len(kept) == len(rows) or first <= max(last - first, 10**10):
        return rows
    notes.append(f"Left out {counted(len(rows) - len(kept), 'message')} with no stamp.")
    return kept


def poses_of(rows: list[StampedPose], origin: int, notes: list[str]) -> Poses:
    """The poses in order of time, counted from the stamp `origin`, and without dropouts."""
    values = np.array([row.values for row in rows])
    turns = values[:, 3:].any()  # Planners leave every orientation at zero.
    present = np.isfinite(values).all(axis=1) & (values[:, 3:].any(axis=1) | ~turns)
    if not present.any():
        raise WeldlineError("every pose is NaN or infinite")
    if lost := int((~present).sum()):
        notes.append(f"Left out {counted(lost, 'dropout')} with no pose.")
    kept = np.flatnonzero(present)
    values = numbers(values[kept], "poses")
    times = np.array([row.stamp - origin for row in rows])[kept] / 1e9
    rotations = poses.continuous(quaternion.normalise(values[:, 3:])) if turns else None
    found = Poses(kept, times, values[:, :3], rotations)
    return poses.in_order(found, lambda row: f"message {row + 1}", notes)


def in_frame(found: Poses, rows: list[StampedPose], frame: str, tree: Scene) -> Poses:
    """Poses that are each in the frame of their own row, in one frame instead."""
    assert found.positions is not None
    parents = np.array([rows[row].parent for row in found.rows], object)
    if not (others := set(parents) - {frame}):
        return found
    positions = found.positions.copy()
    rotations = np.tile(quaternion.IDENTITY, (len(positions), 1))
    rotations = rotations if found.rotations is None else found.rotations.copy()
    for parent in others:
        if not (parent in tree and frame in tree and root(tree, parent) == root(tree, frame)):
            raise WeldlineError(f"tf does not link the frames {shown(parent)} and {shown(frame)}")
        own = parents == parent
        (p, q), (origin, turn) = (tree.pose(each, found.times[own]) for each in (parent, frame))
        world = p + quaternion.rotate(q, positions[own])
        positions[own] = quaternion.unrotate(turn, world - origin)
        rotations[own] = quaternion.relative(turn, quaternion.multiply(q, rotations[own]))
    return replace(found, positions=positions, rotations=poses.continuous(rotations))


def root(tree: Scene, frame: str) -> str:
    """The frame at the top of a frame's chain, such as "map"."""
    return tree.ancestry(frame)[-1].name


def links_in(messages: Iterable[list[StampedPose]]) -> Links:
    """The transforms of a tf topic, by their child frames."""
    links: Links = defaultdict(list)
    for message in messages:
        for row in message:
            if row.child and row.parent and row.child != row.parent:  # as tf itself requires
                links[row.child].append(row)
    check_size(len(links), MOST_OBJECTS, "frames")
    return dict(links)


def frame_tree(moving: Links, static: Links, origin: int, notes: list[str]) -> Scene:
    """Each frame beneath its parent. Linear keys interpolate each link at its own rate, as tf does.

    A frame that changes its parent stays beneath the usual one, and keeps its pose in the world.
    """
    objects, adopted = {}, []
    for name, rows in static.items():
        with within(f"the frame {shown(name)}"):
            rest = Rest(rows[-1].values[:3], rows[-1].values[3:])
        objects[name] = SceneObject(name, parent=rows[-1].parent, rest=rest)
    for name, rows in moving.items():
        [(parent, count)] = Counter(row.parent for row in rows).most_common(1)
        own_notes: list[str] = []
        with within(f"the frame {shown(name)}"):
            found = poses_of([row for row in rows if row.parent == parent], origin, own_notes)
        notes += [f"{shown(name)}: {note}" for note in own_notes]
        objects[name] = found.as_object(name, recording=True, parent=parent)
        if count < len(rows):
            adopted.append((name, parent))
    roots = sorted({str(each.parent) for each in objects.values()} - objects.keys())
    frames = [*map(SceneObject, roots), *objects.values()]
    tree = Scene(tuple(replace(x, kind="empty", forward="+x", top="+z") for x in frames), up="+z")
    for name, parent in adopted:
        found = in_frame(poses_of(moving[name], origin, []), moving[name], parent, tree)
        tree = tree.with_settings(name, **found.as_object(name, recording=True).tracks)
    return tree
