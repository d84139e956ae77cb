"""Edits to the sound track."""

import os
from dataclasses import replace

from ..audio.beats import beat_times
from ..audio.decoding import load_audio
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.markers import Marker
from ..scene.sound import Sound
from .markers import add_markers


def set_sound(scene: Scene, file: str | os.PathLike[str] | None, start: float = 0.0) -> Scene:
    """Link a WAV, FLAC, MP3 or Ogg Vorbis file, to play from `start`. None removes the sound."""
    if file is None:
        return scene.changed(sound=None)
    if not isinstance(file, str | os.PathLike):
        raise WeldlineError(f"this {type(file).__name__} cannot be a file's name")
    sound = Sound(os.path.abspath(file), start)  # noqa: PTH100 (it also takes out "..")
    load_audio(sound.path)
    return scene.changed(sound=sound)


def move_sound(scene: Scene, start: float, speed: float | None = None) -> Scene:
    """Make the sound start at another time, and perhaps play at another speed."""
    sound = _sound_of(scene)
    speed = sound.speed if speed is None else speed
    return scene.changed(sound=replace(sound, start=start, speed=speed))


def mark_beats(scene: Scene) -> Scene:
    """Add a marker on each beat of the sound, from the scene's start on."""
    sound = _sound_of(scene)
    times = sound.scene_times(beat_times(load_audio(sound.path)))
    if not len(times := times[times >= scene.start]):
        raise WeldlineError("the sound has no beats")
    return add_markers(scene, *map(Marker, times.round(9).tolist()))


def end_with_sound(scene: Scene) -> Scene:
    """Make the scene last until its sound ends. No key moves."""
    sound = _sound_of(scene)
    return scene.changed(end=sound.start + load_audio(sound.path).duration / sound.speed)


def _sound_of(scene: Scene) -> Sound:
    if scene.sound is None:
        raise WeldlineError("the scene has no sound")
    return scene.sound
