"""Files to scenes and back."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .. import storage
from ..edits.baking import bake_all
from ..errors import WeldlineError, within
from ..scene.capacity import check_size
from ..scene.scene import Scene
from .catalogue import FORMATS, NATIVE, Format, format_to_read, format_to_write
from .exchange import ReadOptions, Source, Survey, Target, WriteOptions, options_from

__all__ = ["FORMATS", "NATIVE", "Format", "ReadOptions", "Survey", "WriteOptions"]
FileName = str | os.PathLike[str]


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
    with within(f"Cannot open {_as_path(path)}"):
        checked = options_from(ReadOptions, format=format, **options)
    return read(path, checked).scene


def save(scene: Scene, path: FileName, format: str | None = None, **options: Any) -> None:
    """Write a scene. The keywords are the fields of `WriteOptions`."""
    with within(f"Cannot save {_as_path(path)}"):
        if not isinstance(scene, Scene):
            raise WeldlineError(f"only a Scene can be saved, not a {type(scene).__name__}")
        checked = options_from(WriteOptions, format=format, **options)
    encode(scene, path, checked).write()


def read(path: FileName, options: ReadOptions) -> Loaded:
    with within(f"Cannot open {path}"):
        source = _source(_as_path(path), options)
        chosen = format_to_read(source)
        return Loaded(chosen.read(source), chosen, tuple(source.notes))


def survey(path: FileName, options: ReadOptions) -> tuple[Format, Survey]:
    with within(f"Cannot open {path}"):
        source = _source(_as_path(path), options)
        chosen = format_to_read(source)
        return chosen, chosen.survey(source)


def encode(scene: Scene, path: FileName, options: WriteOptions) -> Encoded:
    with within(f"Cannot save {path}"):
        target = Target(scene, _as_path(path).absolute(), options)
        for each in scene:
            if each.asset and os.path.realpath(each.asset.path) == os.path.realpath(path):
                raise WeldlineError(f"{each.name!r} takes its mesh from that file; choose another")
        chosen = format_to_write(target)
        if "tolerance" in chosen.write_options:
            target = _with_plain_tracks(target)
        try:
            data = chosen.write(target)
        except UnicodeEncodeError as error:
            raise WeldlineError(f"the name {error.object[:200]!r} is not valid Unicode") from None
        # A larger file could never be opened again.
        check_size(len(data), storage.LARGEST_FILE, "bytes")
        return Encoded(Path(path), data, tuple(target.notes))


def _with_plain_tracks(target: Target) -> Target:
    """For a format of keys, timing and aims are baked, well within its tolerances."""
    options = target.options
    scene = bake_all(target.scene, options.tolerance / 100, options.angle_tolerance / 100)
    return replace(target, scene=scene)


def _as_path(name: FileName) -> Path:
    try:
        if b"\0" not in os.fsencode(path := Path(name)):
            return path
    except (TypeError, UnicodeError):
        raise WeldlineError(f"this {type(name).__name__} cannot be a file's name") from None
    raise WeldlineError("a file's name cannot hold a null character")


def _source(path: Path, options: ReadOptions) -> Source:
    data = storage.read_bytes(path)
    if not data or data.isspace():
        raise WeldlineError("the file is empty")
    return Source(data, path.absolute(), options)
