"""Puts together the draw list of a whole viewport, from back to front.

What does not depend on the time is cached, so that playback uploads only what moves.
"""

from itertools import islice

import numpy as np

from ..model import Problem
from ..model.arrays import Flags, lengths
from ..model.evaluation.evaluator import evaluate
from . import grid_and_legends, object_drawing, path_drawing
from .clearance_drawing import clearance_items
from .draw_list import Item, Markers
from .gizmo import Tool
from .instances import InstanceTransforms
from .motion_path import MotionPath, PathSection
from .path_drawing import HANDLE_SIZE, WELD_SIZE
from .path_overview import overview_of, ringed_welds
from .picking import Hit, Part
from .scene_display import SceneDisplay
from .theme import THEME, Shape, latest_drawing, rgba
from .view import View

MOST_QUIET_PATHS = 24  # of objects that are not active; more would be a tangle


def scene_items(
    display: SceneDisplay, view: View, time: float, hover: Hit, bare: bool = False
) -> list[Item]:
    """All that a view shows at a moment. If `bare`, only what a camera would see."""
    if bare:
        instances = display.bodies(time)
        shown = _clear_of_eye(instances, view) & ~instances.table.glyphs
        return object_drawing.bodies(instances, view, shown, -1, np.zeros(len(instances)), 1.0)
    items = _bodies(display, view, time, hover)
    if display.companions:
        items += object_drawing.selection_outlines(
            display.bodies(time), display.selected_rows, view
        )
    if display.layers.grid:
        items += grid_and_legends.grid(view)
        items += [] if view.through else grid_and_legends.grid_legend(view)
    path = display.active_path
    if path is None or view.through != display.active:
        items += _paths_and_ghosts(display)
        items += _active_overlays(display, path, view, time, hover) if path else []
    items += [] if view.through else clearance_items(display, view, time)
    return items if view.through else items + grid_and_legends.compass(view, hover.way)


def _clear_of_eye(instances: InstanceTransforms, view: View) -> Flags:
    """The instances to draw. A camera just keyed from the view would fill it with lines."""
    near = lengths(instances.placements.origin - view.eye) < instances.glyph_size / 2
    at_eye = instances.table.glyphs & near
    return ~at_eye & (np.arange(len(instances)) != instances.table.rows.get(view.through or ""))


def _bodies(display: SceneDisplay, view: View, time: float, hover: Hit) -> list[Item]:
    instances = display.bodies(time)
    shown, rows = _clear_of_eye(instances, view) & ~display.bones_out_of_use, instances.table.rows
    active, hovered = rows.get(display.active or "", -1), rows.get(hover.name or "", -1)
    turned, each = active if hover.part in (Part.BALL, Part.RIM) else -1, np.arange(len(instances))
    glows = 0.12 * ((each == hovered) | (each == turned))
    opacity = 0.35 if display.layers.construction else 1
    return object_drawing.bodies(instances, view, shown, active, glows, opacity)


def _active_overlays(
    display: SceneDisplay, path: MotionPath, view: View, time: float, hover: Hit
) -> list[Item]:
    layers, body, items = display.layers, display.bodies(time)[path.obj.name], list[Item]()
    if layers.path and path.long:
        items += _long_line(path.base, view, _order(display))
        sections = tuple(path.sections(time, display.selected))
        items += _exact_sections(path, sections, _order(display), tuple(display.problems))
    if display.former is not None and path.obj.name in display.former:
        items += object_drawing.outline(display.body(path.obj.name, time, display.former))
        items += grid_and_legends.comparison_legend()
    if display.has_ball(view) and display.tool == Tool.TRACKBALL:
        ball, turning = display.ball(view, time), hover.part in (Part.BALL, Part.RIM)
        items += object_drawing.trackball_ring(ball, turning, hover.part == Part.RIM)
    if (aim := path.obj.authored.aim) and not aim.follows_path:
        target = display.evaluator.transform(aim.target, time)
        items += object_drawing.sight_line(body, target.to_world(np.array(aim.point or aim.offset)))
    if any(path.obj.authored.pivot):
        items += object_drawing.pivot_mark(body)
    gizmo = display.gizmo(view, time)
    if layers.arrows and path.moves and gizmo is None:
        items += object_drawing.arrows(path, view, time)
    if layers.construction:
        items += path_drawing.construction(path, time)
    if gizmo:
        items += gizmo.items(hover.grip)
    if layers.path:
        items += _weld_overlays(display, path, view) + _hover_mark(display, path, hover)
        items += _labels(display, path, view)
    return items


