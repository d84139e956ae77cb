"""Edits to several objects at once. One that lies beneath another of them is carried by it."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, lengths, matrix_of, vector
from ..evaluation.scene import Scene
from ..rotation import quaternion
from .parenting import set_parent
from .pose import move_by, scale_by, turn_by

_STILL = 1e-12  # metres; a shorter move is only rounding, and sets no key


def set_parents(scene: Scene, names: Iterable[str], parent: str | None, time: float = 0.0) -> Scene:
    """Give objects one parent, or none, and keep their poses in the world at `time`.

    Under a new parent, those that lie beneath one another stay so.
    """
    return edit_each(
        scene,
        names if parent is None else scene.topmost(names),
        lambda part, name: set_parent(part, name, parent, time),
        parent,
    )


def move_objects(scene: Scene, names: Iterable[str], time: float, offset: ArrayLike) -> Scene:
    """Key the positions of objects, moved by one offset in the world."""
    shift = vector(offset, 3, "the offset")
    return edit_each(
        scene, _independent(scene, names), lambda part, name: move_by(part, name, time, shift)
    )


def turn_objects(
    scene: Scene, names: Iterable[str], time: float, turn: ArrayLike, centre: ArrayLike
) -> Scene:
    """Key objects, turned as one body about a point in the world by a rotation vector.

    An object with an aim is only carried round, as its aim turns it.
    """
    angles = vector(turn, 3, "the turn")

    def turned(part: Scene, name: str) -> Scene:
        return part if part[name].aim else turn_by(part, name, time, angles)

    matrix = quaternion.to_matrix(quaternion.from_turn(angles))
    return _about_centre(scene, names, time, matrix, centre, turned)


def scale_objects(
    scene: Scene,
    names: Iterable[str],
    time: float,
    factors: ArrayLike,
    centre: ArrayLike,
    axes: ArrayLike = ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
) -> Scene:
    """Key objects, scaled as one body about a point in the world, by a factor along each axis.

    An object cannot shear, so each of its own axes grows as much as the body does that way.
    """
    scales, rows = vector(factors, 3, "the factors"), matrix_of(axes, "the axes")

    def scaled(part: Scene, name: str) -> Scene:
        shares = rows @ quaternion.to_matrix(part.pose(name, time)[1])
        nearest = np.abs(shares).argmax(axis=0)
        return scale_by(part, name, time, lengths(shares.T * scales) * np.sign(scales[nearest]))

    return _about_centre(scene, names, time, rows.T * scales @ rows, centre, scaled)


def _independent(scene: Scene, names: Iterable[str]) -> list[str]:
    """The named objects that no other of them takes along, as a parent or as a leader."""
    chosen = dict.fromkeys(names)

    def is_taken_along(name: str) -> bool:
        obj = scene[name]
        while carrier := obj.follow.target if obj.follow else obj.parent:
            if carrier in chosen:
                return True
            obj = scene[carrier]
        return False

    return [name for name in chosen if not is_taken_along(name)]


def _about_centre(
    scene: Scene,
    names: Iterable[str],
    time: float,
    matrix: Array,
    centre: ArrayLike,
    edit: Callable[[Scene, str], Scene],
) -> Scene:
    """Edit each object about its own pivot, and take that pivot through a matrix about a centre."""
    middle = vector(centre, 3, "the centre")

    def carried(part: Scene, name: str) -> Scene:
        arm = part.transform(name, time).to_world(np.array(part[name].pivot)) - middle
        offset, edited = matrix @ arm - arm, edit(part, name)
        return move_by(edited, name, time, offset) if lengths(offset) > _STILL else edited

    return edit_each(scene, _independent(scene, names), carried)


def edit_each(
    scene: Scene, names: Iterable[str], edit: Callable[[Scene, str], Scene], also: str | None = None
) -> Scene:
    """Edit each object in a scene of only what it depends on, and of the object `also`.

    So no edit sees another's result, and the cost grows with the objects and not with their square.
    """
    if len(names := list(names)) == 1:
        return edit(scene, names[0])
    edited, stop = dict(scene.by_name), scene.stop
    bare = Scene(up=scene.up, fps=scene.fps, end=stop or None)
    for name in names:
        needed = scene.needed_by([name, *filter(None, [also])])
        part = edit(bare.with_objects(map(scene.__getitem__, needed)), name)
        edited[name], stop = part[name], max(stop, part.stop)
    after = scene.with_objects(edited.values())
    # A lap of a loop that became keys may run on past the end, which is no reason to grow.
    return after if scene.end is None and after.stop <= stop else after.changed(end=stop)
