"""A rough copy of a large mesh, to show while a slow driver cannot draw all of it in each frame.

The method is Rossignac and Borrel's vertex clustering: the vertices in each cell of a grid merge
into one of them, and the triangles that collapse are dropped. So a draft needs no new vertices.
"""

from weakref import WeakKeyDictionary

import numpy as np

from ..model.arrays import Indices, cross, lengths
from ..model.scene.geometry import Geometry, Part

# Empirical: software draws the first number of triangles in a few milliseconds. A mesh of under
# the second gains too little from a draft.
_DRAFT_TRIANGLES, _FEWEST_TRIANGLES = 30_000, 60_000
_SAMPLES = 1000  # triangles, which show how large they usually are
_LEAST_TRIANGLES = 80  # in the draft of one of many copies; fewer would not show its shape
_drafts = WeakKeyDictionary[Geometry, dict[int, dict[int, Indices]]]()  # by the triangles wanted


def drafted_triangles(geometry: Geometry, copies: int = 1) -> int:
    """How many triangles some copies of a mesh have, or zero if they need no draft."""
    lists = (each.triangles for each in geometry.parts if not each.is_blended)
    count = sum(len(each) for each in lists if each is not None)
    gains = count * copies >= _FEWEST_TRIANGLES and count > 2 * _LEAST_TRIANGLES
    return count * copies if gains and not geometry.is_posed else 0


def drafts_of(geometry: Geometry, copies: int = 1) -> dict[int, Indices]:
    """The triangles of each part's draft, by the identity of the part."""
    if not (count := drafted_triangles(geometry, copies) // copies):
        return {}
    # A power of two, so that one copy more or less seldom needs another draft.
    wanted = max(_DRAFT_TRIANGLES >> (copies.bit_length() - 1), _LEAST_TRIANGLES)
    known = _drafts.setdefault(geometry, {})
    if wanted not in known:
        parts = filter(_can_draft, geometry.parts)
        known[wanted] = {id(each): _clustered(each, count / wanted) for each in parts}
    return known[wanted]


def _can_draft(part: Part) -> bool:
    return part.triangles is not None and not part.is_blended


def _clustered(part: Part, factor: float) -> Indices:
    """About one triangle for each `factor` that a part has."""
    assert part.triangles is not None
    points, triangles = part.positions, part.triangles.astype(np.intp)
    a, b, c = points[triangles[:: 1 + len(triangles) // _SAMPLES].T]
    # A cell holds two triangles, and a cross product is twice a triangle's area.
    side = np.sqrt(factor * np.median(lengths(cross(b - a, c - a)))) or 1.0
    cells = ((points - points[0]) / side).clip(-(2**19), 2**19).round().astype(np.int64)
    _, firsts, places = np.unique(cells @ (1, 2**21, 2**42), return_index=True, return_inverse=True)
    a, b, c = merged = firsts[places].take(triangles.T)
    return merged.T[(a != b) & (b != c) & (c != a)]
