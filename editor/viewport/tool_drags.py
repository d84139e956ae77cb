"""The drags of the gizmos, and of drawing a path."""

from functools import partial

import numpy as np

from ...model import Scene, edits, quaternion
from ...model.arrays import Array, lengths
from ...render import guides
from ...render.gizmo import Gizmo, Grip, Tool
from ...render.placing import level_with
from ..widgets.mouse import Drag, Pointer
from ..wording import format_number
from .canvas import Canvas
from .drags import guided

_KEYS = "Type a value  ·  X, Y or Z locks an axis  ·  Ctrl snaps  ·  Esc cancels"
_STROKE_TOLERANCE = 4.0  # pixels


def use_gizmo(canvas: Canvas, press: Pointer, grip: Grip) -> Drag:
    workspace = canvas.workspace
    workspace.clock.pause()
    gizmo = canvas.stage.gizmo(canvas.view, canvas.time)
    assert gizmo is not None
    swept, last = 0.0, press.pixel
    with guided(canvas), workspace.editing(gizmo.tool.value.title()):
        while pointer := (yield):
            held = grip if pointer.lock is None else Grip(pointer.lock)
            swept, last = gizmo.swept(swept, last, pointer.pixel), pointer.pixel
            if gizmo.tool == Tool.MOVE:
                change = gizmo.offset(
                    held, pointer.pixel - press.pixel, pointer.ctrl, pointer.value
                )
                along = held.axis is not None and not held.plane
                moved = change @ gizmo.axes[held.axis] if along else lengths(change)
                amount = f"{format_number(float(moved))} m"
            elif gizmo.tool == Tool.ROTATE:
                change = gizmo.turn(held, swept, pointer.ctrl, pointer.value)
                amount = f"{np.degrees(lengths(change)):.1f}°"
            else:
                change = gizmo.factors(
                    held, press.pixel, pointer.pixel, pointer.ctrl, pointer.value
                )
                amount = f"× {format_number(change[held.axis or 0])}"
            if held.axis is not None and not held.plane:
                canvas.overlay = guides.axis(canvas.view, gizmo.centre, held.axis, gizmo.axes)
            workspace.preview(partial(_changed, canvas, gizmo, change))
            workspace.hinted.emit(f"{pointer.typed + '▏' if pointer.typed else amount}  ·  {_KEYS}")


def _changed(canvas: Canvas, gizmo: Gizmo, change: Array, scene: Scene) -> Scene:
    name, welds, time = canvas.workspace.selection.track_id.name, canvas.stage.selected, canvas.time
    if not len(welds):
        edit = {Tool.MOVE: edits.move_by, Tool.ROTATE: edits.turn_by, Tool.SCALE: edits.scale_by}
        return edit[gizmo.tool](scene, name, time, change)
    matrix, offset = np.eye(3), change * (gizmo.tool == Tool.MOVE)
    if gizmo.tool == Tool.ROTATE:
        matrix = quaternion.to_matrix(quaternion.from_turn(change))
    elif gizmo.tool == Tool.SCALE:
        matrix = gizmo.axes.T * change @ gizmo.axes
    return edits.transform_welds(scene, name, welds, time, matrix, gizmo.centre, offset)


def draw_path(canvas: Canvas, press: Pointer) -> Drag:
    """At the height of the object, or across the view if that is too flat to draw on."""
    workspace, level = canvas.workspace, canvas.stage.pivot(canvas.time)
    stroke = [level_with(canvas.view, level, press.pixel)]
    with guided(canvas):
        while pointer := (yield):
            stroke.append(level_with(canvas.view, level, pointer.pixel))
            canvas.overlay = guides.stroke(np.array(stroke))
            canvas.update()
    points, name = np.array(stroke), workspace.selection.track_id.name
    tolerance = _STROKE_TOLERANCE * float(np.median(canvas.view.pixel_size(points)))
    if workspace.apply(
        "Draw path", partial(edits.draw_path, name=name, stroke=points, tolerance=tolerance)
    ):
        canvas.restage(tool=Tool.TRACKBALL)
        workspace.select()
