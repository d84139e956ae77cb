"""How objects are drawn: their bodies, their ghosts at keys, and arrows for their rates."""

from functools import lru_cache
from pathlib import PurePath

import numpy as np

from ..model import quaternion
from ..model.arrays import Array, Flags, Indices, lengths, ratio, unit
from ..model.scene.lens import Lens
from . import cube
from .bodies import EMPTY_SHARE, Body, frustum_of
from .draw_list import Cubes, Item, Label, Lines, Markers, Placement, Solid, Space, circle, polyline
from .gizmo import arrow_head
from .instances import InstanceTransforms
from .motion_path import MotionPath
from .scene_display import SceneDisplay
from .theme import DARK, THEME, Shape, rgba, rgbas
from .trackball import Ball
from .view import View

MOST_GHOSTS = 60
_MOST_GHOST_VERTICES = 200_000
_MOST_EDGED = 300


def bodies(
    instances: InstanceTransforms, shown: Flags, active: int, glows: Array, opacity: float
) -> list[Item]:
    """`active` is a row, or -1. Only its body takes the opacity."""
    table, items = instances.table, list[Item]()
    own = np.arange(len(instances)) == active
    groups = (
        ((shown & table.still & ~own, 1.0, True), (shown & ~table.still & ~own, 1.0, False))
        if len(instances) > own.sum()
        else ()
    )
    for rows, alpha, still in (*groups, (shown & own, opacity, False)):
        if (cubes := rows & table.cubes).any():
            items.append(Cubes(instances.placements[cubes], alpha, glows[cubes], still))
        items += [
            Solid(instances.placements[row], geometry, alpha, glows[row], still)
            for row in np.flatnonzero(rows & table.meshes).tolist()
            if (geometry := table.geometries[row])
        ]
    if 0 < np.count_nonzero(cubes := shown & table.cubes) <= _MOST_EDGED:
        # Lines over the edges smooth them at a fraction of the cost of multisampling.
        edges = _edges(instances.placements[cubes])
        items.append(Lines(edges, rgba(DARK.field), 1.5, Space.SOLID))
    return items


def _edges(cubes: Placement) -> Array:
    arms = cube.EDGES.reshape(-1, 3) @ cubes.matrix.transpose(0, 2, 1)
    return (cubes.origin[:, None] + arms).reshape(-1, 2, 3)


def signs(
    instances: InstanceTransforms, shown: Flags, active: int, glows: Array, view: View
) -> list[Item]:
    """What stands for objects that have no surface."""
    table, items = instances.table, list[Item]()
    marked, empties = (np.arange(len(instances)) == active) | (glows > 0), shown & table.empties
    if (empties & ~marked).any():
        items.append(_axes(instances, empties & ~marked, 0.6, 1.6))
    for row in np.flatnonzero(empties & marked).tolist():
        items.append(_axes(instances, np.array([row]), 1, 1.6 + (row == active) + 8 * glows[row]))
    cameras = shown & (table.kinds == "camera")
    if (quiet := cameras & ~marked).any():
        items.append(Lines(_frusta(instances, np.flatnonzero(quiet)), rgba(THEME.muted), 1.8))
    lost = shown & ~(table.cubes | table.empties | table.meshes | cameras)
    for row in np.flatnonzero(lost | (cameras & marked)).tolist():
        body = instances[table.names[row]]
        colour, width = (THEME.error, 1.6) if lost[row] else (THEME.camera, 1.8)
        items += [Lines(wire(body), rgba(colour), width + 6 * glows[row]), *lost_label(body, view)]
    return items


def _frusta(instances: InstanceTransforms, rows: Indices) -> Array:
    placed, objects = (
        instances.placements[rows],
        (instances.table.objects[row] for row in rows.tolist()),
    )
    fields = (
        (each.authored.lens, instances.snapshot.value(each, "field_of_view")[0]) for each in objects
    )
    wires = np.array([_own_wire(lens, field, instances.glyph_size) for lens, field in fields])
    arms = wires @ unit(placed.axes.transpose(0, 2, 1))
    return (placed.origin[:, None] + arms).reshape(-1, 2, 3)


@lru_cache(maxsize=1024)
def _own_wire(lens: Lens, field: float, glyph_size: float) -> Array:
    ends = _camera_wire(frustum_of(lens, field, glyph_size)).reshape(-1, 3)
    return quaternion.rotate(lens.to_graphics, ends)


def _camera_wire(frustum: Array) -> Array:
    near, far = frustum[:4], frustum[4:]
    peak = np.array([far[0] * (0.5, 1, 1), far[0] * (0, 1.5, 1), far[1] * (0.5, 1, 1)])
    rims = [polyline(np.vstack([each, each[:1]])) for each in (near, far)]
    return np.vstack([np.stack([near, far], axis=1), *rims, polyline(peak)])


