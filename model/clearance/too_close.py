"""The list of where moving objects come too close to each other, the set or the scene's bounds."""

from collections.abc import Collection, Iterator

import numpy as np

from ..analysis.continuity import Smoothness
from ..analysis.problem import Problem, ProblemType
from ..arrays import Array, Flags, Indices, lengths
from ..scene.objects import TrackId
from .obstacles import Bounds, Obstacle, Surface
from .search import TOLERANCE, Cells, Reading, Stretch, stretches
from .surroundings import Surroundings
from .sweeps import Sweeps


def too_close(around: Surroundings, names: Collection[str] | None = None) -> list[Problem]:
    """Each stretch in which an object is too close, of those that concern the named objects."""
    if not around.movers and not any(each.radius for each in around.scene):
        return []
    balls = around.balls
    sweeps = Sweeps([around.evaluator[name] for name in balls], around.span)
    moves = np.arange(len(balls)) < len(around.movers)
    asked = np.array([names is None or name in names for name in balls])
    problems = list(_between_objects(around, sweeps, moves, asked))
    needed = np.array([around.clearance_of(name) for name in balls])
    if needed.any():
        # Even what hovers can be struck by a part of the set that moves.
        hovers = np.array([around.scene[name].radius > 0 for name in balls])

        def is_near(hull: Surface) -> int:
            carriers = [each.name for each in hull.obj.lineage]
            rows = np.flatnonzero((needed > 0) & ~np.isin(balls, carriers))
            return len(sweeps.near_surface(hull, rows, needed).pairs)

        for surface in around.narrowed(around.surfaces, is_near):
            named = names is not None and surface.name in names
            rows = np.flatnonzero(
                (moves | (hovers & surface.moves)) & (asked | named) & (needed > 0)
            )
            problems += near_surface(around, sweeps, surface, rows, needed)
        problems += [
            problem(
                name, ProblemType.UNREADABLE, Stretch(0, *around.span, around.span[0], 0.0), why
            )
            for name, why in around.unreadable.items()
        ]
    needed = np.array([around.clearance_of(name, bounds=True) for name in balls])
    for bounds in around.bounds:
        gaps = np.minimum(sweeps.boxes[0] - bounds.low, bounds.high - sweeps.boxes[1]).min(axis=2)
        rows, slabs = np.nonzero((gaps < needed[:, None]) & (moves & asked)[:, None])
        problems += _near(sweeps, bounds, sweeps.cells(rows, slabs, rows), needed)
    return problems


def near_surface(
    around: Surroundings, sweeps: Sweeps, surface: Surface, rows: Indices, needed: Array
) -> list[Problem]:
    """Where the objects of some rows are closer to a surface than each needs to be."""
    if not len((cells := sweeps.near_surface(surface, rows, needed)).pairs):
        return []
    apart = [
        x
        for x in np.unique(cells.pairs)
        if not around.related(sweeps.objects[x].name, surface.name)
    ]
    kept = np.isin(cells.pairs, apart)
    return _near(sweeps, surface, Cells._make(column[kept] for column in cells), needed)


def problem(
    name: str,
    kind: ProblemType,
    stretch: Stretch,
    other: str,
    needed: float | None = None,
    closest: Array | None = None,
) -> Problem:
    """The row for one stretch of an object's path."""
    which, span = TrackId(name, "position"), (stretch.start, stretch.stop)
    # The search stops this near to a surface that is crossed.
    size = 0.0 if 0 < stretch.distance < min(TOLERANCE, needed or 0) else stretch.distance
    return Problem(
        which,
        kind,
        stretch.time,
        size,
        Smoothness.C2,
        span,
        other=other,
        needed=needed,
        closest=closest,
    )


def _near(sweeps: Sweeps, obstacle: Obstacle, cells: Cells, needed: Array) -> list[Problem]:
    def measure(rows: Indices, times: Array) -> Reading:
        reach = needed[rows] + 10 * TOLERANCE
        return obstacle.nearest(sweeps.positions(rows, times), times, reach).reading

    if not (found := stretches(measure, cells, needed, signed=isinstance(obstacle, Bounds))):
        return []
    rows, times = np.array([x.pair for x in found]), np.array([x.time for x in found])
    points = sweeps.positions(rows, times)
    ends = np.stack([points, obstacle.nearest(points, times, needed[rows]).points], axis=1)
    return [
        problem(
            sweeps.objects[row].name,
            ProblemType.TOO_CLOSE,
            each,
            obstacle.name,
            float(needed[row]),
            closest,
        )
        for each, row, closest in zip(found, rows, ends, strict=True)
    ]


def _between_objects(
    around: Surroundings, sweeps: Sweeps, moves: Flags, asked: Flags
) -> Iterator[Problem]:
    balls, count = around.balls, len(around.balls)
    radii = np.array([around.share_of_separation(name) for name in balls])
    if count < 2 or not radii.any():
        return
    a, b, slabs = map(np.concatenate, zip(*sweeps.near_each_other(radii, asked), strict=True))
    # With no radius of its own, a part of the set is measured by its shape alone.
    shaped = {each.name for each in around.surfaces} if around.separation is None else ()
    counts = np.array([name not in shaped for name in balls])
    wanted = moves[a] & (asked[a] | asked[b]) & counts[a] & counts[b] & (radii[a] + radii[b] > 0)
    codes, pairs = np.unique(a[wanted] * count + b[wanted], return_inverse=True)
    (firsts, seconds), slabs = np.divmod(codes, count), slabs[wanted]
    related = [around.related(balls[x], balls[y]) for x, y in zip(firsts, seconds, strict=True)]
    order = np.lexsort([slabs, pairs])
    order = order[~np.array(related, bool)[pairs[order]]]
    pairs, slabs, needed = pairs[order], slabs[order], radii[firsts] + radii[seconds]

    def ends(pairs: Indices, times: Array) -> Array:
        rows = np.append(firsts[pairs], seconds[pairs])
        return sweeps.positions(rows, np.tile(times, 2)).reshape(2, -1, 3)

    def measure(pairs: Indices, times: Array) -> Reading:
        offsets = np.subtract(*ends(pairs, times))
        return Reading(lengths(offsets), offsets)

    cells = sweeps.cells(pairs, slabs, firsts[pairs], seconds[pairs])
    if not (found := stretches(measure, cells, needed)):
        return
    closest = ends(np.array([x.pair for x in found]), np.array([x.time for x in found]))
    for each, points in zip(found, closest.swapaxes(0, 1), strict=True):
        step = 1 if asked[firsts[each.pair]] else -1
        name, other = (balls[firsts[each.pair]], balls[seconds[each.pair]])[::step]
        yield problem(
            name, ProblemType.TOO_CLOSE, each, other, float(needed[each.pair]), points[::step]
        )
