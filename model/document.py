"""The open file."""

from pathlib import Path
from typing import Self

from .formats import load, save
from .history import History
from .scene.scene import Scene


class Document:
    def __init__(self, scene: Scene, path: Path | None = None, title: str = "Untitled") -> None:
        self.history = History(scene)
        self.path = path
        self._title = title
        self._saved = scene

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(load(path), path.absolute())

    @property
    def scene(self) -> Scene:
        return self.history.scene

    @property
    def title(self) -> str:
        return self.path.name if self.path else self._title

    @property
    def modified(self) -> bool:
        """Undoing back to what was saved counts as unmodified."""
        return self.scene is not self._saved

    def save(self, path: Path) -> None:
        save(self.scene, path)
        self.path, self._saved = path.absolute(), self.scene
