"""Puts the whole picture together, back to front."""

from functools import lru_cache
from itertools import islice

import numpy as np

from ..model.arrays import Flags, lengths
from ..model.evaluation.evaluator import evaluate
from . import grid_and_legends, object_art, path_drawing
from .draw_list import Item, Markers
from .gizmo import Tool
from .instances import InstanceTransforms
from .motion_path import MotionPath, PathSection
from .path_overview import overview_of, ringed_welds
from .picking import Hit, Part
from .scene_display import SceneDisplay
from .theme import THEME, Shape, rgba, until_theme_changes
from .view import View

MOST_QUIET_PATHS = 24


def scene_items(
    display: SceneDisplay, view: View, time: float, hover: Hit, bare: bool = False
) -> list[Item]:
    """A bare one has only what a camera would see."""
    if bare:
        instances = display.bodies(time)
        return object_art.bodies(
            instances, _in_front(instances, view), -1, np.zeros(len(instances)), 1.0
        )
    items = _bodies(display, view, time, hover)
    if display.layers.grid:
        items += grid_and_legends.grid(view) + grid_and_legends.grid_legend(view) * (
            view.through is None
        )
    if display.active_path is not None and view.through != display.active:
        items += _beneath(display) + _about_active(display, display.active_path, view, time, hover)
    elif display.active_path is None:
        items += _beneath(display)
    return items if view.through else items + grid_and_legends.compass(view, hover.way)


def _in_front(instances: InstanceTransforms, view: View) -> Flags:
    """A camera that was just keyed from the view would fill it with lines."""
    glyphs = ~(instances.table.cubes | instances.table.meshes)
    at_eye = glyphs & (lengths(instances.placements.origin - view.eye) < instances.glyph_size / 2)
    return ~at_eye & (np.arange(len(instances)) != instances.table.rows.get(view.through or ""))


def _bodies(display: SceneDisplay, view: View, time: float, hover: Hit) -> list[Item]:
    instances = display.bodies(time)
    shown, active = _in_front(instances, view), instances.table.rows.get(display.active or "", -1)
    hovered = instances.table.rows.get(hover.name or "", -1)
    lit = [hovered, active if hover.part in (Part.BALL, Part.RIM) else -1]
    glows = np.where(np.isin(np.arange(len(instances)), lit), 0.12, 0.0)
    items = object_art.bodies(
        instances, shown, active, glows, 0.35 if display.layers.construction else 1
    )
    return items + object_art.signs(instances, shown, active, glows, view)


def _about_active(
    display: SceneDisplay, path: MotionPath, view: View, time: float, hover: Hit
) -> list[Item]:
    layers, body, items = display.layers, display.bodies(time)[path.obj.name], list[Item]()
    if layers.path and path.long:
        items += _long_line(path.base, view, _order(display))
        items += _in_full(path, tuple(path.sections(time, display.selected)), _order(display))
    if display.former is not None and path.obj.name in display.former:
        items += object_art.outline(display.body(path.obj.name, time, display.former))
        items += grid_and_legends.comparison_legend()
    if display.has_ball(view) and display.tool == Tool.TRACKBALL:
        turning = hover.part in (Part.BALL, Part.RIM)
        items += object_art.trackball_ring(
            display.ball(view, time), turning, hover.part == Part.RIM
        )
    if (aim := path.obj.authored.aim) and not aim.follows_path:
        goal = display.evaluator.transform(aim.target, time).to_world(
            np.array(aim.point or aim.offset)
        )
        items += object_art.sight_line(body, goal)
    if any(path.obj.authored.pivot):
        items += object_art.pivot_mark(body)
    gizmo = display.gizmo(view, time)
    if layers.arrows and path.moves and gizmo is None:
        items += object_art.arrows(path, view, time)
    if layers.construction:
        items += path_drawing.construction(path, time)
    if gizmo:
        items += gizmo.items(hover.grip)
    if layers.path:
        items += (
            _grips(display)
            + _rings(display, view)
            + _hover_mark(display, path, hover)
            + _captions(display, view)
            + _problem_marks(display, view)
        )
    return items


