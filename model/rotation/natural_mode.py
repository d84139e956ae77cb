"""Angular rates at `natural` keys: those with the least integral of squared angular acceleration.

The Levenberg-Marquardt method, with one banded solve a step. It starts from the rates of `auto` and
takes only steps that lower the integral, so it cannot diverge, and never ends worse than `auto`.
The minimum is a local one, among the quintic arcs that the smooth modes play.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices, lengths
from ..curves.banded import number_unknowns, solve_blocks
from ..curves.knots import Knots
from ..curves.segments import by_segment
from ..curves.track import Derivatives
from ..runtime.jobs import stop_if_cancelled
from . import rates
from .interpolation import ExponentialArcs, SegmentEnds

_SLOTS = 12  # of a segment: two ends, two derivatives, three components
# It stops when a step gains less than this share, which typically takes three to eight.
_LEAST_GAIN, _MOST_STEPS = 1e-5, 40
# The nudge, in radians, by which the effect of each rate is measured. It only steers the search.
_NUDGE = 1e-5
_NUDGED = np.vstack([np.zeros(_SLOTS), np.eye(_SLOTS), -np.eye(_SLOTS)]) / 2
_SEGMENTS_AT_ONCE = 250  # which keeps the temporaries to a few megabytes


def solve_keys(chosen: Derivatives, ends: SegmentEnds, natural: Flags, loop: bool) -> None:
    """Improve the rates of the `natural` keys in `chosen`, from which `ends` was made."""
    free = np.repeat((natural[:, None] & (chosen.counts > 0))[..., None], 6, axis=2)
    numbers = number_unknowns(free, np.ones((len(free), 6), bool), loop)
    slots = by_segment(numbers).reshape(-1, _SLOTS)
    if not len(segments := np.flatnonzero(slots.max(axis=1) >= 0)):
        return
    slots, damping = slots[segments], 0.0
    own = ends.shapes.rates[segments].reshape(-1, _SLOTS)
    steps = np.zeros(numbers.max() + 2)  # The last entry serves the known slots, and stays zero.
    for _ in range(_MOST_STEPS):
        present = own + steps[slots]
        energy, gradients, hessians = _quadratic_model(ends, segments, present)
        # One weight for the three components of a rate, so that no axis is favoured.
        sizes = hessians.diagonal(0, 1, 2).reshape(-1, 4, 3).mean(axis=2).repeat(3, axis=1)
        while damping < 1e4:
            damped = hessians + damping * sizes[..., None] * np.eye(_SLOTS)
            step = np.append(solve_blocks(slots, damped, gradients[..., None]), 0.0)
            reached = _energy(ends, segments, present + step[slots])
            if reached <= energy * (1 + _LEAST_GAIN) + 1e-20:
                break
            damping = max(10 * damping, 1e-4)
        if not reached < energy:
            break
        steps, damping = steps + step, damping / 10
        if reached > energy * (1 - _LEAST_GAIN):
            break
    chosen.rates += steps[numbers].reshape(chosen.rates.shape)


def _energy(ends: SegmentEnds, segments: Indices, own: Array) -> float:
    """The integral of squared angular acceleration over some segments, given their end rates."""
    return sum(
        float((_residuals(ends, segments[rows], own[rows, None]) ** 2).sum())
        for rows in _batches(len(segments))
    )


def _quadratic_model(
    ends: SegmentEnds, segments: Indices, own: Array
) -> tuple[float, Array, Array]:
    """That integral, with half its gradient and Gauss-Newton Hessian for each segment."""
    energy, gradients, hessians = 0.0, np.empty(own.shape), np.empty((*own.shape, _SLOTS))
    for rows in _batches(len(segments)):
        nudges = _NUDGE / ends.shapes.durations[segments[rows], None] ** np.repeat([1, 2] * 2, 3)
        tried = own[rows, None] + _NUDGED * nudges[:, None]
        found = _residuals(ends, segments[rows], tried)
        residuals, (more, less) = found[:, 0], np.split(found[:, 1:], 2, axis=1)
        jacobians = (more - less) / nudges[..., None]
        energy += float((residuals**2).sum())
        gradients[rows], hessians[rows] = np.matvec(jacobians, residuals), jacobians @ jacobians.mT
    return energy, gradients, hessians


def _batches(count: int) -> list[slice]:
    stop_if_cancelled()
    return [slice(first, first + _SEGMENTS_AT_ONCE) for first in range(0, count, _SEGMENTS_AT_ONCE)]


def _residuals(ends: SegmentEnds, segments: Indices, tried: Array) -> Array:
    """By segment and set of rates: weighted angular accelerations at Gauss-Legendre nodes."""
    rows = segments.repeat(tried.shape[1])
    durations = ends.shapes.durations[rows]
    # Each arc is played in one second, so that they need no common clock.
    scaled = tried.reshape(-1, 2, 2, 3) * durations[:, None, None, None] ** np.array([[1], [2]])
    shapes = replace(ends.shapes.select(rows), durations=np.ones(len(rows)), rates=scaled)
    knots, starts = Knots(np.arange(len(rows) + 1.0), False), ends.keys[np.append(rows, 0)]
    parts = ends.arrivals[rows], ends.turns[rows], ends.tilted[rows], ends.swinging[rows]
    arcs = ExponentialArcs(SegmentEnds(knots, starts, *parts, shapes))
    # Four nodes are exact for small turns. A wide swing needs more, or it could hide between them.
    swing = lengths(scaled[:, :, 0]).max() + lengths(scaled[:, :, 1]).max() / 8
    nodes, weights = np.polynomial.legendre.leggauss(int(min(5 + swing, 64)))
    pieces = np.arange(1, len(rows) + 1).repeat(len(nodes))
    jet = arcs.jet(pieces, np.tile((nodes + 1) / 2, len(rows)), 2)
    scales = np.sqrt(weights / 2 / durations[:, None] ** 3).reshape(-1, 1)
    return (rates.angular_rate(jet, 2) * scales).reshape(*tried.shape[:2], -1)
