"""The meshes of the kinds of object that have a shape of their own."""

from dataclasses import replace
from functools import cache

import numpy as np

from ..arrays import Array
from .geometry import Geometry, Part

# +X, -X, +Y, -Y, +Z, -Z, as the viewport paints them.
FACE_COLOURS = ("e8606a", "6fd0d6", "83c956", "c986de", "5c97f2", "ecc65c")
_SIDES = 48  # of a round shape, whose outline then strays by 0.2% of its radius


@cache
def unit_cube() -> Geometry:
    """A cube of one metre about the origin, with four vertices and a colour for each face."""
    normals = np.array([sign * axis for axis in np.eye(3) for sign in (1, -1)])
    across = np.roll(normals, 1, axis=1)
    along = np.cross(normals, across)
    corners = [normals + x * across + y * along for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    triangles = 4 * np.arange(6)[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)])
    colours = np.array([list(bytes.fromhex(each + "ff")) for each in FACE_COLOURS], np.uint8)
    part = Part(
        np.stack(corners, axis=1).reshape(-1, 3) / 2,
        triangles.reshape(-1, 3).astype(np.uint32),
        normals.repeat(4, axis=0).astype(np.float32),
        colours.repeat(4, axis=0),
    )
    return Geometry((part,))


@cache
def box() -> Geometry:
    """A plain cube of one metre."""
    return Geometry((replace(unit_cube().parts[0], colours=None),))


@cache
def plane() -> Geometry:
    """A square of one metre about the origin, which faces +Y."""
    corners = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) / 2
    triangles, up = np.array([(0, 1, 2), (0, 2, 3)], np.uint32), np.eye(3, dtype=np.float32)[1]
    return Geometry((Part(corners, triangles, np.tile(up, (4, 1))),))


@cache
def sphere() -> Geometry:
    """A ball one metre across."""
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, _SIDES // 2 + 1)
    outward = np.column_stack([np.cos(latitudes), np.sin(latitudes)]).round(14)
    return _revolved(outward / 2, outward)


@cache
def cylinder() -> Geometry:
    """A closed cylinder along Y, one metre high and one across."""
    # Each rim comes twice, once with the cap's normal and once with the side's.
    profile = np.array([(0, -1), (1, -1), (1, -1), (1, 1), (1, 1), (0, 1)]) / 2
    return _revolved(profile, np.array([(0, -1), (1, 0), (0, 1)]).repeat(2, axis=0))


def _revolved(profile: Array, normals: Array) -> Geometry:
    """The surface of revolution about Y of some (radius, height) points, from the bottom up."""
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
    outward = np.column_stack([np.sin(angles), np.zeros(_SIDES), np.cos(angles)]).round(14)
    points, normals = (
        (each[:, None, :1] * outward + each[:, None, 1:] * (0, 1, 0)).reshape(-1, 3)
        for each in (profile, normals)
    )
    here = np.arange(len(points) - _SIDES).reshape(-1, _SIDES)
    beside = np.roll(here, -1, axis=1)
    corners = here, beside, beside + _SIDES, here, beside + _SIDES, here + _SIDES
    triangles = np.stack(corners, axis=-1).reshape(-1, 3).astype(np.uint32)
    a, b, c = points[triangles.T]
    with_area = triangles[np.cross(b - a, c - a).any(axis=1)]
    return Geometry((Part(points, with_area, normals.astype(np.float32)),))
