"""Cubic rotations that no unit keys describe: keys of other lengths, or q next to -q."""

import numpy as np

from ...arrays import Array, dot, lengths, ratio, unit
from ...curves.knots import SIDES
from ...rotation import quaternion
from ...scene.capacity import MOST_KEYS
from .keys import Keys, as_spline, rotation_error

_ACCURACY = 1e-5  # radians
_PROBES = np.arange(1, 8) / 8
_MOST_HALVINGS = 16


def on_the_sphere(keys: Keys) -> Keys:
    """The same motion with as many more keys as a track needs to follow it. Usually none."""
    q, sizes = quaternion.normalise(keys.values), lengths(keys.values)
    opposed = dot(q[:-1], q[1:]) < -0.999
    doubted = np.flatnonzero(opposed | (np.abs(np.diff(sizes)) > _ACCURACY * sizes[1:]))
    if not len(doubted):
        return keys
    blend, times = as_spline(keys), keys.times

    def normalised(at: Array) -> Keys:
        values = blend(at)
        tangents = np.stack([blend(at, 1, side) for side in SIDES], axis=1)
        tangents = ratio(tangents, lengths(values)[:, None, None])
        return Keys("CUBICSPLINE", at, unit(values), tangents)

    starts, ends = times[doubted], times[doubted + 1]
    for _ in range(_MOST_HALVINGS):
        if not len(starts) or len(times) + len(_PROBES) * len(starts) > MOST_KEYS:
            break
        mended = normalised(times)
        probes = (starts[:, None] + (ends - starts)[:, None] * _PROBES).ravel()
        errors = rotation_error(mended.play(probes), blend(probes)).reshape(len(starts), -1)
        opposed = dot(unit(blend(starts)), unit(blend(ends))) < -0.999
        # Off the middle, where the blend of q and -q is zero.
        cuts = starts + 0.499 * (ends - starts)
        split = (opposed | (errors.max(axis=1) > _ACCURACY)) & (ends - starts > 1e-9)
        starts, ends = np.append(starts[split], cuts[split]), np.append(cuts[split], ends[split])
        times = np.union1d(times, cuts[split])
    return normalised(times)
