"""Fitting one track by another with few C2 keys."""

from dataclasses import replace

import numpy as np

from ..analysis.continuity import Smoothness, continuity
from ..arrays import Array
from ..curves.modes import Mode
from ..curves.track import Track
from .holds import fixed_keys, zero_chords
from .key_placement import place_keys
from .reference import Reference
from .refinement import Progress
from .trial_fit import TrackBuilder
from .trial_keys import Constraint, TrialKeys, ends_of


def fit_track(track: Track, tolerance: float, extra_stamps: Array, progress: Progress) -> Track:
    """The fit of a track, or the track itself if a fit would be neither shorter nor smoother."""
    if len(track) < 3 and is_smooth(track):
        return track
    reference = Reference(track, tolerance, extra_stamps)
    keys = place_keys(reference, fixed_keys(track, tolerance, reference.is_recording), progress)
    return track if len(keys) >= len(track) and is_smooth(track) else _finished(reference, keys)


def is_smooth(track: Track) -> bool:
    """Whether a track is C2, apart from its gaps, which a fit keeps, and jolts that are meant."""
    classes = continuity(track).classes
    return bool(((classes == Smoothness.C2) | (classes == Smoothness.GAP) | track.intended).all())


def _finished(reference: Reference, keys: TrialKeys) -> Track:
    """The track for the final keys, with the reference's holds, steps, loop and intended jolts."""
    track = reference.track
    fitted = TrackBuilder(reference, keys.times, keys.moving).track(keys.state)
    # For each segment, the last of the reference's that it covers.
    last = track.times.searchsorted(keys.times[1:]) - 1
    steps = keys.held[:-1] & track.holds[last]
    modes = np.where(keys.constraints == Constraint.AT_REST, Mode.REST, Mode.C2).astype(np.uint8)
    modes[np.append(steps, steps[-1] and track.modes[-1] == Mode.STEP)] = Mode.STEP

    # Rounding must not leave a hold creeping. The track's last value stays, to keep a loop closed.
    values, holds = fitted.values.copy(), np.flatnonzero(keys.held[:-1] & zero_chords(track)[last])
    inner = holds[holds < len(keys) - 2]
    values[inner + 1] = values[inner]
    values[holds[len(inner) :]] = values[-1]

    at_gap = ends_of(steps)
    at_gap[[0, -1]] = True
    intended = at_gap & track.intended[np.append(0, last + 1)]
    return replace(fitted, values=values, modes=modes, intended=intended, loop=track.loop)
