"""The Motion menu's commands for following, shaking, and the axis that goes first."""

from functools import partial
from typing import get_args

from ...model import edits
from ...model.scene.constraints import Axis
from ..state.rigging import follow_leader, set_shaking
from .context import Context, has_object
from .record import Action, Entries, Menu, for_object

_MOST_LISTED = 30  # leaders; the inspector lists them all


def _leaders(context: Context) -> Entries:
    def entry(name: str) -> Action:
        return Action(
            "",
            name.replace("&", "&&"),  # A lone ampersand would mark an accelerator and vanish.
            lambda c: follow_leader(c.workspace, name),
            checked=lambda c: c.obj.targets.get("follow") == name,
        )

    others = context.scene.outside_family(context.name) if has_object(context) else []
    # What moves is the likelier leader.
    likeliest = sorted(others, key=lambda each: not each.animated)[:_MOST_LISTED]
    nothing = Action("", "There is nothing to follow", lambda _: None, enabled=lambda _: False)
    return [entry(each.name) for each in likeliest] or [nothing]


def _has_nose(context: Context) -> bool:
    return has_object(context) and not context.obj.traits.has_lens


def _faces(axis: Axis, context: Context) -> bool:
    return _has_nose(context) and context.obj.forward == axis


def _set_forward(axis: Axis, context: Context) -> None:
    context.edit_active("Set forward axis", edits.set_forward, forward=axis)


FORWARD_AXIS = Menu(
    "For&ward Axis",
    [
        Action(
            f"aim.forward_{'plus' if axis[0] == '+' else 'minus'}_{axis[1]}",
            f"Nose along {axis.upper()}",
            partial(_set_forward, axis),
            enabled=_has_nose,
            checked=partial(_faces, axis),
        )
        for axis in get_args(Axis)
    ],
)
RIG = Menu(
    "Rig",
    (
        Menu("&Follow an Object", _leaders),
        Action(
            "rig.unfollow",
            "&Stop Following",
            lambda c: follow_leader(c.workspace, None),
            enabled=lambda c: has_object(c) and c.obj.follow,
        ),
        for_object(
            "rig.shake",
            "&Handheld Shake",
            lambda c: set_shaking(c.workspace, c.obj.shake is None),
            tip="A seeded sway on top of the motion",
            checked=lambda c: has_object(c) and c.obj.shake,
        ),
        for_object(
            "rig.settings",
            "&Delay, Offset and Shake…",
            lambda c: c.docks.inspector.show_page("Rig"),
        ),
    ),
)
