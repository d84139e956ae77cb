"""Edits to the keys of any track."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, QuaternionLike, number, numbers, vector
from ..curves import key_modes, keying
from ..curves.keying import with_passing_seam, with_resting_ends, with_resting_seam
from ..curves.modes import SOLVED_TOGETHER, Mode, RotationMode, WeldMode, among
from ..curves.spline import Spline
from ..curves.spline_edits import with_rest_at, with_weld_mode, without_min_snap
from ..curves.track import Track
from ..evaluation.scene import Scene
from ..rotation import winding
from ..rotation.spline import QuaternionSpline
from ..scene.channels import CHANNELS
from ..scene.frames import snapped
from ..scene.objects import TrackId
from .holds import between_moves, held_with
from .loop_unrolling import ready_to_key, repeats_at, unroll
from .track_transforms import without_drift

# Values this close are one pose that has been through some arithmetic. Far from the origin,
# where rounding is coarser, the second figure takes over, as a share of the value.
_SAME_POSE, _SAME_POSE_SHARE = 1e-9, 1e-14


def set_key(
    scene: Scene, which: TrackId, time: float, value: QuaternionLike | None = None
) -> Scene:
    """Key a value, by default the present one, at a time of the keys.

    A key that is there keeps its mode and handles. Outside the first lap of a loop the laps become
    keys, and only the one at that time changes.
    """
    obj, time = scene[which.name], number(time, "the time")
    track = obj.track(which.channel)
    value = obj.value(which.channel, time) if value is None else value
    value = vector(value, CHANNELS[which.channel].width, f"the {which.channel}")
    if track is None:
        kind = QuaternionSpline if which.channel == "rotation" else Spline
        return scene.with_track(which, kind.through([time], [value], _usual_mode(which)))
    if repeats_at(track, time):
        scene = unroll(scene, which, time)
        track = scene.track(which)
        cut = int(np.abs(track.times - time).argmin())
        if _same_pose(track, cut, value):
            return scene
        if cut == len(track) - 1 and track.mode(cut) == Mode.C2:
            # The loop's velocity means nothing at a new end.
            scene = set_mode(scene, which, [cut], Mode.REST)
    if (key := track.key_at(time)) is not None:
        # Keying a pose twice and then changing it is how a path is usually extended.
        # Other channels are keyed along with the path, so they often start or end with equal keys.
        inner = 0 < key < len(track) - 1
        keep_hold = inner if which.channel == "position" else between_moves(track, key)
        return set_value(scene, which, key, value, keep_hold)
    keyed = _with_new_key(track, time, value, _usual_mode(which))
    held = with_holds_beside(keyed, time)
    if held is not keyed and len(solved := np.flatnonzero(among(track.modes, *SOLVED_TOGETHER))):
        # These welds would all choose afresh, and reshape the whole path, for a mere hold.
        plain = without_min_snap(track) if isinstance(track, Spline) else track
        pinned = key_modes.with_fixed_rates(plain, solved, plain, solved)
        held = with_holds_beside(_with_new_key(pinned, time, value, _usual_mode(which)), time)
    return scene.with_track(which, held)


def _same_pose(track: Track, key: int, value: Array) -> bool:
    slack = max(_SAME_POSE, _SAME_POSE_SHARE * np.abs(value).max())
    return bool(track.distance(track.values[key], value) <= slack)


def with_holds_beside(track: Track, time: float) -> Track:
    """Stand still between the key at `time` and a neighbour of the same pose, in any mode.

    Whole turns between two such keys are meant, and stay.
    """
    for segment in track.segments_beside([track.times.searchsorted(time)]).tolist():
        wound = isinstance(track, QuaternionSpline) and track.windings[segment].any()
        if wound or not _same_pose(track, segment, track.values[segment + 1]):
            continue
        between = track(track.times[segment] + track.durations[segment] * np.array([0.25, 0.5]))
        if all(_same_pose(track, segment, value) for value in between):
            continue
        ends = np.array([segment, segment + 1])
        if isinstance(track, Spline):
            track = with_rest_at(track, ends, np.setdiff1d(track.segments_beside(ends), segment))
        else:
            track = key_modes.with_mode(track, ends, Mode.REST)
    return track


def key_channel(
    scene: Scene, which: TrackId, time: float, value: QuaternionLike | None = None
) -> Scene:
    """Like `set_key`, at a time of the scene."""
    scene, time = ready_to_key(scene, which.name, time, which.channel)
    return set_key(scene, which, time, value)


def set_channel(scene: Scene, which: TrackId, time: float, value: QuaternionLike) -> Scene:
    """Like `set_at`, at a time of the scene."""
    if scene[which.name].track(which.channel) or which.channel in ("position", "rotation"):
        return key_channel(scene, which, time, value)
    return set_at(scene, which, time, value)


def set_at(scene: Scene, which: TrackId, time: float, value: QuaternionLike) -> Scene:
    """Set a channel at a time of the keys.

    A position or a rotation always gets a key. Any other channel gets one only if it has keys
    already.
    """
    obj = scene[which.name]
    if obj.track(which.channel) is None and which.channel not in ("position", "rotation"):
        return scene.with_object(obj.with_rest(which.channel, value))
    return set_key(scene, which, time, value)


def _usual_mode(which: TrackId) -> Mode:
    return Mode.LEVEL if which.channel == "position" else Mode.AUTO


def _with_new_key(track: Track, time: float, value: Array, usual: Mode) -> Track:
    mode = keying.mode_for_new_key(track, time, usual)
    if isinstance(track, QuaternionSpline):
        keyed: Track = winding.with_new_key(track, time, value, mode)
    else:
        keyed = keying.with_new_key(track, time, value, mode)
    return with_resting_ends(keyed, track, always=True)


def set_value(
    scene: Scene, which: TrackId, key: int, value: QuaternionLike, keep_hold: bool = True
) -> Scene:
    """Give a key a new value. Its time and its mode stay, and it takes its hold along."""
    track = scene.track(which)
    value = vector(value, CHANNELS[which.channel].width, f"the {which.channel}")
    keys = held_with(track, [key]) if keep_hold else [key]
    if isinstance(track, QuaternionSpline):
        return scene.with_track(which, winding.with_value(track, keys, value))
    return scene.with_track(which, track.updated(keys, values=value))


def set_times(scene: Scene, which: TrackId, keys: ArrayLike, times: ArrayLike) -> Scene:
    """Give keys new times, which must keep them in order."""
    return scene.with_track(which, keying.with_times(scene.track(which), keys, times))


def slide_keys(scene: Scene, which: TrackId, keys: ArrayLike, seconds: float) -> Scene:
    """Move keys in time, stopping a frame short of their neighbours and at the scene's start."""
    track = scene.track(which)
    times = track.times[track.key_indices(keys)]
    back, forth = (max(room - 1 / scene.fps, 0) for room in keying.room_to_move(track, keys))
    back = min(back, times.min(initial=np.inf) - scene.start)
    moved = times + np.clip(seconds, -back, forth)
    return set_times(scene, which, keys, without_drift(moved, scene.fps))


