"""Which way, and how far, a segment turns between two orientations."""

import numpy as np

from ..arrays import Array, dot, lengths, unit
from . import quaternion

WHOLE_TURN = 2 * np.pi


def nearest_turns(steps: Array, windings: Array) -> tuple[Array, Array]:
    """The rotation vectors that make the quaternions `steps` and lie nearest to `windings`.

    A zero winding asks for the shortest way. Near whole turns, a small tilt of a key would throw
    the axis of the exact vector anywhere. The winding is then kept as it is, and the second array
    holds the tilt that is still needed to reach the key.
    """
    turns, tilts = quaternion.to_turn(steps), np.zeros(windings.shape)
    wound = np.flatnonzero(windings.any(axis=1))
    if len(wound):
        wanted, shortest = windings[wound], turns[wound]
        axes = unit(shortest)
        laps = np.round((dot(wanted, axes) - lengths(shortest)) / WHOLE_TURN)
        exact = shortest + axes * (laps * WHOLE_TURN)[:, None]
        tilt = quaternion.to_turn(quaternion.relative(quaternion.from_turn(wanted), steps[wound]))
        close = (lengths(exact - wanted) <= 3 * lengths(tilt))[:, None]
        turns[wound], tilts[wound] = np.where(close, exact, wanted), np.where(close, 0.0, tilt)
    return turns, tilts


def as_windings(turns: Array) -> Array:
    """Rotation vectors as a track stores them: zero for those under half a turn.

    Zero means the shortest way, which stays right when a key is edited.
    """
    return np.where((lengths(turns) < np.pi - 1e-9)[..., None], 0.0, turns)