@latest_drawing
def _paths_and_ghosts(display: SceneDisplay) -> list[Item]:
    layers, path = display.layers, display.active_path
    items: list[Item] = []
    if layers.path:
        scene, others = display.scene, display.scene.outline.visible_with_paths
        keyed = (x for x in others if x != display.active and scene[x].animates("position"))
        items += _quiet_lines(tuple(map(display.path_of, islice(keyed, MOST_QUIET_PATHS))))
    if path is None:
        return items
    if display.former is not None and path.moves:
        items += path_drawing.former_line(MotionPath.of(evaluate(display.former), path.obj.name))
    if layers.ghosts:
        items += object_drawing.ghosts(display, path.obj.name)
    if layers.comb and path.moves:
        items += path_drawing.comb(path)
    if layers.path and path.moves and not path.long:
        order = _order(display)
        items += path_drawing.line(path.trace, order, path.ramp_top(order))
        if layers.frame_dots and not layers.construction:
            items += path_drawing.frame_dots(path, order)
    return items


def _order(display: SceneDisplay) -> int:
    """The derivative that colours the path."""
    return 2 if display.layers.colour_by_acceleration else 1


_quiet_lines = latest_drawing(path_drawing.quiet_lines)


@latest_drawing
def _long_line(path: MotionPath, view: View, order: int) -> list[Item]:
    return path_drawing.long_line(path, overview_of(path, view), order)


@latest_drawing
def _exact_sections(
    path: MotionPath, sections: tuple[PathSection, ...], order: int, problems: tuple[Problem, ...]
) -> list[Item]:
    peak, keys = path.ramp_top(order), np.concatenate([each.keys for each in sections])
    lines = [item for each in sections for item in path_drawing.line(each.trace, order, peak, 2.4)]
    return [*lines, path_drawing.weld_marks(path, keys, problems)]


@latest_drawing
def _welds_and_handles(display: SceneDisplay, path: MotionPath) -> list[Item]:
    handles = path_drawing.handles(display.handles, display.selected) if display.handles else []
    if path.long:
        return handles
    return [*handles, path_drawing.weld_marks(path, np.arange(len(path.welds)), display.problems)]


@latest_drawing
def _weld_overlays(display: SceneDisplay, path: MotionPath, view: View) -> list[Item]:
    rings = path_drawing.selection_rings(path, ringed_welds(path, display.selected, view))
    return [*_welds_and_handles(display, path), rings]


@latest_drawing
def _labels(display: SceneDisplay, path: MotionPath, view: View) -> list[Item]:
    problems = path_drawing.problem_marks(path, display.problems, view)
    if not path.moves:
        return problems
    order = _order(display)
    title, unit = ("Speed", "m/s") if order == 1 else ("Acceleration", "m/s²")
    top = path.ramp_top(order)
    more = " and over" if top < path.trace.linear(order).peak else ""
    legend = grid_and_legends.ramp_legend(view, title, f"{top:.3g} {unit}{more}")
    return path_drawing.weld_numbers(path, view) + legend + problems


def _hover_mark(display: SceneDisplay, path: MotionPath, hover: Hit) -> list[Item]:
    white = rgba(THEME.velocity)
    if hover.part == Part.WELD:
        return [Markers(path.welds[hover.weld :][:1], white, WELD_SIZE + 11, Shape.RING)]
    if hover.part == Part.HANDLE and hover.handle and (handles := display.handles):
        row = (handles.segments == hover.handle.segment) & (handles.places == hover.handle.place)
        return [Markers(handles.positions[row], white, HANDLE_SIZE + 3, Shape.CIRCLE)]
    if hover.part == Part.PATH and hover.time is not None:
        return [Markers(path.at(np.array([hover.time])), white, 8, Shape.CIRCLE)]
    return []
