"""Splats in PLY: as 3D Gaussian Splatting writes them, or compressed as by SuperSplat."""

import re

import numpy as np

from ...errors import WeldlineError
from ...scene.authored import UpAxis
from ...scene.geometry import Geometry
from ..meshes.ply_elements import Column, PlyFile
from .decoding import (
    TERM_COUNTS,
    Block,
    Values,
    bit_fields,
    check_count,
    decode_splats,
    from_colours,
    from_smallest_three,
    sigmoid,
)

Columns = dict[str, Column]
_CHUNK = 256  # splats that share their bounds in a compressed file
_ANTIALIASED = re.compile(rb"(?i)comment +(splatrendermode: *mip|postshot\.anti_aliasing=1)")


def holds_splats(file: PlyFile) -> bool:
    """Whether the vertices of a file are Gaussians."""
    names = {name for each in file.elements if each.name == "vertex" for name in each.properties}
    return "packed_position" in names or {"f_dc_0", "scale_0", "rot_0"} <= names


def up_axis(file: PlyFile) -> UpAxis:
    """Most scans are in COLMAP's axes, with Y down. nerfstudio says that its own have Z up."""
    return "+z" if re.search(rb"(?i)vertical axis: *z", b"\n".join(file.header)) else "-y"


def read_splats(file: PlyFile, notes: list[str]) -> Geometry:
    """The splats of a file for which `holds_splats` is true."""
    count = next(each.count for each in file.elements if each.name == "vertex")
    check_count(count)
    found = file.read("vertex", "chunk", "sh")
    vertices, chunks = found["vertex"], found.get("chunk", {})
    antialiased = any(map(_ANTIALIASED.match, file.header))

    def decode(rows: slice) -> Block:
        if "packed_position" in vertices:
            return _compressed(vertices, chunks, found.get("sh", {}), rows)
        return _plain(vertices, rows)

    return decode_splats(count, decode, notes, antialiased)


def _table(columns: Columns, names: list[str], rows: slice, kind: type = np.float32) -> Values:
    """Some rows of some columns, side by side."""
    table: Values = np.empty((len(names), rows.stop - rows.start), kind)
    for name, values in zip(names, table, strict=True):
        if name not in columns or columns[name].sizes is not None:
            raise WeldlineError(f"its splats lack {name}")
        if len(columns[name].values) < rows.stop:
            raise WeldlineError(f"it has too few rows of {name} for its splats")
        values[:] = columns[name].values[rows]
    return table.T


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}_{number}" for number in range(count)]


def _with_higher_terms(
    constant: Values, columns: Columns, rows: slice, step: float = 1, least: float = 0
) -> Values:
    """The harmonics. The file has all the higher terms of red, then of green, then of blue."""
    count = sum(name.startswith("f_rest_") for name in columns)
    if count / 3 + 1 not in TERM_COUNTS:
        raise WeldlineError(f"it has {count} f_rest columns, where splats have 0, 9, 24, 45 or 72")
    higher = _table(columns, _numbered("f_rest", count), rows).T
    higher = higher if step == 1 else higher * step + least
    by_colour = higher.reshape(3, count // 3, len(constant))
    return np.concatenate([constant.transpose(1, 2, 0), by_colour], axis=1).transpose(2, 0, 1)


def _plain(vertices: Columns, rows: slice) -> Block:
    # The discs of 2D Gaussian Splatting have no third scale.
    scales = np.zeros((rows.stop - rows.start, 3), np.float32)
    axes = 3 if "scale_2" in vertices else 2
    scales[:, :axes] = np.exp(_table(vertices, _numbered("scale", axes), rows))
    linear = "opacity_linear" in vertices
    opacities = _table(vertices, ["opacity_linear" if linear else "opacity"], rows)[:, 0]
    constant = _table(vertices, _numbered("f_dc", 3), rows)[:, :, None]
    return Block(
        _table(vertices, list("xyz"), rows, np.float64),
        scales,
        _table(vertices, _numbered("rot", 4), rows),
        opacities if linear else sigmoid(opacities),
        _with_higher_terms(constant, vertices, rows),
    )


def _compressed(vertices: Columns, chunks: Columns, higher: Columns, rows: slice) -> Block:
    """Each splat is four words of bit fields, most of them fractions of its chunk's bounds."""
    names = ["packed_position", "packed_scale", "packed_rotation", "packed_color"]
    position, scale, rotation, colour = _table(vertices, names, rows, np.uint32).T
    own_chunks = np.arange(rows.start, rows.stop) // _CHUNK
    used = slice(own_chunks[0], own_chunks[-1] + 1)

    def within_bounds(fractions: Values, stem: str, parts: str) -> Values:
        low, high = (
            _table(chunks, [f"{end}_{stem}{each}" for each in parts], used)[own_chunks - used.start]
            for end in ("min", "max")
        )
        return low + fractions * (high - low)

    def vector(words: Values, stem: str) -> Values:
        return within_bounds(bit_fields(words, 11, 10, 11) / (2047, 1023, 2047), stem, "xyz")

    turn, rgba = bit_fields(rotation, 2, 10, 10, 10), bit_fields(colour, 8, 8, 8, 8) / 255
    colours = within_bounds(rgba[:, :3], "", "rgb") if "min_r" in chunks else rgba[:, :3]
    return Block(
        vector(position, ""),
        np.exp(vector(scale, "scale_")),
        from_smallest_three((turn[:, 1:] / 1023 - 0.5) * np.sqrt(2), turn[:, 0]),
        rgba[:, 3],
        _with_higher_terms(
            from_colours(colours).astype(np.float32), higher, rows, 1 / 32, 0.5 / 32 - 4
        ),
    )
