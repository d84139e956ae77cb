"""The drags of the gizmos, and of drawing a path."""

from functools import partial

import numpy as np

from ...model import Scene, edits, quaternion
from ...model.arrays import Array, lengths
from ...render import drag_guides
from ...render.gizmo import Gizmo, Grip, Tool
from ...render.unprojection import level_with
from ..widgets.mouse import Drag, Pointer
from ..wording import format_number
from .canvas import Canvas
from .drags import showing_guides

_KEYS = "Type a value  ·  X, Y or Z locks an axis  ·  Ctrl snaps  ·  Esc cancels"
_STROKE_TOLERANCE = 4.0  # pixels; about the wobble of a hand on a mouse


def use_gizmo(canvas: Canvas, press: Pointer, grip: Grip) -> Drag:
    """Move, rotate or scale the selected welds, or else the objects, by one grip of the gizmo."""
    workspace = canvas.workspace
    workspace.clock.pause()
    gizmo = canvas.display.gizmo(canvas.view, canvas.time)
    assert gizmo is not None
    swept, last = 0.0, press.pixel
    with showing_guides(canvas), workspace.editing(gizmo.tool.value.title()):
        while pointer := (yield):
            held = grip if pointer.lock is None else Grip(pointer.lock)
            axis = None if held.plane else held.axis
            swept, last = gizmo.swept(swept, last, pointer.pixel), pointer.pixel
            snap, typed = pointer.ctrl, pointer.value
            if gizmo.tool == Tool.MOVE:
                change = gizmo.offset(held, pointer.pixel - press.pixel, snap, typed)
                moved = lengths(change) if axis is None else change @ gizmo.axes[axis]
                amount = f"{format_number(float(moved))} m"
            elif gizmo.tool == Tool.ROTATE:
                change = gizmo.turn(held, swept, snap, typed)
                amount = f"{np.degrees(lengths(change)):.1f}°"
            else:
                change = gizmo.factors(held, press.pixel, pointer.pixel, snap, typed)
                amount = f"× {format_number(change[axis or 0])}"
            if axis is not None:
                canvas.show_overlay(drag_guides.axis(canvas.view, gizmo.centre, axis, gizmo.axes))
            workspace.preview(partial(_transformed, canvas, gizmo, change))
            workspace.hint_changed.emit(
                f"{pointer.typed + '▏' if pointer.typed else amount}  ·  {_KEYS}"
            )


def _transformed(canvas: Canvas, gizmo: Gizmo, change: Array, scene: Scene) -> Scene:
    """`change` is an offset, a rotation vector or three factors, according to the tool."""
    name, welds, time = canvas.workspace.active_name, canvas.display.selected, canvas.time
    if not len(welds) and canvas.display.companions:
        names = canvas.workspace.selection.names
        if gizmo.tool == Tool.MOVE:
            return edits.move_objects(scene, names, time, change)
        if gizmo.tool == Tool.ROTATE:
            return edits.turn_objects(scene, names, time, change, gizmo.centre)
        return edits.scale_objects(scene, names, time, change, gizmo.centre, gizmo.axes)
    if not len(welds):
        edit = {Tool.MOVE: edits.move_by, Tool.ROTATE: edits.turn_by, Tool.SCALE: edits.scale_by}
        return edit[gizmo.tool](scene, name, time, change)
    matrix, offset = np.eye(3), np.zeros(3)
    if gizmo.tool == Tool.MOVE:
        offset = change
    elif gizmo.tool == Tool.ROTATE:
        matrix = quaternion.to_matrix(quaternion.from_turn(change))
    else:
        matrix = gizmo.axes.T * change @ gizmo.axes
    return edits.transform_welds(scene, name, welds, time, matrix, gizmo.centre, offset)


def draw_path(canvas: Canvas, press: Pointer) -> Drag:
    """Replace the path by a stroke, at the object's height or across a view that is too flat."""
    workspace, level = canvas.workspace, canvas.display.pivot(canvas.time)
    stroke = [level_with(canvas.view, level, press.pixel)]
    with showing_guides(canvas):
        while pointer := (yield):
            stroke.append(level_with(canvas.view, level, pointer.pixel))
            canvas.show_overlay(drag_guides.stroke(np.array(stroke)))
    points, name = np.array(stroke), workspace.active_name
    tolerance = _STROKE_TOLERANCE * float(np.median(canvas.view.pixel_size(points)))
    if workspace.apply("Draw path", lambda scene: edits.draw_path(scene, name, points, tolerance)):
        canvas.update_display(tool=Tool.TRACKBALL)
        workspace.select()
