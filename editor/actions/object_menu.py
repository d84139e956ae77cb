"""The Object menu."""

from functools import partial
from math import log10
from typing import get_args

from ...model import Rest, Scene, SceneObject, edits, quaternion
from ...model.edits.several_objects import edit_each
from ...model.scene.authored import UpAxis
from ...model.scene.kinds import KINDS, KindTraits
from ...render.view import View
from ..state.workspace import Flag
from ..wording import plural
from .context import Context, has_object
from .record import Action, Menu, for_object
from .scans import REFERENCE, STAND_SCAN
from .tools import TOOL_MENU

# A new camera stands this share of the way from the view's centre to the eye, and to the right
# by this share of that, so that it is in sight and hides nothing.
_CAMERA_BACK, _CAMERA_ASIDE = 0.4, 0.45
# The colours of new stand-ins. Clay and slate show against a dark view and the light studio alike.
_SOLID, _FLOOR = (0.72, 0.55, 0.43), (0.36, 0.38, 0.42)


def _add(kind: str, context: Context) -> None:
    """Add an object in the middle of the view. A camera stands a little way off and looks there."""
    view, workspace = context.canvas.view, context.workspace
    rest = Rest(tuple(view.target.round(3)))
    if KINDS[kind].has_lens:
        offset = (view.axes[2] + _CAMERA_ASIDE * view.axes[0]) * view.distance * _CAMERA_BACK
        place = view.target + offset
        rest = Rest(tuple(place.round(3)), tuple(quaternion.looking(-offset, view.up)))
    elif KINDS[kind].stand_in:
        rest = _on_the_ground(KINDS[kind], view)
    added = SceneObject(KINDS[kind].title, kind=kind, rest=rest)
    if workspace.apply(f"Add {kind}", lambda scene: edits.add_objects(scene, added)):
        workspace.select_object(workspace.scene.objects[-1].name)


def _on_the_ground(traits: KindTraits, view: View) -> Rest:
    """Stand a stand-in upright below the view's centre, at a round size that suits the view."""
    assert traits.shape is not None
    half_height = traits.shape().bounds[1, 1]
    # A solid takes about a tenth of the view's distance, and a floor ten times that.
    size = 10.0 ** (round(log10(view.distance)) - (not traits.is_flat))
    place = view.target + view.up * (size * half_height - view.target @ view.up)
    upright, colour = quaternion.aligning((0, 1, 0), view.up), _FLOOR if traits.is_flat else _SOLID
    return Rest(tuple(place.round(6)), tuple(upright), (size,) * 3, colour)


def duplicate_object(context: Context) -> None:
    """Copy the selected objects with their children, and select the copies."""
    before, names = context.scene, context.selection.names
    if context.workspace.apply("Duplicate", lambda scene: edits.duplicate(scene, *names)):
        copies = [each.name for each in context.scene.objects[len(before.objects) :]]
        context.workspace.select_objects(context.scene.topmost(copies))


def delete_object(context: Context) -> None:
    """Delete the selected objects with their children."""
    names = context.selection.names
    label = f"Delete {plural('object', len(names))}"
    context.workspace.apply(label, lambda scene: edits.delete_object(scene, *names))


def _set_parent(context: Context, label: str, names: list[str], parent: str | None) -> None:
    context.clock.pause()
    edit = partial(edits.set_parents, names=names, parent=parent, time=context.clock.time)
    context.workspace.apply(label, edit)


def _key_pose(context: Context) -> None:
    context.clock.pause()
    names, edit = context.selection.names, partial(edits.key_pose, time=context.clock.time)
    context.workspace.apply("Key the pose", lambda scene: edit_each(scene, names, edit))


def _rename(context: Context) -> None:
    context.docks.reveal(context.docks.scene_list)
    context.docks.scene_list.start_renaming()


def _find(context: Context) -> None:
    context.docks.reveal(context.docks.scene_list)
    context.docks.scene_list.search.setFocus()
    context.docks.scene_list.search.selectAll()


def _toggle(flag: Flag, text: str, key: str) -> Action:
    return for_object(
        f"object.{flag}",
        text,
        lambda c: c.workspace.toggle_flag(c.name, flag),
        [key],
        checked=lambda c: has_object(c) and getattr(c.obj, flag),
    )


def _stand_upright(up: UpAxis) -> Action:
    def run(context: Context) -> None:
        context.edit_at_playhead("Stand upright", edits.stand_upright, axis=Scene(up=up).up_vector)

    return for_object(f"object.upright.{up}", f"With Its {up.upper()} Up", run)


ADDITIONS = (
    *(
        Action(f"add.{kind}", traits.menu_text, partial(_add, kind), icon=traits.icon)
        for kind, traits in KINDS.items()
        if not traits.needs_file
    ),
    Action(
        "add.file",
        "&Mesh, Point Cloud or Splats…",
        lambda c: c.transfers.choose_and_import(),
        icon=KINDS["mesh"].icon,
    ),
)
ADD = Action(
    "object.add", "&Show This Menu", lambda c: c.pop_up("add"), ["Shift+A"], "plus", "Add an object"
)
KEY_POSE = for_object(
    "object.key",
    "&Key the Pose",
    _key_pose,
    ["I"],
    "rhombus-medium",
    "Key the position and rotation at the playhead",
)
POSES = (
    KEY_POSE,
    Menu("&Stand Upright", [STAND_SCAN, None, *map(_stand_upright, get_args(UpAxis))]),
    for_object(
        "object.reset",
        "&Reset the Pose",
        lambda c: c.edit_at_playhead("Reset the pose", edits.reset_pose),
        ["Alt+R"],
        "restore",
        "Upright and at its own size",
    ),
    for_object(
        "object.corner",
        "Stand on a &Corner",
        lambda c: c.edit_at_playhead("Stand on a corner", edits.stand_on_corner),
        icon="rhombus-outline",
        tip="Make the long diagonal vertical",
    ),
)
HOUSEKEEPING = (
    for_object("object.rename", "Re&name", _rename, ["F2"]),
    for_object(
        "object.duplicate", "D&uplicate", duplicate_object, ["Shift+D"], "content-duplicate"
    ),
    _toggle("hidden", "&Hidden", "H"),
    _toggle("locked", "&Locked", "Ctrl+L"),
    REFERENCE,
    Action(
        "object.parent",
        "Parent to the Acti&ve Object",
        lambda c: _set_parent(c, "Set parent", list(c.selection.companions), c.name),
        ["Ctrl+P"],
        tip="Make the object that was selected last the parent of the others",
        enabled=lambda c: c.selection.companions,
    ),
    Action(
        "object.unparent",
        "Clear the Paren&t",
        lambda c: _set_parent(c, "Clear the parent", c.selection.names, None),
        ["Alt+Shift+P"],
        enabled=lambda c: any(c.scene[name].parent for name in c.selection.names),
    ),
    Action(
        "object.relink",
        "Rel&ink…",
        lambda c: c.transfers.relink(),
        icon="link-variant",
        tip="Find its mesh's file again",
        enabled=lambda c: has_object(c) and c.obj.asset,
    ),
    for_object("object.delete", "&Delete Object", delete_object, ["Shift+Del"]),
)
_ADD_MENU = Menu("&Add", (*ADDITIONS, None, ADD))
_FIND = Action("object.find", "&Find an Object", _find, ["Ctrl+F"], "magnify")
OBJECT = Menu("&Object", (_ADD_MENU, _FIND, TOOL_MENU, None, *POSES, None, *HOUSEKEEPING))
