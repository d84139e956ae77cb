"""Reads a file with all that it links to, asking the user whatever the file leaves open."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from ...model import Asset, Scene, WeldlineError, formats
from ...model.audio.decoding import load_audio
from ...model.document.history import measure_keys
from ...model.evaluation.evaluator import evaluate
from ...model.formats import Format, Loaded, ReadOptions, Survey, all_formats
from ...model.formats.exchange import AmbiguousError
from ...model.formats.inputs import Inputs, OutsideFolderError, assets_of, listed
from ...model.scene.authored import UpAxis
from ...model.scene.geometry import Geometry
from ...model.storage import Stamp, stamp_of
from ...render.instances import instance_table
from ...render.mesh_drafts import prepare_drafts
from ...render.splat_order import draft_candidates
from ..state.scheduling import precompute
from ..widgets.job import run_job
from .import_dialog import ImportDialog
from .permission import may_use


@dataclass(frozen=True)
class OpenedFile:
    """A file that has been read, with everything that the window needs to show it."""

    loaded: Loaded
    geometries: dict[Asset, Geometry]
    notes: list[str]  # on the file and on its meshes
    stamp: Stamp  # of the file, just before it was read
    placement: dict[str, Any] = field(default_factory=dict)  # arguments for `import_scene`

    @property
    def scene(self) -> Scene:
        """What the file holds."""
        return self.loaded.scene


def choose_file(window: QWidget, title: str, folder: Path) -> Path | None:
    """Ask for a file in any format that can be read. None if the user cancels."""
    readable = [each for each in all_formats() if each.readable]
    endings = {each.title: (*each.suffixes, *each.file_names[1:]) for each in readable}
    everything = dict.fromkeys(ending for each in endings.values() for ending in each)
    kinds = {"Scenes, motions and meshes": everything, **endings, "All files": [""]}
    filters = (f"{kind} (*{' *'.join(suffixes)})" for kind, suffixes in kinds.items())
    name, _ = QFileDialog.getOpenFileName(window, title, str(folder), ";;".join(filters))
    return Path(name) if name else None


def read_file(
    window: QWidget, path: Path, options: ReadOptions, review: bool, up: UpAxis | None = None
) -> OpenedFile | None:
    """Read a file as a job, or return None if the user cancels.

    With `review`, or if the file is ambiguous, a dialog first shows how it will be read. `up` is
    the axis for a mesh or a table that states none, as it most likely agrees with its scene.
    It is given for an import, whose dialog also asks for a scale and whether to keep the animation.
    """
    if up is not None:
        if (surveyed := _survey(window, path, options)) is None:
            return None
        if not (surveyed[0].has_up_axis or surveyed[1].states_up):
            options = replace(options, up=up)
    if not review:
        with suppress(AmbiguousError):
            return _read(window, path, options)
    if (surveyed := _survey(window, path, options)) is None:
        return None
    kind, survey = surveyed
    importing = review and up is not None
    if not (
        importing or survey.question or set(survey.offered) - {"clip"} or len(survey.clips) > 1
    ):
        return _read(window, path, options)
    dialog = ImportDialog(window, path, options, kind, survey)
    answers = dialog.offer_placement() if importing else dict
    if not dialog.exec():
        return None
    placement, opened = answers(), _read(window, path, dialog.options)
    return opened and replace(opened, placement=placement)


def _survey(window: QWidget, path: Path, options: ReadOptions) -> tuple[Format, Survey] | None:
    return run_job(window, f"Looking at {path.name}…", partial(formats.survey, path, options))


def _read(window: QWidget, path: Path, options: ReadOptions) -> OpenedFile | None:
    """A glTF file whose buffers lie outside its folder is read only if the user agrees."""
    try:
        return run_job(window, f"Reading {path.name}…", partial(open_file, path, options))
    except OutsideFolderError as error:
        options = replace(options, allow=(*options.allow, *map(str, error.files)))
        return _read(window, path, options) if may_use(window, error) else None


def open_file(path: Path, options: ReadOptions) -> OpenedFile:
    """Read a file and its meshes, with no dialog. It is meant to run as a job."""
    stamp, loaded = stamp_of(path), formats.read(path, options)
    geometries, notes = prepare_scene(loaded.scene)
    inputs = Inputs()
    inputs.add(loaded.input)
    if outside := inputs.outside_files(assets_of(loaded.scene)):
        notes.append(f"It links files outside its folder: {listed(outside)}. Exports ask first.")
    return OpenedFile(loaded, geometries, [*loaded.notes, *notes], stamp)


def prepare_scene(scene: Scene) -> tuple[dict[Asset, Geometry], list[str]]:
    """Do the slow work of showing a scene. Returns its meshes, and notes on missing ones."""
    geometries, faults = read_geometries(assets_of(scene))
    measure_keys(precompute(scene))
    instance_table(scene, evaluate(scene), geometries)
    if scene.sound:
        with suppress(WeldlineError):  # The timeline says so in the sound's row.
            load_audio(scene.sound.path)
    return geometries, missing_notes(faults)


def read_geometries(assets: Iterable[Asset]) -> tuple[dict[Asset, Geometry], list[str]]:
    """The meshes that can be read, and the reasons why the others cannot."""
    geometries, faults, load_geometry = {}, [], formats.geometry_loader()
    for asset in dict.fromkeys(assets):
        try:
            geometries[asset] = geometry = load_geometry(asset)
            _prepare_drawing(geometry)
        except WeldlineError as error:
            faults.append(str(error))
    prepare_drafts(geometries.values())
    return geometries, list(dict.fromkeys(faults))


def _prepare_drawing(geometry: Geometry) -> None:
    """Work out what the first frame would otherwise wait for."""
    len(geometry.bounds)
    if geometry.splats:
        draft_candidates(geometry.splats)


def missing_notes(faults: Iterable[str]) -> list[str]:
    """What the window says of meshes that cannot be read."""
    return [f"{each}. A red box stands in, until Object > Relink finds it." for each in faults]
