"""Remake the Chase example: its scene, and the drum loop that it is cut to."""

import wave
from pathlib import Path

import numpy as np

from weldline.model import Aim, QuaternionSpline, Rest, Scene, SceneObject, edits, quaternion
from weldline.model.arrays import Array
from weldline.model.edits import presets
from weldline.model.formats import weld

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "examples"
BEAT, BEATS, RATE = 0.5, 16, 8000  # seconds, their count, and samples a second
SECONDS = BEAT * BEATS
BASS_NOTES = 110.0, 110.0, 130.81, 98.0  # hertz, one for each bar


def drum_loop() -> Array:
    """A kick and a bass note on every beat, and a snare on every second one."""
    random, t = np.random.default_rng(15), np.arange(round(BEAT * RATE)) / RATE
    kick = np.sin(2 * np.pi * (55 * t + 3 * (1 - np.exp(-35 * t)))) * np.exp(-16 * t)
    beats = []
    for beat in range(BEATS):
        snare = random.uniform(-1, 1, len(t)) * np.exp(-26 * t) * (beat % 2)
        bass = np.tanh(2 * np.sin(2 * np.pi * BASS_NOTES[beat // 4] * t)) * (1 - t / BEAT) ** 2
        beats.append(0.45 * kick + 0.25 * snare + 0.2 * bass)
    return np.concatenate(beats)


def write_sound(path: Path) -> None:
    """Write the loop as a mono WAV file."""
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((drum_loop() * (2**15 - 1)).astype("<i2").tobytes())


def chase(sound: Path) -> Scene:
    """A leader on a banked loop, its follower, a tumbling cube and two cameras."""
    wing, upright = (1.1, 0.16, 1.5), quaternion.IDENTITY
    turns = [(0, 4 * np.pi / 2**0.5, 4 * np.pi / 2**0.5)]
    tumble = QuaternionSpline.turning([0, SECONDS], upright, turns, "linear", loop=True)
    floor = Rest(scale=(26, 1, 18), colour=(0.36, 0.38, 0.42))
    pillar = Rest((-4.5, 2, 0), scale=(1, 4, 1), colour=(0.72, 0.55, 0.43))
    objects = (
        SceneObject("Leader", kind="box", rest=Rest(scale=wing, colour=(1, 0.55, 0.2))),
        SceneObject("Follower", kind="box", rest=Rest(scale=wing, colour=(0.3, 0.65, 1))),
        SceneObject("Tumbler", rotation=tumble, rest=Rest((4.5, 2.2, 0), scale=(1.3,) * 3)),
        SceneObject("Pillar", kind="cylinder", rest=pillar),
        SceneObject("Floor", kind="plane", rest=floor),
        SceneObject("Wide", kind="camera", rest=Rest((1, 5, 15)), aim=Aim(point=(0, 1.8, 0))),
        SceneObject("Chase", kind="camera"),
    )
    scene = presets.figure_of_eight(
        Scene(objects), "Leader", (0, 2.4, 0), 16, 7, SECONDS, gap=1.6, look="path"
    )
    scene = edits.set_aim(scene, "Leader", Aim(banking=0.8))
    scene = edits.follow(scene, "Follower", "Leader", 0.5)
    scene = edits.follow(scene, "Chase", "Leader", 1.1, (0, 1.6, 0), turns=False)
    scene = edits.look_at(scene, "Chase", Aim(target="Leader"))
    scene = edits.set_focal_length(edits.set_focal_length(scene, "Wide", 24), "Chase", 20)
    return edits.cut_on_markers(edits.mark_beats(edits.set_sound(scene, sound)), every=4)


if __name__ == "__main__":
    write_sound(FOLDER / "chase.wav")
    (FOLDER / "chase.weld").write_bytes(weld.encode(chase(FOLDER / "chase.wav"), FOLDER))
