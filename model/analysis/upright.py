"""Which way is up in a scan, whose reconstruction began from an arbitrary photograph."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Flags, lengths, unit
from ..rotation import quaternion

# These are empirical.
_SAMPLES, _TRIALS = 3000, 1500
_THICKNESS = 0.015  # of the ground, as a share of the scan's size
_LEAST_GROUND = 0.08  # the share of the points that must lie in a plane for it to count
_TALL = 6  # times the thickness; grass and rubble are lower than this
# A plane that is tilted further than usual may be a wall. It counts only if this share of the
# points stands tall on one side of it.
_USUAL_TILT, _LEAST_ABOVE = np.radians(55), 0.06
_LEAST_WIDTH = 8  # times the thickness; such a plane must also be wider than the back of a figure
_USUAL_ROLL = 0.1  # radians; a camera that is rolled by much more is given little weight
_TOP_WEIGHT = 0.01  # of the pictures' mean top, which decides if the cameras never turn


def up_from_cameras(rotations: Sequence[Array]) -> Array:
    """The direction most nearly square to the horizontal edges of all the pictures.

    People tilt a camera up and down freely, but seldom roll it. The rotations are those of cameras
    that look along -Z. The fit is iteratively reweighted least squares, with Cauchy's weights.
    """
    axes = quaternion.to_matrix(np.vstack(rotations))
    rights, top = axes[:, :, 0], unit(axes[:, :, 1].mean(axis=0))
    weights = np.ones(len(rights))
    for _ in range(10):
        scatter = (rights.T * weights) @ rights / weights.sum()
        up = np.linalg.eigh(scatter)[1][:, 0]
        if np.linalg.eigvalsh(scatter)[1] < 5 * _TOP_WEIGHT:
            up = np.linalg.eigh(scatter - _TOP_WEIGHT * np.outer(top, top))[1][:, 0]
        weights = 1 / (1 + (rights @ up / _USUAL_ROLL) ** 2)
    return up if up @ top >= 0 else -up


def up_from_ground(points: Array, expected: Array) -> Array | None:
    """The normal of the largest plane that has the rest of the points above it, if there is one.

    Planes are found by RANSAC. One that faces about the `expected` way is preferred, which tells a
    floor from a wall or a ceiling of the same size.
    """
    random = np.random.default_rng(0)
    points = points[random.integers(len(points), size=_SAMPLES)]
    points = points - np.median(points, axis=0)
    thickness = _THICKNESS * 2 * np.quantile(lengths(points), 0.75)
    a, b, c = points[random.integers(_SAMPLES, size=(3, _TRIALS))]
    normals = unit(np.cross(b - a, c - a))
    heights = normals @ points.T - (normals * a).sum(axis=1, keepdims=True)
    within = (np.abs(heights) <= thickness).mean(axis=1) * (lengths(normals) > 0)
    ahead, behind = ((sign * heights > _TALL * thickness).mean(axis=1) for sign in (1, -1))
    above, below = np.maximum(ahead, behind), np.minimum(ahead, behind)
    # With nothing on either side, only the expected way can tell which is the top.
    facing = normals @ unit(expected)
    sides = np.where(ahead - behind + 0.02 * facing >= 0, 1, -1)
    facing *= sides
    is_wide = _widths(points, np.abs(heights) <= thickness) > _LEAST_WIDTH * thickness
    plainly_ground = (above > _LEAST_ABOVE) & (below < 0.1 * above) & is_wide
    # A slice through a body holds about as many points as the two slices beside it.
    beside = (np.abs(heights) <= 3 * thickness).mean(axis=1) - within
    possible = within >= np.maximum(_LEAST_GROUND, 1.5 * beside)
    possible &= (facing > np.cos(_USUAL_TILT)) | plainly_ground
    if not possible.any():
        return None
    best = (possible * within * (1 - 2 * below) * (1 + facing.clip(0) ** 2)).argmax()
    up, offsets = sides[best] * normals[best], heights[best]
    for narrowing in (1, 0.7, 0.5):
        ground = points[np.abs(offsets) <= max(narrowing * thickness, np.sort(np.abs(offsets))[9])]
        normal = np.linalg.eigh(np.cov(ground.T))[1][:, 0]
        up = normal if normal @ up >= 0 else -normal
        offsets = (points - ground.mean(axis=0)) @ up
    return up


def _widths(points: Array, members: Flags) -> Array:
    """For each row of flags, the standard deviation of its points along their middle axis."""
    weights = members / members.sum(axis=1, keepdims=True).clip(1)
    means = weights @ points
    squares = (weights @ (points[:, :, None] * points[:, None]).reshape(-1, 9)).reshape(-1, 3, 3)
    return np.sqrt(np.linalg.eigvalsh(squares - means[:, :, None] * means[:, None])[:, 1].clip(0))
