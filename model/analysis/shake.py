"""Shake: a sustained acceleration at frequencies above those of deliberate motion.

The acceleration goes through a high-pass filter, a windowed sinc. Its median size over a second is
that second's shake. A median ignores the odd jolt or bounce, which is another kind of problem.
"""

from collections.abc import Callable
from functools import cache
from math import radians
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, ratio
from ..curves.segments import by_segment
from ..curves.spline import is_polyline
from ..curves.track import Track, incremental
from ..evaluation.scene import Scene
from ..scene.channels import Channel
from ..scene.objects import TrackId
from .channel_motion import ChannelMotion
from .continuity import Smoothness
from .problem import Problem, ProblemType

# In hertz. People move by intent at up to about 4, and their hands tremble at 8 to 12.
SHAKE_FREQUENCY = 6.0
# Empirical: twice what a handheld camera's own motion has, once the noise is gone.
LIMITS: dict[Channel, float] = {"position": 1.0, "rotation": radians(400)}
# The filter lets a little of a slow acceleration through, so shake must be this share of the whole.
_LEAST_SHARE = 0.3
_JOLT = 3.0  # times the median acceleration. Noise is seldom more
_WINDOW, _MARGIN = 1.0, 0.25  # seconds: what is judged at once, and the filter's reach beyond it
_FEWEST_KEYS = 10  # in a window. Fewer cannot go to and fro quickly enough
# Shake at its limit has a jerk of 38 times the limit a second. A third of that is too little, and
# so is jerk in only this many segments of a window.
_LEAST_JERK, _FEWEST_RESTLESS = 12, 6
# Of a long track, only the windows with the most restless keys are sampled.
_MOST_WINDOWS = 64
_RATES = np.array([120, 360])  # samples a second, for sparse and for dense keys


class MeasuredShake(NamedTuple):
    """The worst second of some shake, and when the shake begins and ends."""

    time: float
    size: float
    span: tuple[float, float]


