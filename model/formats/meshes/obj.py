"""Wavefront OBJ: a part for each material, or a point cloud if there are no faces."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Array, Indices, first_true
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Part
from .colours import Pixels, rescaled_to_rgba_bytes
from .materials import Material, Materials
from .parts import MOST_TRIANGLES, checked_part
from .polygons import triangulate
from .statements import Rows, Statements


def read_parts(data: bytes, path: Path, notes: list[str]) -> list[Part]:
    """The parts of an OBJ file. What is left out is added to `notes`."""
    check_size(data.startswith(b"v ") + data.count(b"\nv "), MOST_VERTICES, "vertices")
    check_size(data.count(b"\nf "), MOST_TRIANGLES, "faces")
    file = Statements(data)
    vertices, faces = file.rows(b"v"), file.rows(b"f")
    if lines := sum(len(file.lines(keyword)) for keyword in (b"l", b"curv", b"surf")):
        notes.append(f"Left out: lines, curves and free-form surfaces ({lines}).")
    positions, colours = _positions_and_colours(vertices)
    if not len(faces.lines):
        return [checked_part(Part(positions, colours=colours))] if len(positions) else []
    uv_rows, normal_rows = file.rows(b"vt"), file.rows(b"vn")
    corners = _corners(faces, (vertices, uv_rows, normal_rows))
    triangles, owners = triangulate(positions, corners[0], faces.word_counts)
    check_size(len(triangles), MOST_TRIANGLES, "triangles")
    # A corner that has no texture coordinates takes the last row, which is added for it.
    uvs, normals = np.vstack([uv_rows.table(2), (0, 0)]), normal_rows.table(3)
    materials, parts = Materials(path, notes), []
    library = materials.in_libraries(file.rows(b"mtllib", comments=False).names())
    for name, chosen in _by_material(file, faces.lines[owners]).items():
        material, used = library.get(name, Material()), triangles[chosen].ravel()
        vertex, uv, normal = corners[:, used]
        textured, smooth = bool(material.texture) and uv.max() >= 0, normal.min() >= 0
        first, indices = _distinct(vertex, uv if textured else vertex, normal if smooth else vertex)
        part = Part(
            positions[vertex[first]],
            indices.reshape(-1, 3),
            normals[normal[first]] if smooth else None,
            None if colours is None else colours[vertex[first]],
            base_colour=(*material.colour, material.opacity),
        )
        if textured:
            texture, placed = materials.texture(material, uvs[uv[first]])
            part = replace(part, texture=texture, uvs=placed)
            # Maya writes black for a colour that a texture takes the place of.
            if not any(material.colour):
                part = replace(part, base_colour=(1, 1, 1, material.opacity))
        parts.append(checked_part(part))
    return parts


def _positions_and_colours(vertices: Rows) -> tuple[Array, Pixels | None]:
    """Scanners put red, green and blue after a position. A lone fourth number is a weight."""
    coloured = vertices.word_counts >= 6
    if not coloured.any():
        return vertices.vertices(), None
    table, colours = vertices.vertices(6), np.full((len(coloured), 4), 255, np.uint8)
    colours[coloured] = rescaled_to_rgba_bytes(table[coloured, 3:])
    return table[:, :3].copy(), colours


def _corners(faces: Rows, targets: tuple[Rows, Rows, Rows]) -> Indices:
    """Three rows: each corner's vertex, texture coordinates and normal, from 0; -1 for none.

    A corner is written v, v/t, v//n or v/t/n. A negative number counts back from its own line.
    """
    text = (
        (faces.text + b" ").replace(b"//", b"/0/").replace(b"/ ", b"/0 ").replace(b"/\n", b"/0\n")
    )
    whole, split = replace(faces, text=text), replace(faces, text=text.replace(b"/", b" "))
    numbers = split.numbers(np.intp)
    starts = np.searchsorted(split.word_starts, whole.word_starts)
    sizes = np.diff(starts, append=len(numbers))
    rows = np.repeat(np.arange(len(faces.lines)), faces.word_counts)
    corners = np.full((3, len(starts)), -1)
    for place, target in enumerate(targets[: sizes.max(initial=0)]):
        given = sizes > place
        written = numbers[starts[given] + place]
        index = written - 1
        if (relative := written < 0).any():
            earlier = np.searchsorted(target.lines, faces.lines)[rows[given]]
            index[relative] = (earlier + written)[relative]
        # Some programs number normals and texture coordinates that they do not write.
        corners[place, given] = np.where((index >= 0) & (index < len(target.lines)), index, -1)
    if (corner := first_true(corners[0] < 0)) is not None:
        word = text[whole.word_starts[corner] :][:40].split()[0].partition(b"/")[0].decode()
        there = np.searchsorted(targets[0].lines, faces.lines[rows[corner]])
        cause = f"a face uses vertex {word}, but those before it run from 1 to {there:,}"
        raise faces.fault(rows[corner], cause)
    return corners


def _by_material(file: Statements, lines: Indices) -> dict[bytes, Indices]:
    """The triangles under each `usemtl` name, given the line of each triangle."""
    changes, runs = file.rows(b"usemtl", comments=False), dict[bytes, list[Indices]]()
    pieces = np.split(np.arange(len(lines)), np.searchsorted(lines, changes.lines))
    for name, piece in zip([b"", *changes.names()], pieces, strict=True):
        if len(piece):
            runs.setdefault(name, []).append(piece)
    return {name: np.concatenate(pieces) for name, pieces in runs.items()}


def _distinct(vertex: Indices, *others: Indices) -> tuple[Indices, Indices]:
    """One corner for each distinct combination of indices, and each corner's place among those."""
    places = np.unique(vertex, return_inverse=True)[1]
    for other in others:
        if (other != vertex).any():
            places = np.unique(places * (other.max() + 2) + other + 1, return_inverse=True)[1]
    first = np.empty(places.max() + 1, np.intp)
    first[places] = np.arange(len(places))
    return first, places