@until_theme_changes
@lru_cache(maxsize=1)
def _beneath(display: SceneDisplay) -> list[Item]:
    layers, path = display.layers, display.active_path
    items: list[Item] = []
    if layers.path:
        others = (each for each in display.table.objects if each.name != display.active)
        steered = (
            display.path_of(each.name) for each in others if len(each.authored.position or ()) > 1
        )
        items += _quiet_lines(tuple(islice(steered, MOST_QUIET_PATHS)))
    if path is None:
        return items
    if display.former is not None and path.moves:
        items += path_drawing.former_line(MotionPath(evaluate(display.former), path.obj.name))
    if layers.ghosts:
        items += object_art.ghosts(display, path.obj.name)
    if layers.comb and path.moves:
        items += path_drawing.comb(path)
    if layers.path and path.moves and not path.long:
        order = _order(display)
        items += path_drawing.line(path.trace, order, path.ramp_top(order))
        items += (
            path_drawing.frame_dots(path, order)
            if layers.frame_dots and not layers.construction
            else []
        )
    return items


def _order(display: SceneDisplay) -> int:
    return 2 if display.layers.colour_by_acceleration else 1


_quiet_lines = until_theme_changes(lru_cache(maxsize=1)(path_drawing.quiet_lines))


@until_theme_changes
@lru_cache(maxsize=1)
def _long_line(path: MotionPath, view: View, order: int) -> list[Item]:
    return path_drawing.long_line(path, overview_of(path, view), order)


@until_theme_changes
@lru_cache(maxsize=1)
def _in_full(path: MotionPath, sections: tuple[PathSection, ...], order: int) -> list[Item]:
    peak, keys = path.ramp_top(order), np.concatenate([each.keys for each in sections])
    lines = [item for each in sections for item in path_drawing.line(each.trace, order, peak, 2.4)]
    return [*lines, path_drawing.weld_marks(path, keys)]


@until_theme_changes
@lru_cache(maxsize=1)
def _rings(display: SceneDisplay, view: View) -> list[Item]:
    assert display.active_path is not None
    return [
        path_drawing.selection_rings(
            display.active_path, ringed_welds(display.active_path, display.selected, view)
        )
    ]


@until_theme_changes
@lru_cache(maxsize=1)
def _grips(display: SceneDisplay) -> list[Item]:
    assert display.active_path is not None
    handles = path_drawing.handles(display.handles, display.selected) if display.handles else []
    if display.active_path.long:
        return handles
    return [
        *handles,
        path_drawing.weld_marks(display.active_path, np.arange(len(display.active_path.welds))),
    ]


@until_theme_changes
@lru_cache(maxsize=1)
def _captions(display: SceneDisplay, view: View) -> list[Item]:
    path = display.active_path
    if path is None or not path.moves:
        return []
    order, title, unit = (
        (2, "Acceleration", "m/s²")
        if display.layers.colour_by_acceleration
        else (1, "Speed", "m/s")
    )
    top = path.ramp_top(order)
    more = " and over" * (top < path.trace.linear(order).peak)
    return path_drawing.weld_numbers(path, view) + grid_and_legends.ramp_legend(
        view, title, f"{top:.3g} {unit}{more}"
    )


@until_theme_changes
@lru_cache(maxsize=1)
def _problem_marks(display: SceneDisplay, view: View) -> list[Item]:
    assert display.active_path is not None
    return path_drawing.problem_marks(display.active_path, display.problems, view)


def _hover_mark(display: SceneDisplay, path: MotionPath, hover: Hit) -> list[Item]:
    white = rgba(THEME.velocity)
    if hover.part == Part.WELD:
        return [
            Markers(path.welds[hover.weld :][:1], white, path_drawing.WELD_SIZE + 11, Shape.RING)
        ]
    if hover.part == Part.HANDLE and hover.handle and display.handles:
        row = (display.handles.segments == hover.handle.segment) & (
            display.handles.places == hover.handle.place
        )
        return [
            Markers(
                display.handles.positions[row], white, path_drawing.HANDLE_SIZE + 3, Shape.CIRCLE
            )
        ]
    if hover.part == Part.PATH and hover.time is not None:
        return [Markers(path.at(np.array([hover.time])), white, 8, Shape.CIRCLE)]
    return []
