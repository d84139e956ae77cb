"""The timeline in the Motion menu: how it plays, and moving the selected keys in time."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...model import edits
from ...model.edits.groups import group_span, time_for_key
from ...model.scene.objects import CHANNELS
from ..panels.timeline.key_drags import selected_span
from ..state.clock import SPEEDS
from ..widgets.form_dialog import FormDialog
from .record import Action, Menu, has_object

if TYPE_CHECKING:
    from ..window import Window


def _has_keys(window: Window) -> bool:
    return bool(window.workspace.selection.group)


def _spans_time(window: Window) -> bool:
    span = selected_span(window.workspace)
    return span is not None and span[0] < span[1]


def _set_speed(speed: float, window: Window) -> None:
    window.workspace.clock.set_speed(speed)
    window.workspace.told.emit(f"Playback at {speed:g}× speed")


def _plays_at(speed: float, window: Window) -> bool:
    return window.workspace.clock.speed == speed


def _step_speed(direction: int, window: Window) -> None:
    now = window.workspace.clock.speed
    beyond = (each for each in SPEEDS[::direction] if (each - now) * direction > 0)
    _set_speed(next(beyond, now), window)


def _end_range_here(end: int, window: Window) -> None:
    clock = window.workspace.clock
    # An end that passes the other one starts a new range.
    if (clock.range[1 - end] - clock.time) * (1 - 2 * end) <= 0:
        clock.set_range()
    clock.move_range_end(end, clock.time)


def _play_selection(window: Window) -> None:
    if span := selected_span(window.workspace):
        window.workspace.clock.set_range(*span)


def _toggle_pushing(window: Window) -> None:
    workspace = window.workspace
    workspace.pushing = not workspace.pushing
    workspace.told.emit(
        "Keys that move now push all later ones along" if workspace.pushing else "Later keys stay"
    )


def _select_beyond(direction: int, window: Window) -> None:
    workspace = window.workspace
    ahead = {each: (workspace.times_of(each) - workspace.clock.time) for each in CHANNELS}
    workspace.select_group(
        {each: np.flatnonzero(apart * direction > -1e-9) for each, apart in ahead.items()}
    )


def _nudge(frames: int, window: Window) -> None:
    workspace, span = window.workspace, selected_span(window.workspace)
    assert workspace.played and span
    before, after = (
        time_for_key(workspace.played, span[0] + each / workspace.scene.fps) for each in (0, frames)
    )
    name, group = workspace.played.name, workspace.selection.group
    workspace.apply(
        "Move keys in time",
        lambda scene: edits.shift_group(scene, name, group, after - before, workspace.pushing),
    )


def _scale(window: Window, factor: float) -> None:
    workspace, group = window.workspace, window.workspace.selection.group
    name = workspace.selection.track_id.name
    first, _ = group_span(workspace.scene[name], group)
    workspace.apply(
        "Scale keys in time",
        lambda scene: edits.scale_group(scene, name, group, first, factor, workspace.pushing),
    )


def _lengthen(frames: int, window: Window) -> None:
    scene, selection = window.workspace.scene, window.workspace.selection
    first, last = group_span(scene[selection.track_id.name], selection.group)
    _scale(window, 1 + frames / scene.fps / (last - first))


def _ask_scale(window: Window) -> None:
    dialog = FormDialog(window, "Scale Keys in Time", "Scale", 240)
    length = dialog.number("Length", "%", 100, 0.5)
    dialog.accepted.connect(lambda: _scale(window, length.value / 100))
    dialog.open()
    length.setFocus()


def _switch_graph(window: Window) -> None:
    docks = window.docks
    docks.reveal(docks.plots if docks.graph_editor.isVisible() else docks.graph_editor)
    if docks.graph_editor.isVisible():
        docks.graph_editor.view.setFocus()


def _frame_keys(window: Window) -> None:
    if span := selected_span(window.workspace):
        window.workspace.clock.frame(*span)


GRAPH_EDITOR = Action(
    "motion.graph_editor",
    "Grap&h Editor",
    _switch_graph,
    ["G"],
    tip="Edit the values of a track as curves, in place of the plots",
    # Commands are made before the docks are.
    checked=lambda w: hasattr(w, "docks") and w.docks.graph_editor.isVisible(),
)
PING_PONG = Action(
    "motion.ping_pong",
    "Ping-P&ong",
    lambda w: w.workspace.clock.set_bouncing(not w.workspace.clock.bouncing),
    ["Shift+L"],
    "swap-horizontal",
    "Ping-pong: play there and back",
    checked=lambda w: w.workspace.clock.bouncing,
)
SPEED = Menu(
    "Playback Spee&d",
    (
        Action("speed.faster", "&Faster", partial(_step_speed, 1), ["Shift+Up"]),
        Action("speed.slower", "&Slower", partial(_step_speed, -1), ["Shift+Down"]),
        None,
        *(
            Action(
                f"speed.{speed:g}",
                f"{speed:g}× Speed",
                partial(_set_speed, speed),
                checked=partial(_plays_at, speed),
            )
            for speed in SPEEDS
        ),
    ),
)
RANGE = (
    Action("range.start", "&Start the Range Here", partial(_end_range_here, 0), ["["]),
    Action("range.stop", "&End the Range Here", partial(_end_range_here, 1), ["]"]),
    Action(
        "range.keys", "Range of the Se&lected Keys", _play_selection, ["P"], enabled=_spans_time
    ),
    Action(
        "range.clear",
        "&Clear the Range",
        lambda w: w.workspace.clock.set_range(),
        ["Alt+Shift+R"],
        enabled=lambda w: w.workspace.clock.has_range,
    ),
)
PLAY_RANGE = Menu("Play Ran&ge", RANGE)
PUSH = Action(
    "keys.push",
    "&Push Later Keys",
    _toggle_pushing,
    ["Shift+P"],
    "transfer-right",
    "Keys that move in time push all later ones along",
    checked=lambda w: w.workspace.pushing,
)
KEYS = Menu(
    "Ad&just Keys in Time",
    (
        Action(
            "keys.earlier", "A Frame &Earlier", partial(_nudge, -1), ["Alt+Left"], enabled=_has_keys
        ),
        Action(
            "keys.later", "A Frame &Later", partial(_nudge, 1), ["Alt+Right"], enabled=_has_keys
        ),
        None,
        Action(
            "keys.longer", "A Frame L&onger", partial(_lengthen, 1), ["Alt+Up"], enabled=_spans_time
        ),
        Action(
            "keys.shorter",
            "A Frame S&horter",
            partial(_lengthen, -1),
            ["Alt+Down"],
            enabled=_spans_time,
        ),
        Action("keys.scale", "&Scale in Time…", _ask_scale, ["Alt+S"], enabled=_spans_time),
        PUSH,
        None,
        Action(
            "keys.frame", "&Zoom to the Selected Keys", _frame_keys, ["Alt+Z"], enabled=_spans_time
        ),
        Action(
            "keys.before",
            "Select Keys &up to the Playhead",
            partial(_select_beyond, -1),
            ["Ctrl+["],
            enabled=has_object,
        ),
        Action(
            "keys.after",
            "Select Keys &from the Playhead On",
            partial(_select_beyond, 1),
            ["Ctrl+]"],
            enabled=has_object,
        ),
    ),
)