def _axes(
    instances: InstanceTransforms, rows: Flags | Indices, opacity: float, width: float
) -> Lines:
    placed = instances.placements[rows]
    arms = unit(placed.axes.transpose(0, 2, 1)) * (instances.glyph_size * EMPTY_SHARE)
    ends = placed.origin[:, None, None] + arms[:, :, None] * np.array([[-0.3], [1]])
    colours = np.tile(rgbas(THEME.axes) * (1, 1, 1, opacity), (len(arms), 1))
    return Lines(ends.reshape(-1, 2, 3), colours, width)


def wire(shown: Body) -> Array:
    """A camera's frustum with a peak on top, or a box, crossed if it stands in for a lost file."""
    if shown.obj.authored.kind == "camera":
        return shown.upright.to_world(_camera_wire(shown.frustum))
    if shown.is_glyph and shown.obj.authored.asset:
        diagonals = np.stack([cube.CORNERS[:4], -cube.CORNERS[:4]], axis=1)
        return shown.box.to_world(np.vstack([cube.EDGES, diagonals]))
    return shown.box.to_world(cube.EDGES)


def lost_label(shown: Body, view: View) -> list[Item]:
    if not shown.is_glyph or shown.obj.authored.asset is None:
        return []
    pixels = view.project(shown.corners)
    below = np.array([pixels[:, 0].mean(), pixels[:, 1].max() + 10])
    return [
        Label(
            f"Missing: {PurePath(shown.obj.authored.asset.path).name[:60]}",
            below,
            rgba(THEME.error),
        )
    ]


def ghosts(display: SceneDisplay, name: str) -> list[Item]:
    """The object as it stands at each key of its rotation, or else of its path."""
    obj = display.evaluator[name]
    track = (
        obj.authored.rotation
        if obj.authored.rotation and len(obj.authored.rotation) > 1
        else obj.authored.position
    )
    if track is None or len(track) < 2 or obj.authored.kind == "empty" or len(track) > MOST_GHOSTS:
        return []
    bodies = [display.body(name, time) for time in obj.scene_times(track.times).tolist()]
    geometry = bodies[0].geometry
    light = (
        not geometry
        or sum(len(part.positions) for part in geometry.parts) * len(bodies) < _MOST_GHOST_VERTICES
    )
    items: list[Item] = []
    if obj.authored.kind == "cube" and not geometry:
        cubes = Placement.stacked(each.placement for each in bodies)
        items, edges = [Cubes(cubes, 0.16)], _edges(cubes)
    elif geometry and light:
        return [Solid(each.placement, geometry, 0.16) for each in bodies]
    else:
        edges = np.vstack(list(map(wire, bodies)))
    return [*items, Lines(edges, rgba(THEME.text, 0.22), 1.0, Space.SOLID)]


def outline(shown: Body) -> list[Item]:
    return [Lines(wire(shown), rgba(THEME.former, 0.8), 1.2)]


def trackball_ring(ball: Ball, hovered: bool, on_rim: bool) -> list[Item]:
    colour = rgba(THEME.accent, 1.0 if on_rim else 0.7) if hovered else rgba(THEME.text, 0.25)
    return [Lines(circle(ball.centre, ball.ring), colour, 3.0 if on_rim else 1.3, Space.SCREEN)]


def sight_line(shown: Body, goal: Array) -> list[Item]:
    colour = rgba(THEME.camera, 0.6)
    dashes = np.linspace(shown.pivot, goal, 42).reshape(-1, 2, 3)
    return [Lines(dashes, colour), Markers(goal[None], rgba(THEME.camera), 10, Shape.CROSS)]


def pivot_mark(shown: Body) -> list[Item]:
    colour = rgba(THEME.accent)
    return [
        Lines(np.array([[shown.pivot, shown.frame.origin]]), colour, 1.0, Space.ON_TOP),
        Markers(shown.pivot[None], colour, 9, Shape.CROSS),
    ]


def arrows(path: MotionPath, view: View, time: float) -> list[Item]:
    """Velocity and acceleration, each scaled so that its peak is a share of the path's size."""
    origin, *rates = (part[0] for part in path.pivot.motion(np.array([time]), 2).linear)
    longest = 0.2 * path.base.size
    items: list[Item] = []
    for order, letter, colour in ((1, "v", THEME.velocity), (2, "a", THEME.acceleration)):
        peak = max(path.trace.linear(order).peak, float(lengths(rates[order - 1])))
        tip = origin + rates[order - 1] * ratio(longest, peak)
        tail_pixel, tip_pixel = view.project(np.array([origin, tip]))
        if not lengths(tip_pixel - tail_pixel) > 8:
            continue
        along = unit(tip_pixel - tail_pixel)
        items += [
            Lines(np.array([[origin, tip]]), rgba(colour), 2.0),
            Lines(arrow_head(tail_pixel, tip_pixel), rgba(colour), 2.0, Space.SCREEN),
            Label(letter, tip_pixel + 10 * along, rgba(colour)),
        ]
    return items
