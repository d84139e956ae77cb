"""One track in, and one with few C2 keys out."""

from dataclasses import replace

import numpy as np

from ..analysis.continuity import Smoothness, continuity
from ..arrays import Array
from ..curves.modes import Mode
from ..curves.track import Track
from .draft import Shapes
from .holds import fixed_keys, unmoved
from .keys import Grip, Keys, ends_of
from .original import Original
from .search import Progress, search


def fit_track(track: Track, tolerance: float, also: Array, progress: Progress) -> Track:
    """The track itself, if a fit would make it neither shorter nor smoother."""
    if len(track) < 3 and is_smooth(track):
        return track
    original = Original(track, tolerance, also)
    keys = search(original, fixed_keys(track, tolerance, original.sampled), progress)
    return track if len(keys) >= len(track) and is_smooth(track) else _finished(original, keys)


def is_smooth(track: Track) -> bool:
    """Whether a track is C2, apart from its gaps, which a fit keeps, and jolts that are meant."""
    classes = continuity(track).classes
    return bool(((classes == Smoothness.C2) | (classes == Smoothness.GAP) | track.intended).all())


def _finished(original: Original, keys: Keys) -> Track:
    track = original.track
    fitted = Shapes(original, keys.times, keys.moving).track(keys.state)
    # For each segment, the last of the original's that it covers.
    last = track.times.searchsorted(keys.times[1:]) - 1
    steps = keys.held[:-1] & track.holds[last]
    modes = np.where(keys.grips == Grip.RESTING, Mode.REST, Mode.C2).astype(np.uint8)
    modes[np.append(steps, steps[-1] and track.modes[-1] == Mode.STEP)] = Mode.STEP

    # Rounding must not leave a hold creeping. The track's last value stays, to keep a loop closed.
    values, holds = fitted.values.copy(), np.flatnonzero(keys.held[:-1] & unmoved(track)[last])
    inner = holds[holds < len(keys) - 2]
    values[inner + 1] = values[inner]
    values[holds[len(inner) :]] = values[-1]

    at_gap = ends_of(steps)
    at_gap[[0, -1]] = True
    intended = at_gap & track.intended[np.append(0, last + 1)]
    return replace(fitted, values=values, modes=modes, intended=intended, loop=track.loop)
