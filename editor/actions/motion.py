"""The Motion menu: playback."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...model import edits
from .fit import FIT_KEYS
from .record import Action, Menu
from .repair import REPAIRS
from .timeline import GRAPH_EDITOR, KEYS, PING_PONG, PLAY_RANGE, SPEED
from .timing import LAYERS

if TYPE_CHECKING:
    from ..window import Window


def _play_or_pause(window: Window) -> None:
    workspace = window.workspace
    if workspace.clock.playing:
        workspace.clock.pause()
    elif workspace.evaluator.duration > 0:
        workspace.clock.play()
    else:
        workspace.refused.emit("there is nothing to play: set a duration, or a key at a later time")


def _go_to(window: Window, time: float) -> None:
    window.workspace.clock.go_to(time)
    window.workspace.clock.keep_in_sight()


def _jump(direction: int, window: Window) -> None:
    holder = window.workspace.played
    time = holder.key_beyond(window.workspace.clock.time, direction) if holder else None
    if time is not None:
        _go_to(window, time)


PLAY = Action(
    "motion.play",
    "&Play",
    _play_or_pause,
    ["Space"],
    tip="Play or pause",
    live_text=lambda w: "&Pause" if w.workspace.clock.playing else "&Play",
    live_icon=lambda w: "pause" if w.workspace.clock.playing else "play",
)
START = Action(
    "motion.start",
    "Go to the &Start",
    lambda w: _go_to(w, w.workspace.clock.range[0]),
    ["Shift+Left"],
    "skip-previous",
)
END = Action(
    "motion.end",
    "Go to the &End",
    lambda w: _go_to(w, w.workspace.clock.range[1]),
    ["Shift+Right"],
    "skip-next",
)
BACK = Action(
    "motion.back", "Previous &Frame", lambda w: w.workspace.clock.step(-1), ["Left"], "chevron-left"
)
FORTH = Action(
    "motion.forth", "&Next Frame", lambda w: w.workspace.clock.step(1), ["Right"], "chevron-right"
)
PREVIOUS_KEY = Action(
    "motion.previous_key", "Pre&vious Key", partial(_jump, -1), ["Down"], "arrow-collapse-left"
)
NEXT_KEY = Action("motion.next_key", "Next &Key", partial(_jump, 1), ["Up"], "arrow-collapse-right")
REPEAT = Action(
    "motion.repeat",
    "&Loop Playback",
    lambda w: w.workspace.clock.set_looping(not w.workspace.clock.looping),
    ["Alt+L"],
    "repeat",
    checked=lambda w: w.workspace.clock.looping,
)
FIT_DURATION = Action(
    "motion.fit_duration",
    "End at the Last Ke&y",
    lambda w: w.workspace.apply("Set duration", partial(edits.set_duration, seconds=None)),
    enabled=lambda w: w.workspace.scene.end is not None,
)
MOTION = Menu(
    "&Motion",
    (
        PLAY,
        REPEAT,
        PING_PONG,
        SPEED,
        PLAY_RANGE,
        None,
        START,
        END,
        BACK,
        FORTH,
        PREVIOUS_KEY,
        NEXT_KEY,
        None,
        GRAPH_EDITOR,
        KEYS,
        FIT_DURATION,
        None,
        FIT_KEYS,
        *LAYERS,
        None,
        *REPAIRS,
    ),
)
