"""The broad phase: for each slab of time, a capsule that holds all of an object's motion."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, Flags, Indices, dot, group_ranks, lengths, ratio
from ..curves.sampling_grids import knots_between, subdivided
from ..curves.spline import is_polyline
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.timed_object import Span
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled, stop_if_hurried
from .obstacles import Surface, origins
from .search import Cells

MOST_KNOTS = 20_000_000  # keys of one object that play, through all the laps of its loops
# Empirical: samples for each interval between keys. An odd count is seldom in step with a spin.
_FEWEST_PARTS, _MOST_PARTS, _USUAL_SAMPLES = 4, 61, 1200
# Empirical: shorter slabs make tighter capsules, which pays up to about the usual count.
_FEWEST_SLABS, _USUAL_SLABS, _MOST_SLABS, _MOST_CAPSULES = 48, 500, 4000, 2_000_000
_PAIRS_AT_ONCE = 4_000_000
_QUICK_KNOTS = 20_000  # More take longer than a step of a drag may.
_FEW = 16  # objects, for which trying every pair is quicker than loading SciPy
# An edit leaves most objects as they were, and so their capsules.
_latest = WeakKeyDictionary[EvaluatedObject, tuple[object, tuple[Array, Array]]]()


def knots_of(obj: EvaluatedObject, span: Span, turning: bool = False) -> Array:
    """The times between which an object's path in the world is simple, or its `turning` too."""
    own = [
        x for x in obj.constraints if turning or any(obj.authored.pivot) or x.channel != "rotation"
    ]
    lines = obj.keyed_timelines + (obj.parent.world_timelines if obj.parent else [])
    lines += [line for each in own for line in each.timelines]
    steps = own + [each for link in obj.lineage[1:] for each in link.constraints]
    lines += [(each.grid, each.loop) for each in steps]
    if (knots := knots_between((x for x in lines if len(x[0]) > 1), *span, MOST_KNOTS)) is None:
        raise WeldlineError(f"{obj.name!r} plays over {MOST_KNOTS:,} keys, too many to keep clear")
    return knots


