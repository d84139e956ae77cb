"""Puts the whole picture together, back to front."""

from functools import lru_cache

import numpy as np

from . import backdrop, object_art, path_art
from .drawing import Item, Markers
from .picking import Hit, Part
from .route import Route
from .stage import Stage
from .theme import THEME, Shape, rgba
from .view import View

MOST_QUIET_PATHS = 24


def picture(stage: Stage, view: View, time: float, hover: Hit) -> list[Item]:
    layers, route = stage.layers, stage.route
    turning = hover.part in (Part.BALL, Part.RIM)
    items: list[Item] = []
    for name, body in stage.bodies(time).items():
        active = name == stage.active
        glow = 0.12 * (turning if active else name == hover.name)
        opacity = 0.35 if layers.construction and active else 1.0
        items += object_art.body(body, glow, active, opacity) + object_art.lost_label(body, view)
    if layers.grid:
        items += backdrop.grid(view) + backdrop.grid_legend(view)
    items += _beneath(stage)
    if stage.former is not None and route is not None:
        items += object_art.outline(stage.body(route.holder.name, time, stage.former))
        items += backdrop.comparison_legend()
    if route is not None:
        if stage.editable:
            ball = stage.ball(view, time)
            items += object_art.trackball_ring(ball, turning, hover.part == Part.RIM)
        if (aim := route.holder.aim) and not aim.follows_path:
            goal = stage.body(aim.target, time).frame.origin if aim.target else np.array(aim.point)
            items += object_art.sight_line(stage.bodies(time)[route.holder.name], goal)
        if any(route.holder.pivot):
            items += object_art.pivot_mark(stage.bodies(time)[route.holder.name])
        if layers.arrows and route.moves:
            items += object_art.arrows(route, view, time)
        if layers.construction:
            items += path_art.construction(route, time)
        if layers.path:
            items += _grips(stage) + _hover_mark(stage, route, hover) + _captions(stage, view)
    return items + backdrop.compass(view)


@lru_cache(maxsize=1)
def _beneath(stage: Stage) -> list[Item]:
    layers, route = stage.layers, stage.route
    items: list[Item] = []
    if layers.path:
        others = (stage.route_of(name) for name in stage.shown if name != stage.active)
        for other in [other for other in others if other.steered][:MOST_QUIET_PATHS]:
            items += path_art.quiet_line(other)
    if route is None:
        return items
    if stage.former is not None and route.moves:
        items += path_art.former_line(Route(stage.former, route.holder.name))
    if layers.ghosts:
        items += object_art.ghosts(stage, route.holder.name)
    if layers.comb and route.moves:
        items += path_art.comb(route)
    if layers.path and route.moves:
        order = 2 if layers.colour_by_acceleration else 1
        items += path_art.line(route, order)
        items += (
            path_art.frame_dots(route, order)
            if layers.frame_dots and not layers.construction
            else []
        )
    return items


@lru_cache(maxsize=1)
def _grips(stage: Stage) -> list[Item]:
    assert stage.route is not None
    handles = path_art.handles(stage.handles, stage.selected) if stage.handles else []
    return handles + path_art.welds(stage.route, stage.selected)


@lru_cache(maxsize=1)
def _captions(stage: Stage, view: View) -> list[Item]:
    route = stage.route
    if route is None or not route.moves:
        return []
    order, title, unit = (
        (2, "Acceleration", "m/s²") if stage.layers.colour_by_acceleration else (1, "Speed", "m/s")
    )
    peak = route.trace.linear(order).peak
    return path_art.weld_numbers(route, view) + backdrop.ramp_legend(
        view, title, f"{peak:.3g} {unit}"
    )


def _hover_mark(stage: Stage, route: Route, hover: Hit) -> list[Item]:
    white = rgba(THEME.velocity)
    if hover.part == Part.WELD:
        return [Markers(route.welds[hover.weld :][:1], white, path_art.WELD_SIZE + 11, Shape.RING)]
    if hover.part == Part.HANDLE and hover.handle and stage.handles:
        row = (stage.handles.segments == hover.handle.segment) & (
            stage.handles.places == hover.handle.place
        )
        return [
            Markers(stage.handles.positions[row], white, path_art.HANDLE_SIZE + 3, Shape.CIRCLE)
        ]
    if hover.part == Part.PATH and hover.time is not None:
        return [Markers(route.at(np.array([hover.time])), white, 8, Shape.CIRCLE)]
    return []
