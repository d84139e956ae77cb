"""Keeps what is worked out from a track on that track, which never changes."""

from collections.abc import Callable
from functools import wraps
from typing import Literal, TypeVar

from .track import AnyTrack

Result = TypeVar("Result")


def remembered(measure: Callable[[AnyTrack], Result]) -> Callable[[AnyTrack], Result]:
    """Work something out once per track, and keep it for as long as the track lives."""

    @wraps(measure)
    def recall(track: AnyTrack) -> Result:
        name = f"_{measure.__name__}"
        if (result := vars(track).get(name)) is None:
            result = vars(track)[name] = measure(track)
        return result

    return recall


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
