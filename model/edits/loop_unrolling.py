"""Keying a loop outside its first lap: the laps become keys, so that only one of them changes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor

import numpy as np

from ..curves import keying
from ..curves.key_modes import with_fixed_rates
from ..curves.modes import AUTOMATIC, SOLVED_TOGETHER, Mode, among
from ..curves.spline import Spline
from ..curves.spline_edits import with_weld_at, without_min_snap
from ..curves.track import Track
from ..evaluation.evaluator import evaluate
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..rotation import winding
from ..rotation.spline import QuaternionSpline
from ..scene.capacity import MOST_KEYS, check_size
from ..scene.channels import Channel
from ..scene.objects import TrackId
from .baking import bake

_SAME_TIME = 1e-9  # seconds
# A loop that does not end where it began jumps back. Between two keys, that takes this long.
_JUMP_TIME = 1e-6
# Modes that choose a key's derivatives from the keys up to `_REACH` away.
_LOCAL = (*AUTOMATIC, Mode.C2, Mode.CATMULL_ROM)
_REACH = 3


def repeats_at(track: Track | None, time: float) -> bool:
    """Whether a time of the keys lies outside the first lap of a loop."""
    if track is None or not track.loop:
        return False
    return not track.times[0] - _SAME_TIME <= time <= track.times[-1] + _SAME_TIME


def time_played(obj: EvaluatedObject, time: float, channel: Channel) -> float:
    """The time of a track's keys that plays at a time of the scene.

    A loop of another length than the timed motion runs on a clock of its own.
    """
    if (track := obj.authored.track(channel)) and track.loop and time != obj.span[1]:
        return float(obj.key_jet(np.array([time]), 0, "right", channel)[0][0])
    return obj.key_time(time)


def plays_a_repeat(obj: EvaluatedObject, time: float, *channels: Channel) -> bool:
    """Whether, at a time of the scene, the timing or one of these tracks is past its first lap."""
    if (warp := obj.warp) and warp.loop:
        first, last = warp.span
        if not first - _SAME_TIME <= time <= last + _SAME_TIME:
            return True
    key_time = obj.key_time(time)
    return any(
        repeats_at(obj.authored.track(channel), key_time)
        or abs(time_played(obj, time, channel) - key_time) > _SAME_TIME
        for channel in channels
    )


def new_key_time(obj: EvaluatedObject, time: float, *channels: Channel) -> float:
    """The time that a key gets when it is set at a time of the scene. See `ready_to_key`."""
    return time if plays_a_repeat(obj, time, *channels) else obj.key_time(time)


def ready_to_key(scene: Scene, name: str, time: float, *channels: Channel) -> tuple[Scene, float]:
    """A scene in which these tracks can be keyed at a time of the scene, and the key's own time.

    A timing layer plays the same keys on every lap and moves them all when one changes, so it is
    baked if the time lies in a repeat.
    """
    if scene.played(name).warp and plays_a_repeat(scene.played(name), time, *channels):
        # Each step of a drag starts from the same scene, which need not be baked again.
        scene = evaluate(scene).cached(
            ("timing baked", name), partial(_with_timing_baked, scene, name)
        )
        for channel in channels:
            # The lap that was baked may be this very one, and a key there would change them all.
            if (track := scene[name].track(channel)) and track.loop and not repeats_at(track, time):
                scene = unroll(scene, TrackId(name, channel), time)
    return scene, scene.played(name).key_time(time)


def _with_timing_baked(scene: Scene, name: str) -> Scene:
    obj = scene[name]
    # The constraints stay live. Only the keys that add to them are baked.
    plain = replace(bake(scene.with_object(obj.unconstrained()), name)[name], **obj.constraints)
    if obj.aim and not (obj.follow or obj.shake):
        # An aim magnifies an error of the path, which a bake with the aim allows for.
        plain = replace(plain, position=bake(scene, name)[name].position)
    return scene.with_object(plain)


def unroll(scene: Scene, which: TrackId, *times: float) -> Scene:
    """Turn the laps of a loop into keys for the whole scene, with a key at each of `times`.

    The motion stays as it is. A time at or after the scene's end becomes the end of an open track.
    """
    track = scene.track(which)
    start, stop = min(scene.start, *times), max(scene.stop, *times)
    early = start < track.times[0] - _SAME_TIME
    laps = _repeated(track, start if early else track.times[0], stop, times)
    for time in (*times, start) if early else times:
        laps = _with_key_on_curve(laps, time)
    last = stop if max(times) >= stop - _SAME_TIME else np.inf
    kept = np.flatnonzero((laps.times >= start - _SAME_TIME) & (laps.times <= last + _SAME_TIME))
    if early or np.isfinite(last):
        laps = laps.taken(kept, laps.times[kept], loop=False)
    unrolled = scene.with_object(scene[which.name].with_track(which.channel, laps))
    # The last lap may run on past the end, which is no reason for the scene to grow.
    return unrolled if unrolled.stop == stop else replace(unrolled, end=stop)


def _repeated(track: Track, start: float, stop: float, changing: Sequence[float]) -> Track:
    """Whole laps from `start` to `stop`, whose keys will not follow a change at some times."""
    track = without_min_snap(track) if isinstance(track, Spline) else track
    period, per_lap = track.times[-1] - track.times[0], len(track) - track.closed
    first = floor((start - track.times[0] + _SAME_TIME) / period)
    count = max(ceil((stop - track.times[0] - _SAME_TIME) / period), 1) - first
    check_size(count * per_lap, MOST_KEYS, "keys")
    laps, sources = np.divmod(np.arange(count * per_lap + track.closed), per_lap)
    times = track.times[sources] + (first + laps) * period
    times[:-1][sources[:-1] == len(track) - 1] -= _JUMP_TIME
    rows = {name: column[sources] for name, column in track.filled_rows().items()}
    repeated = track.with_rows({**rows, "times": times}, loop=True)

    keys = np.arange(len(times))
    # The ends count too: they are neighbours across the seam, or the track is cut open there.
    places = times.searchsorted([*changing, start, stop, times[-1]])
    near = (np.abs(keys - places[:, None]) <= _REACH + 1).any(axis=0) | (not track.closed)
    following = among(repeated.modes, *SOLVED_TOGETHER) | (among(repeated.modes, *_LOCAL) & near)
    return with_fixed_rates(repeated, keys[following], track, sources[following])


def _with_key_on_curve(track: Track, time: float) -> Track:
    if track.key_at(time) is not None:
        return track
    if isinstance(track, Spline):
        return with_weld_at(track, time)
    assert isinstance(track, QuaternionSpline)
    mode = keying.mode_for_new_key(track, time)
    if mode in (Mode.LINEAR, Mode.STEP):
        return winding.with_new_key(track, time, track(time), mode)
    cut = winding.with_new_key(track, time, track(time), Mode.C2)
    key = cut.times.searchsorted(time)
    return cut.updated([key], velocities=track(time, 1), accelerations=track(time, 2))
