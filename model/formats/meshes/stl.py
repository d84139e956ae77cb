"""STL, as text or binary: triangles that each have three vertices of their own."""

from pathlib import Path

import numpy as np

from ...arrays import Array, first_true
from ...errors import WeldlineError
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Part
from ..signatures import STL_FACET, STL_HEADER, is_binary_stl, stated_facets
from .parts import checked_part
from .statements import Statements, plain_lines

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def read_parts(data: bytes, _path: Path, _notes: list[str]) -> list[Part]:
    """The one part of an STL file, however many solids it holds."""
    is_text = not is_binary_stl(data) and b"\0" not in plain_lines(data[:1000] + b"  ")
    positions = _from_text(data) if is_text else _from_binary(data)
    triangles = np.arange(len(positions), dtype=np.uint32).reshape(-1, 3)
    return [checked_part(Part(positions, triangles))] if len(positions) else []


def _from_binary(data: bytes) -> Array:
    """Some programs pad the file, and those that stream it leave the count at zero."""
    room = (len(data) - STL_HEADER) // STL_FACET
    if (count := stated_facets(data) or max(room, 0)) > room:
        fault = f"its header gives {count:,} triangles, but it has {len(data):,} bytes"
        raise WeldlineError(f"it is cut short or is not STL: {fault}")
    check_size(3 * count, MOST_VERTICES, "vertices")
    return np.frombuffer(data, _FACET, count, STL_HEADER)["corners"].astype(float).reshape(-1, 3)


def _from_text(data: bytes) -> Array:
    check_size(3 * data.count(b"endfacet"), MOST_VERTICES, "vertices")
    file = Statements(plain_lines(data).lower())
    vertices, ends = file.rows(b"vertex"), file.lines(b"endsolid")
    if not len(ends) or ends[-1] < vertices.lines.max(initial=0):
        raise WeldlineError("it is cut short or is not STL: it does not end with endsolid")
    facets = file.lines(b"facet")
    sizes = np.diff(np.searchsorted(vertices.lines, facets), append=len(vertices.lines))
    if (facet := first_true(sizes != 3)) is not None:
        raise WeldlineError(f"line {facets[facet]}: a facet has {sizes[facet]} vertices, not three")
    if len(vertices.lines) != 3 * len(facets):
        raise vertices.fault(0, "a vertex comes before the first facet")
    return vertices.vertices()
