"""A rough copy of a large mesh, to show while a slow driver cannot draw all of it in each frame.

The method is Rossignac and Borrel's vertex clustering: the vertices in each cell of a grid merge
into one of them, and the triangles that collapse are dropped. So a draft needs no new vertices.
The draft of a pool also leaves out the meshes that look smallest.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Indices, cross, dot, lengths, ratio
from ..model.runtime.jobs import interruptible
from ..model.scene.geometry import Geometry, Part
from .draw_list import PooledSolids, Solid
from .mesh_pools import JoinedPart, MeshPool, is_pooled, pool_small_meshes
from .view import View

# Empirical: software draws the first number of triangles in a few milliseconds. A mesh of under
# the second gains too little from a draft.
_DRAFT_TRIANGLES, _FEWEST_TRIANGLES = 30_000, 60_000
_SHARED_TRIANGLES = 75_000  # for many meshes together, as small ones have few to spare
_SAMPLES = 1000  # triangles, which show how large they usually are
_LEAST_TRIANGLES = 80  # in the draft of one of many copies; fewer would not show its shape
_drafts = WeakKeyDictionary[Geometry, dict[int, dict[int, Indices]]]()  # by the triangles wanted
_shares = WeakKeyDictionary[Geometry, int]()  # of `_SHARED_TRIANGLES`


def prepare_drafts(geometries: Collection[Geometry]) -> None:
    """Pool and draft meshes that are read together, so that no frame has to wait for that.

    Those that stay out of the pool share one draft's triangles by their sizes.
    """
    if pool := pool_small_meshes(geometries):
        drafts_of(pool)
    alone = {x: _opaque_triangles(x) for x in geometries if not (is_pooled(x) or x.rig)}
    total = sum(alone.values())
    for geometry, count in interruptible(alone.items()):
        share = max(_SHARED_TRIANGLES * count // max(total, 1), _LEAST_TRIANGLES)
        if count > 2 * share:
            _shares.setdefault(geometry, share)
        drafts_of(geometry)


def drafted_triangles(solid: Solid) -> int:
    """How many triangles an item draws, or zero if it needs no draft."""
    if isinstance(solid, PooledSolids):
        count = int(solid.geometry.member_triangles[solid.members].sum())
        return count if count >= _FEWEST_TRIANGLES else 0
    return _triangles_to_draft(solid.geometry, solid.copies)


def drafts_of(geometry: Geometry, copies: int = 1) -> dict[int, Indices]:
    """The triangles of each part's draft, by the identity of the part."""
    if isinstance(geometry, MeshPool):
        wanted = _wanted_of_each(len(geometry.member_bounds))
        make: Callable[[Any], Indices] = partial(_pieces_clustered, pool=geometry, wanted=wanted)
    elif count := _triangles_to_draft(geometry, copies) // copies:
        wanted = min(_wanted_of_each(copies), _shares.get(geometry, count))
        make = partial(_clustered, factor=count / wanted)
    else:
        return {}
    known = _drafts.setdefault(geometry, {})
    if wanted not in known:
        known[wanted] = {id(each): make(each) for each in filter(_can_draft, geometry.parts)}
    return known[wanted]


def rows_in_draft(solids: PooledSolids, view: View) -> Indices:
    """The meshes of a pool that look largest, as many as a draft has triangles for."""
    placed, bounds, pool = solids.placement, solids.member_bounds, solids.geometry
    centres = placed.origin + np.einsum("nij,nj->ni", placed.matrix, bounds.mean(axis=1))
    sizes = lengths(np.einsum("nij,nj->ni", placed.matrix, bounds[:, 1] - bounds[:, 0]))
    angles = ratio(sizes, lengths(centres - view.eye) + sizes) * (view.depth(centres) > -sizes)
    order, wanted = (-angles).argsort(), _wanted_of_each(len(pool.member_bounds))
    own = pool.member_triangles[solids.members[order]]
    return order[np.where(own > 2 * wanted, wanted, own).cumsum() <= _SHARED_TRIANGLES]


def _triangles_to_draft(geometry: Geometry, copies: int) -> int:
    count = copies * _opaque_triangles(geometry)
    gains = count >= _FEWEST_TRIANGLES and count > 2 * _LEAST_TRIANGLES * copies
    return count if (gains or geometry in _shares) and not geometry.is_posed else 0


def _opaque_triangles(geometry: Geometry) -> int:
    lists = (each.triangles for each in geometry.parts if not each.is_blended)
    return sum(len(each) for each in lists if each is not None)


def _wanted_of_each(meshes: int) -> int:
    """It goes by powers of two, so that one copy more or less seldom needs another draft."""
    return max(_DRAFT_TRIANGLES >> (meshes.bit_length() - 1), _LEAST_TRIANGLES)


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
    return _merged(triangles, cells @ (1, 2**21, 2**42))


def _pieces_clustered(part: JoinedPart, pool: MeshPool, wanted: int) -> Indices:
    """About `wanted` triangles for each mesh of a pool. One that has few keeps them all."""
    assert part.triangles is not None
    sizes = np.diff(pool.member_bounds[part.members], axis=1)[:, 0]
    # Half the area of a mesh's box stands for its own.
    sides = np.sqrt(2 * dot(sizes, np.roll(sizes, 1, axis=1)) / wanted)
    cells = ratio(part.positions, sides[part.pieces, None]).clip(-(2**14), 2**14).round()
    keys = cells.astype(np.int64) @ (1, 2**16, 2**32) + (2 * part.pieces + 1) * 2**48
    has_few = (pool.member_triangles[part.members] <= 2 * wanted)[part.pieces]
    return _merged(part.triangles, np.where(has_few, np.arange(len(keys)), keys))


def _merged(triangles: NDArray[np.integer], cells: Indices) -> Indices:
    """What is left of some triangles, once the vertices of each cell have become one."""
    _, firsts, places = np.unique(cells, return_index=True, return_inverse=True)
    a, b, c = merged = firsts[places].take(triangles.T)
    return merged.T[(a != b) & (b != c) & (c != a)]
