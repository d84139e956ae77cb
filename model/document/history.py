"""Undo and redo: a list of labelled scenes, which share all that did not change."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..curves.track import Track
from ..evaluation.evaluator import release
from ..evaluation.scene import Scene

MOST_STEPS = 1000
# Of the keys that all steps hold. The last edit can be undone whatever its size.
MOST_BYTES = 600 * 2**20
_KEPT_READY = 1  # steps to either side that keep what was worked out from them


@dataclass(frozen=True, eq=False)
class Step:
    label: str  # the edit that led to this scene
    scene: Scene

    @cached_property
    def sizes(self) -> dict[int, int]:
        """In bytes, by the identity of each array, as steps share most of them."""
        tracks = (track for each in self.scene for track in each.tracks.values())
        return {id(rows): rows.nbytes for track in tracks for rows in track.filled_rows().values()}


class History:
    def __init__(self, scene: Scene) -> None:
        self._steps = [Step("", scene)]
        self._place = 0

    @property
    def step(self) -> Step:
        return self._steps[self._place]

    @property
    def scene(self) -> Scene:
        return self.step.scene

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._place].label if self._place else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._place + 1].label if self._place + 1 < len(self._steps) else None

    @property
    def labels(self) -> list[str]:
        """Of every edit that is kept, oldest first, whether it is done or undone."""
        return [step.label for step in self._steps[1:]]

    @property
    def place(self) -> int:
        """How many of those edits are done."""
        return self._place

    def commit(self, label: str, scene: Scene) -> None:
        """An edit that changes nothing is not a step."""
        if scene != self.scene:
            self._steps = [*self._steps[: self._place + 1], Step(label, scene)][-MOST_STEPS - 1 :]
            del self._steps[: self._oldest_affordable()]
            self._place = len(self._steps) - 1
            self._shed(self._steps[-_KEPT_READY - 2 :])

    def undo(self) -> None:
        self.go_to(self._place - 1)

    def redo(self) -> None:
        self.go_to(self._place + 1)

    def go_to(self, place: int) -> None:
        left, before = self._ready, self.scene
        self._place = min(max(place, 0), len(self._steps) - 1)
        for each in self.scene:
            for channel, track in each.tracks.items() if each.name in before else ():
                track.reusing(before[each.name].track(channel))
        self._shed(left)

    @property
    def _ready(self) -> list[Step]:
        return self._steps[max(self._place - _KEPT_READY, 0) : self._place + _KEPT_READY + 1]

    def _oldest_affordable(self) -> int:
        counted: dict[int, int] = {}
        total = 0
        for place, step in reversed(list(enumerate(self._steps))):
            total += sum(step.sizes[array] for array in step.sizes.keys() - counted.keys())
            counted |= step.sizes
            if total > MOST_BYTES:
                return min(place + 1, len(self._steps) - 2)
        return 0

    def _shed(self, steps: list[Step]) -> None:
        """What is compiled from a scene is many times its size, and can be worked out again."""
        needed = {id(track) for step in self._ready for track in _tracks_of(step.scene)}
        for step in steps:
            if step not in self._ready:
                release(step.scene)
            for track in _tracks_of(step.scene):
                if id(track) not in needed:
                    track.release()


def _tracks_of(scene: Scene) -> Iterator[Track]:
    for each in scene:
        for track in each.tracks.values():
            yield from filter(None, (track, track.base))
