"""OBJ, STL and PLY as parts. trimesh parses them; the files that they name are opened here."""

import logging
import re
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from ... import storage
from ...errors import WeldlineError
from ...scene.capacity import TooLargeError
from ...scene.geometry import Geometry, Part
from .faults import check_before_parsing, check_lines
from .surfaces import Pictures, Pixels, as_bytes, beside, checked

# What trimesh's loaders give for one mesh: the arguments of its own constructor.
Fields = dict[str, Any]
# Options such as "-s 1 1 1" come before a texture's name, which may hold spaces.
_TEXTURE_OPTIONS = re.compile(r"^(-\w+( +(-?[\d.]+|on|off)(?= ))+ +)*")

# With no handler, Python prints the tracebacks that trimesh logs for faults that it gets past.
logging.getLogger("trimesh").addHandler(logging.NullHandler())


def read_plain_mesh(kind: str, data: bytes, path: Path, notes: list[str]) -> Geometry:
    check_before_parsing(kind, data)
    try:
        with np.errstate(all="ignore"):
            parts = {"obj": _obj, "stl": _stl, "ply": _ply}[kind](data, _Neighbours(path, notes))
    except (TooLargeError, MemoryError):
        raise
    except Exception as error:  # trimesh lets through whatever its parsing runs into.
        check_lines(kind, data)
        if isinstance(error, WeldlineError):
            raise
        cause = f"{type(error).__name__}: {error}"[:200]
        raise WeldlineError(f"it is cut short or is not valid {kind.upper()} ({cause})") from None
    if not parts:
        raise WeldlineError("it has no faces or points")
    return Geometry(tuple(parts))


class _Neighbours:
    """The materials and textures that a mesh names. One that cannot be had gets a note."""

    def __init__(self, path: Path, notes: list[str]) -> None:
        self.notes, self._path, self._pictures = notes, path, Pictures()
        self._textures: dict[str, Pixels | None] = {}

    def __getitem__(self, name: str) -> str:
        """A material library, as trimesh asks for it, less the textures that it would open."""
        from trimesh.util import decode_text

        try:
            # Textures are named relative to their library.
            self._path = beside(self._path, name)
            text = decode_text(storage.read_bytes(self._path))
        except WeldlineError as error:
            self.notes.append(f"The materials were left out: {error}.")
            return ""
        return re.sub(r"(?im)^\s*map_kd\b", "texture_name", text)

    def texture(self, name: str) -> Pixels | None:
        if name and name not in self._textures:
            try:
                data = storage.read_bytes(beside(self._path, name))
                self._textures[name] = self._pictures.decode(data)
            except TooLargeError:
                raise
            except WeldlineError as error:
                self.notes.append(f"The texture {name[:80]!r} was left out: {error}.")
                self._textures[name] = None
        return self._textures.get(name)


def _obj(data: bytes, neighbours: _Neighbours) -> list[Part]:
    from trimesh.exchange.obj import load_obj

    parts = []
    for fields in _meshes(load_obj(BytesIO(data), resolver=neighbours))[::-1]:
        stated = getattr(getattr(fields.get("visual"), "material", None), "kwargs", {})
        name = _TEXTURE_OPTIONS.sub("", " ".join(stated.get("texture_name", ())))
        colour = (*np.broadcast_to(stated.get("kd", 1.0), 3), float(stated.get("d", [1])[-1]))
        parts.append(_part(fields, neighbours.texture(name), colour))
    return parts


def _stl(data: bytes, _: _Neighbours) -> list[Part]:
    from trimesh.exchange.stl import load_stl

    return [_part(fields) for fields in _meshes(load_stl(BytesIO(data)))]


def _ply(data: bytes, neighbours: _Neighbours) -> list[Part]:
    from trimesh.exchange.ply import load_ply

    fields = load_ply(BytesIO(data), skip_materials=True)
    if not _meshes(fields):
        return []
    for name, element in fields["metadata"]["_ply_raw"].items():
        rows = element.get("data", ())
        rows = next(iter(rows.values()), ()) if isinstance(rows, dict) else rows
        if name in ("vertex", "face") and len(np.atleast_1d(rows)) < element["length"]:
            raise WeldlineError(f"it is cut short, within its {element['length']:,} {name} rows")
    if fields.get("faces") is None:
        # Depth cameras write NaN where they saw nothing.
        seen = np.isfinite(fields["vertices"]).all(axis=1)
        if seen.any() and not seen.all():
            neighbours.notes.append(f"{(~seen).sum():,} points with no position were left out.")
            for name in ("vertices", "vertex_normals", "vertex_colors"):
                fields[name] = None if fields.get(name) is None else fields[name][seen]
    named = re.search(rb"(?i)comment texturefile (.+)", data[: 2**16].partition(b"end_header")[0])
    return [_part(fields, neighbours.texture(named[1].decode().strip() if named else ""))]


def _meshes(loaded: Fields) -> list[Fields]:
    found = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    return [each for each in found if len(each["vertices"])]


def _part(
    fields: Fields, texture: Pixels | None = None, colour: tuple[float, ...] = (1.0,) * 4
) -> Part:
    from trimesh.geometry import triangulate_quads

    faces, uvs = fields.get("faces"), getattr(fields.get("visual"), "uv", None)
    faces = None if faces is None or not len(faces) else triangulate_quads(faces).reshape(-1, 3)
    if faces is not None and not len(faces):
        raise WeldlineError("its faces have fewer than three corners")
    colours = _colours(fields.get("vertex_colors"))
    uvs = None if uvs is None else np.asarray(uvs)[:, :2] * (1, -1) + (0, 1)
    normals = None if faces is None else fields.get("vertex_normals")
    part = checked(Part(fields["vertices"], faces, normals, colours, uvs, texture, colour))
    by_face = _colours(fields.get("face_colors"))
    if by_face is None or faces is None or colours is not None or part.texture is not None:
        return part
    # Each face needs vertices of its own to carry its colour.
    corners = np.arange(faces.size, dtype=np.uint32).reshape(-1, 3)
    return checked(Part(part.positions[faces.ravel()], corners, None, by_face.repeat(3, axis=0)))


def _colours(rows: Any) -> Pixels | None:
    if rows is None or np.ndim(rows) != 2 or rows.shape[1] not in (3, 4):
        return None
    if rows.dtype.kind == "f" and rows.max() <= 1:
        return as_bytes(rows)
    return as_bytes(rows / (65535 if rows.max() > 255 else 255))
