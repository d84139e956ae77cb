"""How objects are drawn: their bodies, their ghosts at keys, and arrows for their rates."""

from pathlib import PurePath

import numpy as np

from ..model.arrays import Array, lengths, ratio, unit
from ..model.scene.motion import Motion
from . import cube
from .bodies import Body
from .drawing import Item, Label, Lines, Markers, Solid, Space, circle, polyline
from .gizmo import arrow_head
from .route import Route
from .stage import Stage
from .theme import DARK, THEME, Shape, rgba, rgbas
from .trackball import Ball
from .view import View

MOST_GHOSTS = 60
_MOST_GHOST_VERTICES = 200_000


def body(shown: Body, glow: float, active: bool, opacity: float = 1.0) -> list[Item]:
    holder, items = shown.holder, list[Item]()
    if not shown.is_glyph:
        items.append(Solid(shown.placement, shown.geometry, opacity, glow))
    if holder.kind == "empty" and shown.is_glyph:
        arms = np.stack([np.eye(3) * -0.3, np.eye(3)], axis=1)
        colours = rgbas(THEME.axes) * (1, 1, 1, 1 if active or glow else 0.6)
        return [Lines(shown.box.to_world(arms), colours, 1.6 + active + 8 * glow)]
    if holder.kind == "cube":
        # Lines over the edges smooth them at a fraction of the cost of multisampling.
        return [*items, Lines(wire(shown), rgba(DARK.field), 1.5, Space.SOLID)]
    if holder.kind == "camera":
        colour = rgba(THEME.camera if active or glow else THEME.muted)
        return [*items, Lines(wire(shown), colour, 1.8 + 6 * glow)]
    return items or [Lines(wire(shown), rgba(THEME.error), 1.6 + 6 * glow)]


def surface(shown: Body) -> list[Item]:
    return body(shown, 0.0, active=False)[: 1 + (shown.holder.kind == "cube")]


def wire(shown: Body) -> Array:
    """A camera's frustum with a peak on top, or a box, crossed if it stands in for a lost file."""
    if shown.holder.kind == "camera":
        near, far = shown.frustum[:4], shown.frustum[4:]
        peak = np.array([far[0] * (0.5, 1, 1), far[0] * (0, 1.5, 1), far[1] * (0.5, 1, 1)])
        rims = [polyline(np.vstack([each, each[:1]])) for each in (near, far)]
        return shown.upright.to_world(
            np.vstack([np.stack([near, far], axis=1), *rims, polyline(peak)])
        )
    if shown.is_glyph and shown.holder.asset:
        diagonals = np.stack([cube.CORNERS[:4], -cube.CORNERS[:4]], axis=1)
        return shown.box.to_world(np.vstack([cube.EDGES, diagonals]))
    return shown.box.to_world(cube.EDGES)


def lost_label(shown: Body, view: View) -> list[Item]:
    if not shown.is_glyph or shown.holder.asset is None:
        return []
    pixels = view.project(shown.corners)
    below = np.array([pixels[:, 0].mean(), pixels[:, 1].max() + 10])
    return [
        Label(f"Missing: {PurePath(shown.holder.asset.path).name[:60]}", below, rgba(THEME.error))
    ]


def ghosts(stage: Stage, name: str) -> list[Item]:
    """The object as it stands at each key of its rotation, or else of its path."""
    holder = stage.scene.played(name)
    track = holder.rotation if holder.rotation and len(holder.rotation) > 1 else holder.position
    if track is None or len(track) < 2 or holder.kind == "empty" or len(track) > MOST_GHOSTS:
        return []
    bodies = [stage.body(name, time) for time in holder.scene_times(track.times).tolist()]
    geometry = bodies[0].geometry
    light = (
        not geometry
        or sum(len(part.positions) for part in geometry.parts) * len(bodies) < _MOST_GHOST_VERTICES
    )
    items: list[Item] = [
        Solid(each.placement, geometry, 0.16) for each in bodies if light and not each.is_glyph
    ]
    if not (geometry and light):
        items.append(
            Lines(np.vstack(list(map(wire, bodies))), rgba(THEME.text, 0.22), 1.0, Space.SOLID)
        )
    return items


def outline(shown: Body) -> list[Item]:
    return [Lines(wire(shown), rgba(THEME.former, 0.8), 1.2)]


def trackball_ring(ball: Ball, hot: bool, on_rim: bool) -> list[Item]:
    colour = rgba(THEME.accent, 1.0 if on_rim else 0.7) if hot else rgba(THEME.text, 0.25)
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


def arrows(route: Route, view: View, time: float) -> list[Item]:
    """Velocity and acceleration, each scaled so that its peak is a share of the path's size."""
    origin, *rates = (
        part[0] for part in Motion(route.lineage, np.array([time]), 2, "right").linear
    )
    longest = 0.2 * lengths(np.ptp(route.points, axis=0))
    items: list[Item] = []
    for order, letter, colour in ((1, "v", THEME.velocity), (2, "a", THEME.acceleration)):
        peak = max(route.trace.linear(order).peak, float(lengths(rates[order - 1])))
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
