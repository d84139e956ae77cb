"""The viewport's tools, and working with a camera."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...model import Rest, Scene, SceneObject, edits
from ...model.edits.laps import plays_a_repeat
from ...render.gizmo import Tool
from ...render.lookout import camera_of
from .record import Action, Menu, has_object

if TYPE_CHECKING:
    from ..window import Window

NEXT_VIEW_AFTER = 2.0  # seconds


def _tool(tool: Tool, text: str, key: str, icon: str, tip: str) -> Action:
    def choose(window: Window) -> None:
        again = window.canvas.stage.tool == tool == Tool.DRAW
        window.canvas.restage(tool=Tool.TRACKBALL if again else tool)

    return Action(
        f"tool.{tool.value}",
        text,
        choose,
        [key],
        icon,
        tip,
        has_object,
        lambda w: w.canvas.stage.tool == tool,
    )


def _toggle_axes(window: Window) -> None:
    window.canvas.restage(local_axes=not window.canvas.stage.local_axes)


def _look_through(window: Window) -> None:
    canvas = window.canvas
    if canvas.view.through or (name := camera_of(canvas.stage)):
        canvas.look_through(None if canvas.view.through else name)
    else:
        window.workspace.refused.emit("there is no camera yet: K makes one from this view")


def _key_camera(window: Window) -> None:
    """After a new last key the playhead moves on, so that the next view can be keyed at once."""
    workspace, view = window.workspace, window.canvas.view
    workspace.clock.pause()
    name, time = view.through or camera_of(window.canvas.stage), workspace.clock.time

    def key(scene: Scene) -> Scene:
        if name is None:
            rest = Rest(field_of_view=(2 * np.arctan(view.half_height),))
            scene = edits.add_objects(scene, SceneObject("Camera", kind="camera", rest=rest))
        return edits.key_view(scene, name or scene.objects[-1].name, time, view.eye, view.rotation)

    key_time = time
    if name and not plays_a_repeat(workspace.evaluator[name], time, "position", "rotation"):
        key_time = workspace.evaluator[name].key_time(time)
    if not workspace.apply("Key the camera", key):
        return
    workspace.select_object(keyed := name or workspace.scene.objects[-1].name)
    workspace.select()
    times = workspace.times_of("position")
    # Under a timing layer, the new key may play at another time than it was set at.
    time = float(workspace.evaluator[keyed].scene_times(np.array([key_time]))[0])
    workspace.clock.go_to(time)
    if time >= times.max() - 1e-9:
        workspace.clock.go_to(time + NEXT_VIEW_AFTER)
        workspace.clock.keep_in_sight()
    workspace.told.emit(f"Keyed the camera at {time:.2f} s. Find the next view, and press K again")


TOOLS = (
    _tool(
        Tool.TRACKBALL,
        "&Trackball",
        "Q",
        "cursor-default-outline",
        "Drag welds, and turn with the trackball",
    ),
    _tool(Tool.MOVE, "&Move", "W", "cursor-move", "Move the object or the selected welds"),
    _tool(
        Tool.ROTATE, "&Rotate", "E", "rotate-3d-variant", "Rotate the object or the selected welds"
    ),
    _tool(Tool.SCALE, "&Scale", "R", "arrow-expand", "Scale the object or the selected welds"),
    _tool(Tool.DRAW, "&Draw a Path", "D", "draw", "Draw its path freehand"),
)
LOCAL_AXES = Action(
    "tool.local_axes",
    "&Local Axes",
    _toggle_axes,
    [","],
    "axis-arrow",
    "Gizmos use the object's own axes",
    checked=lambda w: w.canvas.stage.local_axes,
)
TOOL = Menu("T&ool", (*TOOLS, None, LOCAL_AXES))
LOOK_THROUGH = Action(
    "camera.look",
    "&Look Through the Camera",
    _look_through,
    ["0"],
    "video-outline",
    "Look through the camera",
    checked=lambda w: w.canvas.view.through,
)
KEY_CAMERA = Action(
    "camera.key",
    "&Key the Camera from the View",
    _key_camera,
    ["K"],
    "video-plus-outline",
    "Key the camera from the view, making one if there is none",
)
FLY = Action(
    "camera.fly",
    "&Fly",
    lambda w: w.controls.flight.switch(not w.controls.flight.active),
    ["Shift+F"],
    "airplane",
    "Fly with the keyboard and the mouse",
    checked=lambda w: w.controls.flight.active,
)
CAMERA = Menu("Cam&era", (LOOK_THROUGH, KEY_CAMERA, FLY))
