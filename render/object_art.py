"""How objects are drawn: their bodies, their ghosts at keys, and arrows for their rates."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Array, lengths, ratio, unit
from ..model.scene.motion import Motion
from . import cube
from .drawing import Cube, Item, Label, Lines, Markers, Space, circle
from .route import Route
from .stage import Stage
from .theme import THEME, Shape, rgba
from .trackball import Ball
from .view import View

MOST_GHOSTS = 40
_AXIS_COLOURS = np.array([rgba(colour) for colour in THEME.axes])


def body(placed: Cube, kind: str, glow: float) -> list[Item]:
    frame = cube.own_frame(placed)
    if kind == "empty":
        arms = np.stack([np.eye(3) * -0.5, np.eye(3)], axis=1)
        return [Lines(frame.to_world(arms), _AXIS_COLOURS, 2.0 + 8 * glow)]
    # Lines over the edges smooth them at a fraction of the cost of multisampling.
    edges = Lines(frame.to_world(cube.EDGES), rgba(THEME.field), 1.5, Space.SOLID)
    return [replace(placed, glow=glow), edges]


def ghosts(stage: Stage, name: str) -> list[Item]:
    """The object as it stands at each key of its rotation, or else of its path."""
    holder = stage.scene[name]
    track = holder.rotation if holder.rotation and len(holder.rotation) > 1 else holder.position
    if track is None or len(track) < 2 or holder.kind != "cube":
        return []
    times = track.times[:: 1 + len(track) // MOST_GHOSTS]
    cubes = [stage.cube_of(name, time, opacity=0.16) for time in times.tolist()]
    edges = np.vstack([cube.own_frame(each).to_world(cube.EDGES) for each in cubes])
    return [*cubes, Lines(edges, rgba(THEME.text, 0.22), 1.0, Space.SOLID)]


def outline(placed: Cube) -> list[Item]:
    return [Lines(cube.own_frame(placed).to_world(cube.EDGES), rgba(THEME.former, 0.8), 1.2)]


def trackball_ring(ball: Ball, hot: bool, on_rim: bool) -> list[Item]:
    colour = rgba(THEME.accent, 1.0 if on_rim else 0.7) if hot else rgba(THEME.text, 0.25)
    return [Lines(circle(ball.centre, ball.ring), colour, 3.0 if on_rim else 1.3, Space.SCREEN)]


def pivot_mark(placed: Cube, pivot: Array) -> list[Item]:
    colour = rgba(THEME.accent)
    return [
        Lines(np.array([[pivot, placed.origin]]), colour, 1.0, Space.ON_TOP),
        Markers(pivot[None], colour, 9, Shape.CROSS),
    ]


def arrows(route: Route, view: View, time: float) -> list[Item]:
    """Velocity and acceleration, each scaled so that its peak is a share of the path's size."""
    origin, *rates = (
        part[0] for part in Motion(route.lineage, np.array([time]), 2, "right").linear
    )
    longest = 0.2 * lengths(np.ptp(route.points, axis=0))
    items: list[Item] = []
    for order, letter, colour in ((1, "v", THEME.velocity), (2, "a", THEME.acceleration)):
        peak = route.trace.linear(order).sizes.max()
        tip = origin + rates[order - 1] * ratio(longest, peak)
        tail_pixel, tip_pixel = view.project(np.array([origin, tip]))
        if not lengths(tip_pixel - tail_pixel) > 8:
            continue
        along = unit(tip_pixel - tail_pixel)
        barbs = tip_pixel - 9 * along + np.outer((4, -4), (-along[1], along[0]))
        items += [
            Lines(np.array([[origin, tip]]), rgba(colour), 2.0),
            Lines(np.array([[barb, tip_pixel] for barb in barbs]), rgba(colour), 2.0, Space.SCREEN),
            Label(letter, tip_pixel + 10 * along, rgba(colour)),
        ]
    return items
