"""Where a camera passes through the set, and where its subject is hidden or out of frame."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..analysis.problem import Problem, ProblemType
from ..arrays import Array, Indices, lengths, ratio, unit
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..rotation import quaternion
from ..runtime.jobs import stop_if_cancelled
from .obstacles import Surface, origins
from .search import Cells, Effort, Reading, Stretch, least_on_chord, stretches
from .surroundings import Surroundings
from .sweeps import Sweeps, grid_of, knots_of
from .too_close import near_surface, problem

_TOUCH = 1e-3  # metres; a camera or a line of sight that is this near to a surface meets it
# The end of a line of sight is not judged, as the subject may stand on the set. It is this share.
_BESIDE_SUBJECT = 0.02
_EDGE = 1e-3  # of half the picture; an aim may hold its subject on the very edge
# The subject may be in sight again for two frames, or this share of a long scene, unnoticed.
_GLIMPSE_FRAMES, _GLIMPSE_SHARE = 2, 1e-4
_MOST_CELLS = 5000  # A line of sight that skims along a surface would need far more.
_TIGHT = 0.5  # of a line's distance, that its lower bound must reach; empirical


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
            problems += _problems_of(around, around.evaluator[each.name], surfaces)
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


def _problems_of(
    around: Surroundings, camera: EvaluatedObject, surfaces: list[Surface]
) -> Iterator[Problem]:
    aim, travels = camera.authored.aim, around.travels(camera.name)
    subjects = [around.evaluator[aim.target].point(aim.offset)] if aim and aim.target else []
    glimpse = max(_GLIMPSE_FRAMES / around.scene.fps, _GLIMPSE_SHARE * np.ptp(around.span))
    effort = Effort(glimpse, _MOST_CELLS)
    for subject in subjects:
        found = _out_of_frame(around, camera, subject, effort)
        yield from _listed(ProblemType.OUT_OF_FRAME, subject.name, camera, subject, found)
    if not (surfaces := [each for each in surfaces if each.moves or travels or subjects]):
        return
    sweeps = Sweeps([camera, *subjects], around.span)
    yield from _through_set(around, sweeps, [each for each in surfaces if each.moves or travels])
    for subject in subjects:
        others = [each for each in surfaces if not around.related(subject.name, each.name)]
        yield from _hidden(around, sweeps, others, effort)


def _through_set(
    around: Surroundings, sweeps: Sweeps, surfaces: list[Surface]
) -> Iterator[Problem]:
    eye = np.zeros(1, np.intp)

    def is_near(hull: Surface) -> int:
        return len(sweeps.near_surface(hull, eye, np.array([_TOUCH])).pairs)

    for surface in around.narrowed(surfaces, is_near):
        for each in near_surface(around, sweeps, surface, eye, _touch(surface)):
            duration = each.span[1] - each.span[0]
            yield replace(each, type=ProblemType.THROUGH_SET, size=duration, needed=None)


def _hidden(
    around: Surroundings, sweeps: Sweeps, surfaces: list[Surface], effort: Effort
) -> Iterator[Problem]:
    camera, subject = sweeps.objects
    across = partial(sweeps.across_surface, share=1 - _BESIDE_SUBJECT)
    for surface in around.narrowed(surfaces, lambda hull: len(across(hull, _TOUCH).pairs)):
        cells = across(surface, (touch := _touch(surface))[0])
        if len(cells.pairs) and not _marks(around, sweeps, surface):
            measure = partial(_sight_lines, surface, touch[0], camera, subject)
            found = stretches(measure, cells, touch, effort=effort)
            yield from _listed(ProblemType.HIDDEN, surface.name, camera, subject, found)


def _touch(surface: Surface) -> Array:
    return np.array([max(_TOUCH, surface.graininess)])


def _listed(
    kind: ProblemType,
    other: str,
    camera: EvaluatedObject,
    subject: EvaluatedObject,
    found: list[Stretch],
) -> Iterator[Problem]:
    times = np.array([(each.start + each.stop) / 2 for each in found])
    for each, time, line in zip(
        found, times.tolist(), _ends(camera, subject, times) if found else (), strict=True
    ):
        stretch = each._replace(time=time, distance=each.stop - each.start)
        yield problem(camera.name, kind, stretch, other, None, line)


def _ends(camera: EvaluatedObject, subject: EvaluatedObject, times: Array) -> Array:
    sampler = Sampler(times, 0)
    return np.stack([sampler.origin(camera)[0], sampler.origin(subject)[0]], axis=1)


def _marks(around: Surroundings, sweeps: Sweeps, surface: Surface) -> bool:
    """Whether the subject is an empty that stays within a thing, and only marks where to look."""
    if not around.scene[sweeps.objects[1].name].traits.is_bare:
        return False
    low, high = surface.boxes(sweeps.edges)
    eye, subject = (
        ((x >= low) & (x <= high)).all(axis=1)
        for x in (origins(each, sweeps.edges[:-1]) for each in sweeps.objects)
    )
    return bool(subject.all() and not eye.any())


def _out_of_frame(
    around: Surroundings, camera: EvaluatedObject, subject: EvaluatedObject, effort: Effort
) -> list[Stretch]:
    obj, lens = camera.authored, camera.authored.lens
    lag = obj.aim and obj.aim.lag
    # A plain aim holds its subject in the frame, which saves sampling it.
    strays = obj.rotation or obj.shake or lag or lens.far or abs(obj.rest.rotation[0]) < 1
    if not (strays and lens.projection in ("perspective", "orthographic")):
        return []

    def measure(_: Indices, times: Array) -> Reading:
        """How far it is within each side of the view, over its distance from the camera."""
        sampler = Sampler(times, 0)
        turn = quaternion.multiply(sampler.orientation(camera)[0], lens.to_graphics)
        seen = quaternion.unrotate(turn, sampler.origin(subject)[0] - sampler.origin(camera)[0])
        depths, half = -seen[:, 2:], np.full((len(times), 1), lens.height / 2)
        if lens.projection == "perspective":
            half = depths * np.tan(sampler.local(camera, "field_of_view")[0] / 2)
        half = half * (lens.aspect, 1) * (1 + _EDGE)
        sides = [half - seen[:, :2], half + seen[:, :2], depths]
        sides += [lens.far - depths] if lens.far else []
        margins = ratio(np.hstack(sides), lengths(seen)[:, None])
        return Reading(margins.min(axis=1), margins)

    knots = np.union1d(knots_of(camera, around.span, turning=True), knots_of(subject, around.span))
    edges = np.union1d(knots, grid_of(camera, knots, turning=True)[::4])
    cells = Cells(np.zeros(len(edges) - 1, np.intp), edges[:-1], edges[1:])
    return stretches(measure, cells, np.zeros(1), signed=True, effort=effort)


def _sight_lines(
    surface: Surface,
    touch: float,
    camera: EvaluatedObject,
    subject: EvaluatedObject,
    _: Indices,
    times: Array,
) -> Reading:
    """At least how far each line of sight is from a surface, or zero if it comes within `touch`.

    Lines are cut, where the distances at their ends put the surface, until each part is clear.
    """
    lines, placed = _ends(camera, subject, times), surface.transform(times)
    sight = lines[:, 1] - lines[:, 0]
    spare = np.maximum(_BESIDE_SUBJECT * lengths(sight), 4 * touch).clip(0, lengths(sight))
    lines[:, 1] -= unit(sight) * spare[:, None]

    def read(points: Array, rows: Indices) -> Reading:
        then = placed[rows] if surface.moves else placed
        return surface.nearest_when(then, points, np.full(len(rows), 2 * touch)).reading

    rows = np.arange(len(times))
    ends = read(lines.reshape(-1, 3), rows.repeat(2))
    away, nearest, least = ends.distances.reshape(-1, 2), *np.full((2, len(times)), np.inf)
    while True:
        stop_if_cancelled()
        np.minimum.at(nearest, rows, away.min(axis=1))
        bounds = least_on_chord(away[:, 0], away[:, 1], lengths(lines[:, 1] - lines[:, 0]))
        cut = (bounds < _TIGHT * nearest[rows]) & (nearest[rows] >= touch)
        np.minimum.at(least, rows[~cut], bounds[~cut])
        if not cut.any():
            break
        rows, lines, away = rows[cut], lines[cut], away[cut]
        shares = (away[:, :1] / away.sum(axis=1, keepdims=True)).clip(0.05, 0.95)
        cuts = lines[:, 0] + shares * (lines[:, 1] - lines[:, 0])
        lines, away = _parts(lines, cuts), _parts(away, read(cuts, rows).distances)
        rows = np.tile(rows, 2)
    distances = np.where(nearest < touch, 0.0, np.maximum(least, touch))
    swelling = None if ends.swelling is None else ends.swelling[::2]
    return Reading(distances, ends.offsets.reshape(-1, 6), swelling)


def _parts(ends: Array, cuts: Array) -> Array:
    return np.concatenate([np.stack(x, axis=1) for x in ((ends[:, 0], cuts), (cuts, ends[:, 1]))])
