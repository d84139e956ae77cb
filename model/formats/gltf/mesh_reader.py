"""glTF's primitives and materials as parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, numbers
from ...errors import WeldlineError, within
from ...scene.capacity import TooLargeError, check_size
from ...scene.geometry import MOST_VERTICES, Geometry, Part
from ..meshes.colours import Pixels, to_rgba_bytes, to_srgb
from ..meshes.parts import MOST_TRIANGLES, checked_part
from ..meshes.textures import TextureDecoder
from .file import GltfFile, denormalised
from .hierarchy import Hierarchy
from .mesh_table import MeshTable, MeshUse
from .schema import Draco, Material, Mesh, Primitive, TextureTransform, entry
from .skins import joint_matrices, posed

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
    """Reads the meshes of one file, and decodes each texture only once for them all."""

    def __init__(self, file: GltfFile, notes: list[str]) -> None:
        self.table, self._hierarchy = MeshTable(file.root), Hierarchy(file.root)
        check_meshes(file, self.table)
        self._file, self._root, self._notes = file, file.root, notes
        self._pictures = TextureDecoder()
        self._textures: dict[tuple[int, bool], Pixels | None] = {}

    def geometry(self, use: MeshUse) -> Geometry:
        """One of the table's meshes, in the space of the nodes that show it."""
        with within(f"mesh {use.mesh}"):
            joints = None
            if use.skinned_node is not None:
                joints = joint_matrices(self._file, self._hierarchy, use.skinned_node)
            parts = [
                self._part(each, joints) for each in drawn_primitives(self._root.meshes[use.mesh])
            ]
            parts = [part for part in parts if part.triangles is None or len(part.triangles)]
            if not parts:
                raise WeldlineError("it has no triangles or points")
        return Geometry(tuple(parts))

    def _part(self, primitive: Primitive, joints: Array | None) -> Part:
        material = Material()
        if primitive.material is not None:
            material = entry(self._root.materials, primitive.material, "material")
        pbr, opaque = material.pbr_metallic_roughness, material.alpha_mode == "OPAQUE"
        wanted = {"POSITION": (3,), "NORMAL": (3,), "COLOR_0": (3, 4)}
        texture, uv_name, transform = None, "", TextureTransform()
        if use := pbr.base_color_texture:
            texture, transform = self._texture(use.index, opaque), use.extensions.transform
            uv_name = (
                f"TEXCOORD_{use.tex_coord if transform.tex_coord is None else transform.tex_coord}"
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
        return checked_part(
            Part(
                found["POSITION"],
                triangles,
                found.get("NORMAL"),
                None if colours is None else to_rgba_bytes(to_srgb(colours[:, :kept])),
                None if uvs is None else _transformed_uvs(uvs, transform),
                texture,
                (*to_srgb(pbr.base_color_factor)[:kept], 1.0)[:4],
            )
        )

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
                pixels = self._pictures.decode(self._file.view(image.buffer_view))
            else:
                pixels = self._pictures.decode(self._file.linked(image.uri or "", picture=True))
        except TooLargeError:
            raise
        except WeldlineError as error:
            self._notes.append(f"Picture {index} was left out: {error}.")
            return None
        return pixels | np.array([0, 0, 0, 255], np.uint8) if opaque else pixels


def _decode_draco(
    file: GltfFile, draco: Draco
) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    import DracoPy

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


def _transformed_uvs(uvs: Array, transform: TextureTransform) -> NDArray[Any]:
    """Apply KHR_texture_transform: scale, then rotate, then offset."""
    angle, *rest = numbers(
        [transform.rotation, *transform.scale, *transform.offset], "a texture's place"
    )
    cosine, sine = np.cos(angle), np.sin(angle)
    scaled = np.nan_to_num(uvs, posinf=0, neginf=0) * rest[:2]
    return scaled @ np.array([[cosine, -sine], [sine, cosine]]) + rest[2:]
