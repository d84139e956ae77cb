"""Meshes and point clouds as USD prims, with preview surfaces for their colours and textures."""

from io import BytesIO
from typing import Any

import numpy as np
from pxr import Sdf, UsdGeom, UsdShade, Vt

from ...arrays import Array
from ...scene.geometry import Part
from ..meshes.colours import Pixels, to_linear

_TYPES = Sdf.ValueTypeNames


class MeshWriter:
    """Writes parts into one stage. Only a package can hold `pictures`, their PNG files by name."""

    def __init__(self, stage: Any, is_package: bool) -> None:
        self._stage, self._is_package = stage, is_package
        self.pictures, self.lost_textures = dict[str, bytes](), False
        self._picture_names = dict[int, tuple[str, Pixels]]()

    def add(self, path: Any, part: Part, tint: Array) -> Any:
        """Define a prim for a part, whose colours are multiplied by `tint`."""
        points = part.positions
        prim = (UsdGeom.Points if part.triangles is None else UsdGeom.Mesh).Define(
            self._stage, path
        )
        prim.CreatePointsAttr(_vectors(points))
        prim.CreateExtentAttr(_vectors(np.array([points.min(axis=0), points.max(axis=0)])))
        colour = to_linear(part.base_colour[:3]) * to_linear(tint)
        if part.colours is None:
            prim.CreateDisplayColorPrimvar("constant").Set(_vectors(colour[None]))
        else:
            colours = colour * to_linear(part.colours[:, :3] / 255)
            prim.CreateDisplayColorPrimvar("vertex").Set(_vectors(colours))
        if part.triangles is None:
            return prim
        prim.CreateFaceVertexCountsAttr(
            Vt.IntArray.FromNumpy(np.full(len(part.triangles), 3, "i4"))
        )
        prim.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(part.triangles.astype("i4").ravel()))
        prim.CreateSubdivisionSchemeAttr("none")
        if part.normals is not None:
            prim.CreateNormalsAttr(_vectors(part.normals))
        if part.uvs is not None:
            # USD counts up from a picture's bottom edge.
            uvs = Vt.Vec2fArray.FromNumpy((part.uvs * (1, -1) + (0, 1)).astype(np.float32))
            UsdGeom.PrimvarsAPI(prim).CreatePrimvar("st", _TYPES.TexCoord2fArray, "vertex").Set(uvs)
        self.lost_textures |= part.texture is not None and not self._is_package
        if part.colours is None or part.texture is not None:
            self._bind_material(prim, part, colour)
        return prim

    def _bind_material(self, mesh: Any, part: Part, colour: Array) -> None:
        material = UsdShade.Material.Define(self._stage, mesh.GetPath().AppendChild("material"))
        UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(material)

        def shader(kind: str) -> Any:
            made = UsdShade.Shader.Define(self._stage, material.GetPath().AppendChild(kind))
            made.CreateIdAttr(kind)
            return made

        surface = shader("UsdPreviewSurface")
        material.CreateSurfaceOutput().ConnectToSource(
            surface.CreateOutput("surface", _TYPES.Token)
        )
        surface.CreateInput("opacity", _TYPES.Float).Set(part.base_colour[3])
        surface.CreateInput("metallic", _TYPES.Float).Set(part.material.metallic)
        surface.CreateInput("roughness", _TYPES.Float).Set(part.material.roughness)
        diffuse = surface.CreateInput("diffuseColor", _TYPES.Color3f)
        if part.texture is None or not self._is_package:
            diffuse.Set(tuple(colour.tolist()))
            return
        places, texture = shader("UsdPrimvarReader_float2"), shader("UsdUVTexture")
        places.CreateInput("varname", _TYPES.String).Set("st")
        result = places.CreateOutput("result", _TYPES.Float2)
        texture.CreateInput("st", _TYPES.Float2).ConnectToSource(result)
        texture.CreateInput("file", _TYPES.Asset).Set(self._picture_name(part.texture))
        texture.CreateInput("scale", _TYPES.Float4).Set((*colour.tolist(), 1))
        for side in ("wrapS", "wrapT"):
            texture.CreateInput(side, _TYPES.Token).Set("repeat")
        diffuse.ConnectToSource(texture.CreateOutput("rgb", _TYPES.Float3))

    def _picture_name(self, pixels: Pixels) -> str:
        if id(pixels) not in self._picture_names:
            from PIL import Image

            name, file = f"textures/{len(self.pictures)}.png", BytesIO()
            Image.fromarray(pixels).save(file, "PNG", compress_level=1)
            # The array is kept, so that no other can get its id.
            self.pictures[name], self._picture_names[id(pixels)] = file.getvalue(), (name, pixels)
        return self._picture_names[id(pixels)][0]


def _vectors(rows: Any) -> Any:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(rows, np.float32))
