"""Tells how much sound has been heard, from when a device asks for samples and how many.

The library reports no latency, and systems queue far more or less than they are asked to. But a
device fills its queue in a rush, which shows how long that is. The estimate of what is queued is
kept between nothing and that length, and so it follows the device's own rate and its dropouts.
"""

from collections.abc import Callable
from math import inf
from time import perf_counter

_PATIENCE = 1.0  # seconds to wait for a device that has stopped asking, before going on without it
# A share of speed that is far more than any device's clock is out, and too little to see.
_SLACK = 0.02


class SoundClock:
    """Seconds that pass as a device plays them, or with no device as the wall clock's do."""

    def __init__(self, wall: Callable[[], float] = perf_counter) -> None:
        self._wall = wall
        # How far it is ahead of the wall clock, and the end of what was handed over. They are one
        # value, as the device's thread sets them.
        self._state = 0.0, -inf
        self._latency = 0.0  # the most that was certainly still queued when the device asked
        self._dry_by = -inf  # when the queue could be empty at the soonest, by the wall clock

    def heard(self) -> float:
        """The moment that is being heard. It waits while the device has nothing to play."""
        ahead, handed = self._state
        free = self._wall() + ahead
        return min(free, max(handed, free - _PATIENCE))

    def unsent(self) -> float:
        """The earliest moment for which samples can still be given."""
        return max(self._state[1], self.heard())

    def hand_over(self, seconds: float) -> float:
        """Note that the device asks for so much sound. Gives the moment at which that starts."""
        heard, now = self.heard(), self._wall()
        self._latency = max(self._latency, self._dry_by - now)
        self._dry_by = max(self._dry_by, now) + seconds * (1 - _SLACK)
        first = max(self._state[1], heard)
        queued = min(first - heard + _SLACK * seconds, self._latency)
        self._state = first - queued - now, first + seconds
        return first

    def let_go(self) -> None:
        """Go on without the device."""
        self._state = self.heard() + _PATIENCE - self._wall(), -inf
        self._latency = 0.0
