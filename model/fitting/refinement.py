"""The adaptive refinement that fits, bakes and exports share.

An approximation has keys at some times, and an error in each segment between them. Refinement first
moves the keys so that the errors are alike, which is de Boor's equidistribution of knots, and then
splits the segments that still fail. What a key holds, and where it may go, is up to the caller.
"""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import TypeVar

import numpy as np

from ..arrays import Array, Indices, group_ranks, running_total
from ..runtime.jobs import stop_if_cancelled

Approximation = TypeVar("Approximation")
# Makes the next approximation, or gives None if there is nothing more that it can improve.
Step = Callable[[Approximation], Approximation | None]
# A callback that gets the share of the work that is done, and may raise to stop it.
Progress = Callable[[float], object]

# Empirical: more rounds of equidistribution than this seldom save a key.
_RESPACING_ROUNDS = 5
# The number of rounds is not known beforehand. Progress reaches a half after this many.
_USUAL_ROUNDS = 8


def refine(
    approximation: Approximation,
    split: Step[Approximation],
    respace: Step[Approximation] = lambda _: None,
    keys_needed: Callable[[Approximation], float] = lambda _: 0,
    progress: Progress = lambda _: None,
) -> Approximation:
    """Respace the keys a few times, then split segments until none fails or none can be split.

    Noise defeats respacing, so splitting starts from the try with the fewest `keys_needed`.
    """
    rounds = count()

    def repeated(
        step: Step[Approximation], latest: Approximation | None
    ) -> Iterator[Approximation]:
        while latest is not None:
            stop_if_cancelled()
            progress(1 - _USUAL_ROUNDS / (_USUAL_ROUNDS + next(rounds)))
            yield latest
            latest = step(latest)

    best = min(islice(repeated(respace, approximation), 1 + _RESPACING_ROUNDS), key=keys_needed)
    for finer in repeated(split, best):
        best = finer
    return best


def equidistribute(
    times: Array, demands: Array, fixed: Array, parts: Indices | None = None, spare: float = 1.0
) -> Array:
    """New times that cut the stretch between each two `fixed` times into parts of equal demand.

    A segment's demand is the number of segments that it needs to become. A stretch gets `parts`
    parts, or else as many as its demands add up to, times `spare`.
    """
    total = running_total(demands)
    marks = np.interp(fixed, times, total)
    if parts is None:
        parts = np.ceil(np.diff(marks) * spare).astype(np.intp)
    return np.interp(even_cuts(marks, parts), total, times)


def even_cuts(bounds: Array, parts: Indices) -> Array:
    """The points that cut each interval between some bounds into its own number of equal parts."""
    intervals, places = group_ranks(np.maximum(parts - 1, 0))
    return bounds[intervals] + np.diff(bounds)[intervals] * (places + 1) / parts[intervals]
