"""Finds about the least slowing that leaves no excess, where only trying one tells its excess.

It is a fixed-point iteration: each factor rises by the excess round it, ever faster while that
lasts, and falls where there is room. The constants are empirical. They decide how near it comes to
the shortest time, and never whether what it returns keeps the limits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..runtime.jobs import stop_if_cancelled

KEPT = 1 + 1e-6  # An excess up to this is none.
_CLOSE_ENOUGH = 1.005
_ROUNDS_OF_EASING, _MOST_ROUNDS = 6, 24  # Factors may fall only at first, so that it ends.
_GROWTH, _EASING, _MARGIN = 1.6, 0.7, 0.002
_LONGEST_STEP, _SLOWEST = 4.0, 1e5
# It gives up when the plan has grown so many times as long, or after so many rounds, with no gain.
_FUTILE_GROWTH, _FUTILE_ROUNDS, _GAIN = 6.0, 6, 0.9

# Or when it is this many times its first length, and a round leaves this share of the excess.
_DRAWN_OUT, _LEFT = 30.0, 0.75


class Try(NamedTuple):
    """A plan with some factors."""

    factors: Array
    excesses: Array  # how many times as slowly it would have to play round each factor
    seconds: float

    @property
    def kept(self) -> bool:
        """Whether it keeps its limits."""
        return bool(self.excesses.max() <= KEPT)


def least_slowing(
    tried: Callable[[Array], Try], count: int = 1, tail: float = 1.0, longest: float = np.inf
) -> Try:
    """The quickest try that keeps the limits, or else the last one. Factors are from 1 up.

    Each factor's logarithm is at least `tail` times its neighbours', lest the plan brake hard.
    It gives up on plans that take over `longest` seconds.
    """
    logs, gains, was_over = np.zeros(count), np.ones(count), np.zeros(count, bool)
    tails = tail ** np.abs(np.arange(count) - np.c_[:count])
    best = nearest = None
    tries: list[Try] = []
    for done in range(_MOST_ROUNDS):
        stop_if_cancelled()
        tries.append(last := tried(np.exp(logs)))
        if last.kept and best and last.seconds * _CLOSE_ENOUGH > best.seconds:
            return min(best, last, key=lambda each: each.seconds)
        best = last if last.kept else best
        if nearest is None or last.excesses.max() - 1 < _GAIN * (nearest.excesses.max() - 1):
            nearest, since = last, done
        over, easing = last.excesses > KEPT, done < _ROUNDS_OF_EASING
        gains = np.where(over, gains * _GROWTH**was_over, np.maximum(gains / 2, 1))
        steps = np.log(last.excesses.clip(1 / _LONGEST_STEP)) + _MARGIN * 1.5 ** max(done - 4, 0)
        steps = np.where(over, gains * steps, _EASING * easing * np.minimum(steps, 0))
        logs = (logs + np.minimum(steps, np.log(_LONGEST_STEP))).clip(0, np.log(_SLOWEST))
        logs, was_over = (tails * logs).max(axis=1), over
        if best is None:
            futile = last.seconds > min(_FUTILE_GROWTH * nearest.seconds, _LONGEST_STEP * longest)
            if futile or done - since >= _FUTILE_ROUNDS or _levels_off(tries):
                break
        elif not easing or (last.kept and np.exp(logs).sum() * _CLOSE_ENOUGH > last.factors.sum()):
            break
    return best or last


def _levels_off(tries: list[Try]) -> bool:
    """Whether the excess that is left is not the plan's own. Ever longer plans are slow to try."""
    if tries[-1].seconds <= _DRAWN_OUT * tries[0].seconds:
        return False
    return bool(tries[-1].excesses.max() - 1 > _LEFT * (tries[-2].excesses.max() - 1))
