"""Every problem of a scene: those of its motion, and those of where that motion goes."""

from collections.abc import Iterable

from .analysis.continuity import Smoothness, SmoothnessName
from .analysis.problem import Problem
from .analysis.problem_search import motion_problems, worst_first
from .curves.spline import Spline
from .evaluation.bare_tracks import scene_of
from .evaluation.evaluator import Evaluator
from .evaluation.scene import Scene
from .rotation.spline import QuaternionSpline
from .scene.names import listed
from .timing.settings import Limits


def find_problems(
    scene: Scene | Spline | QuaternionSpline,
    require: Smoothness | SmoothnessName = Smoothness.C2,
    names: Iterable[str] | None = None,
    limits: Limits | None = None,
    *,
    separation: float | None = None,
    clearance: float | None = None,
) -> list[Problem]:
    """What plays less smoothly than required, spikes, is over a limit or too close, worst first.

    Named objects bring the problems of their parents and targets, which they feel too. `limits`
    replace like ones of the named objects, or of all, without changing how they are timed.
    `separation` and `clearance` replace the radii: between objects, and from everything else.
    A bare spline is judged as a path, or as a rotation.
    """
    scene = scene_of(scene) if isinstance(scene, Spline | QuaternionSpline) else scene
    names = listed(names)
    found = motion_problems(scene, require, names, limits)
    return worst_first(found + clearance_problems(scene, names, separation, clearance))


def clearance_problems(
    scene: Scene,
    names: list[str] | None = None,
    separation: float | None = None,
    clearance: float | None = None,
    evaluator: Evaluator | None = None,
) -> list[Problem]:
    """Where objects are too close, and what is wrong with the cameras' views."""
    bounded = bool(scene.floor is not None or scene.volume or scene.outline.having("has_radius"))
    bounded = bounded or separation is not None or clearance is not None
    filmed = scene.outline.cameras and any(each.traits.has_surface or each.aim for each in scene)
    if not (bounded or filmed):
        return []
    # Most scenes need none of this, and start sooner without it.
    from .clearance.camera_views import camera_problems
    from .clearance.surroundings import Surroundings
    from .clearance.too_close import too_close

    around = Surroundings(scene, separation, clearance, evaluator)
    chosen = None if names is None else {each.name for each in scene.families(names)}
    return (too_close(around, chosen) if bounded else []) + camera_problems(around, chosen)
