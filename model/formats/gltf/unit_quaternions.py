"""Cubic glTF rotations whose keys are not unit quaternions, as keys that are.

A player blends the four components and normalises the result. If neighbouring keys differ in
length, or q stands next to -q, normalising the keys first would change the motion. Such segments
are bisected until unit keys follow them.
"""

import numpy as np

from ...arrays import Array, dot, lengths, ratio, unit
from ...curves.knots import SIDES
from ...rotation import quaternion
from ...scene.capacity import MOST_KEYS
from .keys import Keys, as_spline, rotation_error

_ANGLE_TOLERANCE = 1e-5  # in radians; a twentieth of an export's usual tolerance
_PROBES = np.arange(1, 8) / 8  # where in a segment its error is measured
_MOST_HALVINGS = 16
_OPPOSED = -0.999  # a dot product below which two keys count as q and -q


def with_unit_quaternions(keys: Keys) -> Keys:
    """The same motion as unit quaternions, with as many more keys as that takes. Usually none."""
    q, sizes = quaternion.normalise(keys.values), lengths(keys.values)
    opposed = dot(q[:-1], q[1:]) < _OPPOSED
    suspects = np.flatnonzero(opposed | (np.abs(np.diff(sizes)) > _ANGLE_TOLERANCE * sizes[1:]))
    if not len(suspects):
        return keys
    blend, times = as_spline(keys), keys.times

    def normalised(at: Array) -> Keys:
        values = blend(at)
        tangents = np.stack([blend(at, 1, side) for side in SIDES], axis=1)
        tangents = ratio(tangents, lengths(values)[:, None, None])
        return Keys("CUBICSPLINE", at, unit(values), tangents)

    starts, ends = times[suspects], times[suspects + 1]
    for _ in range(_MOST_HALVINGS):
        if not len(starts) or len(times) + len(_PROBES) * len(starts) > MOST_KEYS:
            break
        refined = normalised(times)
        probes = (starts[:, None] + (ends - starts)[:, None] * _PROBES).ravel()
        errors = rotation_error(refined.play(probes), blend(probes)).reshape(len(starts), -1)
        opposed = dot(unit(blend(starts)), unit(blend(ends))) < _OPPOSED
        # Off the middle, where the blend of q and -q is zero.
        cuts = starts + 0.499 * (ends - starts)
        split = (opposed | (errors.max(axis=1) > _ANGLE_TOLERANCE)) & (ends - starts > 1e-9)
        starts, ends = np.append(starts[split], cuts[split]), np.append(cuts[split], ends[split])
        times = np.union1d(times, cuts[split])
    return normalised(times)
