"""The unit cube's geometry, and where an object's cube stands."""

from itertools import combinations, product

import numpy as np

from ..model import Scene, quaternion
from ..model.arrays import Array, lengths, ratio
from ..model.scene.motion import Frame
from .drawing import Cube
from .view import View

FACE_NAMES = ("+X", "−X", "+Y", "−Y", "+Z", "−Z")
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
EDGES = np.array([(a, b) for a, b in combinations(CORNERS, 2) if np.abs(a - b).sum() == 1])


def face_vertices() -> Array:
    """Rows of position, normal, place on the face and face number, for twelve triangles."""
    rows = []
    for face in range(6):
        normal = np.eye(3)[face // 2] * (-1) ** face
        top = np.array([0.0, 0.0, -normal[1]]) if normal[1] else np.eye(3)[1]
        right = np.cross(top, normal)
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            rows.append([*(normal + x * right + y * top) / 2, *normal, x, y, face])
    return np.array(rows)


def cube_at(scene: Scene, name: str, time: float, opacity: float = 1.0) -> Cube:
    holder = scene[name]
    parent = scene.frame(holder.parent, time)
    position, rotation, scale, colour = (
        holder.value(channel, time) for channel in ("position", "rotation", "scale", "colour")
    )
    swing = quaternion.rotate(rotation, scale * holder.pivot) if any(holder.pivot) else 0.0
    origin = parent.to_world(position + holder.pivot - swing)
    return Cube(parent, origin, rotation, scale, np.append(colour.clip(0, 1), opacity))


def own_frame(cube: Cube) -> Frame:
    matrix = cube.parent.matrix @ (quaternion.to_matrix(cube.rotation) * cube.scale)
    return Frame(matrix, cube.origin, quaternion.multiply(cube.parent.rotation, cube.rotation))


def reach(cube: Cube, centre: Array) -> float:
    """The radius of the ball about `centre` that holds the cube."""
    return float(lengths(own_frame(cube).to_world(CORNERS) - centre).max())


def depth_under(cube: Cube, view: View, pixel: Array) -> float | None:
    """How deep the cube's surface lies under a pixel, if it is there."""
    frame, (origin, direction) = own_frame(cube), view.ray(pixel)
    start, heading = frame.from_world(origin), frame.offset_from_world(direction)
    if (np.abs(start[heading == 0]) > 0.5).any() or not np.linalg.det(frame.matrix):
        return None
    middle, half = ratio(-start, heading), np.abs(ratio(0.5, heading, np.inf))
    enters, leaves = (middle - half).max(), (middle + half).min()
    depth = float(view.depth(origin + direction * enters))
    return depth if enters <= leaves and depth > view.near else None
