"""The Edit menu: undo, the clipboard, and whatever applies to the selected keys of any track."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...model import Mode, edits
from ...model.curves.modes import ROTATION_MODES, WELD_MODES
from ...model.curves.track import Track
from ...model.scene.objects import Channel
from ..state.selection import key_noun
from . import clipboard
from .objects import delete_object, duplicate_object
from .record import Action, Menu, has_object

if TYPE_CHECKING:
    from ..window import Window


def _track(window: Window) -> Track | None:
    return window.workspace.selection.track(window.workspace.scene)


def _tracks(window: Window) -> dict[Channel, Track]:
    return window.workspace.active.tracks if window.workspace.active else {}


def has_keys(window: Window) -> bool:
    return len(window.workspace.selection.keys) > 0


def _step_text(verb: str, label: str | None) -> str:
    return f"{verb} {label or ''}".strip()


def _delete(window: Window) -> None:
    selection = window.workspace.selection
    if selection.whole:
        delete_object(window)
        return
    label = f"Delete {key_noun(selection.channel)}" + "s" * (len(selection.keys) > 1)
    edit = partial(edits.delete_group, name=selection.track_id.name, group=selection.group)
    window.workspace.apply("Delete keys" if selection.others else label, edit)
    window.workspace.select(selection.channel)


def _has_selection(window: Window) -> bool:
    return has_keys(window) or (window.workspace.selection.whole and has_object(window))


def _duplicate(window: Window) -> None:
    if has_keys(window):
        clipboard.duplicate_keys(window.workspace)
    else:
        duplicate_object(window)


def _mirror(axis: int, at: float | None, window: Window) -> None:
    workspace = window.workspace
    name, welds = workspace.selection.track_id.name, workspace.selection.keys_of("position")
    chosen, time = welds if len(welds) else None, workspace.clock.time
    edit = partial(edits.mirror, name=name, axis=axis, welds=chosen, at=at, time=time)
    before = workspace.scene
    done = workspace.apply(f"Mirror {'welds' if len(welds) else 'motion'} in {'XYZ'[axis]}", edit)
    if done and workspace.scene == before:
        workspace.told.emit("That is its own mirror image: try another axis, or Across the Origin")


def _mirrors(name: str, text: str, at: float | None, tip: str) -> list[Action]:
    return [
        Action(
            f"{name}.{letter}",
            f"{text} &{letter}",
            partial(_mirror, axis, at),
            (),
            "",
            tip,
            has_object,
        )
        for axis, letter in enumerate("XYZ")
    ]


def _select_all(window: Window) -> None:
    """Of the selected track, or else of the first that has keys."""
    workspace, tracks = window.workspace, _tracks(window)
    channel = workspace.selection.channel if _track(window) else next(iter(tracks))
    workspace.select(channel, np.arange(len(tracks[channel])))


def _set_mode(mode: Mode, window: Window) -> None:
    selection = window.workspace.selection
    name, group = selection.track_id.name, selection.group
    edit = partial(edits.set_group_mode, name=name, group=group, mode=mode)
    window.workspace.apply("Set mode", edit)


def _all_in_mode(mode: Mode, window: Window) -> bool:
    return window.workspace.selection.modes(window.workspace.scene) == [mode]


def _offers(mode: Mode, window: Window) -> bool:
    return mode in (
        ROTATION_MODES if window.workspace.selection.channel == "rotation" else WELD_MODES
    )


def _intended(window: Window) -> bool:
    track = _track(window)
    return bool(track and track.intended[window.workspace.selection.keys].any())


def _toggle_intended(window: Window) -> None:
    selection, wanted = window.workspace.selection, not _intended(window)
    edit = partial(
        edits.mark_intended, which=selection.track_id, keys=selection.keys, intended=wanted
    )
    window.workspace.apply("Mark as intended" if wanted else "Mark as unintended", edit)


MODES = [
    Action(
        f"mode.{mode.label}",
        f"{mode.label}\t{mode.promise}",
        partial(_set_mode, mode),
        tip=mode.summary,
        enabled=has_keys,
        checked=partial(_all_in_mode, mode),
        shown=partial(_offers, mode),
    )
    for mode in Mode
]
MODE = Menu("&Mode", MODES)
UNDO = Action(
    "edit.undo",
    "&Undo",
    lambda w: w.workspace.undo(),
    ["Ctrl+Z"],
    "undo",
    enabled=lambda w: w.workspace.document.history.undo_label,
    live_text=lambda w: _step_text("&Undo", w.workspace.document.history.undo_label),
)
REDO = Action(
    "edit.redo",
    "&Redo",
    lambda w: w.workspace.redo(),
    ["Ctrl+Shift+Z", "Ctrl+Y"],
    "redo",
    enabled=lambda w: w.workspace.document.history.redo_label,
    live_text=lambda w: _step_text("&Redo", w.workspace.document.history.redo_label),
)
DELETE = Action(
    "edit.delete",
    "&Delete",
    _delete,
    ["Del", "Backspace"],
    "delete-outline",
    "Delete the selected welds, keys or object",
    _has_selection,
)
INTENDED = Action(
    "edit.intended",
    "&Intended",
    _toggle_intended,
    tip="A jolt here is meant, and is not a problem",
    enabled=has_keys,
    checked=_intended,
)
PASTE = Action(
    "edit.paste",
    "&Paste",
    lambda w: clipboard.paste(w, w.workspace),
    ["Ctrl+V"],
    "content-paste",
    "Paste keys at the playhead, or objects",
)
COPYING = (
    Action(
        "edit.cut",
        "Cu&t",
        lambda w: clipboard.cut(w.workspace),
        ["Ctrl+X"],
        "content-cut",
        enabled=_has_selection,
    ),
    Action(
        "edit.copy",
        "&Copy",
        lambda w: clipboard.copy(w.workspace),
        ["Ctrl+C"],
        "content-copy",
        "Copy the selected keys, or else the object",
        has_object,
    ),
    PASTE,
    Action(
        "edit.duplicate",
        "Dup&licate",
        _duplicate,
        ["Ctrl+D"],
        "content-duplicate",
        "Repeat the selected keys, or else add a copy of the object",
        has_object,
    ),
)
MIRRORS: tuple[Action | Menu, ...] = (
    *_mirrors(
        "mirror", "In", None, "Flip the selected welds, or the whole motion, about their middle"
    ),
    Menu(
        "Across the &Origin",
        _mirrors(
            "mirror.origin",
            "Across the Origin in",
            0.0,
            "Flip the selected welds, or the whole motion",
        ),
    ),
)
MIRROR = Action(
    "edit.mirror",
    "Mirror in an &Axis…",
    lambda w: w.commands.pop_up("mirror"),
    ["Ctrl+M"],
    "flip-horizontal",
    "Then press X, Y or Z",
    has_object,
)
SELECT_ALL = Action("edit.select_all", "Select &All", _select_all, ["Ctrl+A"], enabled=_tracks)
EDIT = Menu(
    "&Edit",
    (
        UNDO,
        REDO,
        Action(
            "edit.history", "&History", lambda w: w.docks.reveal(w.docks.history), icon="history"
        ),
        None,
        *COPYING,
        Menu("Mirr&or", (*MIRRORS, None, MIRROR)),
        None,
        MODE,
        INTENDED,
        DELETE,
        None,
        SELECT_ALL,
        Action(
            "edit.select_none",
            "Select &None",
            lambda w: w.workspace.select(),
            ["Ctrl+Shift+A"],
            enabled=has_keys,
        ),
    ),
)
