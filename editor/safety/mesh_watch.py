"""Reads a linked mesh file again when another program changes it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ...model.storage import Stamp, stamp_of
from ..files.reading import missing_notes, read_geometries
from ..state.workspace import Workspace
from ..widgets.job import is_busy, run_job

# Files are polled, as a watch would end when an exporter swaps in a new file, and would hear
# nothing from a network drive.
POLL_MS = 500


class MeshWatch(QObject):
    """Each object then shows its mesh as the file has it, or is marked as missing."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._shown: dict[str, Stamp] = {}  # each file as it was when its meshes were read
        self._polled: dict[str, Stamp] = {}
        workspace.opened.connect(self._start_afresh)
        workspace.document_changed.connect(self._follow_links)
        self._follow_links()
        self.startTimer(POLL_MS)

    def timerEvent(self, _event: object) -> None:
        """Read the files that have changed, once they have stayed the same for one interval."""
        workspace, earlier = self._workspace, self._polled
        if workspace.previewing or is_busy():
            return
        self._polled = {path: stamp_of(Path(path)) for path in self._shown}
        changed = {
            path: stamp
            for path, stamp in self._polled.items()
            if stamp != self._shown[path] and stamp == earlier.get(path)
        }
        if not changed:
            return
        self._shown |= changed
        # Those that only the undo history still uses are read too.
        known = (*workspace.geometries, *workspace.scene.outline.assets)
        assets = dict.fromkeys(each for each in known if each.path in changed)
        title = Path(next(iter(changed))).name
        if result := run_job(self._window, f"Reading {title}…", partial(read_geometries, assets)):
            geometries, faults = result
            workspace.geometries = {
                asset: each for asset, each in workspace.geometries.items() if asset not in assets
            }
            workspace.add_geometries(geometries)
            workspace.notice.emit(title, missing_notes(faults) or ["It changed, and is reloaded."])

    def _start_afresh(self) -> None:
        self._shown = {}
        self._follow_links()

    def _follow_links(self) -> None:
        for path in self._workspace.scene.outline.asset_files:
            if path not in self._shown:
                self._shown[path] = stamp_of(Path(path))
