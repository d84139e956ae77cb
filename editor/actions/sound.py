"""Commands for the sound track."""

from collections.abc import Callable
from functools import partial

from ...model import Scene, edits
from ..state.sound_player import DELAYS_MS
from ..wording import counted
from .context import Context
from .record import Action, Menu


def _mark_beats(context: Context) -> None:
    before = len(context.scene.markers)
    if context.workspace.apply("Mark beats", edits.mark_beats):
        added = counted(len(context.scene.markers) - before, "marker")
        context.workspace.status_message.emit(f"Added {added} on the beats")


def _start_here(context: Context) -> None:
    context.workspace.apply("Move sound", partial(edits.move_sound, start=context.clock.time))


def _at_own_speed(scene: Scene) -> Scene:
    assert scene.sound is not None
    return edits.move_sound(scene, scene.sound.start, 1.0)


def _applying(label: str, edit: Callable[[Scene], Scene]) -> Callable[[Context], object]:
    return lambda context: context.workspace.apply(label, edit)


def _delay(milliseconds: int) -> Action:
    return Action(
        "",
        f"{milliseconds} ms",
        lambda c: c.workspace.sound_player.set_delay(milliseconds),
        checked=lambda c: c.workspace.sound_player.delay_ms == milliseconds,
    )


_for_sound = partial(Action, enabled=lambda c: c.workspace.sound_player.audio)
SOUND = (
    Action(
        "sound.choose",
        "&Choose a Sound…",
        lambda c: c.transfers.choose_sound(),
        icon="music-note",
        tip="A WAV, FLAC, MP3 or Ogg file to play with the scene",
    ),
    _for_sound("sound.beats", "Mark the &Beats", _mark_beats, tip="Put a marker on each beat"),
    _for_sound("sound.start", "&Start the Sound at the Playhead", _start_here),
    _for_sound(
        "sound.end",
        "&End the Scene with the Sound",
        _applying("Set duration", edits.end_with_sound),
    ),
    Action(
        "sound.own_speed",
        "Play the Sound at Its &Own Speed",
        _applying("Set sound speed", _at_own_speed),
        tip="Stretching the whole scene stretches the sound too",
        enabled=lambda c: c.scene.sound and c.scene.sound.speed != 1,
    ),
    _for_sound(
        "sound.mute",
        "&Mute",
        lambda c: c.workspace.sound_player.set_muted(not c.workspace.sound_player.muted),
        checked=lambda c: c.workspace.sound_player.muted,
    ),
    Menu("&Delay of Wireless Loudspeakers", lambda _: tuple(map(_delay, DELAYS_MS))),
    Action(
        "sound.remove",
        "&Remove the Sound",
        _applying("Remove sound", partial(edits.set_sound, file=None)),
        enabled=lambda c: c.scene.sound,
    ),
)
SOUND_MENU = Menu("So&und", SOUND)
