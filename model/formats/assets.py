"""Meshes, point clouds and splats: their files as scenes, and the geometry behind any asset."""

import re
import stat
import threading
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from .. import storage
from ..errors import WeldlineError, within
from ..evaluation.deformation import deformed
from ..evaluation.evaluator import evaluate
from ..evaluation.sampling import Snapshot
from ..evaluation.scene import Scene
from ..scene.authored import UpAxis
from ..scene.capacity import TooLargeError
from ..scene.geometry import Asset, Geometry
from ..scene.objects import SceneObject
from .cameras import colmap_points
from .catalogue import format_by_signature
from .exchange import Source, Survey
from .gltf.file import GltfFile
from .gltf.mesh_reader import MeshReader
from .json_text import top_fields
from .meshes import obj, ply, stl
from .meshes.ply_elements import PlyFile
from .signatures import is_zip_of_tables, refuse_known_binary
from .splats import ply as splat_ply
from .splats import sog, splat, spz

MOST_CACHED_FILES, MOST_CACHED_BYTES = 256, 2**30
CacheKey = tuple[Path, storage.Stamp]
_PLAIN_READERS = {
    "obj": obj.read_parts,
    "ply": ply.read_parts,
    "stl": stl.read_parts,
    "colmap": colmap_points.read_parts,
}
_USD = ("usd", "usda", "usdc", "usdz")
_SPLAT_READERS = {"splat": splat.read_splats, "spz": spz.read_splats, "sog": sog.read_splats}


@dataclass
class MeshFile:
    """All the meshes in one file. A damaged one is kept as its error message, so the rest open."""

    meshes: list[Geometry | str] = field(default_factory=list)
    names: dict[str, int] | None = None  # where each named mesh is, in a format that has several
    notes: list[str] = field(default_factory=list)
    gltf: GltfFile | None = None  # the file itself, with all that it links
    size: int = 0  # the bytes of its arrays
    files: frozenset[Path] = frozenset()  # the real paths of all that it was read from


_cache: dict[CacheKey, MeshFile] = {}  # the most recently used comes last
_cache_lock, _parse_lock = threading.Lock(), threading.Lock()


class MeshLoader:
    """Loads the assets of one job. It asks the disk about each file once, and keeps the answer.

    A model may have thousands of parts in one file, and that may be damaged or on a slow disk.
    """

    def __init__(self) -> None:
        self._files: dict[str, MeshFile | WeldlineError] = {}

    def geometry(self, asset: Asset) -> Geometry:
        """An asset's triangles or points."""
        with within(f"Cannot open {asset.path}"):
            file, index = self._file(asset.path), asset.mesh or 0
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

    def relinked(self, asset: Asset, path: str) -> Asset:
        """A link to another file: to the mesh of the same name there, or else to its only mesh."""
        with within(f"Cannot open {path}"):
            file = self._file(path)
        if len(file.meshes) > 1:
            return replace(asset, path=path)
        return Asset(path) if file.names is None else Asset(path, 0, next(iter(file.names), None))

    def _file(self, path: str) -> MeshFile:
        # An error is kept and raised as a copy, which has no traceback to hold the file's bytes.
        if path not in self._files:
            try:
                self._files[path] = read_mesh_file(Path(path))
            except WeldlineError as error:
                self._files[path] = copy(error)
        if isinstance(found := self._files[path], WeldlineError):
            raise copy(found)
        return found


def load_geometry(asset: Asset) -> Geometry:
    """An asset's triangles or points. A file is parsed once, until it changes."""
    return MeshLoader().geometry(asset)


def load_model(path: str) -> GltfFile:
    """A linked glTF file. It opens no files but those that `read_mesh_file` has listed."""
    with within(f"Cannot open {path}"):
        if (file := read_mesh_file(Path(path)).gltf) is None:
            raise WeldlineError("it is not glTF")
        return file.afresh()


def posed_geometry(scene: Scene, name: str, time: float) -> Geometry:
    """An object's linked mesh in its own space, as its skin and its morphs bend it at a moment."""
    if (asset := scene[name].asset) is None:
        raise WeldlineError(f"{name!r} has no linked mesh")
    return deformed(evaluate(scene), name, load_geometry(asset), Snapshot(time))


def read(source: Source) -> Scene:
    """A scene of one object that links the file."""
    path = Path(storage.linked(source.path.name, source.path.parent))
    found = read_mesh_file(path, source.data)
    geometry = found.meshes[0] if found.meshes else None
    if not isinstance(geometry, Geometry):
        raise WeldlineError("it has no faces or points")
    source.notes.extend(found.notes)
    kind = "splats" if geometry.splats else "point_cloud" if geometry.is_cloud else "mesh"
    shown = SceneObject(source.object_name, kind=kind, asset=Asset(str(path)))
    return Scene((shown,), up=source.options.up or _scan_up(source) or "+y")


