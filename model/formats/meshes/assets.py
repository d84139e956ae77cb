"""Meshes and point clouds: OBJ, STL and PLY as scenes, and the geometry behind any asset."""

import re
import stat
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

from ... import storage
from ...errors import WeldlineError, within
from ...scene.capacity import TooLargeError
from ...scene.geometry import Asset, Geometry
from ...scene.objects import Kind, SceneObject
from ...scene.scene import Scene
from ..exchange import Source, Survey
from ..gltf.document import MAGIC, Document
from ..gltf.mesh_reader import MeshReader
from .parsing import read_plain_mesh

MOST_CACHED_FILES, MOST_CACHED_BYTES = 256, 2**30
Stamp = tuple[Path, int, int]  # a file, its size, and when it was changed


@dataclass
class Contents:
    """All that one file holds. A damaged mesh is kept as its message, and spares the others."""

    meshes: list[Geometry | str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0
    files: frozenset[Path] = frozenset()  # the real paths of all that it was read from


_cache: dict[Stamp, Contents] = {}  # the most recently used comes last
_caching, _parsing = threading.Lock(), threading.Lock()


def load_geometry(asset: Asset) -> Geometry:
    """An asset's triangles or points. A file is parsed once, until it changes."""
    with within(f"Cannot open {asset.path}"):
        meshes, index = contents(Path(asset.path)).meshes, asset.mesh or 0
        if not 0 <= index < len(meshes):
            raise WeldlineError(f"there is no mesh {index}; the file has {len(meshes)}")
        if isinstance(found := meshes[index], str):
            raise WeldlineError(found)
        return found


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
    key = (path, status.st_size, status.st_mtime_ns)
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
        document = Document(data, path)
        reader = MeshReader(document, found.notes)
        for index in range(len(document.root.meshes)):
            try:
                found.meshes.append(reader.geometry(index))
            except TooLargeError:
                raise
            except WeldlineError as error:
                found.meshes.append(str(error))
    else:
        found.meshes.append(read_plain_mesh(kind, data, path, found.notes))
    parts = [part for each in found.meshes if isinstance(each, Geometry) for part in each.parts]
    arrays = [each for part in parts for each in vars(part).values() if hasattr(each, "nbytes")]
    for each in arrays:
        each.flags.writeable = False
    found.size = sum({id(each): each.nbytes for each in arrays}.values())
    return found


def _kind(path: Path, data: bytes) -> str:
    """An asset does not record its format, so a file with another suffix goes by its start."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix in ("obj", "stl", "ply"):
        return suffix
    if suffix in ("gltf", "glb") or data.startswith(MAGIC) or re.match(rb"\s*\{", data):
        return "gltf"
    if data.startswith(b"ply"):
        return "ply"
    return "stl" if data.startswith(b"solid") or b"\0" in data[:84] else "obj"
