"""Commands that set the mode of the selected keys, and mark their jolts as intended."""

from ...model import Mode, Scene, TrackId, edits
from ...model.curves import modes
from ...model.curves.modes import ROTATION_MODES, WELD_MODES
from ...model.edits.key_groups import Group
from ..wording import MODE_WORDS
from .context import Context, has_keys
from .record import Action, Entries, Menu

_PLAIN = Mode.STEP, Mode.LINEAR, Mode.CORNER  # Every animator knows these.


def _mode_action(mode: Mode) -> Action:
    def apply(context: Context) -> None:
        context.edit_groups("Set mode", edits.set_group_mode, mode=mode)

    def suits_channel(context: Context) -> bool:
        return mode in (ROTATION_MODES if context.selection.channel == "rotation" else WELD_MODES)

    word = MODE_WORDS[mode] if mode in _PLAIN else mode.label
    terms = (mode.label if word.lower() != mode.label else "", mode.promise)
    return Action(
        f"mode.{mode.label}",
        f"{word}\t{', '.join(filter(None, terms))}",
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
    wanted = not _is_intended(context)

    def edit(scene: Scene, name: str, group: Group) -> Scene:
        for channel, keys in group.items():
            scene = edits.mark_intended(scene, TrackId(name, channel), keys, wanted)
        return scene

    context.edit_groups("Mark as intended" if wanted else "Mark as unintended", edit)


def _smooth(context: Context) -> None:
    def edit(scene: Scene, name: str, group: Group) -> Scene:
        for channel, keys in group.items():
            mode = Mode.LEVEL if channel == "position" else Mode.AUTO
            scene = edits.set_group_mode(scene, name, {channel: keys}, mode)
        return scene

    context.edit_groups("Set mode", edit)


def _is_eased(context: Context) -> bool:
    track = context.selection.track(context.scene)
    return bool(track and track.eases[context.selection.keys].any())


def _toggle_ease(context: Context) -> None:
    eased = _is_eased(context)
    label = "Remove ease" if eased else "Ease"
    context.edit_groups(label, edits.ease_group, amount=float(not eased))


EASE = Action(
    "edit.ease",
    "Ease",
    _toggle_ease,
    ["F9"],
    tip="Come to rest at these keys. The path and the times of the keys stay",
    enabled=has_keys,
    checked=_is_eased,
    live_text=lambda _: "Ease\tto rest (F9)",  # Its term takes the column of the shortcut.
)
_SMOOTH = Action(
    "mode.smooth",
    "Smooth\tautomatic, C2",
    _smooth,
    tip="Pass through these keys smoothly: level on a path, and auto on any other track",
    enabled=has_keys,
    checked=lambda c: (found := c.selection.modes(c.scene)) and set(found) <= set(modes.AUTOMATIC),
)
MODES: Entries = (
    *(_SMOOTH, EASE, *map(_mode_action, _PLAIN)),
    Menu("More", [_mode_action(mode) for mode in modes.MODES if mode not in _PLAIN]),
)
INTENDED = Action(
    "edit.intended",
    "&Intended",
    _toggle_intended,
    tip="A jolt here is meant, and is not a problem",
    enabled=has_keys,
    checked=_is_intended,
)
