"""Commands that set the mode of the selected keys, and mark their jolts as intended."""

from ...model import Mode, edits
from ...model.curves import modes
from ...model.curves.modes import ROTATION_MODES, WELD_MODES
from .context import Context, has_keys
from .record import Action


def _mode_action(mode: Mode) -> Action:
    def apply(context: Context) -> None:
        context.edit_groups("Set mode", edits.set_group_mode, mode=mode)

    def suits_channel(context: Context) -> bool:
        return mode in (ROTATION_MODES if context.selection.channel == "rotation" else WELD_MODES)

    return Action(
        f"mode.{mode.label}",
        f"{mode.label}\t{mode.promise}",
        apply,
        tip=mode.summary,
        enabled=has_keys,
        checked=lambda c: c.selection.modes(c.scene) == [mode],
        visible=suits_channel,
    )


def _is_intended(context: Context) -> bool:
    track = context.selection.track(context.scene)
    return bool(track and track.intended[context.selection.keys].any())


def _toggle_intended(context: Context) -> None:
    which, keys = context.selection.track_id, context.selection.keys
    wanted = not _is_intended(context)
    label = "Mark as intended" if wanted else "Mark as unintended"
    context.workspace.apply(label, lambda scene: edits.mark_intended(scene, which, keys, wanted))


def _is_eased(context: Context) -> bool:
    track = context.selection.track(context.scene)
    return bool(track and track.eases[context.selection.keys].any())


def _toggle_ease(context: Context) -> None:
    eased, group = _is_eased(context), context.selection.group
    label = "Remove ease" if eased else "Ease"
    context.edit_active(label, edits.ease_group, group=group, amount=float(not eased))


EASE = Action(
    "edit.ease",
    "Ease to Rest",
    _toggle_ease,
    ["F9"],
    tip="Come to rest at these keys. The path and the times of the keys stay",
    enabled=has_keys,
    checked=_is_eased,
)
MODES = [_mode_action(mode) for mode in modes.MODES]
INTENDED = Action(
    "edit.intended",
    "&Intended",
    _toggle_intended,
    tip="A jolt here is meant, and is not a problem",
    enabled=has_keys,
    checked=_is_intended,
)