def grid_of(obj: EvaluatedObject, knots: Array, turning: bool = False) -> Array:
    """Times that are close enough to show all of an object's path, or its `turning` too."""
    track = obj.authored.position
    plain = not (turning or obj.layered or obj.carried or any(obj.authored.pivot))
    if plain and track and is_polyline(track) and not track.holds.any():
        return knots
    return subdivided(knots, int(np.clip(_USUAL_SAMPLES // len(knots), _FEWEST_PARTS, _MOST_PARTS)))


class Sweeps:
    """The motion of some objects, with a row for each, through the same slabs of time."""

    def __init__(self, objects: Sequence[EvaluatedObject], span: Span) -> None:
        self.objects, self.span = objects, span
        self._knots = [knots_of(each, span) for each in objects]
        most = max(min(_MOST_SLABS, _MOST_CAPSULES // len(objects)), _FEWEST_SLABS)
        keys = np.median(list(map(len, self._knots)))
        count = int(np.clip(max(2 * keys, min(8 * keys, _USUAL_SLABS)), _FEWEST_SLABS, most))
        self.edges = np.linspace(*span, count + 1)
        capsules = []
        for obj, knots in zip(objects, self._knots, strict=True):
            if (known := _latest.get(obj)) is None or known[0] != (span, count):
                known = _latest[obj] = (span, count), self._capsules(obj, knots)
            capsules.append(known[1])
        self._points, self._widths = map(np.array, zip(*capsules, strict=True))

    def _capsules(self, obj: EvaluatedObject, knots: Array) -> tuple[Array, Array]:
        """Its positions at the slabs' edges, and how far it strays from the lines between them."""
        stop_if_cancelled()
        if not obj.world_timelines:
            still = origins(obj, self.edges[:1]).repeat(len(self.edges), axis=0)
            return still, np.zeros(len(self.edges) - 1)
        if len(knots) > _QUICK_KNOTS:
            stop_if_hurried()
        grid = grid_of(obj, knots)
        times = np.union1d(self.edges, grid)
        sampled = origins(obj, times if grid is knots else subdivided(times, 2))
        points, firsts = sampled[:: 1 if grid is knots else 2], times.searchsorted(self.edges)
        lines = [np.interp(times, self.edges, column) for column in points[firsts].T]
        strays = lengths(points - np.column_stack(lines))
        cells = np.maximum(strays[:-1], strays[1:])
        if grid is not knots:
            cells += 2 * lengths(sampled[1::2] - (points[:-1] + points[1:]) / 2)
        return points[firsts], np.maximum.reduceat(cells, firsts[:-1])

    def positions(self, rows: Indices, times: Array) -> Array:
        """Where the object of each row is at the time beside it."""
        points, order = np.empty((len(rows), 3)), rows.argsort(kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1):
            points[own] = origins(self.objects[rows[own[0]]], times[own])
        return points

    @cached_property
    def boxes(self) -> tuple[Array, Array]:
        """The low and the high corner of a box round each capsule, by object and by slab."""
        tails, heads, widths = self._points[:, :-1], self._points[:, 1:], self._widths[..., None]
        return np.minimum(tails, heads) - widths, np.maximum(tails, heads) + widths

    @cached_property
    def _extents(self) -> tuple[Array, Array]:
        return self.boxes[0].min(axis=1), self.boxes[1].max(axis=1)

    def near_surface(self, surface: Surface, rows: Indices, reach: Array) -> Cells:
        """The cells in which some objects may be within their reach of a surface."""
        low, high = surface.boxes(self.edges)
        gaps = np.maximum(self._extents[0] - high.max(axis=0), low.min(axis=0) - self._extents[1])
        rows = rows[gaps[rows].max(axis=1) < reach[rows]]
        gaps = np.maximum(self.boxes[0][rows] - high, low - self.boxes[1][rows])
        owners, slabs = np.nonzero((gaps < reach[rows, None, None]).all(axis=2))
        return _cut_for(surface, self.cells(rows[owners], slabs, rows[owners]))

    def across_surface(self, surface: Surface, reach: float, share: float) -> Cells:
        """The cells in which a line from the first object to the second may come near a surface.

        Only the first `share` of the line counts. Each point of it stays in a box that lies so far
        between those of the two objects, so this is the slab test of a ray against a box.
        """
        low, high = surface.boxes(self.edges)
        first, last = np.concatenate([self.boxes[0] - high, low - self.boxes[1]], axis=2) - reach
        crossings = ratio(first, first - last)
        enters = np.where(first > 0, np.where(last < 0, crossings, np.inf), 0.0).max(axis=1)
        leaves = np.where((first <= 0) & (last > 0), crossings, 1.0).min(axis=1)
        eyes = 0 * (slabs := np.flatnonzero(enters <= np.minimum(leaves, share)))
        return _cut_for(surface, self.cells(eyes, slabs, eyes, eyes + 1))

    def near_each_other(
        self, radii: Array, asked: Flags
    ) -> Iterator[tuple[Indices, Indices, Indices]]:
        """Pairs of rows that may be closer than the sum of their radii, and the slabs for that.

        Only pairs with a row in `asked` are sure to be given.
        A k-d tree of the capsules' centres finds them, with the slab as a fourth coordinate.
        """
        tails, heads, count = self._points[:, :-1], self._points[:, 1:], len(self.objects)
        sizes = self._widths + radii[:, None]
        reaches = 2 * (sizes + lengths(heads - tails) / 2).max(axis=0)
        step = max(_PAIRS_AT_ONCE // (count * max(int(asked.sum()), _FEW)), 1)
        for first in range(0, len(reaches), step):
            stop_if_cancelled()
            block = slice(first, first + step)
            centres = (tails[:, block] + heads[:, block]) / 2
            a, b, slabs = _pairs_within(centres, reaches[block], asked)
            slabs = slabs + first
            start, stop = (each[a, slabs] - each[b, slabs] for each in (tails, heads))
            step_of = stop - start
            along = ratio(-dot(start, step_of), dot(step_of, step_of)).clip(0, 1)
            near = lengths(start + along[:, None] * step_of) < sizes[a, slabs] + sizes[b, slabs]
            yield a[near], b[near], slabs[near]

    def cells(self, pairs: Indices, slabs: Indices, *rows: Indices) -> Cells:
        """Some slabs as cells, which are cut at the keys of the objects in `rows`."""
        cells = Cells(np.arange(len(pairs)), self.edges[slabs], self.edges[slabs + 1])
        if not len(pairs):
            return cells
        knots, keys = self._joined_knots
        for owners in rows:
            starts, stops = (owners[cells.pairs] + 1j * x for x in (cells.starts, cells.stops))
            cells = _cut(cells, knots, keys.searchsorted(starts, "right"), keys.searchsorted(stops))
        return cells._replace(pairs=pairs[cells.pairs])

    @cached_property
    def _joined_knots(self) -> tuple[Array, Array]:
        """All knots, and them as complex numbers, which sort by row and then by time."""
        knots = np.concatenate(self._knots)
        return knots, np.arange(len(self._knots)).repeat(list(map(len, self._knots))) + 1j * knots


def _pairs_within(centres: Array, reaches: Array, asked: Flags) -> tuple[Indices, Indices, Indices]:
    """Two rows and a slab, for at least all the centres that are within their slab's reach."""
    count, slabs = centres.shape[:2]
    if count <= _FEW or asked.sum() == 1:
        a, b = np.repeat(np.flatnonzero(asked), count), np.tile(np.arange(count), asked.sum())
        once = (a < b) | ~asked[b]
        a, b = np.minimum(a, b)[once], np.maximum(a, b)[once]
        return a.repeat(slabs), b.repeat(slabs), np.tile(np.arange(slabs), len(a))
    from scipy.spatial import KDTree

    apart = np.broadcast_to(2.0 * np.arange(slabs)[:, None], (count, slabs, 1))
    points = np.concatenate([centres / reaches[:, None], apart], axis=2).reshape(-1, 4)
    a, b = KDTree(points, balanced_tree=False).query_pairs(1.0, output_type="ndarray").T
    return a // slabs, b // slabs, a % slabs


def _cut_for(surface: Surface, cells: Cells) -> Cells:
    """Cut cells at the times that show a surface's motion."""
    if not (surface.moves and len(cells.pairs)):
        return cells
    firsts = surface.grid.searchsorted(cells.starts, "right")
    return _cut(cells, surface.grid, firsts, surface.grid.searchsorted(cells.stops))


def _cut(cells: Cells, knots: Array, firsts: Indices, ends: Indices) -> Cells:
    """Cut each cell at the knots from its row in `firsts` up to its row in `ends`."""
    counts = np.maximum(ends - firsts, 0)
    owners, ranks = group_ranks(counts + 1)
    places = firsts[owners] + ranks
    starts = np.where(ranks > 0, knots.take(places - 1, mode="clip"), cells.starts[owners])
    stops = np.where(ranks < counts[owners], knots.take(places, mode="clip"), cells.stops[owners])
    return Cells(cells.pairs[owners], starts, stops)
