"""How much a scene or a file may hold, whatever its format. docs/limits.md lists these."""

from ..errors import WeldlineError

MOST_FLIGHT_PIECES = 31  # A Crazyflie has 4,096 bytes for them, and each takes 132.
MOST_OBJECTS = 100_000
MOST_KEYS = 10_000_000  # in all tracks together
MOST_ROWS = MOST_KEYS // 2  # A row of a table holds a position and a rotation.
MOST_CAMERA_FRAMES = 1_000_000
MOST_CUTS = 10_000


class TooLargeError(WeldlineError):
    """Something is over a limit. Unlike a missing picture, this stops the whole file."""


def check_size(count: int, most: int, what: str) -> None:
    """Refuse a count that is over its limit. `what` is a plural, such as "keys"."""
    if count > most:
        raise TooLargeError(f"{count:,} {what} are more than the limit of {most:,}")
