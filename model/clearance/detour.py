"""The least C2 change to part of a path that keeps it clear, by sequential quadratic programming.

The change is a quintic spline that is zero at both ends and at the keys that are clear. It starts
as the smallest sideways bump that is clear, which picks the side to pass on. Each round then
replaces the obstacles by their tangent planes, and solves for the least change that stays outside.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Flags, dot, lengths
from ..curves.displacement import QuinticBasis
from ..curves.sampling_grids import subdivided
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled
from .obstacles import Obstacle, away_from, lasting_box, no_nearer_than

# It aims this much farther off than it must, as a share and in metres, as it sees only samples.
_SPARE_SHARE, _SPARE = 0.005, 0.001
_SIDES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_GROWTH, _MOST_GROWTHS = 1.4, 28  # of the first bump, which can so reach 10,000 times the overlap
_MOST_ROUNDS = 12
# An obstacle, and for each sample the distance that is clear and the one to aim for.
_Goal = tuple[Obstacle, Array, Array]


@dataclass(frozen=True, eq=False)
class Detour:
    """One stretch of a path to bend. Most arrays have a row for each sample of it."""

    basis: QuinticBasis
    free: Flags  # which of the basis's coefficients may change
    stiffness: float  # the seconds over which a change dies away
    key_times: Array
    times: Array  # in the scene
    points: Array  # in the world
    matrices: Array  # from the space of the keys to the world
    to_clear: Flags  # the samples to mend; others that are too close are left to a later detour
    obstacles: list[tuple[Obstacle, float]]  # each with the distance to keep

    def solve(self) -> Array | None:
        """The coefficients of the change, or None if no clear way was found."""
        if not self.free.any() or (best := self._first_clear_bump()) is None:
            return None
        latest = best
        for _ in range(_MOST_ROUNDS):
            stop_if_cancelled()
            if (solved := _least_norm(*self._tangent_planes(latest))) is None:
                break
            step, latest = np.abs(solved.reshape(-1, 3) - latest).max(), solved.reshape(-1, 3)
            if self._is_clear(latest):
                best = latest
            if step < 1e-3 * np.abs(latest).max():
                break
        return self._coefficients @ best

    def played_at(self, times: Array) -> "Detour":
        """The same samples at other times. Those that were clear must be clear then too."""
        left = np.any([np.isinf(aim) for _, _, aim in self._goals_near(self.points)], axis=0)
        return replace(self, times=times, to_clear=self.to_clear | (self.too_close(times) & ~left))

    def too_close(self, times: Array) -> Flags:
        """Which samples are too close to anything, if they are passed at these times."""
        close = np.zeros(len(times), bool)
        for obstacle, needed in map(self.obstacles.__getitem__, self._near(self.points)):
            reading = obstacle.nearest(self.points, times, np.full(len(times), needed)).reading
            close |= reading.distances < needed - 1e-9
        return close

    @cached_property
    def _coefficients(self) -> Array:
        """From the unknowns to the coefficients. The unknowns' sum of squares is the cost.

        The cost is the mean square of the change, with that of its acceleration to keep it gentle.
        """
        times = subdivided(self.basis.nodes, 12)
        weights = np.sqrt(np.gradient(times))[:, None]
        parts = self.basis.at(times), self.stiffness**2 * self.basis.at(times, 2)
        factor = np.linalg.qr(np.vstack([weights * x[:, self.free] for x in parts]), "r")
        return np.eye(len(self.free))[:, self.free] @ np.linalg.inv(factor)

    @cached_property
    def _shapes(self) -> Array:
        return self.basis.at(self.key_times) @ self._coefficients

    def _moved(self, unknowns: Array) -> Array:
        return self.points + np.einsum("nij,nj->ni", self.matrices, self._shapes @ unknowns)

    @cached_property
    def _boxes(self) -> tuple[Array, Array]:
        """The low and the high corners of the regions in which each obstacle can matter."""
        boxes = np.reshape([lasting_box(each) for each, _ in self.obstacles], (-1, 2, 3))
        margins = np.reshape([_with_spare(needed) for _, needed in self.obstacles], (-1, 1))
        return boxes[:, 0] - margins, boxes[:, 1] + margins

    def _near(self, points: Array, reach: float = 0.0) -> list[int]:
        """Which obstacles can matter within a reach of some points. A set may have thousands."""
        low, high = self._boxes
        gaps = np.maximum(low - points.max(axis=0), points.min(axis=0) - high)
        return np.flatnonzero(gaps.max(axis=1) <= reach).tolist()

    @cached_property
    def _goals(self) -> dict[int, _Goal]:
        return {}

    def _goals_near(self, points: Array, reach: float = 0.0) -> Iterator[_Goal]:
        for index in self._near(points, reach):
            if index not in self._goals:
                self._goals[index] = self._goal(*self.obstacles[index])
            yield self._goals[index]

    def _goal(self, obstacle: Obstacle, needed: float) -> _Goal:
        aim = np.full(len(self.times), _with_spare(needed))
        now = obstacle.nearest(self.points, self.times, aim).reading.distances
        # What is only just clear, as a key on the floor is, need not get any clearer.
        aim = np.where((now >= needed - 1e-9) & ~self.to_clear, np.minimum(aim, now), aim)
        aim[(now < needed - 1e-9) & ~self.to_clear] = -np.inf
        return obstacle, np.minimum(needed + _SPARE / 2, aim - 1e-9), aim

    def _is_clear(self, unknowns: Array) -> bool:
        points = self._moved(unknowns)
        for obstacle, enough, aim in self._goals_near(points):
            if (near := no_nearer_than(obstacle, points) < enough).any():
                reading = obstacle.nearest(points[near], self.times[near], aim[near]).reading
                if (reading.distances < enough[near]).any():
                    return False
        return True

    def _first_clear_bump(self) -> Array | None:
        if not (goals := list(self._goals_near(self.points))):
            return None
        readings = [(x.nearest(self.points, self.times, aim), aim) for x, _, aim in goals]
        overlaps = np.array([aim - each.reading.distances for each, aim in readings])
        worst, sample = np.unravel_index(overlaps.argmax(), overlaps.shape)
        depths = overlaps.max(axis=0)
        rows = np.flatnonzero(depths > 0.1 * depths.max())
        if not len(rows) or (bump := _least_norm(self._shapes[rows], depths[rows])) is None:
            return None
        nearest = readings[worst][0]
        travel = np.gradient(nearest.reading.offsets, axis=0)[sample]
        ways = [away_from(nearest, self.points)[sample]]
        for heading in np.gradient(self.points, axis=0)[sample], travel:
            ways += _sideways(heading)
        inverse = np.linalg.pinv(self.matrices[sample])
        for size in _GROWTH ** np.arange(_MOST_GROWTHS):
            stop_if_cancelled()
            for way in ways:
                unknowns = np.outer(size * bump, inverse @ way)
                if self._is_clear(unknowns) and not self._tunnels(unknowns):
                    return unknowns
        return None

    def _tunnels(self, unknowns: Array) -> bool:
        """Whether a surface may lie between two samples, which a large bump spreads out."""
        points = self._moved(unknowns)
        steps, joined = lengths(np.diff(points, axis=0)), np.diff(self.key_times) > 0
        for obstacle, _, aim in self._goals_near(points):
            nearest = obstacle.nearest(points, self.times, aim)
            away, normals = nearest.reading.distances, away_from(nearest, points)
            opposed = (dot(normals[:-1], normals[1:]) < -0.9) & np.isfinite(aim[:-1] + aim[1:])
            if (joined & opposed & (away[:-1] + away[1:] <= 1.001 * steps)).any():
                return True
        return False

    def _tangent_planes(self, unknowns: Array) -> tuple[Array, Array]:
        """A matrix and a vector. Their product with clear unknowns is at least that vector."""
        points, rows, floors = self._moved(unknowns), [np.empty((0, unknowns.size))], [np.empty(0)]
        reach = lengths(points - self.points).max()
        for obstacle, _, aim in self._goals_near(points, reach):
            if not len(tried := np.flatnonzero(no_nearer_than(obstacle, points) < aim + reach)):
                continue
            nearest = obstacle.nearest(points[tried], self.times[tried], aim[tried] + 0.1 * reach)
            kept = nearest.reading.distances < aim[tried] + reach
            near, normals = tried[kept], away_from(nearest, points[tried])[kept]
            pushes = np.einsum("ni,nij->nj", normals, self.matrices[near])
            rows.append((self._shapes[near, :, None] * pushes[:, None]).reshape(-1, unknowns.size))
            floors.append(aim[near] - dot(normals, self.points[near] - nearest.points[kept]))
        return np.vstack(rows), np.concatenate(floors) - 1e-9


def _with_spare(distance: float) -> float:
    return distance * (1 + _SPARE_SHARE) + _SPARE


def _sideways(heading: Array) -> Iterator[Array]:
    """Directions all round a heading, or none if it is zero."""
    if heading.any():
        across, up = np.linalg.svd(heading[None])[2][1:]
        yield from (np.cos(angle) * across + np.sin(angle) * up for angle in _SIDES)


def _least_norm(matrix: Array, floors: Array) -> Array | None:
    """The shortest x with matrix @ x >= floors: Lawson and Hanson's least distance programming."""
    if not len(floors) or (scale := floors.max()) <= 0:
        return np.zeros(matrix.shape[1])
    from scipy.optimize import nnls

    system, target = np.vstack([matrix.T, floors / scale]), np.eye(matrix.shape[1] + 1)[-1]
    try:
        residual = system @ nnls(system, target)[0] - target
    except RuntimeError:
        return None
    return -scale * residual[:-1] / residual[-1] if residual[-1] < -1e-10 else None
