"""Joins many small meshes into a few large ones, so that thousands are drawn in a few calls.

Each part of a pooled mesh becomes one piece of a joined part. Every vertex holds the number of its
piece, by which the shader looks up where that piece stands and what it is made of.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..model.arrays import Array, Indices
from ..model.runtime.jobs import interruptible
from ..model.scene.geometry import Geometry, Part
from ..model.scene.materials import Material, TextureMap

_FEWEST_POOLED = 50  # parts. Fewer are drawn as quickly one by one.
_FEWEST_PIECES = 4  # with the same textures, which repay a joined part of their own
_MOST_COPIES = 64  # of one pooled mesh. Each takes a call, and more are drawn as copies.
_LARGEST_PART = 10_000  # vertices. For a larger one, the call is a small share of the cost.
# A joined part is sent to the GPU within one frame. Its table of pieces must fit the smallest
# buffer texture that OpenGL 3.3 allows, which has 65,536 texels.
_MOST_VERTICES, _MOST_PIECES = 200_000, 4096


@dataclass(frozen=True, eq=False, kw_only=True)
class JoinedPart(Part):
    """Parts that have the same textures, one after another. Each lies about its first vertex."""

    pieces: Indices  # by vertex
    members: Indices  # by piece, as are the rest: the number of its mesh in the pool
    origins: Array  # where that first vertex lies in its mesh
    materials: Array  # its base colour, its `factors_of`, and its emission with a zero


@dataclass(frozen=True, eq=False, kw_only=True)
class MeshPool(Geometry):
    """The joined parts of many meshes."""

    member_bounds: Array  # the low and the high corner of each mesh
    member_parts: Indices  # how many each has
    member_triangles: Indices


_places = WeakKeyDictionary[Geometry, tuple[MeshPool, int]]()


def pool_small_meshes(geometries: Iterable[Geometry]) -> MeshPool | None:
    """Make a pool of those that are small, opaque and in no pool yet, if there are many."""
    small = [x for x in dict.fromkeys(geometries) if x not in _places and _can_join(x)]
    uses = Counter(_textures_of(part) for each in interruptible(small) for part in each.parts)
    members = [x for x in small if all(uses[_textures_of(y)] >= _FEWEST_PIECES for y in x.parts)]
    if sum(len(each.parts) for each in members) < _FEWEST_POOLED:
        return None
    alike = defaultdict[Hashable, list[tuple[int, Part]]](list)
    for number, member in enumerate(members):
        for part in member.parts:
            alike[_textures_of(part)].append((number, part))
    runs = [run for pieces in alike.values() for run in _within_limits(pieces)]
    pool = MeshPool(
        tuple(_joined(*zip(*run, strict=True)) for run in interruptible(runs)),
        member_bounds=np.array([each.bounds for each in members]),
        member_parts=np.array([len(each.parts) for each in members]),
        member_triangles=np.array([sum(len(_triangles(x)) for x in y.parts) for y in members]),
    )
    _places.update((member, (pool, number)) for number, member in enumerate(members))
    return pool


def is_pooled(geometry: Geometry) -> bool:
    """Whether a mesh is in some pool."""
    return geometry in _places


def pooled_among(geometries: Sequence[Geometry | None]) -> dict[MeshPool, tuple[Indices, Indices]]:
    """The rows that are worth drawing from each pool, with their meshes' numbers in it."""
    found = defaultdict[MeshPool, list[int]](list)
    for row, geometry in enumerate(geometries):
        if place := geometry and _places.get(geometry):
            found[place[0]] += row, place[1]
    pooled = {}
    for pool, pairs in found.items():
        rows, members = np.reshape(pairs, (-1, 2)).T
        seldom = np.bincount(members)[members] <= _MOST_COPIES
        if pool.member_parts[members[seldom]].sum() >= _FEWEST_POOLED:
            pooled[pool] = rows[seldom], members[seldom]
    return pooled


def rounds_of(pool: MeshPool, members: Indices) -> Iterator[Indices]:
    """A call draws each mesh at most once. For each call, the row of each mesh in it, or -1."""
    waiting = np.arange(len(members))
    while len(waiting):
        rows = np.full(len(pool.member_bounds), -1)
        rows[members[waiting]] = waiting
        yield rows
        waiting = waiting[rows[members[waiting]] != waiting]


def factors_of(material: Material) -> tuple[float, ...]:
    """The four numbers that the mesh shader takes as its `factors`."""
    strengths = material.normal_scale, material.occlusion_strength
    return material.metallic, material.roughness, *strengths


def _can_join(geometry: Geometry) -> bool:
    parts = geometry.parts
    is_opaque = all(each.triangles is not None and not each.is_blended for each in parts)
    sizes = [len(each.positions) for each in parts]
    return is_opaque and not geometry.rig and 0 < max(sizes, default=0) <= _LARGEST_PART


def _textures_of(part: Part) -> Hashable:
    """What must be equal for two parts to be drawn in one call."""
    material = part.material
    maps = tuple((role, id(each.pixels), each.sampling) for role, each in material.maps.items())
    picture = id(part.texture), part.uvs is None, material.sampling
    return part.texture is not None and picture, maps, material.cutoff, material.unlit


def _within_limits(pieces: list[tuple[int, Part]]) -> Iterator[list[tuple[int, Part]]]:
    first = vertices = 0
    for index, (_, part) in enumerate(pieces):
        vertices += len(part.positions)
        if vertices > _MOST_VERTICES or index - first == _MOST_PIECES:
            yield pieces[first:index]
            first, vertices = index, len(part.positions)
    yield pieces[first:]


def _joined(members: Sequence[int], parts: Sequence[Part]) -> JoinedPart:
    sizes, first = np.array([len(each.positions) for each in parts]), parts[0]
    starts, pieces = sizes.cumsum() - sizes, np.arange(len(parts)).repeat(sizes)
    positions = np.concatenate([each.positions for each in parts])
    triangles = [_triangles(each) + start for each, start in zip(parts, starts, strict=True)]

    def column(name: str, blank: Any) -> Any:
        """A column of all the vertices. Those of a part that lacks it take `blank`."""
        own = [getattr(each, name) for each in parts]
        if all(each is None for each in own):
            return None
        filled = (
            np.tile(blank, (n, 1)) if x is None else x for x, n in zip(own, sizes, strict=True)
        )
        return np.concatenate(list(filled))

    maps = {
        role: TextureMap(pixels, np.concatenate([x.material.maps[role].uvs for x in parts]), how)
        for role, (pixels, _, how) in first.material.maps.items()
    }
    materials = [(*x.base_colour, *factors_of(x.material), *x.material.emissive, 0) for x in parts]
    return JoinedPart(
        positions - positions[starts][pieces],
        np.concatenate(triangles).astype(np.uint32),
        column("normals", np.zeros(3, np.float32)),
        column("colours", np.full(4, 255, np.uint8)),
        None if first.texture is None else column("uvs", np.zeros(2)),
        first.texture,
        material=replace(first.material, maps=maps),
        pieces=pieces,
        members=np.array(members),
        origins=positions[starts],
        materials=np.array(materials),
    )


def _triangles(part: Part) -> Any:
    return part.triangles
