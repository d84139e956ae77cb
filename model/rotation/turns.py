"""Which way, and how far, a segment turns between two orientations."""

import numpy as np

from ..arrays import Array, dot, lengths, unit
from . import quaternion

WHOLE_TURN = 2 * np.pi


def settle(steps: Array, wishes: Array) -> tuple[Array, Array]:
    """The turns that make the rotations `steps` and lie nearest to `wishes`, and what is left over.

    A zero wish is the shortest way. Near whole turns a small tilt of a key would throw the axis of
    an exact turn anywhere; there the wish is kept as it is, and the tilt is left over.
    """
    turns, leftovers = quaternion.to_turn(steps), np.zeros(wishes.shape)
    wished = np.flatnonzero(wishes.any(axis=1))
    if len(wished):
        wish, shortest = wishes[wished], turns[wished]
        axes = unit(shortest)
        laps = np.round((dot(wish, axes) - lengths(shortest)) / WHOLE_TURN)
        exact = shortest + axes * (laps * WHOLE_TURN)[:, None]
        tilt = quaternion.to_turn(quaternion.relative(quaternion.from_turn(wish), steps[wished]))
        close = (lengths(exact - wish) <= 3 * lengths(tilt))[:, None]
        turns[wished], leftovers[wished] = np.where(close, exact, wish), np.where(close, 0.0, tilt)
    return turns, leftovers


def worth_storing(turns: Array) -> Array:
    """Turns under half way round are the shortest way, which zero says and edits keep."""
    return np.where((lengths(turns) < np.pi - 1e-9)[..., None], 0.0, turns)
