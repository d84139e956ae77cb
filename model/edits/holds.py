"""Holds: runs of keys between which a track stands still."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Indices, lengths
from ..curves.track import AnyTrack, Track
from ..fitting.recordings import is_recording
from ..fitting.trial_keys import still_segments

_SAME_PLACE = (
    1e-6  # metres or radians. Keys further apart are no hold, however far from the origin.
)


def holds(track: Track) -> Indices:
    """The first and the last key of each hold, with a row for each hold."""
    return track.cached(_still_runs)


def _still_runs(track: Track) -> Indices:
    return np.flatnonzero(np.diff(np.pad(still_segments(track), 1))).reshape(-1, 2)


def with_holds_kept(moved: AnyTrack, before: Track, welds: ArrayLike) -> AnyTrack:
    """Bring along the other welds of each hold of which some have moved, so that it still holds."""
    others, leaders = _partners(before, before.key_indices(welds))
    return moved.updated(others, values=moved.values[leaders]) if len(others) else moved


def held_with(track: Track, keys: ArrayLike) -> Indices:
    """Some keys and the other keys of their holds, in order."""
    keys = track.key_indices(keys)
    return np.union1d(keys, _partners(track, keys)[0])


def between_moves(track: Track, key: int) -> bool:
    """Whether a track moves both before and after a key, or the hold that it belongs to."""
    first, last = held_with(track, [key])[[0, -1]]
    return bool(first > 0 and last < len(track) - 1)


def _short_segments(track: Track) -> Indices:
    return np.flatnonzero(lengths(track.chords) <= _SAME_PLACE)


def _partners(track: Track, keys: Indices) -> tuple[Indices, Indices]:
    """The other keys of the holds that some keys are in, and which of those keys each one follows.

    A track that never moves has no holds yet. Nor are equal samples of a recording meant as one.
    """
    # Finding holds compiles the whole track, which most drags can be spared.
    short = track.cached(_short_segments)
    if not len(short) or not np.isin(short, track.segments_beside(keys)).any():
        return keys[:0], keys[:0]
    runs = holds(track)
    if is_recording(track) or runs.tolist() == [[0, len(track) - 1]]:
        return keys[:0], keys[:0]
    # Number the places, so that the keys of a hold share one.
    followers = np.zeros(len(track) + 1, np.intp)
    np.add.at(followers, runs + 1, (1, -1))
    places = np.cumsum(followers.cumsum()[:-1] == 0)
    if track.loop and track.closed:
        places[places == places[-1]] = places[0]
    leaders = np.full(places.max() + 1, -1)
    leaders[places[keys]] = keys
    others = np.setdiff1d(np.flatnonzero(leaders[places] >= 0), keys)
    return others, leaders[places[others]]
