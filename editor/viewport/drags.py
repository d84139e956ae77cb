"""Every drag in the viewport. Each works from the scene and the view as they were at the press."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ...model import Handle, Scene, edits
from ...model.arrays import Array, lengths
from ...render import guides
from ...render.gizmo import SNAP_ANGLE
from ...render.picking import point_under, welds_in_box
from ...render.placing import dragged_to
from ...render.trackball import Trackball, rounded
from ..state.keying import select_at
from ..widgets.mouse import Drag, Pointer
from ..wording import format_number
from .canvas import Canvas

ZOOM_PER_PIXEL = 0.006
_KEYS = "X, Y or Z locks an axis  ·  Ctrl snaps  ·  Esc cancels"


def orbit(canvas: Canvas, press: Pointer) -> Drag:
    view = canvas.view
    with _looking(canvas):
        while pointer := (yield):
            canvas.look(view.orbited(pointer.pixel - press.pixel))


def pan(canvas: Canvas, press: Pointer) -> Drag:
    view, grabbed = canvas.view, point_under(canvas.stage, canvas.view, canvas.time, press.pixel)
    with _looking(canvas):
        while pointer := (yield):
            canvas.look(view.panned(grabbed, pointer.pixel))


def zoom(canvas: Canvas, press: Pointer) -> Drag:
    view = canvas.view_for_zoom(press.pixel)
    with _looking(canvas):
        while pointer := (yield):
            right, down = pointer.pixel - press.pixel
            canvas.look(view.zoomed(np.exp((down - right) * ZOOM_PER_PIXEL), press.pixel))


def select_box(canvas: Canvas, press: Pointer) -> Drag:
    corner = press.pixel
    with guided(canvas):
        while pointer := (yield):
            corner, canvas.overlay = pointer.pixel, guides.box(press.pixel, pointer.pixel)
            canvas.update()
        inside = welds_in_box(canvas.stage, canvas.view, press.pixel, corner)
        canvas.workspace.select("position", inside, adding=True)


def move_welds(canvas: Canvas, press: Pointer, weld: int) -> Drag:
    workspace, route = canvas.workspace, canvas.stage.route
    assert route is not None
    if not canvas.stage.is_selected(weld):
        workspace.select("position", [weld], adding=press.shift)
    name, welds = route.holder.name, workspace.selection.keys
    start, frame = route.welds[weld], route.frame_of(weld)
    with guided(canvas), workspace.editing("Move weld" + "s" * (len(welds) > 1)):
        while pointer := (yield):
            offset = frame.offset_from_world(_follow(canvas, start, press, pointer) - start)
            workspace.preview(partial(edits.move_welds, name=name, welds=welds, offset=offset))


def move_handle(canvas: Canvas, press: Pointer, weld: int, handle: Handle) -> Drag:
    workspace, route = canvas.workspace, canvas.stage.route
    assert route is not None and route.path is not None
    workspace.select("position", [weld])
    name, frame = route.holder.name, route.frame_of(weld)
    local = route.path.control_points(handle.segment)[handle.place]
    start = route.placed(local[None], np.array([weld]))[0]
    with guided(canvas), workspace.editing("Move handle"):
        while pointer := (yield):
            place = local + frame.offset_from_world(_follow(canvas, start, press, pointer) - start)
            workspace.preview(partial(edits.move_handle, name=name, handle=handle, position=place))


def move_object(canvas: Canvas, press: Pointer, name: str) -> Drag:
    workspace, time = canvas.workspace, _take_hold(canvas, name)
    start = canvas.stage.pivot(time)
    with guided(canvas), workspace.editing("Move"):
        while pointer := (yield):
            offset = _follow(canvas, start, press, pointer) - start
            workspace.preview(partial(edits.move_by, name=name, time=time, offset=offset))


def turn_object(canvas: Canvas, press: Pointer, name: str) -> Drag:
    workspace, time = canvas.workspace, _take_hold(canvas, name)
    pivot = canvas.stage.pivot(time)
    trackball = Trackball(canvas.stage.ball(canvas.view, time), press.pixel)
    with guided(canvas), workspace.editing("Turn"):
        while pointer := (yield):
            turn, laps = trackball.turn(pointer.pixel)
            if pointer.axis is not None:
                turn, laps = trackball.about(pointer.axis, turn, laps)
            turn = rounded(turn, SNAP_ANGLE) if pointer.ctrl else turn
            if pointer.value is not None:
                axis = canvas.view.axes[2] if pointer.axis is None else pointer.axis
                turn, laps = axis * np.radians(pointer.value), np.zeros(3)
            canvas.overlay = guides.axis(canvas.view, pivot, pointer.lock)
            workspace.hinted.emit(f"Turn {np.degrees(lengths(turn + laps)):.1f}°  ·  {_KEYS}")
            workspace.preview(partial(_turned, name=name, time=time, turns=(laps, turn)))
    select_at(workspace, "rotation", workspace.key_time)
    if len(workspace.scene[name].rotation or ()) == 1:
        workspace.told.emit("One key holds for all time: move the playhead, and turn it again")


def _turned(scene: Scene, name: str, time: float, turns: tuple[Array, ...]) -> Scene:
    for turn in turns:
        scene = edits.turn_by(scene, name, time, turn) if turn.any() else scene
    return scene


def _take_hold(canvas: Canvas, name: str) -> float:
    """Stop the object and make it the active one. Returns the time at which it is edited."""
    canvas.workspace.clock.pause()
    if name != canvas.stage.active:
        canvas.workspace.select_object(name)
    return canvas.time


def _follow(canvas: Canvas, start: Array, press: Pointer, pointer: Pointer) -> Array:
    """Where the pointer has taken a point, shown with guides and in the status line."""
    moved = pointer.pixel - press.pixel
    place = dragged_to(canvas.view, start, moved, pointer.axis, snap=pointer.ctrl)
    if pointer.axis is not None and pointer.value is not None:
        place = start + pointer.axis * pointer.value
    canvas.overlay = guides.axis(canvas.view, start, pointer.lock) + guides.plumb(
        canvas.view, place
    )
    canvas.workspace.hinted.emit(f"{',  '.join(map(format_number, place))} m  ·  {_KEYS}")
    return place


@contextmanager
def guided(canvas: Canvas) -> Iterator[None]:
    try:
        yield
    finally:
        canvas.overlay = []
        canvas.update()


@contextmanager
def _looking(canvas: Canvas) -> Iterator[None]:
    view = canvas.view
    try:
        yield
    except GeneratorExit:
        canvas.look(view)
        raise
