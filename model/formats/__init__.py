"""Files to scenes and back."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Unpack

from .. import storage
from ..errors import WeldlineError, WeldlineWarning, within
from ..evaluation.scene import Scene, excerpt
from ..scene.capacity import check_size
from ..scene.geometry import Asset, Geometry
from .catalogue import FORMATS, NATIVE, all_formats, format_to_read, format_to_write
from .exchange import ReadOptions, Routine, Source, Survey, Target, WriteOptions, options_from
from .folders import entry_file
from .format import Format
from .inputs import (
    Input,
    Inputs,
    ScriptInputs,
    assets_of,
    beyond,
    links_of,
    mesh_files,
    refuse_outside,
)
from .keywords import FileName, FormatName, LoadKeywords, ReadFormat, SaveKeywords, WriteFormat
from .signatures import BAG_OPENING, BAG_SUFFIXES, is_bag

__all__ = [
    "FORMATS",
    "NATIVE",
    "Format",
    "Inputs",
    "Loaded",
    "ReadOptions",
    "Routine",
    "Source",
    "Survey",
    "Target",
    "WriteOptions",
    "all_formats",
]
_script_inputs = ScriptInputs()


@dataclass(frozen=True)
class Loaded:
    """A scene as it was read, with the notes on what was guessed, mended or left out."""

    scene: Scene
    format: Format
    notes: tuple[str, ...]
    input: Input


@dataclass(frozen=True)
class Encoded:
    """A file's bytes, not yet written, so that a cancelled export leaves nothing behind."""

    path: Path
    data: bytes
    notes: tuple[str, ...]
    backup: bool = False  # whether to keep the file that it replaces
    beside: Mapping[Path, bytes] = field(default_factory=dict)  # the format's further files

    def write(self) -> None:
        """Put the bytes in the file's place, or leave the file as it is."""
        with within(f"Cannot save {self.path}"):
            if not self.beside:
                storage.write_atomically(self.path, self.data, backup=self.backup)
                return
            files = {**self.beside, self.path: self.data}
            with storage.drafts_of(list(files), make_folder=True) as drafts:
                for draft, data in zip(drafts, files.values(), strict=True):
                    draft.write_bytes(data)


def load(
    path: FileName, format: ReadFormat | FormatName | None = None, **options: Unpack[LoadKeywords]
) -> Scene:
    """Read a scene. The keywords are the fields of `LoadKeywords`.

    Whatever is guessed, mended or left out is given as a `WeldlineWarning`.
    """
    with within(f"Cannot open {_as_path(path)}"):
        checked = options_from(ReadOptions, format=format, **options)
    loaded = read(path, checked)
    _script_inputs.add_loaded(loaded.input, loaded.scene)
    _warn(path, loaded.notes)
    return loaded.scene


def save(
    scene: Scene,
    path: FileName,
    format: WriteFormat | FormatName | None = None,
    **options: Unpack[SaveKeywords],
) -> None:
    """Write a scene. The keywords are the fields of `SaveKeywords`.

    It refuses to replace a file that `load` has read, or one that such a file links, except that
    a `.weld` file keeps a backup. Meshes and textures from outside the loaded file's folder need
    `allow=`. Whatever the format changes or leaves out is given as a `WeldlineWarning`.
    """
    with within(f"Cannot save {_as_path(path)}"):
        if not isinstance(scene, Scene):
            raise WeldlineError(f"only a Scene can be saved, not a {type(scene).__name__}")
        checked = options_from(WriteOptions, format=format, **options)
        usual = format_to_write(Target(scene, _as_path(path), checked)).defaults
        checked = replace(checked, **{x: usual[x] for x in usual if x not in options})
    encoded = encode(scene, path, checked, _script_inputs)
    encoded.write()
    _script_inputs.written.update(map(storage.stamp_of, (encoded.path, *encoded.beside)))
    _warn(path, encoded.notes)


def _warn(path: FileName, notes: Iterable[str]) -> None:
    for note in notes:
        if not isinstance(note, Routine):
            warnings.warn(f"{path}: {note}", WeldlineWarning, stacklevel=3)


def read(path: FileName, options: ReadOptions) -> Loaded:
    """Read a scene, and return its notes in place of warning of them."""
    with within(f"Cannot open {path}"):
        with storage.recording_reads() as files:
            source = _source(_as_path(path), options)
            chosen = format_to_read(source)
            scene = chosen.read(source)
        allowed = frozenset(map(storage.real_path, options.allow))
        origin = Input(source.path, chosen.name, frozenset(files), mesh_files(scene), allowed)
        if chosen.holds_meshes and len(files) > 1:
            # Its buffers hold its motion too, so they would reach every kind of output.
            refuse_outside(beyond(sorted(map(storage.real_path, files)), origin.places))
        return Loaded(scene, chosen, tuple(source.notes), origin)


def survey(path: FileName, options: ReadOptions) -> tuple[Format, Survey]:
    """A file's format, and how it would be read, for a person to check first."""
    with within(f"Cannot open {path}"):
        source = _source(_as_path(path), options)
        chosen = format_to_read(source)
        return chosen, chosen.survey(source)


