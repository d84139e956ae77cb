"""Every drag in the viewport. Each works from the scene and the view as they were at the press."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ...model import Handle, Scene, edits
from ...model.arrays import Array, lengths
from ...render import drag_guides
from ...render.gizmo import SNAP_ANGLE
from ...render.picking import objects_in_box, point_under, welds_in_box
from ...render.trackball import Trackball, rounded
from ...render.unprojection import dragged_to
from ..state.keying import select_at
from ..widgets.mouse import Drag, Pointer
from ..wording import format_number, plural
from .canvas import Canvas

ZOOM_PER_PIXEL = 0.006  # so that a drag of 115 pixels halves or doubles the distance
_KEYS = "X, Y or Z locks an axis  ·  Ctrl snaps  ·  Esc cancels"


def orbit(canvas: Canvas, press: Pointer) -> Drag:
    """Circle the view round its centre."""
    view = canvas.view
    with _view_restored_on_cancel(canvas):
        while pointer := (yield):
            canvas.set_view(view.orbited(pointer.pixel - press.pixel))


def pan(canvas: Canvas, press: Pointer) -> Drag:
    """Slide the view, keeping the point that was pressed under the pointer."""
    view, grabbed = canvas.view, point_under(canvas.display, canvas.view, canvas.time, press.pixel)
    with _view_restored_on_cancel(canvas):
        while pointer := (yield):
            canvas.set_view(view.panned(grabbed, pointer.pixel))


def zoom(canvas: Canvas, press: Pointer) -> Drag:
    """Zoom in as the pointer goes right or up."""
    view = canvas.view_for_zoom(press.pixel)
    with _view_restored_on_cancel(canvas):
        while pointer := (yield):
            right, down = pointer.pixel - press.pixel
            canvas.set_view(view.zoomed(np.exp((down - right) * ZOOM_PER_PIXEL), press.pixel))


def select_box(canvas: Canvas, press: Pointer) -> Drag:
    """Add what lies in a box to the selection: its welds, unless it holds several objects.

    While any keys are selected, it takes only welds.
    """
    corner = press.pixel
    with showing_guides(canvas):
        while pointer := (yield):
            corner = pointer.pixel
            canvas.show_overlay(drag_guides.box(press.pixel, corner))
        inside = welds_in_box(canvas.display, canvas.view, press.pixel, corner)
    workspace, selection = canvas.workspace, canvas.workspace.selection
    names = objects_in_box(canvas.display, canvas.view, canvas.time, press.pixel, corner)
    if (len(names) > 1 or (names and not len(inside))) and not len(selection.keys):
        kept = [each for each in selection.names if selection.whole or each in names]
        workspace.select_objects([*names, *kept])
    else:
        workspace.select("position", inside, adding=True)


def move_welds(canvas: Canvas, press: Pointer, weld: int) -> Drag:
    """Move a weld, with any others that are selected."""
    workspace, motion_path = canvas.workspace, canvas.display.active_path
    assert motion_path is not None
    if not canvas.display.is_selected(weld):
        workspace.select("position", [weld], adding=press.shift)
    name, welds = motion_path.obj.name, workspace.selection.keys
    start, frame = motion_path.welds[weld], motion_path.parent_transform(weld)
    with showing_guides(canvas), workspace.editing(f"Move {plural('weld', len(welds))}"):
        while pointer := (yield):
            offset = frame.offset_from_world(_dragged_point(canvas, start, press, pointer) - start)
            workspace.preview(partial(edits.move_welds, name=name, welds=welds, offset=offset))


def move_handle(canvas: Canvas, press: Pointer, weld: int, handle: Handle) -> Drag:
    """Move one handle of a weld."""
    workspace, motion_path = canvas.workspace, canvas.display.active_path
    assert motion_path is not None and motion_path.track is not None
    workspace.select("position", [weld])
    name, frame = motion_path.obj.name, motion_path.parent_transform(weld)
    local = motion_path.track.control_points(handle.segment)[handle.place]
    start = motion_path.placed(local[None], np.array([weld]))[0]
    with showing_guides(canvas), workspace.editing("Move handle"):
        while pointer := (yield):
            place = local + frame.offset_from_world(
                _dragged_point(canvas, start, press, pointer) - start
            )
            workspace.preview(partial(edits.move_handle, name=name, handle=handle, position=place))


def move_object(canvas: Canvas, press: Pointer, name: str) -> Drag:
    """Move an object and any others that are selected, which sets position keys at the playhead."""
    workspace, time = canvas.workspace, _activate(canvas, name)
    start, names = canvas.display.pivot(time), workspace.selection.names
    with showing_guides(canvas), workspace.editing("Move"):
        while pointer := (yield):
            offset = _dragged_point(canvas, start, press, pointer) - start
            workspace.preview(partial(edits.move_objects, names=names, time=time, offset=offset))


def turn_object(canvas: Canvas, press: Pointer, name: str) -> Drag:
    """Turn an object with the trackball, which sets a rotation key at the playhead."""
    workspace, time = canvas.workspace, _activate(canvas, name)
    pivot, names = canvas.display.pivot(time), workspace.selection.names
    trackball = Trackball(canvas.display.ball(canvas.view, time), press.pixel)
    with showing_guides(canvas), workspace.editing("Turn"):
        while pointer := (yield):
            turn, laps = trackball.turn(pointer.pixel)
            if pointer.axis is not None:
                turn, laps = trackball.about(pointer.axis, turn, laps)
            turn = rounded(turn, SNAP_ANGLE) if pointer.ctrl else turn
            if pointer.value is not None:
                axis = canvas.view.axes[2] if pointer.axis is None else pointer.axis
                turn, laps = axis * np.radians(pointer.value), np.zeros(3)
            canvas.show_overlay(drag_guides.axis(canvas.view, pivot, pointer.lock))
            workspace.hint_changed.emit(f"Turn {np.degrees(lengths(turn + laps)):.1f}°  ·  {_KEYS}")
            workspace.preview(partial(_turned, names, time, pivot, (laps, turn)))
    if len(names) > 1:
        return
    select_at(workspace, "rotation", workspace.key_time)
    if len(workspace.scene[name].rotation or ()) == 1:
        workspace.status_message.emit(
            "One key holds for all time: move the playhead, and turn it again"
        )


def _turned(
    names: list[str], time: float, pivot: Array, turns: tuple[Array, ...], scene: Scene
) -> Scene:
    """Apply turns one after another, as whole laps and a tilt cannot be one rotation vector."""
    for turn in (each for each in turns if each.any()):
        if len(names) > 1:
            scene = edits.turn_objects(scene, names, time, turn, pivot)
        else:
            scene = edits.turn_by(scene, names[0], time, turn)
    return scene


def _activate(canvas: Canvas, name: str) -> float:
    """Stop playback and make an object the active one. Returns the time at which it is edited."""
    canvas.workspace.clock.pause()
    if name != canvas.display.active:
        selection = canvas.workspace.selection
        canvas.workspace.select_objects(
            [*selection.names, name] if selection.has_object(name) else [name]
        )
    return canvas.time


def _dragged_point(canvas: Canvas, start: Array, press: Pointer, pointer: Pointer) -> Array:
    """Where the pointer has taken a point, shown with guides and in the status line."""
    moved = pointer.pixel - press.pixel
    place = dragged_to(canvas.view, start, moved, pointer.axis, snap=pointer.ctrl)
    if pointer.axis is not None and pointer.value is not None:
        place = start + pointer.axis * pointer.value
    view = canvas.view
    canvas.show_overlay(
        drag_guides.axis(view, start, pointer.lock) + drag_guides.plumb(view, place)
    )
    canvas.workspace.hint_changed.emit(f"{',  '.join(map(format_number, place))} m  ·  {_KEYS}")
    return place


@contextmanager
def showing_guides(canvas: Canvas) -> Iterator[None]:
    """Clear the canvas's overlay when a drag ends, however it ends."""
    try:
        yield
    finally:
        canvas.show_overlay([])


@contextmanager
def _view_restored_on_cancel(canvas: Canvas) -> Iterator[None]:
    view = canvas.view
    try:
        yield
    except GeneratorExit:
        canvas.set_view(view)
        raise
