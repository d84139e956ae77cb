"""Sampling and building splines, beside SciPy and numpy-quaternion."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from inputs import NAME, random_keys, scene_of
from measuring import Cost, Process, Settings, call, race
from peers import NUMPY_QUATERNION, SCIPY, has_numpy_quaternion
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation, RotationSpline
from tables import RIVALRY, print_heading, print_rivalry

from weldline.model import QuaternionSpline
from weldline.model.arrays import Array

SAMPLES = 1_000_000
KEY_COUNTS = (10, 1_000, 100_000)
SINGLE_POSES = 1_000
Rivals = tuple[Callable[[], object], Callable[[], object]]


@dataclass(frozen=True)
class Row:
    work: str
    prepare: Callable[[], Rivals]
    target: float | None
    peer: str = SCIPY
    repeats: int = 1


def run(settings: Settings) -> None:
    has_quaternion = has_numpy_quaternion()
    print_heading("Evaluation", *RIVALRY)
    for row in _rows():
        if settings.wants(row.work) and (row.peer == SCIPY or has_quaternion):
            runners = [call(work, settings, row.repeats) for work in row.prepare()]
            ours, theirs = race(runners, settings.rounds)
            print_rivalry(row.work, ours, row.peer, theirs, row.target)
    if settings.wants(work := "The first 1,000,000 poses of a new process, 1,000 keys"):
        runners = [partial(_first_call, who, settings) for who in ("weldline", "scipy")]
        ours, theirs = race(runners, settings.rounds)
        print_rivalry(work, ours, SCIPY, theirs, 12)


def _first_call(who: str, settings: Settings) -> Cost:
    script = Path(__file__).resolve().with_name("first_poses.py")
    (process := Process([sys.executable, script, who, 1_000], settings))()
    return Cost(float(process.output))


def _rows() -> Iterator[Row]:
    for order, target in (("sorted", 12), ("shuffled", 4)):
        for keys in (10, 1_000, 5_000, 30_000, 100_000, 1_000_000):
            work = f"Poses at 1,000,000 {order} times, {keys:,} keys"
            yield Row(work, partial(pose_rivals, keys, order == "shuffled"), target)
    for keys in KEY_COUNTS:
        work = f"Angular velocity and acceleration at 1,000,000 times, {keys:,} keys"
        yield Row(work, partial(_rates, keys), 3)
    for keys in KEY_COUNTS:
        yield Row(f"One pose, {keys:,} keys", partial(_single, keys), 1, repeats=SINGLE_POSES)
    for keys in KEY_COUNTS:
        work = f"Build a rotation spline of {keys:,} keys and sample it once"
        yield Row(work, partial(_build, keys), {10: 1, 100_000: 4}.get(keys))
    for mode in ("linear", "squad"):
        work = f"Build `{mode}` rotation of 1,000 keys and sample 1,000,000 times"
        yield Row(work, partial(_classic, mode, 1_000), None, NUMPY_QUATERNION)


def _times(key_times: Array, count: int = SAMPLES, shuffled: bool = False) -> Array:
    times = np.linspace(key_times[0], key_times[-1], count)
    return np.random.default_rng(0).permutation(times) if shuffled else times


def _rotation_spline(times: Array, quaternions: Array) -> RotationSpline:
    return RotationSpline(times, Rotation.from_quat(quaternions, scalar_first=True))


def _posers(keys: int) -> tuple[Array, Callable[..., object], Callable[..., object]]:
    times, positions, quaternions = random_keys(keys)
    scene = scene_of(times, positions, quaternions)
    scene.pose(NAME, 0.0)  # It is built on first use, and SciPy's at once.
    path, spin = CubicSpline(times, positions), _rotation_spline(times, quaternions)
    return times, partial(scene.pose, NAME), lambda t: (path(t), spin(t).as_quat())


def pose_rivals(keys: int, shuffled: bool) -> Rivals:
    times, ours, theirs = _posers(keys)
    t = _times(times, shuffled=shuffled)
    return partial(ours, t), partial(theirs, t)


def _single(keys: int) -> Rivals:
    times, ours, theirs = _posers(keys)
    moments = _times(times, SINGLE_POSES, shuffled=True).tolist()

    def one_by_one(pose: Callable[[float], object]) -> None:
        for t in moments:
            pose(t)

    return partial(one_by_one, ours), partial(one_by_one, theirs)


def _rates(keys: int) -> Rivals:
    times, _, quaternions = random_keys(keys)
    ours, theirs = (
        QuaternionSpline.through(times, quaternions),
        _rotation_spline(times, quaternions),
    )
    t = _times(times)
    return lambda: (ours(t, 1), ours(t, 2)), lambda: (theirs(t, 1), theirs(t, 2))


def _build(keys: int) -> Rivals:
    times, _, quaternions = random_keys(keys)
    t = float(times.mean())
    return (
        lambda: QuaternionSpline.through(times, quaternions)(t),
        lambda: _rotation_spline(times, quaternions)(t).as_quat(),
    )


def _classic(mode: str, keys: int) -> Rivals:
    """numpy-quaternion has no spline to keep, so both sides start from the keys."""
    import quaternion

    times, _, quaternions = random_keys(keys)
    t, rotors = _times(times), quaternion.from_float_array(quaternions)

    def slerp() -> object:
        piece = np.minimum(times.searchsorted(t, "right"), keys - 1) - 1
        share = (t - times[piece]) / np.diff(times)[piece]
        return np.slerp_vectorized(rotors[piece], rotors[piece + 1], share)

    theirs = slerp if mode == "linear" else partial(quaternion.squad, rotors, times, t)
    return lambda: QuaternionSpline.through(times, quaternions, mode)(t), theirs
