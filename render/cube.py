"""The unit cube: its corners, edges and faces, and where a ray enters it."""

from itertools import combinations, product

import numpy as np

from ..model.arrays import Array, ratio
from ..model.evaluation.transform import Transform
from .view import View

FACE_NAMES = ("+X", "−X", "+Y", "−Y", "+Z", "−Z")
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
EDGES = np.array([(a, b) for a, b in combinations(CORNERS, 2) if np.abs(a - b).sum() == 1])


def face_vertices() -> Array:
    """Rows of position, normal, place on the face and face number, for six triangles.

    They are the faces +X, +Y and +Z. The shader turns each into its opposite where that is seen.
    """
    rows = []
    for face in (0, 2, 4):
        normal = np.eye(3)[face // 2]
        top = np.array([0.0, 0.0, -normal[1]]) if normal[1] else np.eye(3)[1]
        right = np.cross(top, normal)
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            rows.append([*(normal + x * right + y * top) / 2, *normal, x, y, face])
    return np.array(rows)


def depth_under(box: Transform, view: View, pixel: Array) -> float | None:
    """The depth at which a pixel's ray enters a box, by the slab method. None if it misses.

    The box is the unit cube of a space. One that lies wholly behind the eye is missed.
    """
    origin, direction = view.ray(pixel)
    start, heading = box.from_world(origin), box.offset_from_world(direction)
    if (np.abs(start[heading == 0]) > 0.5).any() or not np.linalg.det(box.matrix):
        return None
    middle, half = ratio(-start, heading), np.abs(ratio(0.5, heading, np.inf))
    reaches = np.array([(middle - half).max(), (middle + half).min()])
    enters, leaves = view.depth(origin + np.outer(reaches, direction))
    return float(enters) if reaches[0] <= reaches[1] and leaves > view.near else None
