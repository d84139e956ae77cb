"""Polygons as triangles that cover the same surface and face the same way.

A fan from the first corner serves wherever none of its triangles is turned over, as in every convex
polygon. The others go to ear clipping (Mapbox's earcut), in the plane of their Newell normal, so
they need not be flat.
"""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, Indices
from ...errors import WeldlineError


def triangulate(
    positions: Array, corners: NDArray[np.integer], sizes: Indices
) -> tuple[Indices, Indices]:
    """Triangles as indices into `corners`, and the polygon that each comes from, in rising order.

    `corners` has the vertices of all polygons, one after the other, and `sizes` how many each has.
    """
    if sizes.max(initial=0) < 3:
        raise WeldlineError("its faces have fewer than three corners")
    if (sizes == 3).all():
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
    counts = np.maximum(sizes - 2, 0)
    first_corners, first_triangles = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    triangles = np.empty((counts.sum(), 3), np.intp)
    for size in np.unique(sizes[sizes > 2]).tolist():
        chosen = np.flatnonzero(sizes == size)
        starts = first_corners[chosen, None]
        within = _triangulate_alike(positions[corners[starts + np.arange(size)]])
        triangles[first_triangles[chosen, None] + np.arange(size - 2)] = starts[..., None] + within
    return triangles, np.repeat(np.arange(len(sizes)), counts)


def _triangulate_alike(polygons: Array) -> Indices:
    """For polygons of n corners each, their n - 2 triangles as numbers of those corners."""
    second = np.arange(1, polygons.shape[1] - 1)
    triangles = np.tile(np.column_stack([0 * second, second, second + 1]), (len(polygons), 1, 1))
    spokes = polygons - polygons[:, :1]
    areas = np.cross(spokes[:, 1:-1], spokes[:, 2:])
    normals = areas.sum(axis=1)
    concave = np.flatnonzero((np.einsum("ptc,pc->pt", areas, normals) < 0).any(axis=1))
    if len(concave):
        triangles[concave] = _clip_ears(spokes[concave], normals[concave])
    return triangles


def _clip_ears(polygons: Array, normals: Array) -> Indices:
    from mapbox_earcut import triangulate_float64  # Most meshes never need it.

    # Two axes of each plane, in the order that makes its polygon run anticlockwise, as earcut's
    # triangles do.
    normals = normals / np.abs(normals).max(axis=1, keepdims=True)
    across = np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)])
    flat = polygons @ np.stack([across, np.cross(normals, across)], axis=-1)
    count, size, _ = polygons.shape
    # Corners on a straight side may get no triangle. Their places keep ones of no area.
    triangles, ends = np.zeros((count, 3 * (size - 2)), np.intp), np.array([size], np.uint32)
    for polygon, row in zip(flat, triangles, strict=True):
        clipped = triangulate_float64(polygon, ends)[: len(row)]
        row[: len(clipped)] = clipped
    return triangles.reshape(count, -1, 3)
