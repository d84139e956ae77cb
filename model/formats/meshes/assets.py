"""Meshes and point clouds: OBJ, STL and PLY as scenes, and the geometry behind any asset."""

import re
import stat
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ... import storage
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...scene.capacity import TooLargeError
from ...scene.geometry import Asset, Geometry
from ...scene.objects import Kind, SceneObject
from ..exchange import Source, Survey
from ..gltf.document import Document
from ..gltf.mesh_reader import MeshReader
from ..signatures import mesh_format, refuse_known_binary
from . import obj, ply, stl

MOST_CACHED_FILES, MOST_CACHED_BYTES = 256, 2**30
Stamp = tuple[Path, storage.Stamp]
_PLAIN_READERS = {"obj": obj.read_parts, "ply": ply.read_parts, "stl": stl.read_parts}


@dataclass
class Contents:
    """All that one file holds. A damaged mesh is kept as its message, and spares the others."""

    meshes: list[Geometry | str] = field(default_factory=list)
    names: dict[str, int] | None = None  # where each named mesh is, in a format that has several
    notes: list[str] = field(default_factory=list)
    size: int = 0
    files: frozenset[Path] = frozenset()  # the real paths of all that it was read from


_cache: dict[Stamp, Contents] = {}  # the most recently used comes last
_caching, _parsing = threading.Lock(), threading.Lock()


def load_geometry(asset: Asset) -> Geometry:
    """An asset's triangles or points. A file is parsed once, until it changes."""
    with within(f"Cannot open {asset.path}"):
        file, index = contents(Path(asset.path)), asset.mesh or 0
        meshes = file.meshes
        if asset.mesh_name is not None and file.names is not None:
            if asset.mesh_name not in file.names:
                raise WeldlineError(f"the mesh {asset.mesh_name[:80]!r} is missing from it")
            index = file.names[asset.mesh_name]
        if not 0 <= index < len(meshes):
            raise WeldlineError(f"there is no mesh {index}; the file has {len(meshes)}")
        if isinstance(found := meshes[index], str):
            raise WeldlineError(found)
        return found


def relinked(asset: Asset, path: str) -> Asset:
    """A link to another file: to the mesh of the same name there, or else to its only mesh."""
    with within(f"Cannot open {path}"):
        file = contents(Path(path))
    if len(file.meshes) > 1:
        return replace(asset, path=path)
    return Asset(path) if file.names is None else Asset(path, 0, next(iter(file.names), None))


def read(source: Source) -> Scene:
    path = Path(storage.linked(source.path.name, source.path.parent))
    found = contents(path, source.data)
    if not found.meshes or isinstance(geometry := found.meshes[0], str):
        raise WeldlineError("it has no faces or points")
    source.notes.extend(found.notes)
    kind: Kind = "point_cloud" if geometry.is_cloud else "mesh"
    shown = SceneObject(source.object_name, kind=kind, asset=Asset(str(path)))
    return Scene((shown,), up=source.options.up or "+y")


def survey(source: Source) -> Survey:
    return Survey(replace(source.options, up=source.options.up or "+y"), offered=("up",))


def contents(path: Path, data: bytes | None = None) -> Contents:
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise WeldlineError("the file is missing") from None
    if not stat.S_ISREG(status.st_mode):
        raise WeldlineError("it is a folder or a device, not a file")
    key = path, storage.stamp_of(path)
    if found := _recalled(key):
        return found
    # One file at a time, so that two threads never parse the same. Hits do not wait for this.
    with _parsing:
        if found := _recalled(key):
            return found
        with storage.recording_reads() as files:
            found = _parsed(path, data or storage.read_bytes(path))
        return _kept(key, replace(found, files=frozenset({storage.real_path(path), *files})))


def _recalled(key: Stamp) -> Contents | None:
    with _caching:
        if found := _cache.pop(key, None):
            _cache[key] = found
    return found


def _kept(key: Stamp, found: Contents) -> Contents:
    with _caching:
        while _cache and (
            len(_cache) >= MOST_CACHED_FILES
            or found.size + sum(each.size for each in _cache.values()) > MOST_CACHED_BYTES
        ):
            del _cache[next(iter(_cache))]
        _cache[key] = found
    return found


def _parsed(path: Path, data: bytes) -> Contents:
    found, kind = Contents(), _kind(path, data)
    if kind == "gltf":
        reader = MeshReader(Document(data, path), found.notes)
        found.names = reader.table.by_name
        for use in reader.table.uses:
            try:
                found.meshes.append(reader.geometry(use))
            except TooLargeError:
                raise
            except WeldlineError as error:
                found.meshes.append(str(error))
    else:
        # What is not finite is refused by name, or is a point that a depth camera did not see.
        with np.errstate(all="ignore"):
            if not (parts := _PLAIN_READERS[kind](data, path, found.notes)):
                raise WeldlineError("it has no faces or points")
        found.meshes.append(Geometry(tuple(parts)))
    parts = [part for each in found.meshes if isinstance(each, Geometry) for part in each.parts]
    arrays = [each for part in parts for each in vars(part).values() if hasattr(each, "nbytes")]
    for each in arrays:
        each.flags.writeable = False
    found.size = sum({id(each): each.nbytes for each in arrays}.values())
    return found


def _kind(path: Path, data: bytes) -> str:
    """An asset does not record its format, so it goes by its content and its suffix."""
    refuse_known_binary(data)
    kind = mesh_format(data) or path.suffix.lower().removeprefix(".")
    if kind in _PLAIN_READERS:
        return kind
    if kind in ("gltf", "glb") or re.match(rb"\s*\{", data):
        return "gltf"
    return "stl" if re.match(rb"(?i)\s*solid", data) or b"\0" in data[:84] else "obj"
