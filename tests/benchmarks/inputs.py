"""Seeded inputs, the same for Weldline and for its peers."""

import numpy as np

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, euler, quaternion
from weldline.model.arrays import Array

NAME = "Cube"


def random_keys(count: int) -> tuple[Array, Array, Array]:
    """Uneven times, a random walk, and orientations up to a half turn apart."""
    random = np.random.default_rng(count)
    times = np.cumsum(random.uniform(0.5, 1.5, count))
    positions = np.cumsum(random.normal(size=(count, 3)), axis=0)
    turns = random.normal(scale=0.5, size=(count - 1, 3))
    times -= times[0]
    return times, positions, QuaternionSpline.turning(times, quaternion.IDENTITY, turns).values


def smooth_move(count: int, fps: float = 30) -> tuple[Array, Array, Array]:
    """A wandering flight with a key on each frame, as a recording or a baked clip has."""
    t = np.arange(count) / fps
    u, sin = t / 7, np.sin
    path = [
        5 * sin(0.31 * u) + sin(1.1 * u),
        4 * np.cos(0.23 * u) + 0.5 * sin(1.7 * u),
        2 + sin(0.5 * u),
    ]
    angles = [0.4 * u + 0.5 * sin(0.7 * u), 0.6 * sin(0.45 * u), 0.3 * sin(0.9 * u)]
    return t, np.column_stack(path), euler.from_euler(np.column_stack(angles), "zyx")


def scene_of(times: Array, positions: Array, quaternions: Array, mode: str = "auto") -> Scene:
    path = Spline.through(times, positions, mode)
    return Scene([SceneObject(NAME, path, QuaternionSpline.through(times, quaternions, mode))])