def encode(
    scene: Scene, path: FileName, options: WriteOptions, inputs: Inputs = _script_inputs
) -> Encoded:
    """A scene as a file's bytes, if the rule for writing permits that file."""
    with within(f"Cannot save {path}"):
        target = Target(scene, _as_path(path).absolute(), options, load_geometry=geometry_loader())
        chosen = format_to_write(target)
        if chosen.as_folder and (not target.path.suffix or os.path.isdir(path)):  # noqa: PTH112
            path = Path(path, chosen.file_names[0])
            target = replace(target, path=path.absolute())
        if chosen is not NATIVE:
            target = replace(target, scene=_references_resolved(scene, options.names, chosen))
        if chosen.for_scans:
            from .cameras.scan_space import in_scan_space

            target = in_scan_space(target)
        if options.range is not None:
            target = _kept_to_range(target, chosen, *options.range)
        if isinstance(options.times, str):
            inputs.add(Input(_as_path(options.times).absolute(), "csv"))
        backup = inputs.check_overwrite(scene, [target.path], native=chosen is NATIVE)
        if chosen is NATIVE:
            written = scene if options.names is None else scene.only(options.names)
            inputs.check_linking(links_of(written), target.path, options.allow)
        elif chosen.holds_meshes:
            # The parents of the chosen objects are written without their meshes.
            named = scene if options.names is None else map(scene.__getitem__, options.names)
            if any(each.traits.is_scan for each in target.scene.shown):
                target.notes.append("Of Gaussian splats, only the centres are written, as points.")
            inputs.check_embedding(assets_of(named, shown_only=True), options.allow)
            scene = inputs.without_outside_sources(target.scene, options.allow, target.notes)
            target = replace(target, scene=scene, load_model=_load_model)
        # A format that is made for a camera takes the cuts, unless an object is named.
        if options.cuts or (chosen.one_camera and scene.cuts and not options.names):
            from .cut_sequence import with_cuts_applied  # Most writes need no fitting.

            target = with_cuts_applied(target, chosen)
        try:
            data = chosen.write(target)
        except UnicodeEncodeError as error:
            raise WeldlineError(f"the name {error.object[:200]!r} is not valid Unicode") from None
        # A larger file could never be opened again.
        check_size(len(data), storage.LARGEST_FILE, "bytes")
        beside = {Path(path).with_name(name): each for name, each in target.beside.items()}
        inputs.check_overwrite(scene, list(beside))
        return Encoded(Path(path), data, tuple(target.notes), backup, beside)


def _references_resolved(scene: Scene, names: tuple[str, ...] | None, chosen: Format) -> Scene:
    """A reference that is named plays to its end. Others stay only to give a scan its axes."""
    for obj in map(scene.__getitem__, names or ()):
        if obj.capture and obj.is_reference:
            scene = scene.with_settings(obj.name, capture=replace(obj.capture, reference=False))
    return scene if names or chosen.for_scans else scene.without_references()


def _kept_to_range(target: Target, chosen: Format, start: float, stop: float) -> Target:
    """A target whose scene starts and stops with a range. A `.weld` file loses no keys for it."""
    part = excerpt(target.scene, start, stop)
    if chosen is not NATIVE:
        return replace(target, scene=part)
    target.notes.append(Routine("The file keeps every key, and has the range as its play range."))
    return replace(target, scene=target.scene.changed(play_range=part.play_range))


def _as_path(name: FileName) -> Path:
    try:
        if b"\0" not in os.fsencode(path := Path(name)):
            return path
    except (TypeError, UnicodeError):
        raise WeldlineError(f"this {type(name).__name__} cannot be a file's name") from None
    raise WeldlineError("a file's name cannot hold a null character")


def _source(path: Path, options: ReadOptions) -> Source:
    path = entry_file(path)
    # With its pictures a bag may be far larger than memory, so its reader takes only the poses.
    if path.suffix in BAG_SUFFIXES and (options.format or "rosbag").lower() == "rosbag":
        opening = storage.read_opening(path, BAG_OPENING)
        if is_bag(opening):
            return Source(opening, path.absolute(), options)
    data = storage.read_bytes(path)
    if not data or data.isspace():
        raise WeldlineError("the file is empty")
    return Source(data, path.absolute(), options)


def geometry_loader() -> Callable[[Asset], Geometry]:
    """The `geometry` of a `MeshLoader` that is made on first use."""

    @cache
    def load() -> Callable[[Asset], Geometry]:
        from .assets import MeshLoader  # It is slow to import, and most scenes have no mesh.

        return MeshLoader().geometry

    return lambda asset: load()(asset)


def _load_model(path: str) -> object:
    from .assets import load_model

    return load_model(path)


def choose_clip(scene: Scene, name: str, clip: int | str | None, loop: bool = False) -> Scene:
    """Give a glTF model the keys of one of its clips, by number or by name. None leaves it at rest.

    `name` is any part of the model, or its parent. Tracks that neither this clip nor the last one
    animates stay as they are, so a character keeps the path that it was given.
    """
    from .gltf.clip_choice import with_clip

    return with_clip(scene, name, clip, loop)
