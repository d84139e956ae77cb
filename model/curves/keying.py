"""Adding, moving and removing the keys of any track, and keeping its two ends at rest."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, vector
from ..errors import WeldlineError
from .columns import SHORTEST_INTERVAL
from .modes import AUTOMATIC, SOLVED_TOGETHER, USER_VELOCITY, Mode, Modes
from .track import AnyTrack, Track


def with_new_key(track: AnyTrack, time: float, value: ArrayLike, mode: Mode) -> AnyTrack:
    """Insert a key. The segment that it cuts loses any shape of its own."""
    place = int(track.times.searchsorted(time))
    entries = {"times": time, "values": value, "modes": mode}
    columns, rows = track.columns(), dict[str, Any]()
    for name, array in track.filled_rows().items():
        entry = columns[name].blank if name in columns else entries[name]
        rows[name] = np.insert(array, place, entry, axis=0)
        if place and name in columns and columns[name].of_segment:
            rows[name][place - 1] = entry
    return track.with_rows(rows, track.loop)


def mode_for_new_key(track: Track, time: float, usual: Mode = Mode.AUTO) -> Mode:
    """The mode of the neighbours, if they agree and need no handles, and otherwise automatic.

    A key after a step is a step.
    """
    place = int(track.times.searchsorted(time))
    before, after = track.mode(max(place - 1, 0)), track.mode(min(place, len(track) - 1))
    alike = before == after and before not in (*USER_VELOCITY, Mode.REST)
    if before == Mode.STEP or (alike and (len(track) > 1 or before not in AUTOMATIC)):
        return before
    return automatic_mode(track, usual)


def automatic_mode(track: Track, usual: Mode = Mode.AUTO) -> Mode:
    """Which of `level` and `auto` a track uses, or `usual` if it shows no preference."""
    shown = (each for each in (Mode.LEVEL, Mode.AUTO) if len(track) > 1 and each in track.modes)
    return next(shown, usual)


def time_within(track: Track, time: float) -> float:
    """The moment of a loop's first lap that plays at this time. Otherwise the time itself."""
    first, last = track.times[0], track.times[-1]
    if not track.loop or first <= time <= last:
        return time
    return float(first + (time - first) % (last - first))


def value_to_edit(track: Track, time: float) -> Array:
    """The value of the key at a time, or else the value that plays then.

    The two differ at the last key of a loop that does not close.
    """
    key = track.key_at(time)
    return track(time) if key is None else track.values[key]


def kept_keys(track: Track, removed: ArrayLike) -> Indices:
    """The keys that a removal leaves. A closed loop that loses its seam closes at its next key."""
    kept = np.delete(np.arange(len(track)), track.key_indices(removed))
    if track.loop and track.closed and not np.isin((0, len(track) - 1), kept).all():
        kept = kept[(kept > 0) & (kept < len(track) - 1)]
        return np.append(kept, kept[0]) if len(kept) > 1 else kept
    return kept


def without_keys(track: AnyTrack, removed: ArrayLike) -> AnyTrack | None:
    """Remove keys. The result is None if none is left."""
    kept = kept_keys(track, removed)
    if not len(kept):
        return None
    times = track.times[kept]
    if len(kept) > 1 and kept[0] == kept[-1]:
        times[-1] += track.times[-1] - track.times[0]
    return track.taken(kept, times, loop=track.loop and len(kept) > 1)


def with_times(track: AnyTrack, keys: ArrayLike, times: ArrayLike) -> AnyTrack:
    """Move keys to new times. None may reach or pass another."""
    moved, keys = track.times.copy(), track.key_indices(keys)
    moved[keys] = vector(times, len(keys), "the list of times")
    crossed = np.flatnonzero(np.diff(moved) < SHORTEST_INTERVAL)
    if len(crossed):
        blocking = crossed[0] + np.isin(crossed[0], keys)
        raise WeldlineError(f"a key cannot reach or pass the one at {track.times[blocking]:g} s")
    return replace(track, times=moved).reusing(track)


def room_to_move(track: Track, keys: ArrayLike) -> tuple[float, float]:
    """The seconds that these keys can move together, back and forth, before they meet another."""
    moving = np.isin(np.arange(len(track)), track.key_indices(keys))
    behind = track.durations[~moving[:-1] & moving[1:]]
    ahead = track.durations[moving[:-1] & ~moving[1:]]
    return float(behind.min(initial=np.inf)), float(ahead.min(initial=np.inf))


def looped(track: AnyTrack, closing_time: float) -> AnyTrack:
    """Make a loop. Unless the ends meet already, a new key at `closing_time` repeats the first."""
    if len(track) < 2:
        raise WeldlineError("a loop needs at least two keys")
    if track.closed:
        arriving = track.velocities[-1, 0]
        if track.mode(0) == Mode.CORNER and not np.isnan(arriving).any():
            track = track.updated([0], velocities=[arriving, track.velocities[0, 1]])
        return replace(track, loop=True)
    opened = replace(track, loop=False)
    return replace(with_new_key(opened, closing_time, track.values[0], track.mode(0)), loop=True)


def with_resting_ends(track: AnyTrack, before: Track, always: bool = False) -> AnyTrack:
    """Hand the mode `rest` on from the ends that a track had to the ends that it has now.

    Only an automatic key takes it over. With `always`, a new end does even if the old one had none.
    """
    if len(track) < 2 or track.loop:
        return track
    modes = track.modes.copy()
    for end, inward in ((0, 1), (-1, -1)):
        rested = before.modes[end] == Mode.REST
        if (track.times[end] == before.times[end] and len(before) > 1) or not (rested or always):
            continue
        if modes[end] in AUTOMATIC or (rested and modes[end] in SOLVED_TOGETHER):
            modes[end] = Mode.REST
        former = track.key_at(before.times[end])
        if rested and modes[end] == Mode.REST and former and former < len(track) - 1:
            modes[former] = _passing_mode(track, former + inward)
    return _with_modes(track, modes)


def with_passing_seam(loop: AnyTrack, before: Track, usual: Mode = Mode.AUTO) -> AnyTrack:
    """Let a new loop pass through the keys at which it used to start and end at rest."""
    modes = loop.modes.copy()
    for key, inward in ((0, 1), (len(before) - 1, -1)):
        if modes[key] == Mode.REST and not before.loop:
            modes[key] = _passing_mode(loop, key + inward, usual)
    modes[-1] = modes[0]
    return _with_modes(loop, modes)


def with_resting_seam(opened: AnyTrack) -> AnyTrack:
    """Let a loop that has just been opened start and end at rest, if its seam was automatic."""
    modes = opened.modes.copy()
    modes[[0, -1]] = Mode.REST if modes[0] in AUTOMATIC else modes[0]
    return _with_modes(opened, modes)


def _passing_mode(track: Track, neighbour: int, usual: Mode = Mode.AUTO) -> Mode:
    mode = track.mode(neighbour)
    return mode if mode in SOLVED_TOGETHER else automatic_mode(track, usual)


def _with_modes(track: AnyTrack, modes: Modes) -> AnyTrack:
    changed = np.flatnonzero(modes != track.modes)
    return track.updated(changed, modes=modes[changed]) if len(changed) else track