def shake_of(scene: Scene, which: TrackId) -> list[Problem]:
    """The shake of a position's or a rotation's keys through their timing, as at most one row.

    What a constraint adds is meant. The lines of a raw recording have kinks instead.
    """
    track = scene[which.name].track(which.channel)
    if track is None or (len(track) < _FEWEST_KEYS and not track.loop):
        return []
    obj = scene.played(which.name)
    sparse = not obj.warp and track.shortest_duration * (_FEWEST_KEYS - 1) > _WINDOW
    if not track.loop and (sparse or not _crowded(obj.key_times(which.channel)).any()):
        return []
    motion = ChannelMotion(scene, which)
    # Most tracks have too little jerk to shake, which their keys show at once.
    if not (motion.layered or motion.obj.parent or track.loop or track.retimed):
        restless = track.times[:-1][_jerks(track) > _LEAST_JERK * LIMITS[which.channel]]
        if not (restless[_FEWEST_RESTLESS:] - restless[:-_FEWEST_RESTLESS] <= _WINDOW).any():
            return []
    if track.cached(_is_exempt):
        return []
    times, values = motion.key_times, track.values
    if times[0] > times[-1]:
        times, values = times[::-1], values[::-1]
    if track.loop and 1e-3 < (lap := times[-1] - times[0]) < 2 * _WINDOW:
        laps = int(np.ceil(2 * _WINDOW / lap))
        times = (times[:-1] + lap * np.arange(laps)[:, None]).ravel()
        values = np.tile(values[:-1], (laps, 1))
    elif (shown := times.searchsorted(scene.stop, "right") + 1) < len(times):
        times, values = times[:shown], values[:shown]

    def velocity(moments: Array) -> Array:
        rate = motion.keyed_jet(moments)[1]
        if which.channel == "position" and motion.obj.parent:
            return rate @ motion.obj.parent_transform(times[len(times) // 2]).matrix.T
        return rate

    if (found := shakes(velocity, times, LIMITS[which.channel], values)) is None:
        return []
    cause = which, np.arange(len(track))
    return [Problem(which, ProblemType.SHAKE, *found[:2], Smoothness.C2, found.span, cause=cause)]


@incremental("segment")
def _jerks(track: Track) -> Array:
    """Roughly each segment's jerk, from how far its ends are from sharing one parabola."""
    (v0, a0), (v1, a1) = by_segment(track.derivatives.rates).transpose(1, 2, 0, 3)
    spans = track.durations[:, None]
    bulges = 12 * (track.chords / spans - (v0 + v1) / 2) / spans
    changes = (v1 - v0) / spans
    return (lengths(bulges) + lengths(a0 - changes) + lengths(a1 - changes)) / track.durations


def _crowded(keys: Array) -> Flags:
    """Which of some times in order start a window that has enough keys to shake."""
    return np.abs(keys[_FEWEST_KEYS - 1 :] - keys[: 1 - _FEWEST_KEYS]) <= _WINDOW


def _is_exempt(track: Track) -> bool:
    return bool(track.intended.all()) or is_polyline(track)


def shakes(
    velocity: Callable[[Array], Array], keys: Array, limit: float, values: Array | None = None
) -> MeasuredShake | None:
    """The shake over a limit of a motion with keys at some times, or None if there is none.

    With the `values` of the keys, a long motion is only looked at where it is most likely to shake.
    """
    crowded = _crowded(keys)
    if not crowded.any():
        return None
    halves = np.floor((keys[: len(crowded)][crowded] - keys[0]) * 2 / _WINDOW)
    starts = keys[0] + halves[np.append(True, np.diff(halves) > 0)] * _WINDOW / 2
    starts = np.minimum(starts, max(keys[-1] - _WINDOW, keys[0]))
    firsts, ends = keys.searchsorted(starts), keys.searchsorted(starts + _WINDOW)
    if values is not None and len(starts) > _MOST_WINDOWS:
        chosen: Indices = np.sort(
            np.argsort(-_restlessness(keys, values, firsts, ends))[:_MOST_WINDOWS]
        )
        starts = starts.take(chosen)
    rate = int(_RATES[int((ends - firsts).max() > _RATES[0] * _WINDOW / 2)])
    batches = np.array_split(starts, 1 + len(starts) // (4 * _MOST_WINDOWS))
    sizes = np.concatenate([_sizes(velocity, each, rate, keys[[0, -1]]) for each in batches])
    if not len(over := starts[sizes > limit]):
        return None
    span = float(over[0]), float(min(over[-1] + _WINDOW, keys[-1]))
    return MeasuredShake(
        min(float(starts[sizes.argmax()]) + _WINDOW / 2, span[1]), float(sizes.max()), span
    )


def _restlessness(keys: Array, values: Array, firsts: Indices, ends: Indices) -> Array:
    """For each window, how much the changes of slope at its keys change from one to the next."""
    slopes = np.diff(values.T) / np.maximum(np.diff(keys), 1e-9)
    totals = np.pad(np.sqrt(np.abs(np.diff(slopes, 3)).sum(axis=0)).cumsum(), (3, 2), "edge")
    return (totals[ends] - totals[firsts]) ** 2 / np.maximum(ends - firsts, 1)


def _sizes(velocity: Callable[[Array], Array], starts: Array, rate: int, span: Array) -> Array:
    """The shake in each window, or zero where it is only a small part of the acceleration."""
    high_pass = _high_pass(rate)
    times = starts[:, None] + np.arange(high_pass.shape[1] + 1) / rate - _MARGIN
    velocities = velocity(times.clip(*span).ravel()).reshape(*times.shape, -1)
    accelerations = np.diff(velocities, axis=1) * rate
    sizes = lengths(accelerations)
    whole = np.median(sizes, axis=1)
    # The filter would spread a lone jolt over half of the window.
    accelerations *= np.minimum(ratio(_JOLT * whole[:, None], sizes), 1)[..., None]
    quick = np.median(lengths(high_pass @ accelerations), axis=1)
    return np.where(quick > _LEAST_SHARE * whole, quick, 0.0)


@cache
def _high_pass(rate: int) -> Array:
    """The matrix that takes samples of a window with its margins to the window's quick part."""
    reach, size = round(_MARGIN * rate), round(_WINDOW * rate)
    offsets = np.arange(size + 2 * reach) - reach - np.arange(size)[:, None]
    window = np.cos(np.pi / 2 * np.clip(offsets / reach, -1, 1)) ** 2
    low_pass = np.sinc(2 * SHAKE_FREQUENCY * offsets / rate) * window
    return (offsets == 0) - low_pass / low_pass.sum(axis=1, keepdims=True)
