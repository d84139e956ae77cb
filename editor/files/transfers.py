"""Import, export and relinking: what goes between the open scene and other programs' files."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ...model import Asset, Scene, WeldlineError, edits, formats
from ...model.audio.decoding import SUFFIXES
from ...model.formats import ReadOptions
from ...model.formats.inputs import Input
from ...model.scene.models import parts_of_models
from ..examples import blank
from ..state.workspace import Geometries, Workspace
from ..widgets.job import finish_job, run_job
from ..widgets.message_boxes import reporting_errors
from ..widgets.text import finish_typing
from .documents import Documents
from .permission import run_permitted
from .reading import choose_file, read_file

_REFERENCES = "The scan's cameras are references: K, renders and exports leave them alone."


class Transfers:
    """The Import, Export and Relink commands of one window."""

    def __init__(self, window: QWidget, workspace: Workspace, documents: Documents) -> None:
        self._window, self._workspace, self._documents = window, workspace, documents

    def choose_and_import(self) -> None:
        """Ask for a file and import it."""
        if path := choose_file(self._window, "Import", self._documents.folder):
            self.import_file(path, review=True)

    def import_file(self, path: Path, review: bool = False) -> None:
        """Add a file's objects to the scene. With `review`, first show how it will be read."""
        workspace = self._workspace
        finish_typing(self._window)
        if path.suffix.lower() in SUFFIXES:
            self.link_sound(path)
            return
        with reporting_errors(self._window):
            opened = read_file(self._window, path, ReadOptions(), review, workspace.scene.up)
            if opened is None:
                return
            if not opened.scene.objects:
                raise WeldlineError(f"{path.name} has no objects to import")
            base, notes = workspace.scene, list(opened.notes)
            if base == blank().scene:
                base = edits.set_hidden(base, base.objects[0].name, True)
                notes.append("The unused cube is hidden, so that it covers nothing.")
            self._documents.folder, count = path.parent, len(base.objects)
            workspace.document.inputs.add(opened.loaded.input)
            if opened.geometries:
                workspace.add_geometries(opened.geometries)
            edit = partial(edits.import_scene, base, opened.scene, path.stem, **opened.placement)
            if workspace.apply("Import", lambda _: edit()):
                added = workspace.scene.objects[count:]
                shown = [each for each in added if each.animated or not each.traits.is_bare]
                lead = next((each for each in shown if each.animated), (shown or added)[0])
                workspace.select_object(parts_of_models(workspace.scene).get(lead.name, lead.name))
                if _references(workspace.scene) > _references(base):
                    notes.append(_REFERENCES)
                workspace.imported.emit([each.name for each in added])
                if lead.traits.is_scan or (lead.asset and not opened.loaded.format.has_up_axis):
                    notes.append("If it lies the wrong way, choose Object > Stand Upright.")
                workspace.notice.emit(path.name, notes)

    def choose_sound(self) -> None:
        """Ask for a sound file, and make it the scene's sound track."""
        kinds = f"Sounds ({' '.join(f'*{suffix}' for suffix in SUFFIXES)});;All files (*)"
        folder = str(self._documents.folder)
        if name := QFileDialog.getOpenFileName(self._window, "Choose a Sound", folder, kinds)[0]:
            self.link_sound(Path(name))

    def link_sound(self, path: Path) -> None:
        """Make a file the sound track, from where the last one started or else from the start."""
        workspace, file = self._workspace, str(path.resolve())
        start = workspace.scene.sound.start if workspace.scene.sound else workspace.evaluator.start
        if workspace.apply("Set sound", partial(edits.set_sound, file=file, start=start)):
            workspace.document.inputs.add(Input(Path(file), "", meshes=frozenset({file})))
            workspace.sound_player.follow_scene(reread=True)
            workspace.scene_changed.emit()

    def export(self) -> None:
        """Ask for a format and a name, and write the scene there."""
        from .export_dialog import ExportDialog  # It loads the code for tables.

        workspace = self._workspace
        dialog = ExportDialog(self._window, workspace.scene, workspace.selection.name)
        if not dialog.exec() or not (
            path := self._documents.choose_target("Export", dialog.format)
        ):
            return
        with reporting_errors(self._window):
            inputs = workspace.document.inputs
            encode = partial(formats.encode, workspace.scene, path, dialog.options, inputs)
            if encoded := run_permitted(self._window, inputs, f"Exporting {path.name}…", encode):
                finish_job(self._window, f"Writing {path.name}…", encoded.write)
                workspace.notice.emit(f"Exported {path.name}", list(encoded.notes) or ["Done."])

    def relink(self) -> None:
        """Find the active object's file again, or swap it for another."""
        workspace, obj = self._workspace, self._workspace.active
        assert obj is not None and obj.asset is not None
        lost = obj.asset.path
        path = choose_file(self._window, f"Find {Path(lost).name}", self._documents.folder)
        if path is None:
            return
        assets = {each.asset for each in workspace.scene if each.asset and each.asset.path == lost}
        with reporting_errors(self._window):
            work = partial(_read_relinked, assets, found := str(path.resolve()))
            if result := run_job(self._window, f"Reading {path.name}…", work):
                changes, geometries = result
                workspace.document.inputs.add(Input(Path(found), "", meshes=frozenset({found})))
                workspace.add_geometries(geometries)
                workspace.apply("Relink", partial(edits.replace_assets, changes=changes))
                workspace.notice.emit("", [])


def _references(scene: Scene) -> int:
    return len(scene.outline.having("is_reference"))


def _read_relinked(assets: set[Asset], path: str) -> tuple[dict[Asset, Asset], Geometries]:
    from ...model.formats.assets import MeshLoader  # Slow to import.

    loader = MeshLoader()
    changes = {each: loader.relinked(each, path) for each in assets}
    return changes, {each: loader.geometry(each) for each in changes.values()}
