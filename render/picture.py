"""Puts the whole picture together, back to front."""

from functools import lru_cache

import numpy as np

from ..model.arrays import lengths
from . import backdrop, object_art, path_art
from .drawing import Item, Markers
from .gizmo import Tool
from .picking import Hit, Part
from .route import Route
from .stage import Stage
from .theme import THEME, Shape, rgba, until_theme_changes
from .view import View

MOST_QUIET_PATHS = 24


def picture(stage: Stage, view: View, time: float, hover: Hit, bare: bool = False) -> list[Item]:
    """A bare one has only what a camera would see."""
    if bare:
        bodies = (each for name, each in stage.bodies(time).items() if name != view.through)
        return [item for each in bodies if not each.is_glyph for item in object_art.surface(each)]
    items = _bodies(stage, view, time, hover)
    if stage.layers.grid:
        items += backdrop.grid(view) + backdrop.grid_legend(view) * (view.through is None)
    if stage.route is not None and view.through != stage.active:
        items += _beneath(stage) + _about_active(stage, stage.route, view, time, hover)
    elif stage.route is None:
        items += _beneath(stage)
    return items if view.through else items + backdrop.compass(view, hover.way)


def _bodies(stage: Stage, view: View, time: float, hover: Hit) -> list[Item]:
    items: list[Item] = []
    for name, body in stage.bodies(time).items():
        # A camera that was just keyed from the view would fill it with lines.
        at_eye = body.is_glyph and lengths(body.frame.origin - view.eye) < stage.glyph_size / 2
        if name != view.through and not at_eye:
            active = name == stage.active
            glow = 0.12 * (hover.part in (Part.BALL, Part.RIM) if active else name == hover.name)
            opacity = 0.35 if stage.layers.construction and active else 1.0
            items += object_art.body(body, glow, active, opacity) + object_art.lost_label(
                body, view
            )
    return items


def _about_active(stage: Stage, route: Route, view: View, time: float, hover: Hit) -> list[Item]:
    layers, body, items = stage.layers, stage.bodies(time)[route.holder.name], list[Item]()
    if stage.former is not None and route.holder.name in stage.former:
        items += object_art.outline(stage.body(route.holder.name, time, stage.former))
        items += backdrop.comparison_legend()
    if stage.has_ball(view) and stage.tool == Tool.TRACKBALL:
        turning = hover.part in (Part.BALL, Part.RIM)
        items += object_art.trackball_ring(stage.ball(view, time), turning, hover.part == Part.RIM)
    if (aim := route.holder.aim) and not aim.follows_path:
        goal = stage.body(aim.target, time).frame.origin if aim.target else np.array(aim.point)
        items += object_art.sight_line(body, goal)
    if any(route.holder.pivot):
        items += object_art.pivot_mark(body)
    gizmo = stage.gizmo(view, time)
    if layers.arrows and route.moves and gizmo is None:
        items += object_art.arrows(route, view, time)
    if layers.construction:
        items += path_art.construction(route, time)
    if gizmo:
        items += gizmo.items(hover.grip)
    if layers.path:
        items += _grips(stage) + _hover_mark(stage, route, hover) + _captions(stage, view)
    return items


@until_theme_changes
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


@until_theme_changes
@lru_cache(maxsize=1)
def _grips(stage: Stage) -> list[Item]:
    assert stage.route is not None
    handles = path_art.handles(stage.handles, stage.selected) if stage.handles else []
    return handles + path_art.welds(stage.route, stage.selected)


@until_theme_changes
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
