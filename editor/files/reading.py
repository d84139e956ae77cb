"""Reads a file with all that it links to, asking the user whatever the file leaves open."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ...model import Asset, Scene, WeldlineError, formats
from ...model.formats import ReadOptions, all_formats
from ...model.formats.exchange import AmbiguousError
from ...model.formats.inputs import Input, Inputs, OutsideFolderError, assets_of, listed
from ...model.scene.authored import UpAxis
from ...model.scene.geometry import Geometry
from ...model.storage import Stamp, stamp_of
from ..state.effort import made_ready
from ..widgets.job import run_job
from .import_dialog import ImportDialog
from .permission import may_use


@dataclass(frozen=True)
class Arrival:
    scene: Scene
    native: bool
    geometries: dict[Asset, Geometry]
    notes: tuple[str, ...]
    has_up_axis: bool = True
    stamp: Stamp = ()  # of the file, just before it was read
    input: Input | None = None
    allow: tuple[str, ...] = ()

    def add_to(self, inputs: Inputs) -> None:
        """Record its file among a document's inputs."""
        if self.input:
            inputs.add(self.input, self.allow)


def choose_file(window: QWidget, title: str, folder: Path) -> Path | None:
    readable = [each for each in all_formats() if each.readable]
    everything = dict.fromkeys(suffix for each in readable for suffix in each.suffixes)
    kinds = [
        ("Scenes, motions and meshes", everything),
        *((each.title, each.suffixes) for each in readable),
    ]
    filters = [
        f"{title} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for title, suffixes in kinds
    ]
    name, _ = QFileDialog.getOpenFileName(
        window, title, str(folder), ";;".join([*filters, "All files (*)"])
    )
    return Path(name) if name else None


def read_file(
    window: QWidget, path: Path, options: ReadOptions, review: bool, up: UpAxis | None = None
) -> Arrival | None:
    """None if the user cancels. Without `review`, only a file that is ambiguous gets a dialog."""
    if up is not None:
        # A mesh or a table that does not say which way is up most likely agrees with its scene.
        surveyed = run_job(
            window, f"Looking at {path.name}…", partial(formats.survey, path, options)
        )
        if surveyed is None:
            return None
        if not (surveyed[0].has_up_axis or surveyed[1].states_up):
            options = replace(options, up=up)
    if not review:
        try:
            return _read(window, path, options)
        except AmbiguousError:
            pass
    surveyed = run_job(window, f"Looking at {path.name}…", partial(formats.survey, path, options))
    if surveyed is None:
        return None
    kind, survey = surveyed
    if survey.question or set(survey.offered) - {"clip"} or len(survey.clips) > 1:
        dialog = ImportDialog(window, path, options, kind, survey)
        if not dialog.exec():
            return None
        options = replace(dialog.options, allow=options.allow)
    return _read(window, path, options)


def _read(window: QWidget, path: Path, options: ReadOptions) -> Arrival | None:
    """A glTF file whose buffers lie outside its folder is read only if the user agrees."""
    try:
        return run_job(window, f"Reading {path.name}…", partial(arrive, path, options))
    except OutsideFolderError as error:
        options = replace(options, allow=(*options.allow, *map(str, error.files)))
        return _read(window, path, options) if may_use(window, error) else None


def read_geometries(assets: Iterable[Asset]) -> tuple[dict[Asset, Geometry], list[str]]:
    """Those that can be read, and why the others cannot."""
    from ...model.formats.meshes.assets import load_geometry  # Most scenes have no mesh.

    geometries, faults = {}, dict[str, None]()
    for asset in assets:
        try:
            geometries[asset] = load_geometry(asset)
        except WeldlineError as error:
            faults[str(error)] = None
    return geometries, list(faults)


def missing_notes(faults: Iterable[str]) -> tuple[str, ...]:
    """What the window says of meshes that cannot be read."""
    return tuple(f"{each}. A red box stands in, until Object > Relink finds it." for each in faults)


def arrive(path: Path, options: ReadOptions) -> Arrival:
    """Read a file and its meshes, with a note on any that lie outside its folder."""
    stamp, loaded = stamp_of(path), formats.read(path, options)
    arrival, inputs = prepared(loaded.scene), Inputs()
    notes = [*loaded.notes, *arrival.notes]
    inputs.add(loaded.input, options.allow)
    if outside := inputs.outside_files(assets_of(loaded.scene)):
        notes.append(f"It links files outside its folder: {listed(outside)}. Exports ask first.")
    return replace(
        arrival,
        native=loaded.format is formats.NATIVE,
        notes=tuple(notes),
        stamp=stamp,
        has_up_axis=loaded.format.has_up_axis,
        input=loaded.input,
        allow=options.allow,
    )


def prepared(scene: Scene) -> Arrival:
    assets = dict.fromkeys(each.asset for each in scene if each.asset)
    geometries, faults = read_geometries(assets) if assets else ({}, [])
    made_ready(scene)
    return Arrival(scene, True, geometries, missing_notes(faults))
