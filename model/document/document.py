"""The document that a window edits, and how it is saved."""

from dataclasses import replace
from pathlib import Path
from typing import Self

from .. import storage
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..formats import NATIVE, Encoded, Inputs, ReadOptions, WriteOptions, encode, read
from ..formats.inputs import Input, mesh_files
from ..storage import BackupError, Stamp, backup_of
from .history import History


class ChangedOnDiskError(WeldlineError):
    """Saving would overwrite what another program wrote."""


class Document:
    """A scene with its undo history, its file and the files that it came from."""

    def __init__(
        self, scene: Scene, path: Path | None = None, title: str = "Untitled", stamp: Stamp = ()
    ) -> None:
        """`stamp` is that of the file just before it was read. With no path, `title` names it."""
        self.history = History(scene)
        self.path, self.stamp = path, stamp
        self._title = title
        self.saved: Scene | None = scene  # as it was last read or written, if it ever was
        self.stranded = False  # its file is gone, or another program has changed it
        self.inputs = Inputs()
        if path:
            self._adopt(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read a `.weld` file."""
        stamp = storage.stamp_of(path)
        return cls(read(path, ReadOptions(NATIVE.name)).scene, path.absolute(), stamp=stamp)

    @property
    def scene(self) -> Scene:
        """The scene at the current step of the history."""
        return self.history.scene

    @property
    def title(self) -> str:
        """The name to show: that of its file, or of whatever it was made from."""
        return self.path.name if self.path else self._title

    @property
    def edited(self) -> bool:
        """Whether the scene differs from the saved one. Undoing back to that clears it."""
        return self.scene is not self.saved

    @property
    def modified(self) -> bool:
        """Whether closing it would lose anything."""
        return self.edited or self.stranded

    def agree(self, scene: Scene | None, stamp: Stamp) -> None:
        """Record that the file, with this stamp, holds this scene. None means an unknown one."""
        self.saved, self.stamp, self.stranded = scene, stamp, False

    def reload(self, scene: Scene, stamp: Stamp) -> None:
        """Take the scene that the file holds now, as a step that can be undone."""
        self.history.commit("Reload", scene)
        self.agree(self.scene, stamp)

    def encoded(self, path: Path) -> Encoded:
        """The scene as the bytes of a `.weld` file at this path. Nothing is written yet."""
        return encode(self.scene, path, WriteOptions(NATIVE.name), self.inputs)

    def save(self, path: Path) -> list[str]:
        """Encode and write in one step. Returns notes for the user."""
        return self.write(self.encoded(path))

    def write(self, encoded: Encoded, overwrite: bool = False) -> list[str]:
        """Write what `encoded` returned, and keep a backup of what it replaces. Returns notes.

        If another program has changed the document's own file, this needs `overwrite`.
        """
        path = encoded.path.absolute()
        own = self.path is not None and path.resolve() == self.path.resolve()
        if own and not overwrite and path.is_file() and storage.stamp_of(path) != self.stamp:
            raise ChangedOnDiskError(f"{path.name} was changed by another program")
        notes = []
        try:
            # A backup that was opened in place of a damaged file is the last good version.
            replace(encoded, backup=not self.inputs.protects(self.scene, backup_of(path))).write()
        except BackupError as error:
            replace(encoded, backup=False).write()
            notes.append(
                f"It is saved, but the version before it could not be kept: {error.__cause__}."
            )
        if not own:
            self._adopt(path)
        self.path = path
        self.agree(self.scene, storage.stamp_of(path))
        return notes

    def _adopt(self, path: Path) -> None:
        """A document's own file is one of its inputs."""
        self.inputs.add(Input(path, NATIVE.name, meshes=mesh_files(self.scene)))
