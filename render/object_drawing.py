"""The draw items of objects: their bodies, their ghosts, and the marks on the active one."""

from collections.abc import Iterator
from functools import cache, partial
from math import ceil

import numpy as np

from ..model.arrays import Array, Flags, Indices, lengths, ratio, unit
from ..model.curves.jets import Jet
from ..model.evaluation.sampling import EvaluatedObject, Sampler
from ..model.scene.channels import Channel
from .bodies import Body
from .draw_list import Item, Label, Lines, Markers, Placement, Space, circle
from .drawers import Batch, Drawer, drawer_for, geometry_to_draw
from .gizmo import arrow_head
from .instances import InstanceTable, InstanceTransforms
from .motion_path import MotionPath
from .path_overview import spaced
from .scene_display import SceneDisplay
from .theme import THEME, Shape, rgba
from .trackball import Ball
from .view import View

MOST_GHOSTS = 60  # With more keys than this, ghosts would hide the path.
_GHOST_GAP = 1.6  # between two ghosts on a path, in radii of the object
_GHOST_OPACITY = 0.16
_MOST_OUTLINES = 100  # More would slow playback.
_RING = 12  # pixels across


def bodies(
    instances: InstanceTransforms,
    view: View,
    shown: Flags,
    active: int,
    glows: Array,
    opacity: float,
) -> list[Item]:
    """The surfaces of the `shown` objects, and then their lines.

    `active` is the row of the active object, or -1. Only that one takes the `opacity`.
    """
    is_active, still = np.arange(len(instances)) == active, instances.table.still

    def batches(rows: Flags, opacity: float, still: bool) -> Iterator[tuple[Drawer, Batch]]:
        for drawer, own in instances.table.drawers.items():
            if len(chosen := np.flatnonzero(shown & rows & own)):
                placed, bodies = instances.placements[chosen], partial(instances.at_rows, chosen)
                look = instances.glyph_size, glows[chosen], is_active[chosen], opacity, still
                yield drawer, Batch(placed, bodies, partial(instances.geometries, chosen), *look)

    # What stands still is drawn first, so that its picture can be kept, and what may be
    # translucent is drawn last.
    groups = (still & ~is_active, 1.0, True), (~still & ~is_active, 1.0, False)
    items: list[Item] = []
    for group in (*groups, (is_active, opacity, False)):
        for drawer, batch in batches(*group):
            items += drawer.surfaces(batch)
    dotted = _beyond_most_glyphs(instances.table, shown) & ~is_active & (glows == 0)
    for drawer, batch in batches(~dotted, 1.0, False):
        items += drawer.lines(batch, view)
    if dotted.any():
        places = instances.placements.origin[dotted]
        items.append(
            Markers(places, rgba(THEME.muted), 4, Shape.CIRCLE, Space.SOLID, outlined=False)
        )
    return items


def _beyond_most_glyphs(table: InstanceTable, shown: Flags) -> Flags:
    """The objects that are only dots, as there are too many of their kind to tell glyphs apart."""
    beyond = np.zeros(len(shown), bool)
    for drawer, own in table.drawers.items():
        if len(rows := np.flatnonzero(shown & own)) > drawer.most_drawn:
            beyond[rows] = np.arange(len(rows)) % ceil(len(rows) / drawer.most_drawn) > 0
    return beyond


def ghosts(display: SceneDisplay, name: str) -> list[Item]:
    """The object at each key of its rotation, or else at each of its path that has room."""
    obj = display.evaluator[name]
    rotation = obj.authored.rotation
    track = rotation if rotation and len(rotation) > 1 else obj.authored.position
    if track is None or not 2 <= len(track) <= MOST_GHOSTS:
        return []
    times = obj.scene_times(track.times)
    if track is not rotation and obj.authored.traits.has_surface:
        times = times[_apart(_KeyMoments(times, 0).origin(obj)[0], display.body(name, times[0]))]
    moments = _KeyMoments(times, 0)
    rotations, scales, tints = (moments.local(obj, x)[0] for x in ("rotation", "scale", "colour"))
    parents = moments.transform(obj.parent).matrix if obj.parent else np.eye(3)
    parents, unlit = np.broadcast_to(parents, (len(times), 3, 3)), np.zeros(len(times))
    placements = Placement(parents, moments.origin(obj)[0], rotations, scales, tints.clip(0, 1))
    bodies = cache(lambda: [display.body(name, time) for time in moments.times.tolist()])
    batch = Batch(
        placements,
        bodies,
        lambda: [each.geometry for each in bodies()],
        display.glyph_size,
        unlit,
        unlit > 0,
        _GHOST_OPACITY,
    )
    geometry = geometry_to_draw(obj.authored, display.geometries)
    return drawer_for(obj.authored, geometry).ghosts(batch)


def _apart(places: Array, body: Body) -> list[int]:
    """Those of some places at which a body would not run into an earlier one, or would barely."""
    size, kept = lengths(body.corners - body.corners.mean(axis=0)).max() * _GHOST_GAP, [0]
    for row in range(1, len(places)):
        if lengths(places[kept] - places[row]).min() >= size:
            kept.append(row)
    return kept


class _KeyMoments(Sampler):
    """Samples several moments as a `Snapshot` does one: on a key, that key's own value."""

    def _at(self, times: Array) -> Sampler:
        return _KeyMoments(times, 0)

    def _keyed(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        return [np.array([obj.keyed_value(channel, time) for time in self.times.tolist()])]


def outline(body: Body) -> list[Item]:
    """An object as it stood before a proposed change."""
    return [Lines(body.wire, rgba(THEME.former, 0.8), 1.2)]


def selection_outlines(instances: InstanceTransforms, rows: Indices, view: View) -> list[Item]:
    """A box round each of several selected objects, or of many a ring on each that has room."""
    colour = rgba(THEME.accent)
    if len(rows) > _MOST_OUTLINES:
        origins = instances.placements.origin
        return [Markers(origins[spaced(origins, rows, view, _RING)], colour, _RING, Shape.RING)]
    wires = [each.wire for each in instances.at_rows(rows)]
    return [Lines(np.concatenate(wires), colour, 2.0, Space.ON_TOP)] if wires else []


def trackball_ring(ball: Ball, hovered: bool, on_rim: bool) -> list[Item]:
    """The circle within which a drag turns the active object."""
    colour = rgba(THEME.accent, 1.0 if on_rim else 0.7) if hovered else rgba(THEME.text, 0.25)
    return [Lines(circle(ball.centre, ball.ring), colour, 3.0 if on_rim else 1.3, Space.SCREEN)]


def sight_line(body: Body, goal: Array) -> list[Item]:
    """A dashed line from an object to the point that it aims at."""
    colour = rgba(THEME.camera, 0.6)
    dashes = np.linspace(body.pivot, goal, 42).reshape(-1, 2, 3)
    return [Lines(dashes, colour), Markers(goal[None], rgba(THEME.camera), 10, Shape.CROSS)]


def pivot_mark(body: Body) -> list[Item]:
    """A cross on an object's pivot, joined to its origin."""
    colour = rgba(THEME.accent)
    return [
        Lines(np.array([[body.pivot, body.frame.origin]]), colour, 1.0, Space.ON_TOP),
        Markers(body.pivot[None], colour, 9, Shape.CROSS),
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
