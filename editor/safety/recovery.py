"""Keeps a window's unsaved work on disk, where the next start can find it after a crash."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import inf
from pathlib import Path
from shutil import rmtree
from time import perf_counter
from typing import Self, TypeVar
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Signal

from ...model import WeldlineError
from ...model.document.snapshot import Snapshot
from ...model.runtime.jobs import Progress, current_progress
from ..state.workspace import Workspace
from ..widgets.job import POLL_MS

Result = TypeVar("Result")
# Short, since a logout may close the display without warning, and Qt then exits at once.
DELAY_MS = 150
# One thread, so that writes and removals happen in the order in which they were asked for.
_writer = ThreadPoolExecutor(1, "recovery")


def data_folder() -> Path:
    """Weldline's folder among the user's data, for recovery files and the log of faults."""
    place = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(QStandardPaths.writableLocation(place), "weldline")


class Slot:
    """A folder for one window's work. The lock beside it is held while that window lives."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / "work.recovery"
        self._lock = QLockFile(f"{folder}.lock")
        # Any lock then counts as stale unless the system says that it is held, which a damaged
        # lock file or a reused process id cannot fake.
        self._lock.setStaleLockTime(1)

    @classmethod
    def abandoned(cls) -> list[Self]:
        """Lock and return the slots whose editor has died, newest first."""
        found = []
        with suppress(OSError):
            folders = (each for each in (data_folder() / "recovery").iterdir() if each.is_dir())
            for slot in filter(cls.take, map(cls, folders)):
                if slot.file.is_file():
                    found.append(slot)
                else:
                    slot.clear()
        return sorted(found, key=lambda slot: slot.written, reverse=True)

    @property
    def written(self) -> float:
        """When the work was last written, in Unix time."""
        return self.file.stat().st_mtime

    def take(self) -> bool:
        """Lock the slot. False if a running editor holds it."""
        return self._lock.isLocked() or self._lock.tryLock(0)

    def write(self, snapshot: Snapshot) -> None:
        """Keep this work, in a folder that only the user can read."""
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.take():
                raise WeldlineError(f"cannot write in {self.folder.parent}")
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise WeldlineError(str(error)) from error
        snapshot.write(self.file)

    def release(self) -> None:
        """Unlock the slot and leave its work for another start."""
        self._lock.unlock()

    def clear(self) -> None:
        """Delete the work and unlock the slot."""
        rmtree(self.folder, ignore_errors=True)
        self.release()


class Recovery(QObject):
    """Writes a window's unsaved work shortly after each edit, and removes it once it is saved."""

    failed = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._slot = Slot(data_folder() / "recovery" / uuid4().hex)
        self._kept: Snapshot | None = None
        self._fault = ""
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._keep)
        # As a job does, the writer gives way while the window is too busy to look at it.
        self._progress, self._watch = Progress(), QTimer(self, interval=POLL_MS)
        self._watch.timeout.connect(self._look)
        self.failed.connect(self._tell)
        workspace.document_changed.connect(self._follow)

    def keep_now(self) -> bool:
        """Write any unsaved work and wait for it. False if that failed."""
        self._keep()
        return self._wait_for(lambda: not self._fault)

    def holds(self, slot: Slot) -> bool:
        """Whether this window keeps its work in that slot."""
        return slot is self._slot

    def take_over(self, slot: Slot) -> None:
        """Go on using the slot from which the open document was recovered."""
        _writer.submit(self._slot.clear)
        self._slot, self._kept = slot, Snapshot.of(self._workspace.document)

    def close(self) -> None:
        """Remove the recovery file, as the work has been saved or given up."""
        self._timer.stop()
        self._kept = None
        self._wait_for(self._slot.clear)

    def _wait_for(self, work: Callable[[], Result]) -> Result:
        self._progress.watched_until = inf  # Or the writer would give way to a waiting window.
        return _writer.submit(work).result()

    def _follow(self) -> None:
        if not self._workspace.document.modified:
            self._keep()
        elif not self._timer.isActive():
            # It is not restarted, or steady work would put it off for ever.
            self._timer.start()

    def _keep(self) -> None:
        document, kept = self._workspace.document, self._kept
        if not document.modified:
            self._kept = None
            _writer.submit(self._slot.clear)
        elif kept is None or kept.scene is not document.scene or self._fault:
            self._kept = Snapshot.of(document)
            self._writing = _writer.submit(self._write, self._slot, self._kept)
            self._watch.start()
            self._look()

    def _look(self) -> None:
        self._progress.watched_until = perf_counter()
        if self._writing.done():
            self._watch.stop()
            self._progress.watched_until = inf

    def _write(self, slot: Slot, snapshot: Snapshot) -> None:
        if snapshot is not self._kept:
            return  # A later one is waiting.
        current_progress.set(self._progress)
        try:
            slot.write(snapshot)
            self._fault = ""
        except Exception as error:
            if not self._fault:
                self.failed.emit(str(error))
            self._fault = repr(error)

    def _tell(self, cause: str) -> None:
        self._workspace.notice.emit("Unsaved work cannot be kept for recovery", [cause])
