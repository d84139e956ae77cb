"""Seeded inputs, the same for Weldline and for its peers."""

import numpy as np

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, quaternion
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


def scene_of(times: Array, positions: Array, quaternions: Array, mode: str = "auto") -> Scene:
    path = Spline.through(times, positions, mode)
    return Scene([SceneObject(NAME, path, QuaternionSpline.through(times, quaternions, mode))])
