"""The meshes of the kinds of object that have a shape of their own."""

from functools import cache

import numpy as np

from .geometry import Geometry, Part

# +X, -X, +Y, -Y, +Z, -Z, as the viewport paints them.
FACE_COLOURS = ("e8606a", "6fd0d6", "83c956", "c986de", "5c97f2", "ecc65c")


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
