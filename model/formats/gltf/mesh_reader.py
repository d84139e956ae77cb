"""glTF's primitives as parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array
from ...errors import WeldlineError, within
from ...runtime.jobs import stop_if_cancelled
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Geometry, Part
from ..meshes.parts import MOST_TRIANGLES, checked_part
from .file import GltfFile, denormalised, missing_decoder
from .material_reader import MaterialReader
from .mesh_table import MeshTable, MeshUse
from .rig_reader import RigReader
from .schema import Draco, Mesh, Primitive

POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6


def drawn_primitives(mesh: Mesh) -> list[Primitive]:
    """The primitives that Weldline shows, which leaves out lines."""
    shown = (POINTS, TRIANGLES, STRIP, FAN)
    return [
        each for each in mesh.primitives if each.mode in shown and "POSITION" in each.attributes
    ]


def check_meshes(file: GltfFile, table: MeshTable) -> None:
    """Refuse too much geometry from the counts alone, before any of it is unpacked."""
    vertices = corners = 0
    for index, _ in table.uses:
        with within(f"mesh {index}"):
            for each in drawn_primitives(file.root.meshes[index]):
                vertices += file.accessor(each.attributes["POSITION"]).count
                if each.indices is not None:
                    count = file.accessor(each.indices).count
                    vertices += count if each.mode == POINTS else 0
                    corners += count * (3 if each.mode in (STRIP, FAN) else 1)
    check_size(vertices, MOST_VERTICES, "vertices")
    check_size(corners // 3, MOST_TRIANGLES, "triangles")


class MeshReader:
    """Reads the meshes of one file."""

    def __init__(self, file: GltfFile, notes: list[str]) -> None:
        self.table, self._file = MeshTable(file.root), file
        check_meshes(file, self.table)
        self._materials, self._rigs = MaterialReader(file, notes), RigReader(file)

    def geometry(self, use: MeshUse) -> Geometry:
        """One of the table's meshes, in the space of the nodes that show it."""
        stop_if_cancelled()
        root = self._file.root
        skinned = use.node is not None and root.nodes[use.node].skin is not None
        primitives, parts, bound = drawn_primitives(root.meshes[use.mesh]), [], []
        rigged = skinned or any(each.targets for each in primitives)
        with within(f"mesh {use.mesh}"), np.errstate(all="ignore"):
            for primitive in primitives:
                part, attributes = self._part(primitive, skinned)
                if part.triangles is None or len(part.triangles):
                    parts.append(part)
                    bound += [self._rigs.bound(primitive, part, attributes)] if rigged else []
            if not parts:
                raise WeldlineError("it has no triangles or points")
            if not rigged:
                return Geometry(tuple(parts))
            rig = self._rigs.rig(use, bound)
            resting = Geometry(tuple(parts), rig=rig).posed(rig.resting_joints, rig.resting_weights)
            return Geometry(tuple(map(checked_part, resting.parts)), rig=rig)

    def _part(self, primitive: Primitive, skinned: bool) -> tuple[Part, dict[str, Array]]:
        """A primitive as it is before any rig bends it, and the attributes that were read."""
        wanted: dict[str, tuple[int, ...]] = {"POSITION": (3,), "NORMAL": (3,), "COLOR_0": (3, 4)}
        for name in primitive.attributes:
            if name.startswith("TEXCOORD_") and self._file.root.textures:
                wanted[name] = (2,)
            elif skinned and name.startswith(("JOINTS_", "WEIGHTS_")):
                wanted[name] = (4,)
        found, order = self._vertices(primitive, wanted)
        triangles = None
        if primitive.mode != POINTS:
            order = np.arange(len(found["POSITION"])) if order is None else order
            triangles = _triangles(
                order, TRIANGLES if primitive.extensions.draco else primitive.mode
            )
        elif order is not None:
            if order.max() >= min(map(len, found.values())):
                raise WeldlineError(f"point {order.max()} is past the last vertex")
            found = {name: rows[order] for name, rows in found.items()}
        part = Part(found["POSITION"], triangles, found.get("NORMAL"))
        return checked_part(self._materials.painted(part, primitive.material, found)), found

    def _vertices(
        self, primitive: Primitive, wanted: dict[str, tuple[int, ...]]
    ) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
        """Those of the wanted attributes that a primitive has, and its indices if it has any."""
        file, found, order = self._file, dict[str, NDArray[Any]](), None
        if primitive.extensions.draco:
            found, order = _decode_draco(file, primitive.extensions.draco)
        elif primitive.indices is not None:
            order = file.rows(primitive.indices, 1)[:, 0]
            if order.dtype.kind != "u":
                raise WeldlineError(f"accessor {primitive.indices}: indices must be unsigned")
        rows = {}
        for name in wanted.keys() & primitive.attributes.keys():
            index = primitive.attributes[name]
            check_size(file.accessor(index).count, MOST_VERTICES, "vertices")
            stored = found[name] if name in found else file.rows(index, *wanted[name])
            if stored.shape[1] not in wanted[name]:
                raise WeldlineError(f"its {name} has {stored.shape[1]} numbers for each vertex")
            with np.errstate(invalid="ignore"):
                scaled = denormalised(stored) if file.accessor(index).normalized else stored
                rows[name] = scaled.astype(np.float64)
        return rows, order


def _decode_draco(
    file: GltfFile, draco: Draco
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    try:
        import DracoPy
    except ImportError:
        raise missing_decoder("Draco", "DracoPy") from None

    data = bytes(file.view(draco.buffer_view))
    try:
        mesh = DracoPy.decode(data)
        found = {
            name: mesh.get_attribute_by_unique_id(number)["data"]
            for name, number in draco.attributes.items()
        }
    except Exception:  # DracoPy's errors share no narrower class.
        raise WeldlineError("its Draco data is damaged") from None
    return found, np.ravel(mesh.faces) if hasattr(mesh, "faces") else None


def _triangles(order: NDArray[Any], mode: int) -> NDArray[Any]:
    """Rows of three indices, from a list, a strip or a fan."""
    if mode == TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(order) - 2)
    if mode == FAN:
        return order[np.column_stack([first + 1, first + 2, 0 * first])]
    # Every other triangle of a strip is turned over, so that all face one way.
    return order[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])]
