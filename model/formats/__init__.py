"""Files to scenes and back."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from .. import storage
from ..edits.baking import bake_all
from ..errors import WeldlineError, within
from ..scene.scene import Scene
from .exchange import ReadOptions, Source, Survey, Target, WriteOptions
from .table import FORMATS, NATIVE, Format, format_to_read, format_to_write

__all__ = ["FORMATS", "NATIVE", "Format", "ReadOptions", "Survey", "WriteOptions"]
FileName = str | PathLike[str]


@dataclass(frozen=True)
class Loaded:
    scene: Scene
    format: Format
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Encoded:
    """A file's bytes, not yet written, so that a cancelled export leaves nothing behind."""

    path: Path
    data: bytes
    notes: tuple[str, ...]

    def write(self) -> None:
        with within(f"Cannot save {self.path}"):
            storage.write_atomically(self.path, self.data)


def load(path: FileName, format: str | None = None, **options: Any) -> Scene:
    """Read a scene. The keywords are the fields of `ReadOptions`."""
    return read(path, ReadOptions(format, **options)).scene


def save(scene: Scene, path: FileName, format: str | None = None, **options: Any) -> None:
    """Write a scene. The keywords are the fields of `WriteOptions`."""
    encode(scene, path, WriteOptions(format, **options)).write()


def read(path: FileName, options: ReadOptions) -> Loaded:
    with within(f"Cannot open {path}"):
        source = _source(Path(path), options)
        chosen = format_to_read(source)
        return Loaded(chosen.read(source), chosen, tuple(source.notes))


def survey(path: FileName, options: ReadOptions) -> tuple[Format, Survey]:
    with within(f"Cannot open {path}"):
        source = _source(Path(path), options)
        chosen = format_to_read(source)
        return chosen, chosen.survey(source)


def encode(scene: Scene, path: FileName, options: WriteOptions) -> Encoded:
    with within(f"Cannot save {path}"):
        target = Target(scene, Path(path).absolute(), options)
        for each in scene:
            if each.asset and Path(each.asset.path).resolve() == target.path.resolve():
                raise WeldlineError(f"{each.name!r} takes its mesh from that file; choose another")
        chosen = format_to_write(target)
        if "tolerance" in chosen.write_options:
            target = _with_plain_tracks(target)
        return Encoded(Path(path), chosen.write(target), tuple(target.notes))


def _with_plain_tracks(target: Target) -> Target:
    """For a format of keys, timing and aims are baked, well within its tolerances."""
    options = target.options
    scene = bake_all(target.scene, options.tolerance / 100, options.angle_tolerance / 100)
    return replace(target, scene=scene)


def _source(path: Path, options: ReadOptions) -> Source:
    data = storage.read_bytes(path)
    if not data or data.isspace():
        raise WeldlineError("the file is empty")
    return Source(data, path.absolute(), options)
