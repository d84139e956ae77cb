"""The modes of the selected keys, and whether their jolts are meant."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...model import Mode, edits
from ...model.curves.modes import ROTATION_MODES, WELD_MODES
from .record import Action, Menu, has_keys

if TYPE_CHECKING:
    from ..window import Window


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
    track = window.workspace.selection.track(window.workspace.scene)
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
INTENDED = Action(
    "edit.intended",
    "&Intended",
    _toggle_intended,
    tip="A jolt here is meant, and is not a problem",
    enabled=has_keys,
    checked=_intended,
)
