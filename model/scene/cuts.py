"""Camera cuts: which camera the scene is seen through, and from when."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from ..arrays import number
from ..errors import WeldlineError, check_types
from .capacity import MOST_CUTS, check_size
from .objects import SceneObject

# Seconds. A frame whose time is rounded to just before a cut already shows the new camera.
ON_CUT = 1e-9


@dataclass(frozen=True)
class Cut:
    """From this time on, in seconds, the scene is seen through this camera."""

    time: float
    camera: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "time", number(self.time, "a cut's time"))
        check_types(self, "a cut", camera=str)


def sorted_cuts(cuts: Iterable[Cut], named: Mapping[str, SceneObject]) -> tuple[Cut, ...]:
    """Cuts in the order of their times. Each must have its own time, and name a camera."""
    given = tuple(cuts) if isinstance(cuts, Iterable) else (cuts,)
    if not all(isinstance(each, Cut) for each in given):
        raise WeldlineError("a scene's cuts must each be a Cut")
    check_size(len(given), MOST_CUTS, "cuts")
    for cut in given:
        if cut.camera not in named or not named[cut.camera].traits.has_lens:
            fault = "is no camera" if cut.camera in named else "does not exist"
            raise WeldlineError(f"the cut at {cut.time:g} s is to {cut.camera!r}, which {fault}")
    ordered = tuple(sorted(given, key=attrgetter("time")))
    for earlier, later in pairwise(ordered):
        if later.time - earlier.time <= ON_CUT:
            raise WeldlineError(f"there are two cuts at {later.time:g} s")
    return ordered
