"""Commands that select keys by their time, and move or scale them in time."""

from functools import partial

import numpy as np

from ..panels.timeline.group_drags import (
    select_keys,
    selected_groups,
    selected_span,
    sliding,
    stretching,
)
from ..panels.timeline.row_keys import keys_between
from ..panels.timeline.rows import SUMMARY, Row
from ..widgets.form_dialog import FormDialog
from .context import Context
from .record import Action, Menu, for_object


def keys_span_time(context: Context) -> bool:
    """Whether keys at two or more times are selected."""
    span = selected_span(context.workspace)
    return span is not None and span[0] < span[1]


def _toggle_pushing(context: Context) -> None:
    workspace = context.workspace
    workspace.ripple_edit = not workspace.ripple_edit
    workspace.status_message.emit(
        "Keys that move now push all later ones along"
        if workspace.ripple_edit
        else "Later keys stay"
    )


def _select_beyond(direction: int, context: Context) -> None:
    """Select the selected objects' keys from the playhead on (1), or up to it (-1)."""
    workspace, selection = context.workspace, context.selection
    rows = [SUMMARY] if selection.whole_scene else map(Row, selection.names)
    span = sorted([context.clock.time, direction * np.inf])
    select_keys(workspace, keys_between(workspace, rows, *span))


def _nudge(frames: int, context: Context) -> None:
    edit = sliding(context.workspace)(frames / context.scene.fps, None)
    context.workspace.apply("Move keys in time", edit)


def _scale(factor: float, context: Context) -> None:
    if span := selected_span(context.workspace):
        edit = stretching(context.workspace)(span[0], factor, False)
        context.workspace.apply("Scale keys in time", edit)


def _lengthen(frames: int, context: Context) -> None:
    if span := selected_span(context.workspace):
        _scale(1 + frames / context.scene.fps / (span[1] - span[0]), context)


def _ask_for_scale(context: Context) -> None:
    dialog = FormDialog(context.window, "Scale Keys in Time", "Scale", 240)
    length = dialog.number("Length", "%", 100, 0.5)
    dialog.accepted.connect(lambda: _scale(length.value / 100, context))
    dialog.open()
    length.setFocus()


def _zoom_to_keys(context: Context) -> None:
    if span := selected_span(context.workspace):
        context.clock.frame(*span)


PUSH = Action(
    "keys.push",
    "&Push Later Keys",
    _toggle_pushing,
    ["Shift+P"],
    "transfer-right",
    "Keys that move in time push all later ones along",
    checked=lambda c: c.workspace.ripple_edit,
)
_for_keys = partial(Action, enabled=lambda c: selected_groups(c.workspace))
_for_span = partial(Action, enabled=keys_span_time)
_ENTRIES = (
    _for_keys("keys.earlier", "A Frame &Earlier", partial(_nudge, -1), ["Alt+Left"]),
    _for_keys("keys.later", "A Frame &Later", partial(_nudge, 1), ["Alt+Right"]),
    None,
    _for_span("keys.longer", "A Frame L&onger", partial(_lengthen, 1), ["Alt+Up"]),
    _for_span("keys.shorter", "A Frame S&horter", partial(_lengthen, -1), ["Alt+Down"]),
    _for_span("keys.scale", "&Scale in Time…", _ask_for_scale, ["Alt+S"]),
    PUSH,
    None,
    _for_span("keys.frame", "&Zoom to the Selected Keys", _zoom_to_keys, ["Alt+Z"]),
    for_object(
        "keys.before", "Select Keys &up to the Playhead", partial(_select_beyond, -1), ["Ctrl+["]
    ),
    for_object(
        "keys.after", "Select Keys &from the Playhead On", partial(_select_beyond, 1), ["Ctrl+]"]
    ),
)
KEY_TIMING_MENU = Menu("Ad&just Keys in Time", _ENTRIES)
