"""Commands that play the scene, move the playhead, and choose the speed and the range of play."""

from functools import partial

from ...model import Scene, edits
from ...model.edits.markers import move_range_end
from ..panels.timeline.group_drags import selected_span
from ..state.clock import SPEEDS
from .context import Context
from .key_timing import keys_span_time
from .record import Action, Menu

_START, _END = 0, 1  # the two ends of the play range


def _play_or_pause(context: Context) -> None:
    if context.clock.playing:
        context.clock.pause()
    elif context.workspace.evaluator.duration > 0:
        context.clock.play()
    else:
        reason = "there is nothing to play: set a duration, or a key at a later time"
        context.workspace.refused.emit(reason)


def _go_to(end: int, context: Context) -> None:
    context.clock.jump_to(context.clock.range[end])


def _to_key(direction: int, context: Context) -> None:
    obj, clock = context.workspace.played, context.clock
    if obj and (time := obj.key_beyond(clock.time, direction)) is not None:
        clock.jump_to(time)


def _set_speed(speed: float, context: Context) -> None:
    context.clock.set_speed(speed)
    context.workspace.status_message.emit(f"Playback at {speed:g}× speed")


def _speed(speed: float) -> Action:
    run, text = partial(_set_speed, speed), f"{speed:g}× Speed"
    return Action(f"speed.{speed:g}", text, run, checked=lambda c: c.clock.speed == speed)


def _step_speed(direction: int, context: Context) -> None:
    now = context.clock.speed
    beyond = (speed for speed in SPEEDS[::direction] if (speed - now) * direction > 0)
    _set_speed(next(beyond, now), context)


def _move_range_end(end: int, context: Context) -> None:
    """Put one end of the range at the playhead. Passing the other end starts a new range."""
    time, (start, stop) = context.clock.time, context.clock.range
    passed = time <= start if end == _END else time >= stop

    def edit(scene: Scene) -> Scene:
        return move_range_end(edits.set_play_range(scene) if passed else scene, end, time)

    context.workspace.apply("Set play range", edit)


def _range_of_keys(context: Context) -> None:
    if span := selected_span(context.workspace):
        context.workspace.apply("Set play range", lambda scene: edits.set_play_range(scene, *span))


PLAY = Action(
    "motion.play",
    "&Play",
    _play_or_pause,
    ["Space"],
    tip="Play or pause",
    live_text=lambda c: "&Pause" if c.clock.playing else "&Play",
    live_icon=lambda c: "pause" if c.clock.playing else "play",
)
START = Action(
    "motion.start", "Go to the &Start", partial(_go_to, _START), ["Shift+Left"], "skip-previous"
)
END = Action("motion.end", "Go to the &End", partial(_go_to, _END), ["Shift+Right"], "skip-next")
BACK = Action(
    "motion.back", "Previous &Frame", lambda c: c.clock.step(-1), ["Left"], "chevron-left"
)
FORTH = Action("motion.forth", "&Next Frame", lambda c: c.clock.step(1), ["Right"], "chevron-right")
PREVIOUS_KEY = Action(
    "motion.previous_key", "Pre&vious Key", partial(_to_key, -1), ["Down"], "arrow-collapse-left"
)
NEXT_KEY = Action(
    "motion.next_key", "Next &Key", partial(_to_key, 1), ["Up"], "arrow-collapse-right"
)
REPEAT = Action(
    "motion.repeat",
    "&Loop Playback",
    lambda c: c.clock.set_looping(not c.clock.looping),
    ["Alt+L"],
    "repeat",
    checked=lambda c: c.clock.looping,
)
PING_PONG = Action(
    "motion.ping_pong",
    "Ping-P&ong",
    lambda c: c.clock.set_bouncing(not c.clock.bouncing),
    ["Shift+L"],
    "swap-horizontal",
    "Ping-pong: play there and back",
    checked=lambda c: c.clock.bouncing,
)
_SPEEDS = (
    Action("speed.faster", "&Faster", partial(_step_speed, 1), ["Shift+Up"]),
    Action("speed.slower", "&Slower", partial(_step_speed, -1), ["Shift+Down"]),
    None,
    *map(_speed, SPEEDS),
)
RANGE = (
    Action("range.start", "&Start the Range Here", partial(_move_range_end, _START), ["["]),
    Action("range.stop", "&End the Range Here", partial(_move_range_end, _END), ["]"]),
    Action(
        "range.keys", "Range of the Se&lected Keys", _range_of_keys, ["P"], enabled=keys_span_time
    ),
    Action(
        "range.clear",
        "&Clear the Range",
        lambda c: c.workspace.apply("Clear play range", edits.set_play_range),
        ["Alt+Shift+R"],
        enabled=lambda c: c.clock.has_range,
    ),
)
TRANSPORT = (START, BACK, PLAY, FORTH, END, REPEAT)
ENTRIES = (
    *(PLAY, REPEAT, PING_PONG, Menu("Playback Spee&d", _SPEEDS), Menu("Play Ran&ge", RANGE), None),
    *(START, END, BACK, FORTH, PREVIOUS_KEY, NEXT_KEY),
)
