"""Where a ray meets a scan, which has no surface but only grows more opaque along the ray."""

import numpy as np

from ..model import quaternion
from ..model.arrays import Array, dot
from ..model.evaluation.transform import Transform
from ..model.scene.splats import REACH, Splats
from .view import View

_LEAST_COVER = 0.25  # Where the splats hide less of the background than this, there is only haze.
_BLUR = 0.6  # pixels; drawing blurs each splat by about this, so a tiny one can be hit too


def point_on_splats(splats: Splats, frame: Transform, view: View, pixel: Array) -> Array | None:
    """The point of the world under a pixel at which half of the scan's opacity has built up.

    That is the median depth, which faint floaters in front of a surface do not move.
    """
    origin, direction = view.ray(pixel)
    start, heading = frame.from_world(origin), frame.offset_from_world(direction)
    if not (speed := float(np.linalg.norm(heading))):
        return None
    # Two directions across the ray give each centre's distance from it.
    across = np.linalg.svd(heading[None])[2][1:]
    aside = across.astype(np.float32) @ splats.offsets
    aside -= (across @ (start - splats.origin)).astype(np.float32)[:, None]
    margin = REACH * _BLUR * speed * float(view.pixel_size(frame.to_world(splats.origin)))
    rows = np.flatnonzero(np.einsum("ij,ij->j", aside, aside) < np.square(splats.radii + margin))
    centres = frame.to_world(splats.centres[rows])
    ahead = view.depth(centres) > view.near
    rows, blurs = rows[ahead], _BLUR * speed * view.pixel_size(centres[ahead])
    # In its own axes and scales a Gaussian is round, and is densest where the ray passes nearest.
    scales, turns = np.hypot(splats.scales[rows], blurs[:, None]), splats.rotations[rows]
    arms = quaternion.unrotate(turns, splats.centres[rows] - start) / scales
    steps = quaternion.unrotate(turns, np.broadcast_to(heading, arms.shape)) / scales
    reaches = dot(arms, steps) / dot(steps, steps)
    misses = arms - reaches[:, None] * steps
    alphas = splats.opacities[rows] * np.exp(-dot(misses, misses) / 2)
    order = reaches.argsort()
    cover = 1 - np.cumprod(1 - alphas[order].clip(0, 1))
    if not len(cover) or cover[-1] < _LEAST_COVER:
        return None
    return origin + direction * reaches[order[cover.searchsorted(cover[-1] / 2)]]
