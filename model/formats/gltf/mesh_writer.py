"""Geometry as glTF meshes. Objects with one geometry share its arrays and its pictures."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from io import BytesIO

import numpy as np

from ...arrays import Array, lengths, unit
from ...scene.geometry import Geometry, Part
from ..meshes.colours import Pixels, to_linear
from .builder import INDICES, VERTICES, Builder, Json
from .float32 import centre_if_far
from .mesh_reader import POINTS, TRIANGLES


@dataclass(frozen=True)
class WrittenMesh:
    """A mesh of the file, by its index and those of its materials."""

    index: int
    materials: list[int]
    origin: Array  # the point of the object's space from which its vertices are measured


class MeshWriter:
    """Adds meshes to a file, and writes each geometry's arrays and textures only once."""

    def __init__(self, builder: Builder, tolerance: float) -> None:
        self._builder, self._tolerance = builder, tolerance
        self._shapes: dict[Geometry, tuple[Array, list[tuple[Json, Json]]]] = {}
        self._meshes: dict[tuple[Geometry, Hashable], WrittenMesh] = {}
        self._textures: dict[int, int] = {}

    def mesh(self, geometry: Geometry, name: str, look: Hashable) -> WrittenMesh:
        """A mesh with materials of its own, unless one has the same geometry and `look`."""
        if (geometry, look) in self._meshes:
            return self._meshes[geometry, look]
        if geometry not in self._shapes:
            corners = [
                f(part.positions, axis=0) for part in geometry.parts for f in (np.min, np.max)
            ]
            origin = centre_if_far(np.array(corners), self._tolerance)
            shapes = [(self._shape(part, origin), self._material(part)) for part in geometry.parts]
            self._shapes[geometry] = origin, shapes
        origin, shapes = self._shapes[geometry]
        primitives = []
        for part, (shape, material) in zip(geometry.parts, shapes, strict=True):
            index = self._builder.add("materials", deepcopy(material))
            self._builder.base_colours[index] = to_linear(part.base_colour)
            primitives.append(shape | {"material": index})
        index = self._builder.add("meshes", {"name": name, "primitives": primitives})
        mesh = WrittenMesh(index, [each["material"] for each in primitives], origin)
        self._meshes[geometry, look] = mesh
        return mesh

    def _shape(self, part: Part, origin: Array) -> Json:
        """A primitive without its material, with its vertices measured from `origin`."""
        accessor = self._builder.accessor
        attributes = {"POSITION": accessor(part.positions - origin, VERTICES, bounded=True)}
        # With a normal of no length the file would be invalid. With none, players shade it flat.
        if part.normals is not None and lengths(normals := part.normals.astype(float)).all():
            attributes["NORMAL"] = accessor(unit(normals), VERTICES)
        if part.colours is not None:
            # Bytes are too coarse for dark colours once they are linear.
            levels = to_linear(np.linspace(0, np.ones(4), 256))
            table = np.round(levels * 65535).astype("<u2")
            attributes["COLOR_0"] = accessor(table[part.colours, np.arange(4)], VERTICES)
        if part.uvs is not None:
            attributes["TEXCOORD_0"] = accessor(part.uvs, VERTICES)
        if part.triangles is None:
            return {"attributes": attributes, "mode": POINTS}
        order = part.triangles.ravel().astype("<u2" if len(part.positions) < 65535 else "<u4")
        return {"attributes": attributes, "indices": accessor(order, INDICES), "mode": TRIANGLES}

    def _material(self, part: Part) -> Json:
        """A part's material, without the base colour that the clip writes."""
        paint: Json = {"metallicFactor": 0}
        if part.texture is not None:
            paint["baseColorTexture"] = {"index": self._texture(part.texture)}
        mode = "BLEND" if part.is_blended else "OPAQUE"
        return {"pbrMetallicRoughness": paint, "doubleSided": True, "alphaMode": mode}

    def _texture(self, pixels: Pixels) -> int:
        """A texture encoded afresh from its pixels, so nothing else in its file is passed on."""
        from PIL import Image

        if id(pixels) not in self._textures:
            picture, png = Image.fromarray(pixels), BytesIO()
            picture = picture.convert("RGB") if pixels[..., 3].min() == 255 else picture
            picture.save(png, "PNG", compress_level=3)
            image = {"bufferView": self._builder.view(png.getvalue()), "mimeType": "image/png"}
            source = self._builder.add("images", image)
            self._textures[id(pixels)] = self._builder.add("textures", {"source": source})
        return self._textures[id(pixels)]