def delete_keys(scene: Scene, which: TrackId, keys: ArrayLike) -> Scene:
    """Delete keys. When the last one goes, the channel rests at the track's first value."""
    track = scene.track(which)
    if isinstance(track, QuaternionSpline):
        remaining: Track | None = winding.without_keys(track, keys)
    else:
        remaining = keying.without_keys(track, keys)
    if remaining is None:
        scene = scene.with_object(scene[which.name].with_rest(which.channel, track.values[0]))
    return scene.with_track(which, remaining and with_resting_ends(remaining, track))


def set_mode(
    scene: Scene, which: TrackId, keys: ArrayLike, mode: Mode | WeldMode | RotationMode
) -> Scene:
    """Set the mode of keys, which is the rule for their velocity and acceleration."""
    track = scene.track(which)
    if isinstance(track, Spline):
        return scene.with_track(which, with_weld_mode(track, keys, mode))
    return scene.with_track(which, key_modes.with_mode(track, keys, mode))


def set_velocity(scene: Scene, which: TrackId, key: int, side: int, velocity: ArrayLike) -> Scene:
    """Set the velocity with which a key is reached (side 0) or left (side 1).

    The other side follows if the key's mode demands it.
    """
    track, velocity = _before_ease(scene.track(which), key, velocity, 1)
    return scene.with_track(which, key_modes.with_velocity(track, key, side, velocity))


def set_acceleration(scene: Scene, which: TrackId, key: int, value: ArrayLike | None) -> Scene:
    """Set a key's acceleration, or make it automatic again with None."""
    track = scene.track(which)
    if value is not None:
        track, value = _before_ease(track, key, value, 2)
    return scene.with_track(which, key_modes.with_acceleration(track, key, value))


def _before_ease(track: Track, key: int, rate: ArrayLike, order: int) -> tuple[Track, ArrayLike]:
    """The rate to store so that this one plays. An ease to rest allows none, and so is removed."""
    pace = 1 - track.eases[track.key_index(key)]
    if pace == 0:
        return track.updated([key], eases=0.0), rate
    return track, rate if pace == 1 else numbers(rate, "the rate") / pace**order


def set_tcb(scene: Scene, which: TrackId, keys: ArrayLike, tcb: ArrayLike) -> Scene:
    """Make welds `catmull-rom`, with this tension, continuity and bias."""
    track = set_mode(scene, which, keys, Mode.CATMULL_ROM).track(which)
    tcb = vector(tcb, 3, "tension, continuity and bias")
    return scene.with_track(which, track.updated(keys, tcb=tcb))


def mark_intended(scene: Scene, which: TrackId, keys: ArrayLike, intended: bool = True) -> Scene:
    """Mark the jolts at some keys as meant, so that they are not listed or repaired."""
    return scene.with_track(which, scene.track(which).updated(keys, intended=intended))


def close_loop(scene: Scene, which: TrackId) -> Scene:
    """Join a track's end to its start, and pass through both without stopping."""
    track = scene.track(which)
    closing_time = time_to_reach(scene, track, track.values[0])
    # Ending with the scene keeps this loop in step with the other tracks.
    if scene.last_key_time - track.times[-1] >= (closing_time - track.times[-1]) / 2:
        closing_time = scene.last_key_time
    return scene.with_track(
        which, with_passing_seam(keying.looped(track, closing_time), track, _usual_mode(which))
    )


def open_loop(scene: Scene, which: TrackId) -> Scene:
    """Stop a track from repeating. If its seam was automatic, it starts and ends at rest."""
    track = scene.track(which)
    if not track.loop:
        return scene
    return scene.with_track(which, with_resting_seam(replace(track, loop=False)))


def time_to_reach(scene: Scene, track: Track, value: Array) -> float:
    """When a key added after the last one should fall, to keep the track's pace."""
    covered = track.distance(track.values[:-1], track.values[1:]).sum()
    interval = 1.0
    if covered > 0:
        usual = track.durations.mean()
        at_pace = track.distance(track.values[-1], value) / covered * track.durations.sum()
        interval = float(np.clip(at_pace, usual / 3, usual * 3))
    return snapped(track.times[-1] + max(interval, 1 / scene.fps), scene.fps)
