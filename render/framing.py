"""The points that a view must show in order to frame a scene, some objects or a selection."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..model import Scene
from ..model.arrays import Array, Indices, lengths
from ..model.evaluation.evaluator import Evaluator
from ..model.runtime.jobs import interruptible
from ..model.scene.kinds import KINDS
from . import cube
from .scene_display import SceneDisplay

_GLYPH_SHARE = 0.09  # of the scene's size
_ROOM = 50  # for so many glyphs. More are made smaller.
MOST_FRAMED_EXACTLY = 40  # objects; sampling the paths of more would hold the window up
_MOST_POINTS = 20_000


class Framed(NamedTuple):
    """The objects that count for a frame."""

    names: list[str]
    rows: Indices  # in the table of instances
    welds: Array  # some of those of the objects that have no parent


def with_glyphs_sized(display: SceneDisplay, time: float, names: list[str] | None) -> SceneDisplay:
    """The display with the symbols for cameras and empties scaled to the named objects' extent."""
    points = extent(replace(display, glyph_size=0.0), names or display.shown, time)
    crowding = max(np.count_nonzero(display.table.glyphs & ~display.bones_out_of_use) / _ROOM, 1)
    size = _GLYPH_SHARE * float(lengths(np.ptp(points, axis=0))) / crowding ** (1 / 3)
    return display.changed(glyph_size=size if size > 1e-9 * np.abs(points).max() else 1.0)


def extent(display: SceneDisplay, names: Iterable[str], time: float) -> Array:
    """Points that span some objects, wherever they go."""
    bodies, points = display.bodies(time), list[Array]()
    present, rows, welds = framed(display.scene, display.evaluator, names)
    if len(present) > MOST_FRAMED_EXACTLY:
        boxes = bodies.placements.origin[rows] + bodies.radii[rows, None] * cube.CORNERS[:, None]
        return _outermost(np.concatenate([*boxes, welds]))
    for name in present:
        body, path = bodies[name], display.path_of(name)
        points.append(body.corners)
        if path.moves:
            points.extend(path.coarse_points + (body.corners - body.pivot)[:, None])
    return np.vstack(points) if points else cube.CORNERS


def framed(scene: Scene, evaluator: Evaluator, names: Iterable[str]) -> Framed:
    """What there is to frame of some objects. For the whole scene it is found only once."""

    def find() -> Framed:
        present = _worth_framing(scene, names)
        roots = (obj for name in interruptible(present) if not (obj := scene[name]).parent)
        paths = (each.position.values for each in roots if each.position)
        welds = np.concatenate([np.empty((0, 3)), *(x[:: 1 + len(x) // 64] for x in paths)])
        rows = np.array([scene.outline.visible_rows[name] for name in present], np.intp)
        return Framed(present, rows, _outermost(welds))

    return evaluator.cached("framed", find) if names == scene.outline.visible else find()


def _worth_framing(scene: Scene, names: Iterable[str]) -> list[str]:
    outline, rows = scene.outline, scene.outline.visible_rows
    listed = [outline.by_name[name] for name in names if name in rows]
    # An empty that only carries others may stand far from them, as at the origin of a map.
    carriers = {x for x in outline.children if x is not None and scene[x].traits.is_bare}
    solid = [each for each in listed if each.name not in carriers]
    flat = {kind for kind, traits in KINDS.items() if traits.is_flat}
    return [each.name for each in [x for x in solid if x.kind not in flat] or solid or listed]


def scene_extent(display: SceneDisplay, time: float, names: Iterable[str] | None = None) -> Array:
    """Points that span some objects, or all. A single still object gets room for a path."""
    names = display.shown if names is None else list(names)
    points, objects = extent(display, names, time), map(display.scene.__getitem__, names)
    if len(names) > 1 or any(each.animated or each.asset for each in objects):
        return points
    return _enlarged(points, 5)


def selection_extent(display: SceneDisplay, time: float) -> Array:
    """Points that span the selected welds with the object on them, or else the selected objects."""
    path, selected = display.active_path, display.selected
    if path is None:
        return scene_extent(display, time)
    bodies = display.bodies(time)
    body = bodies[path.obj.name]
    if len(selected):
        welds = path.welds[selected[:: 1 + len(selected) // 2000]]
        return np.vstack(list(welds + 2.5 * (body.corners - body.pivot)[:, None]))
    rows, family = bodies.table.rows, display.scene.families([*display.companions, path.obj.name])
    shown = [each.name for each in family if each.name in rows]
    if len(shown) > MOST_FRAMED_EXACTLY:
        return _enlarged(_outermost(bodies.corners[[rows[x] for x in shown]].reshape(-1, 3)), 1.2)
    points = np.vstack([bodies[name].corners for name in shown])
    # A model may fill the view, but a lone cube needs room round it for its trackball.
    return _enlarged(points, 1.2 if body.geometry or len(points) > len(cube.CORNERS) else 2.5)


def _enlarged(points: Array, factor: float) -> Array:
    return points.mean(axis=0) + factor * (points - points.mean(axis=0))


def _outermost(points: Array) -> Array:
    """Of very many points, those that lie far from their middle, with the extremes of each axis."""
    if len(points) <= _MOST_POINTS:
        return points
    columns = np.ascontiguousarray(points.T)
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    offsets = (columns - (low + high) / 2) / np.where(high > low, high - low, 1)
    far = np.einsum("dn,dn->n", offsets, offsets).argpartition(-_MOST_POINTS)[-_MOST_POINTS:]
    return points[np.concatenate([far, columns.argmin(axis=1), columns.argmax(axis=1)])]
