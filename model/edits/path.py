"""Edits to the shape of an object's path. Positions are in its parent's space."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, lengths, matrix_of, numbers, running_total, vector
from ..curves import spline_edits
from ..curves.handles import Handle, with_handle_at
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.frames import snapped
from ..scene.objects import SceneObject, TrackId
from .fit import fit
from .holds import with_holds_kept
from .keys import set_key, set_times, time_to_reach
from .track_transforms import with_welds_mapped

_STROKE_SAMPLES = 400  # enough for any bend that a hand can draw
_USUAL_DURATION = 5.0  # seconds, for a scene that has no length yet
_EASE_SHARE = 0.2  # of a drawn path's duration, at each end. Between them the pace is even.


def path_of(scene: Scene, name: str) -> Spline:
    """An object's position track, or an error if it has none."""
    path = scene.track(TrackId(name, "position"))
    assert isinstance(path, Spline)
    return path


def _with_path(scene: Scene, name: str, path: Spline) -> Scene:
    return scene.with_track(TrackId(name, "position"), path)


def move_welds(scene: Scene, name: str, welds: ArrayLike, offset: ArrayLike) -> Scene:
    """Shift welds with their handles. Automatic neighbours follow, and so do their holds."""
    path = path_of(scene, name)
    return _with_path(scene, name, with_holds_kept(path.shifted(welds, offset), path, welds))


def move_handle(scene: Scene, name: str, handle: Handle, position: ArrayLike) -> Scene:
    """Move a Bezier handle to a position. The other side follows as the weld's mode demands."""
    return _with_path(scene, name, with_handle_at(path_of(scene, name), handle, position))


def insert_weld(scene: Scene, name: str, time: float) -> Scene:
    """Add a weld and leave the motion as it is."""
    return _with_path(scene, name, spline_edits.with_weld_at(path_of(scene, name), time))


def add_key(scene: Scene, which: TrackId, time: float) -> Scene:
    """Key the present value of any track. Within a path, that leaves the motion as it is."""
    path = scene[which.name].position
    if which.channel == "position" and path and path.times[0] < time < path.times[-1]:
        return insert_weld(scene, which.name, time)
    return set_key(scene, which, time)


def set_degree(scene: Scene, name: str, segment: int, degree: int) -> Scene:
    """Set the degree of a segment's Bezier curve.

    Degree 1 makes the segment straight, and its smooth welds take their velocity from it.
    """
    return _with_path(scene, name, spline_edits.with_degree(path_of(scene, name), segment, degree))


def extend_path(scene: Scene, name: str, position: ArrayLike) -> Scene:
    """Add a weld after the last one. A loop grows just before it closes."""
    which, position = TrackId(name, "position"), vector(position, 3, "the position")
    if scene[name].position is None:
        scene = set_key(scene, which, scene.start)
    path = path_of(scene, name)
    later = time_to_reach(scene, path, position)
    if not path.loop:
        return set_key(scene, which, later, position)
    scene = set_times(scene, which, [-1], later)
    return set_key(scene, which, float(path.times[-1]), position)


def transform_welds(
    scene: Scene,
    name: str,
    welds: Indices,
    time: float,
    matrix: Array,
    centre: Array,
    offset: Array,
) -> Scene:
    """Map welds with their handles about a centre, then shift them; all in the world at `time`."""
    obj, path = scene[name], path_of(scene, name)
    frame = scene.transform(obj.parent, time)
    welds, matrix = path.key_indices(welds), matrix_of(matrix, "the matrix")
    centre, offset = vector(centre, 3, "the centre"), vector(offset, 3, "the offset")
    placed = frame.to_world(path.values[welds] + obj.pivot)
    moves = (placed - centre) @ (matrix - np.eye(3)).T + offset
    local = frame.offset_from_world((matrix @ frame.matrix).T)
    values = path.values[welds] + frame.offset_from_world(moves)
    mapped = with_welds_mapped(path, welds, values, local.T)
    return _with_path(scene, name, with_holds_kept(mapped, path, welds))


def draw_path(scene: Scene, name: str, stroke: Array, tolerance: float) -> Scene:
    """Replace the path by few smooth welds near a stroke in the world, from rest to rest."""
    if (stroke := numbers(stroke, "the stroke")).shape[1:] != (3,):
        raise WeldlineError("a stroke must be rows of three numbers")
    along = running_total(lengths(np.diff(stroke, axis=0)))
    if along[-1] <= 4 * tolerance:
        raise WeldlineError("draw a longer stroke")
    shares = np.linspace(0, 1, _STROKE_SAMPLES)
    ramp = (np.minimum(shares, 1 - shares) / _EASE_SHARE).clip(max=1)
    speeds = ramp**2 * (3 - 2 * ramp)
    covered = running_total(speeds[1:] + speeds[:-1])
    reached = np.pad(covered / covered[-1] * along[-1], 1, "edge")
    points = np.column_stack([np.interp(reached, along, column) for column in stroke.T])
    points = (
        scene.played(name).steady.path_transform(scene.start).from_world(points) - scene[name].pivot
    )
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
