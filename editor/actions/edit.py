"""The Edit menu: undo, the clipboard, and whatever applies to the selected keys of any track."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...model import edits
from ...model.curves.track import Track
from ...model.scene.objects import Channel
from ..state.selection import key_noun
from . import clipboard
from .mirror import MIRROR_MENU
from .modes import INTENDED, MODE
from .objects import delete_object, duplicate_object
from .record import Action, Menu, has_keys, has_object

if TYPE_CHECKING:
    from ..window import Window


def _tracks(window: Window) -> dict[Channel, Track]:
    return window.workspace.active.tracks if window.workspace.active else {}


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


def _select_all(window: Window) -> None:
    """Of the selected track, or else of the first that has keys."""
    workspace, tracks = window.workspace, _tracks(window)
    channel = (
        workspace.selection.channel if workspace.selection.channel in tracks else next(iter(tracks))
    )
    workspace.select(channel, np.arange(len(tracks[channel])))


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
        lambda w: clipboard.cut(w, w.workspace),
        ["Ctrl+X"],
        "content-cut",
        enabled=_has_selection,
    ),
    Action(
        "edit.copy",
        "&Copy",
        lambda w: clipboard.copy(w, w.workspace),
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
        MIRROR_MENU,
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
