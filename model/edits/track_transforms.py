"""Transforming keys in space and in time together with their rates, so that the shape follows."""

import numpy as np

from ..arrays import Array, Indices
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..evaluation.transform import Transform

# The order of the time derivative that each column of a track holds.
_RATE_ORDERS = {"velocities": 1, "stretches": 1, "accelerations": 2}
_DRIFT = 1e-10  # seconds


def invertible_space(scene: Scene, parent: str | None, time: float) -> Transform:
    """A parent's transform at a time, or an error if places in the world have no place in it."""
    space = scene.transform(parent, time)
    if np.linalg.matrix_rank(space.matrix) < 3:
        raise WeldlineError(f"{parent!r} has a scale of zero, so nothing can move in it")
    return space


def with_welds_mapped(path: Spline, welds: Indices, values: Array, matrix: Array) -> Spline:
    """Give welds new values, and map their handles and the segments between them by a matrix."""
    moved = np.isin(np.arange(len(path)), welds)
    if path.loop and path.closed:
        moved[[0, -1]] = moved[[0, -1]].any()
    within = np.flatnonzero(moved[:-1] & moved[1:])
    rates = {
        name: getattr(path, name)[welds] @ matrix.T for name in ("velocities", "accelerations")
    }
    path = path.updated(welds, values=values, **rates)
    return path.updated(within, inner=path.inner[within] @ matrix.T)


def with_rates_slowed(track: Track, keys: Indices, factor: float) -> Track:
    """Give keys the rates that keep their shape when they play `factor` times as slowly."""
    rows = track.filled_rows()
    rates = {x: rows[x][keys] / factor**order for x, order in _RATE_ORDERS.items() if x in rows}
    return track.updated(keys, **rates) if rates else track


def stretched(track: Track, start: float, factor: float) -> Track:
    """The track played `factor` times as slowly, with the time `start` moved to zero."""
    if start == 0 and factor == 1:
        return track
    slowed = with_rates_slowed(track, np.arange(len(track)), factor)
    return slowed.at_times(((track.times - start) * factor).round(12))


def without_drift(times: Array, fps: float) -> Array:
    """Put times that only rounding has moved off a frame back on it.

    Sums of frame times drift, which would miss the keys that are there and show in a saved file.
    """
    frames = np.round(times * fps) / fps
    return np.where(np.abs(times - frames) < _DRIFT, frames, times)
