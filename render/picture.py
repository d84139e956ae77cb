"""Puts the whole picture together, back to front."""

from functools import lru_cache
from itertools import islice

import numpy as np

from ..model.arrays import Flags, lengths
from ..model.evaluation.evaluator import evaluate
from . import backdrop, object_art, path_art
from .crowd import Crowd
from .drawing import Item, Markers
from .gizmo import Tool
from .overview import overview_of, ringed
from .picking import Hit, Part
from .route import Route, Stretch
from .stage import Stage
from .theme import THEME, Shape, rgba, until_theme_changes
from .view import View

MOST_QUIET_PATHS = 24


def picture(stage: Stage, view: View, time: float, hover: Hit, bare: bool = False) -> list[Item]:
    """A bare one has only what a camera would see."""
    if bare:
        crowd = stage.bodies(time)
        return object_art.bodies(crowd, _in_front(crowd, view), -1, np.zeros(len(crowd)), 1.0)
    items = _bodies(stage, view, time, hover)
    if stage.layers.grid:
        items += backdrop.grid(view) + backdrop.grid_legend(view) * (view.through is None)
    if stage.route is not None and view.through != stage.active:
        items += _beneath(stage) + _about_active(stage, stage.route, view, time, hover)
    elif stage.route is None:
        items += _beneath(stage)
    return items if view.through else items + backdrop.compass(view, hover.way)


def _in_front(crowd: Crowd, view: View) -> Flags:
    """A camera that was just keyed from the view would fill it with lines."""
    glyphs = ~(crowd.cast.cubes | crowd.cast.meshes)
    at_eye = glyphs & (lengths(crowd.placements.origin - view.eye) < crowd.glyph_size / 2)
    return ~at_eye & (np.arange(len(crowd)) != crowd.cast.rows.get(view.through or ""))


def _bodies(stage: Stage, view: View, time: float, hover: Hit) -> list[Item]:
    crowd = stage.bodies(time)
    shown, active = _in_front(crowd, view), crowd.cast.rows.get(stage.active or "", -1)
    hovered = crowd.cast.rows.get(hover.name or "", -1)
    lit = [hovered, active if hover.part in (Part.BALL, Part.RIM) else -1]
    glows = np.where(np.isin(np.arange(len(crowd)), lit), 0.12, 0.0)
    items = object_art.bodies(crowd, shown, active, glows, 0.35 if stage.layers.construction else 1)
    return items + object_art.signs(crowd, shown, active, glows, view)


def _about_active(stage: Stage, route: Route, view: View, time: float, hover: Hit) -> list[Item]:
    layers, body, items = stage.layers, stage.bodies(time)[route.holder.name], list[Item]()
    if layers.path and route.long:
        items += _long_line(route.settled, view, _order(stage))
        items += _in_full(route, tuple(route.stretches(time, stage.selected)), _order(stage))
    if stage.former is not None and route.holder.name in stage.former:
        items += object_art.outline(stage.body(route.holder.name, time, stage.former))
        items += backdrop.comparison_legend()
    if stage.has_ball(view) and stage.tool == Tool.TRACKBALL:
        turning = hover.part in (Part.BALL, Part.RIM)
        items += object_art.trackball_ring(stage.ball(view, time), turning, hover.part == Part.RIM)
    if (aim := route.holder.authored.aim) and not aim.follows_path:
        goal = stage.evaluator.transform(aim.target, time).to_world(
            np.array(aim.point or aim.offset)
        )
        items += object_art.sight_line(body, goal)
    if any(route.holder.authored.pivot):
        items += object_art.pivot_mark(body)
    gizmo = stage.gizmo(view, time)
    if layers.arrows and route.moves and gizmo is None:
        items += object_art.arrows(route, view, time)
    if layers.construction:
        items += path_art.construction(route, time)
    if gizmo:
        items += gizmo.items(hover.grip)
    if layers.path:
        items += (
            _grips(stage)
            + _rings(stage, view)
            + _hover_mark(stage, route, hover)
            + _captions(stage, view)
            + _problem_marks(stage, view)
        )
    return items


@until_theme_changes
@lru_cache(maxsize=1)
def _beneath(stage: Stage) -> list[Item]:
    layers, route = stage.layers, stage.route
    items: list[Item] = []
    if layers.path:
        others = (each for each in stage.cast.holders if each.name != stage.active)
        steered = (
            stage.route_of(each.name) for each in others if len(each.authored.position or ()) > 1
        )
        items += _quiet_lines(tuple(islice(steered, MOST_QUIET_PATHS)))
    if route is None:
        return items
    if stage.former is not None and route.moves:
        items += path_art.former_line(Route(evaluate(stage.former), route.holder.name))
    if layers.ghosts:
        items += object_art.ghosts(stage, route.holder.name)
    if layers.comb and route.moves:
        items += path_art.comb(route)
    if layers.path and route.moves and not route.long:
        order = _order(stage)
        items += path_art.line(route.trace, order, route.scale(order))
        items += (
            path_art.frame_dots(route, order)
            if layers.frame_dots and not layers.construction
            else []
        )
    return items


def _order(stage: Stage) -> int:
    return 2 if stage.layers.colour_by_acceleration else 1


_quiet_lines = until_theme_changes(lru_cache(maxsize=1)(path_art.quiet_lines))


@until_theme_changes
@lru_cache(maxsize=1)
def _long_line(route: Route, view: View, order: int) -> list[Item]:
    return path_art.long_line(route, overview_of(route, view), order)


@until_theme_changes
@lru_cache(maxsize=1)
def _in_full(route: Route, stretches: tuple[Stretch, ...], order: int) -> list[Item]:
    peak, keys = route.scale(order), np.concatenate([each.keys for each in stretches])
    lines = [item for each in stretches for item in path_art.line(each.trace, order, peak, 2.4)]
    return [*lines, path_art.weld_marks(route, keys)]


@until_theme_changes
@lru_cache(maxsize=1)
def _rings(stage: Stage, view: View) -> list[Item]:
    assert stage.route is not None
    return [path_art.selection_rings(stage.route, ringed(stage.route, stage.selected, view))]


@until_theme_changes
@lru_cache(maxsize=1)
def _grips(stage: Stage) -> list[Item]:
    assert stage.route is not None
    handles = path_art.handles(stage.handles, stage.selected) if stage.handles else []
    if stage.route.long:
        return handles
    return [*handles, path_art.weld_marks(stage.route, np.arange(len(stage.route.welds)))]


@until_theme_changes
@lru_cache(maxsize=1)
def _captions(stage: Stage, view: View) -> list[Item]:
    route = stage.route
    if route is None or not route.moves:
        return []
    order, title, unit = (
        (2, "Acceleration", "m/s²") if stage.layers.colour_by_acceleration else (1, "Speed", "m/s")
    )
    top = route.scale(order)
    more = " and over" * (top < route.trace.linear(order).peak)
    return path_art.weld_numbers(route, view) + backdrop.ramp_legend(
        view, title, f"{top:.3g} {unit}{more}"
    )


@until_theme_changes
@lru_cache(maxsize=1)
def _problem_marks(stage: Stage, view: View) -> list[Item]:
    assert stage.route is not None
    return path_art.problem_marks(stage.route, stage.problems, view)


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
