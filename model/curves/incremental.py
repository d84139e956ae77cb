"""Keeps what is worked out from a track, and after an edit redoes only the rows near it."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, TypeVar

from .track import AnyTrack

Result = TypeVar("Result")


def incremental(
    by: Literal["key", "segment"],
) -> Callable[[Callable[[AnyTrack], Result]], Callable[[AnyTrack], Result]]:
    """Cache a function of a track that gives one row for each key, or for each segment.

    A row may depend only on keys within `patch.REACH` of it. The rows that an edit cannot have
    changed are then taken from the earlier version of the track.
    """

    def decorate(measure: Callable[[AnyTrack], Result]) -> Callable[[AnyTrack], Result]:
        def compute(track: AnyTrack) -> Result:
            if track.patch is None:
                return measure(track)
            return track.patch.assemble(rows, slice(None if by == "key" else -1))

        @wraps(measure)
        def rows(track: AnyTrack) -> Result:
            return track.cached(compute)

        return rows

    return decorate
