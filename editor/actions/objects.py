"""The Object menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, get_args

from ...model import Rest, Scene, SceneObject, edits, quaternion
from ...model.scene.authored import UpAxis
from ...model.scene.objects import Kind
from ..panels.scene_list import KIND_ICONS
from ..state.workspace import Flag
from .record import Action, Menu, at_playhead, has_object
from .tools import TOOL

if TYPE_CHECKING:
    from ..window import Window


def _add(kind: Kind, window: Window) -> None:
    """In the middle of the view. A camera stands a little way off, and looks there."""
    view, workspace = window.canvas.view, window.workspace
    rest = Rest(tuple(view.target.round(3)))
    if kind == "camera":
        place = view.target + (view.axes[2] + 0.45 * view.axes[0]) * view.distance * 0.4
        rest = Rest(tuple(place.round(3)), tuple(quaternion.looking(view.target - place, view.up)))
    added = SceneObject(kind.title(), kind=kind, rest=rest)
    if workspace.apply(f"Add {kind}", lambda scene: edits.add_objects(scene, added)):
        workspace.select_object(workspace.scene.objects[-1].name)


def duplicate_object(window: Window) -> None:
    workspace, count = window.workspace, len(window.workspace.scene.objects)
    if workspace.apply(
        "Duplicate", partial(edits.duplicate, name=workspace.selection.track_id.name)
    ):
        workspace.select_object(workspace.scene.objects[count].name)


def delete_object(window: Window) -> None:
    name = window.workspace.selection.track_id.name
    window.workspace.apply("Delete object", partial(edits.delete_object, name=name))


def _rename(window: Window) -> None:
    window.docks.reveal(window.docks.scene_list)
    window.docks.scene_list.start_renaming()


def _switch(flag: Flag, text: str, keys: list[str]) -> Action:
    def toggle(window: Window) -> None:
        window.workspace.switch(window.workspace.selection.track_id.name, flag)

    def is_set(window: Window) -> bool:
        return getattr(window.workspace.active, flag, False)

    return Action(f"object.{flag}", text, toggle, keys, enabled=has_object, checked=is_set)


ADDITIONS = [
    Action(f"add.{kind}", f"&{kind.title()}", partial(_add, kind), icon=KIND_ICONS[kind])
    for kind in ("cube", "empty")
]
ADDITIONS += [
    Action("add.camera", "C&amera", partial(_add, "camera"), icon=KIND_ICONS["camera"]),
    Action(
        "add.file",
        "&Mesh or Point Cloud…",
        lambda w: w.transfers.choose_and_import(),
        icon=KIND_ICONS["mesh"],
    ),
]
ADD = Action(
    "object.add",
    "&Show This Menu",
    lambda w: w.commands.pop_up("add"),
    ["Shift+A"],
    "plus",
    "Add an object",
)
KEY_POSE = Action(
    "object.key",
    "&Key the Pose",
    at_playhead("Key the pose", edits.key_pose),
    ["I"],
    "rhombus-medium",
    "Key the position and rotation at the playhead",
    has_object,
)
UPRIGHT = Menu(
    "&Stand Upright",
    [
        Action(
            f"object.upright.{up}",
            f"With Its {up.upper()} Up",
            at_playhead("Stand upright", partial(edits.stand_upright, axis=Scene(up=up).up_vector)),
            enabled=has_object,
        )
        for up in get_args(UpAxis)
    ],
)
POSES = (
    KEY_POSE,
    UPRIGHT,
    Action(
        "object.reset",
        "&Reset the Pose",
        at_playhead("Reset the pose", edits.reset_pose),
        ["Alt+R"],
        "restore",
        "Upright and at its own size",
        has_object,
    ),
    Action(
        "object.corner",
        "Stand on a &Corner",
        at_playhead("Stand on a corner", edits.stand_on_corner),
        (),
        "rhombus-outline",
        "Make the long diagonal vertical",
        has_object,
    ),
)
LISTING = (
    Action("object.rename", "Re&name", _rename, ["F2"], enabled=has_object),
    Action(
        "object.duplicate",
        "D&uplicate",
        duplicate_object,
        ["Shift+D"],
        "content-duplicate",
        enabled=has_object,
    ),
    _switch("hidden", "&Hidden", ["H"]),
    _switch("locked", "&Locked", ["Ctrl+L"]),
    Action(
        "object.unparent",
        "Clear the Paren&t",
        at_playhead(
            "Clear the parent", lambda scene, name, time: edits.set_parent(scene, name, None, time)
        ),
        ["Alt+Shift+P"],
        enabled=lambda w: getattr(w.workspace.active, "parent", None),
    ),
    Action(
        "object.relink",
        "Rel&ink…",
        lambda w: w.transfers.relink(),
        icon="link-variant",
        tip="Find its mesh's file again",
        enabled=lambda w: getattr(w.workspace.active, "asset", None),
    ),
    Action("object.delete", "&Delete Object", delete_object, ["Shift+Del"], enabled=has_object),
)
OBJECT = Menu(
    "&Object", (Menu("&Add", (*ADDITIONS, None, ADD)), TOOL, None, *POSES, None, *LISTING)
)
