"""Where a camera passes through the set, and where its subject is hidden or out of frame."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..analysis.problem import Problem, ProblemType
from ..arrays import Array, Flags, Indices, lengths, runs_of, unit
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..rotation import quaternion
from ..runtime.jobs import stop_if_cancelled
from .obstacles import Surface, origins
from .search import Stretch, least_on_chord
from .surroundings import Surroundings
from .sweeps import Sweeps
from .too_close import near_surface, problem

_TOUCH = 1e-3  # metres; a camera or a line of sight that is this near to a surface meets it
# The end of a line of sight is not judged, as the subject may stand on the set. It is this share.
_BESIDE_SUBJECT = 0.02
_MOST_FRAMES = 20_000
_EDGE_PARTS = 16  # of a frame, to which the ends of a stretch are found


def camera_problems(around: Surroundings, names: Collection[str] | None = None) -> list[Problem]:
    """Those of the named cameras, or of all. If the scene has cuts, only what is in a shot."""
    scene, problems = around.scene, list[Problem]()
    shown = {each.name for each in scene.shown}
    for each in scene:
        if each.traits.has_lens and not each.is_reference and (names is None or each.name in names):
            surfaces = [
                x
                for x in around.surfaces
                if x.name in shown and not around.related(each.name, x.name)
            ]
            camera = around.evaluator[each.name]
            problems += _through_set(around, camera, surfaces)
            problems += _subject_problems(around, camera, surfaces)
    if not scene.cuts:
        return problems
    shots = scene.shots(*around.span)
    return [
        each
        for each in problems
        if any(
            name == each.track.name and start < each.span[1] and each.span[0] < stop
            for start, stop, name in shots
        )
    ]


def _through_set(
    around: Surroundings, camera: EvaluatedObject, surfaces: list[Surface]
) -> Iterator[Problem]:
    if surfaces := [each for each in surfaces if each.moves or around.travels(camera.name)]:
        sweeps = Sweeps([camera], around.span)
        for surface in surfaces:
            reach = np.array([max(_TOUCH, surface.graininess)])
            for each in near_surface(around, sweeps, surface, np.zeros(1, np.intp), reach):
                duration = each.span[1] - each.span[0]
                yield replace(each, type=ProblemType.THROUGH_SET, size=duration, needed=None)


def _subject_problems(
    around: Surroundings, camera: EvaluatedObject, surfaces: list[Surface]
) -> Iterator[Problem]:
    obj = camera.authored
    if not (aim := obj.aim) or aim.target is None:
        return
    subject, (start, stop) = around.evaluator[aim.target].point(aim.offset), around.span
    count = int(np.clip(np.ceil((stop - start) * around.scene.fps), 1, _MOST_FRAMES))
    frames = np.linspace(start, stop, count + 1)

    def ends(times: Array) -> Array:
        return np.stack([origins(camera, times), origins(subject, times)], axis=1)

    def listed(kind: ProblemType, other: str, test: Callable[[Array], Flags]) -> Iterator[Problem]:
        for first, last in _spans(test, frames):
            stretch = Stretch(0, first, last, (first + last) / 2, last - first)
            yield problem(obj.name, kind, stretch, other, None, ends(np.array([stretch.time]))[0])

    # A plain aim holds its subject in the frame, which saves sampling it.
    strays = obj.rotation or obj.shake or aim.lag or obj.lens.far or abs(obj.rest.rotation[0]) < 1
    if strays and obj.lens.projection in ("perspective", "orthographic"):
        test = partial(_out_of_frame, camera, subject)
        yield from listed(ProblemType.OUT_OF_FRAME, aim.target, test)
    sights = ends(frames) if surfaces else np.empty(0)
    for surface in (each for each in surfaces if not around.related(aim.target, each.name)):
        low, high = surface.boxes(frames)
        if not ((sights.max(axis=1) >= low) & (sights.min(axis=1) <= high)).all(axis=1).any():
            continue
        eye_within, within = (((x >= low) & (x <= high)).all(axis=1) for x in sights.swapaxes(0, 1))
        # An empty that stays within a thing only marks where on it to look.
        if not (around.scene[aim.target].traits.is_bare and within.all() and not eye_within.any()):
            yield from listed(ProblemType.HIDDEN, surface.name, partial(_blocked, surface, ends))


def _spans(test: Callable[[Array], Flags], frames: Array) -> list[tuple[float, float]]:
    """The start and the stop of each run of frames for which a test holds."""
    holds = test(frames)
    if len(edges := np.flatnonzero(np.diff(holds))):
        between = np.linspace(frames[edges], frames[edges + 1], _EDGE_PARTS + 1)[1:-1].T.ravel()
        places = (edges + 1).repeat(_EDGE_PARTS - 1)
        frames, holds = np.insert(frames, places, between), np.insert(holds, places, test(between))
    return [(float(frames[first]), float(frames[end - 1])) for first, end in runs_of(holds)]


def _out_of_frame(camera: EvaluatedObject, subject: EvaluatedObject, times: Array) -> Flags:
    lens, sampler = camera.authored.lens, Sampler(times, 0)
    turn = quaternion.multiply(sampler.orientation(camera)[0], lens.to_graphics)
    seen = quaternion.unrotate(turn, sampler.origin(subject)[0] - sampler.origin(camera)[0])
    depths, half = -seen[:, 2:], np.full((len(times), 1), lens.height / 2)
    if lens.projection == "perspective":
        half = depths * np.tan(sampler.local(camera, "field_of_view")[0] / 2)
    # An aim may hold its subject on the very edge.
    beside = np.abs(seen[:, :2]) > half * (lens.aspect, 1) * (1 + 1e-3)
    return (beside | (depths <= 0) | (depths > (lens.far or np.inf))).any(axis=1)


def _blocked(surface: Surface, ends: Callable[[Array], Array], times: Array) -> Flags:
    """Whether each line of sight meets a surface. Lines are halved until their parts are clear."""
    touch, lines = max(_TOUCH, surface.graininess), ends(times)
    sight = lines[:, 1] - lines[:, 0]
    spare = np.maximum(_BESIDE_SUBJECT * lengths(sight), 4 * touch).clip(0, lengths(sight))
    lines[:, 1] -= unit(sight) * spare[:, None]

    def distances(points: Array, rows: Indices) -> Array:
        return surface.nearest(points, times[rows], np.full(len(rows), 2 * touch)).reading.distances

    rows, blocked = np.arange(len(times)), np.zeros(len(times), bool)
    away = np.column_stack([distances(lines[:, end], rows) for end in (0, 1)])
    while True:
        stop_if_cancelled()
        blocked[rows[away.min(axis=1) < touch]] = True
        least = least_on_chord(away[:, 0], away[:, 1], lengths(lines[:, 1] - lines[:, 0]))
        if not (doubtful := (least < touch / 2) & ~blocked[rows]).any():
            return blocked
        rows, lines, away = rows[doubtful], lines[doubtful], away[doubtful]
        middles = lines.mean(axis=1)
        lines, away = _halves(lines, middles), _halves(away, distances(middles, rows))
        rows = np.tile(rows, 2)


def _halves(ends: Array, middles: Array) -> Array:
    return np.concatenate(
        [np.stack(x, axis=1) for x in ((ends[:, 0], middles), (middles, ends[:, 1]))]
    )
