"""Turning a stroke that was drawn by hand into a path."""

import numpy as np

from ..arrays import Array, lengths, running_total
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.frames import snapped
from ..scene.objects import SceneObject, TrackId
from .fit import fit
from .path import path_of

_STROKE_SAMPLES = 400  # enough for any bend that a hand can draw
_USUAL_DURATION = 5.0  # seconds, for a scene that has no length yet
_EASE_SHARE = 0.2  # of a drawn path's duration, at each end. Between them the pace is even.


def draw_path(scene: Scene, name: str, stroke: Array, tolerance: float) -> Scene:
    """Replace the path by few smooth welds near a stroke in the world, from rest to rest."""
    along = running_total(lengths(np.diff(stroke, axis=0)))
    if along[-1] <= 4 * tolerance:
        raise WeldlineError("draw a longer stroke")
    shares = np.linspace(0, 1, _STROKE_SAMPLES)
    ramp = (np.minimum(shares, 1 - shares) / _EASE_SHARE).clip(max=1)
    speeds = ramp**2 * (3 - 2 * ramp)
    covered = running_total(speeds[1:] + speeds[:-1])
    reached = np.pad(covered / covered[-1] * along[-1], 1, "edge")
    points = np.column_stack([np.interp(reached, along, column) for column in stroke.T])
    points = scene.parent_transform(name, scene.start).from_world(points) - scene[name].pivot
    duration = max(snapped(scene.duration, scene.fps), 0.0) or _USUAL_DURATION
    # A hold beyond each end makes the fit start and end at rest. Both are dropped afterwards.
    times = scene.start + np.concatenate([[-1], shares, [2]]) * duration
    samples = Spline.through(times, points, "linear")
    # Alone, so that its other tracks are not fitted too.
    bare = SceneObject(name, samples, parent=scene[name].parent, pivot=scene[name].pivot)
    fitted = path_of(fit(scene.with_object(bare).only([name]), [name], tolerance), name)
    inner = np.arange(1, len(fitted) - 1)
    path = fitted.taken(inner, fitted.times[inner], loop=False)
    return scene.with_track(TrackId(name, "position"), path)
