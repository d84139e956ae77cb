"""The continuity of cubic keys that were rounded to float32, as those of a glTF file are.

Rounding leaves a tiny step in the acceleration at every key of a C2 curve. No file could avoid it,
so it is no jolt, just as the rounding of float64 is none.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array, lengths
from ..curves.modes import Mode
from ..curves.neighbours import per_side
from ..curves.spline import Spline
from ..curves.track import Track
from .continuity import Continuity, Smoothness, continuity

# Empirical. A step above this share of the peak acceleration can be felt, whatever its cause.
_FELT = 0.02


def continuity_beyond_rounding(track: Track) -> Continuity:
    """A track's `continuity`, less the steps in acceleration that float32 explains."""
    measured = continuity(track)
    if not (isinstance(track, Spline) and _has_float32_cubics(track)):
        return measured
    floors = np.minimum(_rounding_steps(track), _FELT * lengths(track(track.times, 2)).max())
    classes, jumps = measured.classes.copy(), measured.jumps.copy()
    end_rates = measured.end_rates.copy()
    rounded = (classes == Smoothness.C1) & (jumps[:, 2] <= floors)
    classes[rounded], jumps[rounded, 2] = Smoothness.C2, 0.0
    end_rates[end_rates[:, 1] <= floors, 1] = 0.0
    return replace(measured, classes=classes, jumps=jumps, end_rates=end_rates)


def _has_float32_cubics(track: Spline) -> bool:
    if len(track) < 2 or int(track.modes[0]) not in (Mode.C1, Mode.CORNER):
        return False
    with np.errstate(over="ignore"):
        return all((x == x.astype(np.float32)).all() for x in (track.values, track.velocities))


def _rounding_steps(track: Spline) -> Array:
    """The largest step that rounding can leave at each key.

    At the end of a cubic that lasts h, the acceleration is off by up to 6/h² times the errors of
    its two values, and 6/h times that of its tangents. A rounded time acts as a wrong value.
    """
    speeds = lengths(track.velocities).max(axis=1)
    sizes = lengths(track.values.reshape(len(track), -1)) + np.abs(track.times) * speeds
    values, tangents = ((x[:-1] + x[1:]) * np.finfo(np.float32).eps / 2 for x in (sizes, speeds))
    steps = 6 * (values / track.durations + tangents) / track.durations
    return per_side(steps, track.loop, 0.0).sum(axis=1)
