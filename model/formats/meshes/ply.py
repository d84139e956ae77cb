"""PLY as a mesh, or as a point cloud if it has no faces."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices, numbers
from ...errors import WeldlineError
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Part
from .colours import Pixels, rescaled_to_rgba_bytes
from .materials import Material, Materials
from .parts import MOST_TRIANGLES, checked_part
from .ply_elements import Column, Element, PlyFile
from .polygons import triangulate

Columns = dict[str, Column]
# What programs call the same properties.
_NORMALS = ("nx ny nz", "normal_x normal_y normal_z")
_UVS = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_COLOURS = ("red green blue", "r g b", "diffuse_red diffuse_green diffuse_blue")
_LIMITS = {"vertex": (MOST_VERTICES, "vertices"), "face": (MOST_TRIANGLES, "faces")}


def read_parts(data: bytes, path: Path, notes: list[str]) -> list[Part]:
    """The parts of a PLY file: one, or one for each texture. Losses are added to `notes`."""
    file = PlyFile(data)
    declared = {element.name: element for element in file.elements}
    for name in declared.keys() & _LIMITS.keys():
        check_size(declared[name].count, *_LIMITS[name])
    found = file.read("vertex", "face", "tristrips")
    if (vertices := found.get("vertex")) is None:
        return []
    if (positions := _table(vertices, "x y z")) is None:
        raise WeldlineError("its vertices lack x, y or z")
    part = Part(positions, colours=_colours(vertices, declared["vertex"]))
    if (polygons := _polygons(found)) is None:
        return [_cloud(part, notes)]
    corners, sizes = polygons
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(positions):
        corner = np.argmin((corners >= 0) & (corners < len(positions)))
        face = np.searchsorted(np.cumsum(sizes), corner, "right")
        used = f"face {face} uses vertex {corners[corner]:.0f}"
        raise WeldlineError(f"{used}, but there are {len(positions)}")
    corners = corners.astype(np.uint32)
    triangles, owners = triangulate(numbers(positions, "vertices"), corners, sizes)
    check_size(len(triangles), MOST_TRIANGLES, "triangles")
    part = replace(part, normals=_table(vertices, *_NORMALS), uvs=_table(vertices, *_UVS))
    faces, names = found.get("face", {}), _texture_names(file)
    by_face = _colours(faces, declared["face"]) if faces and part.colours is None else None
    by_corner = faces.get("texcoord") if names else None
    if by_corner is not None and np.array_equal(by_corner.sizes, 2 * sizes):  # type: ignore[arg-type]
        # As MeshLab writes them. Like a face's colour, they need a vertex for each corner.
        part = replace(_with_vertices(part, corners), uvs=by_corner.values.reshape(-1, 2))
    elif by_face is not None and not names:
        part = replace(_with_vertices(part, corners), colours=by_face.repeat(sizes, axis=0))
    else:
        triangles = corners.reshape(-1, 3) if (sizes == 3).all() else corners[triangles]
    part = replace(part, triangles=triangles)
    if not names or part.uvs is None:
        return [checked_part(part)]
    chosen = _table(faces, "texnumber")
    which = np.zeros(len(owners), int) if chosen is None else chosen[owners, 0].astype(int)
    return _textured(part, which, names, Materials(path, notes))


def _table(columns: Columns, *choices: str) -> NDArray[Any] | None:
    """The first choice of names that are all there, as columns side by side."""
    for names in map(str.split, choices):
        if all(name in columns and columns[name].sizes is None for name in names):
            return np.stack([columns[name].values for name in names], axis=1, dtype=float)
    return None


def _colours(columns: Columns, element: Element) -> Pixels | None:
    for names in _COLOURS:
        if (rows := _table(columns, f"{names} alpha", names)) is not None:
            declared = element.properties[names.split()[0]].type
            # Some scanners leave every alpha at zero.
            rows = rows if rows[:, 3:].any() else rows[:, :3]
            return rescaled_to_rgba_bytes(rows, whole="int" in declared)
    return None


def _polygons(found: dict[str, Columns]) -> tuple[NDArray[Any], Indices] | None:
    """All corners, and how many each face has."""
    for name in ("face", "tristrips"):
        lists = {key: each for key, each in found.get(name, {}).items() if each.sizes is not None}
        if not lists:
            continue
        corners, sizes = (
            lists.get("vertex_indices") or lists.get("vertex_index") or next(iter(lists.values()))
        )
        assert sizes is not None
        return (corners, sizes) if name == "face" else _from_strips(corners, sizes)
    return None


def _from_strips(corners: NDArray[Any], sizes: Indices) -> tuple[NDArray[Any], Indices]:
    """A -1 begins a new strip, and every other triangle of a strip is turned over."""
    corners = np.insert(corners.astype(np.intp), np.cumsum(sizes), -1)
    places = np.arange(len(corners))
    odd = (places - np.maximum.accumulate(np.where(corners < 0, places + 1, 0)))[:-2] % 2
    triangles = corners[places[:-2, None] + np.column_stack([odd, 1 - odd, 2 + 0 * odd])]
    triangles = triangles[(triangles >= 0).all(axis=1)]
    return triangles.ravel(), np.full(len(triangles), 3)


def _cloud(part: Part, notes: list[str]) -> Part:
    """Depth cameras write NaN where they saw nothing."""
    if not np.isfinite(part.positions).all():
        seen = np.isfinite(part.positions).all(axis=1)
        if seen.any():
            notes.append(f"{(~seen).sum():,} points with no position were left out.")
            part = _with_vertices(part, np.flatnonzero(seen))
    return checked_part(part)


def _with_vertices(part: Part, chosen: NDArray[np.integer]) -> Part:
    rows = {name: getattr(part, name) for name in ("positions", "normals", "colours", "uvs")}
    return replace(part, **{name: each[chosen] for name, each in rows.items() if each is not None})


def _texture_names(file: PlyFile) -> list[bytes]:
    return re.findall(rb"(?im)^ *comment +texturefile +(.*\S)", b"\n".join(file.header))


def _textured(part: Part, which: Indices, names: list[bytes], materials: Materials) -> list[Part]:
    """A part for each texture, given `which` of the names each triangle has."""
    assert part.triangles is not None
    parts, which = [], which.clip(0, len(names) - 1)
    for number in np.unique(which):
        used, triangles = np.unique(part.triangles[which == number], return_inverse=True)
        own = _with_vertices(part, used)
        assert own.uvs is not None
        texture, uvs = materials.texture(Material(texture=names[number]), own.uvs)
        parts.append(checked_part(replace(own, triangles=triangles, texture=texture, uvs=uvs)))
    return parts
