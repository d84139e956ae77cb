"""Named moments of a scene, and the part of it that plays."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter

from ..arrays import number
from ..errors import WeldlineError, check_types


@dataclass(frozen=True)
class Marker:
    """A named moment of the scene, in seconds. Keys that are dragged near it snap to it."""

    time: float
    name: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", number(self.time, "a marker's time"))
        check_types(self, "a marker", name=str)


@dataclass(frozen=True)
class PlayRange:
    """The part of a scene that plays, in seconds. An end that is None follows the scene's own."""

    start: float | None = None
    stop: float | None = None

    def __post_init__(self) -> None:
        for end in ("start", "stop"):
            if (time := getattr(self, end)) is not None:
                object.__setattr__(self, end, number(time, f"the play range's {end}"))
        if self.start is not None and self.stop is not None and self.start >= self.stop:
            raise WeldlineError(
                f"a range must stop after it starts, not go from {self.start:g} s"
                f" to {self.stop:g} s"
            )

    def within(self, first: float, last: float) -> tuple[float, float]:
        """Its start and stop in a scene that lasts from `first` to `last`.

        If none of it lies in the scene, the whole scene plays.
        """
        start = first if self.start is None else max(self.start, first)
        stop = last if self.stop is None else min(self.stop, last)
        return (start, stop) if start < stop else (first, last)


WHOLE_SCENE = PlayRange()


def sorted_markers(markers: Iterable[Marker]) -> tuple[Marker, ...]:
    """Markers in the order of their times, or an error if they are not markers."""
    given = tuple(markers) if isinstance(markers, Iterable) else (markers,)
    if not all(isinstance(each, Marker) for each in given):
        raise WeldlineError("a scene's markers must each be a Marker")
    return tuple(sorted(given, key=attrgetter("time")))
