"""Keeps what is worked out from a track, and reuses it away from an edit."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, TypeVar

from ..runtime.caching import remembered
from .track import AnyTrack

Result = TypeVar("Result")


def local(
    by: Literal["key", "segment"],
) -> Callable[[Callable[[AnyTrack], Result]], Callable[[AnyTrack], Result]]:
    """Like `remembered`, for rows that depend on nearby keys alone: an edit redoes only those."""

    def decorate(measure: Callable[[AnyTrack], Result]) -> Callable[[AnyTrack], Result]:
        @remembered
        @wraps(measure)
        def rows(track: AnyTrack) -> Result:
            if track.patch is None:
                return measure(track)
            return track.patch.pieced(rows, slice(None if by == "key" else -1))

        return rows

    return decorate
