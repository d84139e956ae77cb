"""Undo and redo: a list of labelled scenes, which share all that did not change."""

from dataclasses import dataclass

from .scene.scene import Scene

MOST_STEPS = 1000


@dataclass(frozen=True)
class Step:
    label: str  # the edit that led to this scene
    scene: Scene


class History:
    def __init__(self, scene: Scene) -> None:
        self._steps = [Step("", scene)]
        self._place = 0

    @property
    def scene(self) -> Scene:
        return self._steps[self._place].scene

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
            self._place = len(self._steps) - 1

    def undo(self) -> None:
        self.go_to(self._place - 1)

    def redo(self) -> None:
        self.go_to(self._place + 1)

    def go_to(self, place: int) -> None:
        self._place = min(max(place, 0), len(self._steps) - 1)
