"""The Edit menu: undo, the clipboard, and whatever applies to the selected keys of any track."""

import numpy as np

from ...model import edits
from ...model.curves.track import Track
from ...model.scene.channels import Channel
from ..state.selection import key_noun
from ..wording import plural
from . import clipboard
from .context import Context, has_keys, has_object
from .key_modes import INTENDED, MODES
from .mirror import MIRROR_MENU
from .object_menu import delete_object, duplicate_object
from .record import Action, Menu, for_object


def _tracks(context: Context) -> dict[Channel, Track]:
    return context.obj.tracks if has_object(context) else {}


def _has_selection(context: Context) -> bool:
    return has_keys(context) or (context.selection.whole and has_object(context))


def _has_several_or_keys(context: Context) -> bool:
    selection = context.selection
    return has_keys(context) or bool(selection.companions) or selection.whole_scene


def _delete(context: Context) -> None:
    selection = context.selection
    if selection.whole:
        delete_object(context)
        return
    mixed = selection.others or selection.companions
    what = "keys" if mixed else plural(key_noun(selection.channel), len(selection.keys))
    context.edit_groups(f"Delete {what}", edits.delete_group)
    context.workspace.select(selection.channel)


def _duplicate(context: Context) -> None:
    if has_keys(context):
        clipboard.duplicate_keys(context)
    else:
        duplicate_object(context)


def _select_all(context: Context) -> None:
    """Select every key of the selected track, or else of the first track that has keys."""
    tracks, channel = _tracks(context), context.selection.channel
    channel = channel if channel in tracks else next(iter(tracks))
    context.workspace.select(channel, np.arange(len(tracks[channel])))


def _select_objects(context: Context) -> None:
    """Select every object that is shown and not locked."""
    names = [each.name for each in context.scene.shown if not each.locked]
    context.workspace.select_objects(sorted(names, key=lambda name: name == context.selection.name))


def _select_none(context: Context) -> None:
    context.workspace.select()


UNDO = Action(
    "edit.undo",
    "&Undo",
    lambda c: c.workspace.undo(),
    ["Ctrl+Z"],
    "undo",
    enabled=lambda c: c.workspace.document.history.undo_label,
    live_text=lambda c: f"&Undo {c.workspace.document.history.undo_label or ''}".strip(),
)
REDO = Action(
    "edit.redo",
    "&Redo",
    lambda c: c.workspace.redo(),
    ["Ctrl+Shift+Z", "Ctrl+Y"],
    "redo",
    enabled=lambda c: c.workspace.document.history.redo_label,
    live_text=lambda c: f"&Redo {c.workspace.document.history.redo_label or ''}".strip(),
)
DELETE = Action(
    "edit.delete",
    "&Delete",
    _delete,
    ["Del", "Backspace"],
    "delete-outline",
    "Delete the selected welds, keys or object",
    enabled=_has_selection,
)
PASTE = Action(
    "edit.paste",
    "&Paste",
    clipboard.paste,
    ["Ctrl+V"],
    "content-paste",
    "Paste keys at the playhead, or objects",
)
COPYING = (
    Action("edit.cut", "Cu&t", clipboard.cut, ["Ctrl+X"], "content-cut", enabled=_has_selection),
    for_object(
        "edit.copy",
        "&Copy",
        clipboard.copy,
        ["Ctrl+C"],
        "content-copy",
        "Copy the selected keys, or else the object",
    ),
    PASTE,
    for_object(
        "edit.duplicate",
        "Dup&licate",
        _duplicate,
        ["Ctrl+D"],
        "content-duplicate",
        "Repeat the selected keys, or else add a copy of the object",
    ),
)
_ENTRIES = (
    UNDO,
    REDO,
    Action("edit.history", "&History", lambda c: c.docks.reveal(c.docks.history), icon="history"),
    *(None, *COPYING, MIRROR_MENU),
    *(None, Menu("&Mode", MODES), INTENDED, DELETE, None),
    Action("edit.select_all", "Select &All", _select_all, ["Ctrl+A"], enabled=_tracks),
    Action(
        "edit.select_objects",
        "Select E&very Object",
        _select_objects,
        ["Ctrl+Alt+A"],
        enabled=lambda c: len(c.scene.objects) > 1,
    ),
    Action(
        "edit.select_none",
        "Select &None",
        _select_none,
        ["Ctrl+Shift+A"],
        enabled=_has_several_or_keys,
    ),
)
EDIT = Menu("&Edit", _ENTRIES)
