"""The adaptive refinement that fits, bakes and exports share.

An approximation has keys at some times, and an error in each segment between them. Refinement first
moves the keys so that the errors are alike, which is de Boor's equidistribution of knots, and then
splits the segments that still fail. What a key holds, and where it may go, is up to the caller.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count, islice
from typing import TypeVar

import numpy as np

from ..arrays import Array, Indices, even_cuts, running_total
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
    better: Callable[[Approximation, Approximation], Approximation] = lambda first, _: first,
    progress: Progress = lambda _: None,
) -> Approximation:
    """Respace the keys a few times, then split segments until none fails or none can be split.

    Noise defeats respacing, so splitting starts from the best try. `better` chooses among two.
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

    best = reduce(better, islice(repeated(respace, approximation), 1 + _RESPACING_ROUNDS))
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
