"""Make the example of a shaky handheld move. It is made up, and the same on every run."""

from pathlib import Path

import numpy as np

from weldline.model import QuaternionSpline, Rest, Scene, SceneObject, Spline, save
from weldline.model.rotation import quaternion

EXAMPLE = Path(__file__).resolve().parents[1] / "resources/examples/shaky-handheld.weld"
SUBJECT = (0.0, 0.5, 0.0)
SECONDS, RATE, SEED = 8, 60, 14


def shaky_handheld() -> Scene:
    """Someone walks round a cube with a camera, and a tracker records that imperfectly."""
    random = np.random.default_rng(SEED)
    times = np.arange(SECONDS * RATE + 1) / RATE

    def wobble(size: float, lowest: float, highest: float) -> np.ndarray:
        """Six waves on each axis, at frequencies in hertz between two bounds."""
        frequencies, phases = random.uniform(lowest, highest, (6, 3)), random.random((6, 3))
        waves = np.sin(2 * np.pi * (frequencies * times[:, None, None] + phases))
        return size * waves.sum(axis=1) / np.sqrt(3)

    angles = np.radians(-50 + 130 * times / SECONDS)
    walk = np.column_stack([3 * np.sin(angles), 1.2 + 0.05 * times, 3 * np.cos(angles)])
    sway, tremor = wobble(0.02, 0.8, 2.2), wobble(0.0004, 8, 11)
    positions = walk + sway + tremor + random.normal(0, 0.003, walk.shape)
    positions[[70, 205, 390]] += random.normal(0, 0.15, (3, 3))  # The tracker's glitches.
    turns = np.radians(
        wobble(0.7, 0.8, 2.2) + wobble(0.03, 8, 11) + random.normal(0, 0.1, walk.shape)
    )
    rotations = quaternion.looking(SUBJECT - walk, (0, 1, 0))
    rotations = quaternion.multiply(rotations, quaternion.from_turn(turns))
    seen = (times < 4.6) | (times > 4.9)  # It loses sight of the camera for a moment.
    camera = SceneObject(
        "Camera",
        Spline.through(times[seen], positions[seen].round(4), "linear"),
        QuaternionSpline.through(times[seen], rotations[seen].round(5), "linear"),
        kind="camera",
    )
    return Scene((camera, SceneObject("Subject", rest=Rest(position=SUBJECT))), fps=RATE)


if __name__ == "__main__":
    save(shaky_handheld(), EXAMPLE)