def survey(source: Source) -> Survey:
    """Such a file leaves only its up axis to be chosen."""
    usual = _scan_up(source)
    options = replace(source.options, up=source.options.up or usual or "+y")
    return Survey(options, offered=("up",), states_up=usual is not None)


def recognises(source: Source) -> bool:
    """Whether a JSON file is the `meta.json` of a folder of SOG splats."""
    return {"means", "quats"} <= source.parsed_once(top_fields).keys()


def _scan_up(source: Source) -> UpAxis | None:
    """The usual up axis of a file of splats. A mesh or a cloud has none."""
    if (kind := _format_name(source.path, source.data)) != "ply":
        return "-y" if kind in _SPLAT_READERS else None
    file = PlyFile(source.data)
    return splat_ply.up_axis(file) if splat_ply.holds_splats(file) else None


def read_mesh_file(path: Path, data: bytes | None = None) -> MeshFile:
    """A file's meshes, cached until the file changes. `data` saves reading it again."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        raise WeldlineError("the file is missing") from None
    if not stat.S_ISREG(status.st_mode):
        raise WeldlineError("it is a folder or a device, not a file")
    key = path, storage.stamp_of(path)
    if found := _cached(key):
        return found
    # One file at a time, so that two threads never parse the same. Hits do not wait for this.
    with _parse_lock:
        if found := _cached(key):
            return found
        with storage.recording_reads() as files:
            found = _parse(path, data or storage.read_bytes(path))
        return _add_to_cache(
            key, replace(found, files=frozenset(map(storage.real_path, {path, *files})))
        )


def _cached(key: CacheKey) -> MeshFile | None:
    with _cache_lock:
        if found := _cache.pop(key, None):
            _cache[key] = found
    return found


def _add_to_cache(key: CacheKey, found: MeshFile) -> MeshFile:
    """Make room by dropping the least recently used files."""
    with _cache_lock:
        while _cache and (
            len(_cache) >= MOST_CACHED_FILES
            or found.size + sum(each.size for each in _cache.values()) > MOST_CACHED_BYTES
        ):
            del _cache[next(iter(_cache))]
        _cache[key] = found
    return found


def _parse(path: Path, data: bytes) -> MeshFile:
    found, kind = MeshFile(), _format_name(path, data)
    if kind == "gltf":
        found.gltf = GltfFile(data, path)
        found.size = found.gltf.read_links()
        reader = MeshReader(found.gltf.afresh(), found.notes)
        found.names = reader.table.by_name
        for use in reader.table.uses:
            try:
                found.meshes.append(reader.geometry(use))
            except TooLargeError:
                raise
            except WeldlineError as error:
                found.meshes.append(str(error))
    elif kind in _USD:
        from .usd.files import read_meshes

        meshes = read_meshes(path, found.notes)
        found.names, found.meshes = {x: i for i, x in enumerate(meshes)}, [*meshes.values()]
    else:
        # What is not finite is refused by name, or is a point that a depth camera did not see.
        with np.errstate(all="ignore"):
            found.meshes.append(_only_geometry(kind, data, path, found.notes))
    parts = [part for each in found.meshes if isinstance(each, Geometry) for part in each.parts]
    scans = [each.splats for each in found.meshes if isinstance(each, Geometry) and each.splats]
    arrays = [
        each for part in (*parts, *scans) for each in vars(part).values() if hasattr(each, "nbytes")
    ]
    arrays += [each.pixels for part in parts for each in part.material.maps.values()]
    for each in arrays:
        each.flags.writeable = False
    found.size += sum({id(each): each.nbytes for each in arrays}.values())
    return found


def _only_geometry(kind: str, data: bytes, path: Path, notes: list[str]) -> Geometry:
    if kind in _SPLAT_READERS:
        return _SPLAT_READERS[kind](data, path, notes)
    if kind == "ply" and splat_ply.holds_splats(file := PlyFile(data)):
        return splat_ply.read_splats(file, notes)
    if not (parts := _PLAIN_READERS[kind](data, path, notes)):
        raise WeldlineError("it has no faces or points")
    return Geometry(tuple(parts))


def _format_name(path: Path, data: bytes) -> str:
    """An asset does not record its format, so it goes by its content and its suffix."""
    if path.name.lower() in ("points3d.bin", "points3d.txt"):
        return "colmap"
    if not (proven := format_by_signature(data)) or proven.signature is is_zip_of_tables:
        refuse_known_binary(data)
    kind = proven.name if proven else path.suffix.lower().removeprefix(".")
    if kind in _PLAIN_READERS or kind in _SPLAT_READERS or kind in _USD:
        return kind
    if kind == "json" and b'"quats"' in data:
        return "sog"
    if kind in ("gltf", "glb") or re.match(rb"\s*\{", data):
        return "gltf"
    return "stl" if re.match(rb"(?i)\s*solid", data) or b"\0" in data[:84] else "obj"
