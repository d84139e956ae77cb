"""glTF's primitives and materials as parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, numbers
from ...errors import WeldlineError, within
from ...scene.capacity import TooLargeError, check_size
from ...scene.geometry import MOST_VERTICES, Geometry, Part
from ..meshes.surfaces import MOST_TRIANGLES, Pictures, Pixels, as_bytes, checked, to_srgb
from .document import Document, fractions
from .hierarchy import Hierarchy
from .mesh_table import MeshTable, MeshUse
from .schema import Draco, Material, Mesh, Primitive, TextureTransform, entry
from .skins import joint_matrices, posed

POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6


def drawn(mesh: Mesh) -> list[Primitive]:
    """The primitives that Weldline shows, which leaves out lines."""
    shown = (POINTS, TRIANGLES, STRIP, FAN)
    return [
        each for each in mesh.primitives if each.mode in shown and "POSITION" in each.attributes
    ]


def check_meshes(document: Document, table: MeshTable) -> None:
    """Refuse too much geometry from the counts alone, before any of it is unpacked."""
    vertices = corners = 0
    for index, _ in table.uses:
        with within(f"mesh {index}"):
            for each in drawn(document.root.meshes[index]):
                vertices += document.accessor(each.attributes["POSITION"]).count
                if each.indices is not None:
                    count = document.accessor(each.indices).count
                    vertices += count * (each.mode == POINTS)
                    corners += count * (3 if each.mode in (STRIP, FAN) else 1)
    check_size(vertices, MOST_VERTICES, "vertices")
    check_size(corners // 3, MOST_TRIANGLES, "triangles")


class MeshReader:
    """Meshes of one file share their pictures."""

    def __init__(self, document: Document, notes: list[str]) -> None:
        self.table, self._hierarchy = MeshTable(document.root), Hierarchy(document.root)
        check_meshes(document, self.table)
        self._document, self._root, self._notes = document, document.root, notes
        self._pictures = Pictures()
        self._textures: dict[tuple[int, bool], Pixels | None] = {}

    def geometry(self, use: MeshUse) -> Geometry:
        """One of the table's meshes, in the space of the nodes that show it."""
        with within(f"mesh {use.mesh}"):
            joints = None
            if use.skinned_node is not None:
                joints = joint_matrices(self._document, self._hierarchy, use.skinned_node)
            parts = [self._part(each, joints) for each in drawn(self._root.meshes[use.mesh])]
            parts = [part for part in parts if part.triangles is None or len(part.triangles)]
            if not parts:
                raise WeldlineError("it has no triangles or points")
        return Geometry(tuple(parts))

    def _part(self, primitive: Primitive, joints: Array | None) -> Part:
        material = Material()
        if primitive.material is not None:
            material = entry(self._root.materials, primitive.material, "material")
        paint, opaque = material.pbr_metallic_roughness, material.alpha_mode == "OPAQUE"
        wanted = {"POSITION": (3,), "NORMAL": (3,), "COLOR_0": (3, 4)}
        texture, uv_name, placing = None, "", TextureTransform()
        if use := paint.base_color_texture:
            texture, placing = self._texture(use.index, opaque), use.extensions.transform
            uv_name = (
                f"TEXCOORD_{use.tex_coord if placing.tex_coord is None else placing.tex_coord}"
            )
            wanted[uv_name] = (2,)
        if joints is not None:
            skinning = ("JOINTS_", "WEIGHTS_")
            wanted |= {name: (4,) for name in primitive.attributes if name.startswith(skinning)}
        found, order = self._vertices(primitive, wanted)
        if joints is not None:
            with np.errstate(all="ignore"):
                found = posed(found, joints)
        if primitive.mode == POINTS and order is not None:
            if order.max() >= min(map(len, found.values())):
                raise WeldlineError(f"point {order.max()} is past the last vertex")
            found = {name: rows[order] for name, rows in found.items()}
        triangles = None
        if primitive.mode != POINTS:
            order = np.arange(len(found["POSITION"])) if order is None else order
            triangles = _triangles(
                order, TRIANGLES if primitive.extensions.draco else primitive.mode
            )
        colours, uvs, kept = found.get("COLOR_0"), found.get(uv_name), 3 if opaque else 4
        return checked(
            Part(
                found["POSITION"],
                triangles,
                found.get("NORMAL"),
                None if colours is None else as_bytes(to_srgb(colours[:, :kept])),
                None if uvs is None else _placed(uvs, placing),
                texture,
                (*to_srgb(paint.base_color_factor)[:kept], 1.0)[:4],
            )
        )

    def _vertices(
        self, primitive: Primitive, wanted: dict[str, tuple[int, ...]]
    ) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
        """The wanted attributes that it has, and its indices."""
        document, found, order = self._document, dict[str, NDArray[Any]](), None
        if primitive.extensions.draco:
            found, order = _unpacked(document, primitive.extensions.draco)
        elif primitive.indices is not None:
            order = document.rows(primitive.indices, 1)[:, 0]
            if order.dtype.kind != "u":
                raise WeldlineError(f"accessor {primitive.indices}: indices must be unsigned")
        rows = {}
        for name in wanted.keys() & primitive.attributes.keys():
            index = primitive.attributes[name]
            check_size(document.accessor(index).count, MOST_VERTICES, "vertices")
            stored = found[name] if name in found else document.rows(index, *wanted[name])
            if stored.shape[1] not in wanted[name]:
                raise WeldlineError(f"its {name} has {stored.shape[1]} numbers for each vertex")
            with np.errstate(invalid="ignore"):
                scaled = fractions(stored) if document.accessor(index).normalized else stored
                rows[name] = scaled.astype(np.float64)
        return rows, order

    def _texture(self, index: int, opaque: bool) -> Pixels | None:
        texture = entry(self._root.textures, index, "texture")
        sources = (each.source for each in (texture, *texture.extensions.values()))
        source = next((each for each in sources if each is not None), None)
        if source is not None and (source, opaque) not in self._textures:
            self._textures[source, opaque] = self._picture(source, opaque)
        return None if source is None else self._textures[source, opaque]

    def _picture(self, index: int, opaque: bool) -> Pixels | None:
        image = entry(self._root.images, index, "image")
        try:
            if image.buffer_view is not None:
                pixels = self._pictures.decode(self._document.view(image.buffer_view))
            else:
                pixels = self._pictures.decode(self._document.linked(image.uri or "", picture=True))
        except TooLargeError:
            raise
        except WeldlineError as error:
            self._notes.append(f"Picture {index} was left out: {error}.")
            return None
        return pixels | np.array([0, 0, 0, 255], np.uint8) if opaque else pixels


def _unpacked(
    document: Document, draco: Draco
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    import DracoPy

    data = bytes(document.view(draco.buffer_view))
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
    if mode == TRIANGLES:
        return order[: len(order) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(order) - 2)
    if mode == FAN:
        return order[np.column_stack([first + 1, first + 2, 0 * first])]
    # Every other triangle of a strip is turned over, so that all face one way.
    return order[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])]


def _placed(uvs: Array, placing: TextureTransform) -> NDArray[Any]:
    angle, *rest = numbers([placing.rotation, *placing.scale, *placing.offset], "a texture's place")
    cosine, sine = np.cos(angle), np.sin(angle)
    scaled = np.nan_to_num(uvs, posinf=0, neginf=0) * rest[:2]
    return scaled @ np.array([[cosine, -sine], [sine, cosine]]) + rest[2:]
