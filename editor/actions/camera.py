"""Commands for camera work: looking through a camera, keying it from the view, and flying."""

import numpy as np

from ...model import Rest, Scene, SceneObject, edits
from ...model.edits.loop_unrolling import new_key_time
from ...render.camera_view import camera_of
from .context import Context
from .cuts import CUTTING
from .record import Action, Menu

NEXT_VIEW_AFTER = 2.0  # seconds; long enough for an unhurried move between two views


def _look_through(context: Context) -> None:
    canvas = context.canvas
    if canvas.view.through:
        canvas.look_through(None)
    elif (active := context.workspace.active) and active.is_reference and not active.hidden:
        canvas.look_through(active.name)
    elif name := camera_of(canvas.display):
        canvas.look_through(name)
    else:
        context.workspace.refused.emit("there is no camera yet: K makes one from this view")


def _chosen_camera(context: Context) -> str | None:
    """The selected camera, or else the one in use."""
    active = context.workspace.active
    is_shot = active and active.traits.has_lens and not active.is_reference
    return active.name if active and is_shot else camera_of(context.canvas.display)


def _key_camera(context: Context) -> None:
    """Key the camera at the view. After a new last key the playhead moves on, ready for another."""
    workspace, clock, view = context.workspace, context.clock, context.canvas.view
    clock.pause()
    through = None if view.through and context.scene[view.through].is_reference else view.through
    name, time = through or _chosen_camera(context), clock.time

    def key(scene: Scene) -> Scene:
        if name is None:
            rest = Rest(field_of_view=(2 * np.arctan(view.half_height),))
            scene = edits.add_objects(scene, SceneObject("Camera", kind="camera", rest=rest))
        return edits.key_view(scene, name or scene.objects[-1].name, time, view.eye, view.rotation)

    key_time = time
    if name:
        key_time = new_key_time(workspace.evaluator[name], time, "position", "rotation")
    if not workspace.apply("Key the camera", key):
        return
    workspace.select_object(name or workspace.scene.objects[-1].name)
    workspace.select()
    # Under a timing layer, the new key may play at another time than it was set at.
    time = float(workspace.evaluator[context.name].scene_times(np.array([key_time]))[0])
    clock.go_to(time)
    if time >= workspace.times_of("position").max() - 1e-9:
        clock.jump_to(time + NEXT_VIEW_AFTER)
    workspace.status_message.emit(
        f"Keyed the camera at {time:.2f} s. Find the next view, and press K again"
    )


LOOK_THROUGH = Action(
    "camera.look",
    "&Look Through the Camera",
    _look_through,
    ["0"],
    "eye-outline",
    "Look through the camera",
    checked=lambda c: c.canvas.view.through,
)
KEY_CAMERA = Action(
    "camera.key",
    "&Key the Camera from the View",
    _key_camera,
    ["K"],
    "video-plus",
    "Key the camera from the view, making one if there is none",
)
FLY = Action(
    "camera.fly",
    "&Fly",
    lambda c: c.flight.set_active(not c.flight.active),
    ["Shift+F"],
    "airplane",
    "Fly with the keyboard and the mouse",
    checked=lambda c: c.flight.active,
)
_LENS = Action(
    "camera.lens",
    "Le&ns…",
    lambda c: c.docks.inspector.show_page("Lens"),
    tip="Set the focal length, the sensor and the aspect",
)
CAMERA_MENU = Menu("Cam&era", (LOOK_THROUGH, KEY_CAMERA, FLY, _LENS, None, *CUTTING))
