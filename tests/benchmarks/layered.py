"""Poses of a child, a timed object and an aimed one, beside SciPy and beside a plain object."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from inputs import NAME, random_keys, scene_of
from measuring import Settings, call, race
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline
from tables import RIVALRY, print_heading, print_rivalry

from weldline.model import Aim, Scene, SceneObject, Spline, Timing
from weldline.model.arrays import Array

KEYS, SAMPLES, SINGLE_POSES = 1_000, 1_000_000, 1_000
PLAIN = "A plain object"
CASES = {
    "Child": "a child of a moving parent",
    "Timed": "an object at constant speed",
    "Aimed": "an object aimed at such a child",
}


def run(settings: Settings) -> None:
    print_heading("Layered motion", *RIVALRY)
    scene = _scene()
    times = np.linspace(0, scene.stop, SAMPLES)
    moments = np.random.default_rng(0).uniform(0, scene.stop, SINGLE_POSES).tolist()

    def one_by_one(name: str) -> None:
        for moment in moments:
            scene.pose(name, moment)

    for name, case in CASES.items():
        if settings.wants(work := f"1,000,000 poses of {case}"):
            peer, theirs, target = PLAIN, partial(scene.pose, NAME, times), 1 / 4
            if name == "Child":
                peer, theirs, target = "SciPy", partial(_child_in_scipy(scene), times), 12
            runners = [call(each, settings) for each in (partial(scene.pose, name, times), theirs)]
            ours, rival = race(runners, settings.rounds)
            print_rivalry(work, ours, peer, rival, target)
    for name, case in CASES.items():
        if settings.wants(work := f"One pose of {case}"):
            runners = [call(partial(one_by_one, x), settings, SINGLE_POSES) for x in (name, NAME)]
            ours, rival = race(runners, settings.rounds)
            print_rivalry(work, ours, PLAIN, rival, 1 / 6)


def _scene() -> Scene:
    times, positions, quaternions = random_keys(KEYS)
    plain = scene_of(times, positions, quaternions)[NAME]
    other = scene_of(times, positions[::-1], quaternions[::-1])[NAME]
    child = replace(other, name="Child", parent=NAME)
    timed = replace(plain, name="Timed", timing=Timing("constant"))
    beside = Spline.through(times, positions + np.array([100, 0, 0]))
    return Scene([plain, child, timed, SceneObject("Aimed", beside, aim=Aim("Child"))])


def _child_in_scipy(scene: Scene) -> Callable[[Array], object]:
    def splines(obj: SceneObject) -> tuple[CubicSpline, RotationSpline]:
        times, keys = obj.position.times, Rotation.from_quat(obj.rotation.values, scalar_first=True)
        return CubicSpline(times, obj.position.values), RotationSpline(times, keys)

    (path, spin), (own_path, own_spin) = splines(scene[NAME]), splines(scene["Child"])

    def pose(times: Array) -> object:
        turn = spin(times)
        return path(times) + turn.apply(own_path(times)), (turn * own_spin(times)).as_quat()

    return pose
