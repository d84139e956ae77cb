"""Whether rows of poses are waypoints that someone placed, or samples of a motion.

The guess goes by their pace, their spacing and their noise. The number of rows alone decides
nothing, so one more waypoint cannot change how the others play. The constants are empirical.
"""

import numpy as np

from ...arrays import Array, lengths
from .poses import Poses, continuous, is_at_frame_rate

# With fewer rows, noise cannot be told from shape.
_FEWEST_SAMPLES = 12
# Steps, as shares of the whole extent. Nobody places waypoints as close as the first. Up to the
# second they are samples if they are noisy.
_CLOSE, _NEAR = 0.004, 0.03
# Fourth differences of white noise are 3.4 times the second. On a smooth curve they are smaller.
_NOISY = 1.5
# Noise that hides the motion altogether, as when a sensor lies still, looks like wild waypoints.
# It takes this many rows to rule those out.
_TOO_MANY_WILD = 200


def are_samples(poses: Poses, timed: bool) -> bool:
    """Whether poses look like a recording. `timed` says that the file gave their times."""
    if timed and is_at_frame_rate(poses.times):
        return True
    if len(poses.times) < _FEWEST_SAMPLES:
        return False
    if poses.positions is not None and np.ptp(poses.positions, axis=0).any():
        return _looks_sampled(poses.positions)
    return poses.rotations is not None and _looks_sampled(continuous(poses.rotations))


def _looks_sampled(values: Array) -> bool:
    # A repeated row is a hold in either kind of table.
    values = values[np.append(True, np.diff(values, axis=0).any(axis=1))]
    if len(values) < _FEWEST_SAMPLES:
        return False
    extent = lengths(np.ptp(values, axis=0))
    step, bend, roughness = (np.median(lengths(np.diff(values, n, axis=0))) for n in (1, 2, 4))
    # Evenly spaced waypoints on straight legs have no bend at all, apart from rounding.
    noisy = roughness > _NOISY * bend > 1e-9 * extent
    wild = bend > step and len(values) > _TOO_MANY_WILD
    return bool(step < _CLOSE * extent or (noisy and (step < _NEAR * extent or wild)))
