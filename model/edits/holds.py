"""Holds: runs of keys between which a track stands still."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Indices, lengths
from ..curves.track import AnyTrack, Track
from ..fitting.recordings import is_recording
from ..fitting.trial_keys import still_segments

_SAME_PLACE = 1e-6  # metres. Welds further apart are no hold, however far from the origin.


def holds(track: Track) -> Indices:
    """The first and the last key of each hold, with a row for each hold."""
    return track.cached(_still_runs)


def _still_runs(track: Track) -> Indices:
    return np.flatnonzero(np.diff(np.pad(still_segments(track), 1))).reshape(-1, 2)


def with_holds_kept(moved: AnyTrack, before: Track, welds: ArrayLike) -> AnyTrack:
    """Bring along the other welds of each hold of which some have moved, so that it still holds.

    A path that never moves has no holds yet, and equal samples of a recording are not meant as one.
    """
    welds = before.key_indices(welds)
    # Finding holds compiles the whole path, which most drags can be spared.
    if lengths(before.chords[before.segments_beside(welds)]).min(initial=np.inf) > _SAME_PLACE:
        return moved
    runs = holds(before)
    if is_recording(before) or runs.tolist() == [[0, len(before) - 1]]:
        return moved
    # Number the places, so that the welds of a hold share one.
    followers = np.zeros(len(before) + 1, np.intp)
    np.add.at(followers, runs + 1, (1, -1))
    places = np.cumsum(followers.cumsum()[:-1] == 0)
    if before.loop and before.closed:
        places[places == places[-1]] = places[0]
    leaders = np.full(places.max() + 1, -1)
    leaders[places[welds]] = welds
    others = np.setdiff1d(np.flatnonzero(leaders[places] >= 0), welds)
    return moved.updated(others, values=moved.values[leaders[places[others]]])
