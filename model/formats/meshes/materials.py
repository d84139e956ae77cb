"""The material libraries (MTL) and textures that an OBJ or a PLY file names."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ... import storage
from ...arrays import Array
from ...errors import WeldlineError
from ...scene.capacity import TooLargeError
from ..signatures import refuse_known_binary
from ..text import decoded
from .colours import Pixels
from .parts import file_beside
from .statements import parse_numbers, plain_lines
from .textures import TextureDecoder

# Several libraries share a line, and a name may hold spaces, so each ends at its suffix.
_LIBRARY = re.compile(rb'(?i)"[^"]*"|\S.{0,255}?\.mtl(?!\S)|\S.*')
# Options such as "-s 1 1 1" come before a texture's name, which may hold spaces.
_OPTION = re.compile(
    rb"-(?:(?:imfchan|type) +\w+|(\w+)((?: +(?:[-+]?[\d.][\d.e+-]*|on|off)(?= ))+)) +"
)


@dataclass(frozen=True)
class Material:
    """What Weldline shows of a material."""

    colour: tuple[float, ...] = (1.0, 1.0, 1.0)
    opacity: float = 1.0
    texture: bytes = b""  # a file's name, with its options in front
    library: Path | None = None  # which that name is relative to


class Materials:
    """Opens the files that a mesh names. One that cannot be had gets a note."""

    def __init__(self, mesh: Path, notes: list[str]) -> None:
        self._mesh, self._notes, self._pictures = mesh, notes, TextureDecoder()
        self._textures: dict[tuple[Path, bytes], Pixels | None] = {}

    def in_libraries(self, lines: list[bytes]) -> dict[bytes, Material]:
        """The materials of an OBJ's `mtllib` lines, by name. The first with a name wins."""
        found: dict[bytes, Material] = {}
        for name in dict.fromkeys(name for line in lines for name in _LIBRARY.findall(line)):
            try:
                library = _file(self._mesh, name)
                refuse_known_binary(data := storage.read_bytes(library))
                found = _read_library(data, library) | found
            except WeldlineError as error:
                self._notes.append(f"The materials were left out: {error}.")
        return found

    def texture(self, material: Material, uvs: NDArray[np.floating]) -> tuple[Pixels | None, Array]:
        """A material's picture, and coordinates from its top left corner in place of `uvs`."""
        name, options = material.texture, dict[bytes, bytes]()
        while option := _OPTION.match(name):
            name, options[option[1]] = name[option.end() :], option[2]
        key = material.library or self._mesh, name
        if name and key not in self._textures:
            self._textures[key] = self._picture(*key)
        placed = uvs * _numbers(options.get(b"s"), 1, 1) + _numbers(options.get(b"o"), 0, 0)
        return self._textures.get(key), placed * (1, -1) + (0, 1)

    def _picture(self, owner: Path, name: bytes) -> Pixels | None:
        try:
            return self._pictures.decode(storage.read_bytes(_file(owner, name)))
        except TooLargeError:
            raise
        except WeldlineError as error:
            self._notes.append(f"The texture {os.fsdecode(name[:80])!r} was left out: {error}.")
            return None


def _file(owner: Path, name: bytes) -> Path:
    return file_beside(owner, decoded(name.strip(b'"')))


def _read_library(data: bytes, library: Path) -> dict[bytes, Material]:
    materials, name = {b"": Material()}, b""
    for line in plain_lines(data).split(b"\n"):
        keyword, _, rest = line.strip().partition(b" ")
        material, rest = materials[name], rest.strip()
        match keyword.lower():
            case b"newmtl":
                name, material = rest, Material(library=library)
            case b"kd":
                # One number stands for a grey.
                material = replace(material, colour=_numbers(rest, *_numbers(rest, 1) * 3))
            case b"d":
                material = replace(material, opacity=_numbers(rest.rpartition(b" ")[2], 1)[0])
            case b"map_kd":
                material = replace(material, texture=rest)
        materials[name] = material
    return materials


def _numbers(text: bytes | None, *defaults: float) -> tuple[float, ...]:
    """As many numbers as there are defaults, which stand in for those that the text lacks."""
    given = parse_numbers((text or b"").partition(b"#")[0].replace(b",", b"."))
    usable = [] if given is None or not np.isfinite(given).all() else given.tolist()
    return (*usable, *defaults[len(usable) :])[: len(defaults)]
