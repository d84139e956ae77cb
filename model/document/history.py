"""Undo and redo: a list of labelled scenes, which share all that did not change."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np

from ..curves.columns import is_blank
from ..curves.track import Track
from ..evaluation.evaluator import evaluate, release
from ..evaluation.scene import Scene
from ..runtime.jobs import ITEMS_AT_ONCE, interruptible
from ..scene.objects import SceneObject

MOST_STEPS = 1000
# Of the keys that all steps hold. The last edit can be undone whatever its size.
MOST_BYTES = 600 * 2**20
_NEARBY = 1  # This many steps to either side stay compiled, so that one Undo is quick.
# Calls some work and returns its result. With many objects, a window has a job do so.
Runner = Callable[[Callable[[], Any]], Any]


@dataclass(frozen=True, eq=False)
class Step:
    """One state of the document."""

    label: str  # the edit that led to this scene
    scene: Scene
    size: int = 0  # the bytes of its keys
    replaced: int = 0  # the bytes of keys that only the step before it holds


class History:
    """The steps that can be undone or redone, within `MOST_STEPS` and `MOST_BYTES`."""

    def __init__(self, scene: Scene) -> None:
        self._steps = [Step("", scene, measure_keys(scene))]
        self._place = 0
        self._compiled = self._nearby  # the steps that have not been released

    @property
    def step(self) -> Step:
        """The current step."""
        return self._steps[self._place]

    @property
    def scene(self) -> Scene:
        """The current scene."""
        return self.step.scene

    @property
    def undo_label(self) -> str | None:
        """The name of the edit that Undo would take back, if there is one."""
        return self._steps[self._place].label if self._place else None

    @property
    def redo_label(self) -> str | None:
        """The name of the edit that Redo would make again, if there is one."""
        return self._steps[self._place + 1].label if self._place + 1 < len(self._steps) else None

    @property
    def labels(self) -> list[str]:
        """The name of every edit that is kept, oldest first, whether it is done or undone."""
        return [step.label for step in self._steps[1:]]

    @property
    def place(self) -> int:
        """How many of those edits are done."""
        return self._place

    def commit(
        self, label: str, scene: Scene, run: Runner = call, shown: Scene | None = None
    ) -> None:
        """Add a step in place of any that were undone. An equal scene adds none.

        `shown` is an earlier scene that is still in use, and so keeps what was compiled for it.
        """
        if step := run(partial(_step_after, self.step, label, scene)):
            dropped = self._steps[self._place + 1 :]
            self._steps[self._place + 1 :] = [step]
            oldest = max(len(self._steps) - MOST_STEPS - 1, self._oldest_affordable())
            dropped += self._steps[:oldest]
            del self._steps[:oldest]
            self._place = len(self._steps) - 1
            self._release_distant(run, shown)
            run(partial(_discard, dropped))

    def undo(self) -> None:
        """Go back one step, if there is one."""
        self.go_to(self._place - 1)

    def redo(self) -> None:
        """Go forward one step, if there is one."""
        self.go_to(self._place + 1)

    def go_to(self, place: int, run: Runner = call) -> None:
        """Go to the step at which this many edits are done, or to the nearest that exists."""
        before = self.scene
        place = min(max(place, 0), len(self._steps) - 1)
        run(partial(_lend_tracks, before, self._steps[place].scene))
        self._place = place
        self._release_distant(run)

    def _release_distant(self, run: Runner, shown: Scene | None = None) -> None:
        compiled = self._compiled
        self._compiled = self._nearby + [step for step in compiled if step.scene is shown][:1]
        run(partial(_release, compiled, self._compiled))

    @property
    def _nearby(self) -> list[Step]:
        return self._steps[max(self._place - _NEARBY, 0) : self._place + _NEARBY + 1]

    def _oldest_affordable(self) -> int:
        """The index of the oldest step that fits in `MOST_BYTES` with all the newer ones."""
        total = self._steps[-1].size
        for place in range(len(self._steps) - 1, 0, -1):
            total += self._steps[place].replaced
            if total > MOST_BYTES:
                return min(place, len(self._steps) - 2)
        return 0


def _step_after(last: Step, label: str, scene: Scene) -> Step | None:
    """The step that a scene would be, or None if it equals that of the last step."""
    if scene == last.scene:
        return None
    old, new = _sizes(_only_in(last.scene, scene)), _sizes(_only_in(scene, last.scene))
    size = last.size - sum(old.values()) + sum(new.values())
    return Step(label, scene, size, sum(old[x] for x in interruptible(old) if x not in new))


def _lend_tracks(before: Scene, after: Scene) -> None:
    for obj in interruptible(_only_in(after, before)):
        if obj.name in before:
            for channel, track in obj.tracks.items():
                track.reusing(before[obj.name].track(channel))


def _release(steps: list[Step], nearby: list[Step]) -> None:
    """Free what was compiled from distant steps. It is many times larger than their keys."""
    for step in (each for each in steps if each not in nearby):
        release(step.scene)
        if gone := _only_in(step.scene, *(each.scene for each in nearby)):
            kept = {id(obj): obj for each in nearby for obj in each.scene.objects}
            needed = set(map(id, _tracks_of(kept.values())))
            for track in (each for each in _tracks_of(gone) if id(each) not in needed):
                track.release()


def _discard(steps: list[Step]) -> None:
    """Empty a list. Freeing a crowd in one go would keep the interpreter from the window."""
    while steps:
        objects = list(steps.pop().scene.objects)
        while objects:
            del objects[-ITEMS_AT_ONCE:]


def _only_in(scene: Scene, *others: Scene) -> list[SceneObject]:
    """The objects that a scene does not share with some others. Most steps change only a few."""
    shared = {id(obj) for each in others for obj in each.objects}
    return [obj for obj in scene.objects if id(obj) not in shared]


def measure_keys(scene: Scene) -> int:
    """The bytes in a scene's keys. They are measured only once, so a job can do it first."""
    return evaluate(scene).cached("bytes of keys", lambda: sum(_sizes(scene).values()))


def _sizes(objects: Iterable[SceneObject]) -> dict[int, int]:
    """The bytes in each array of keys, by the array's id, since steps share most of them."""
    sizes = dict[int, int]()
    for track in (track for each in interruptible(objects) for track in each.tracks.values()):
        sizes |= track.cached(_column_sizes)
    return sizes


def _column_sizes(track: Track) -> dict[int, int]:
    columns = track.__getstate__().values()
    return {id(x): x.nbytes for x in columns if isinstance(x, np.ndarray) and not is_blank(x)}


def _tracks_of(objects: Iterable[SceneObject]) -> Iterator[Track]:
    for each in interruptible(objects):
        for track in each.tracks.values():
            yield track
            if (base := track.base) is not None:
                yield base
