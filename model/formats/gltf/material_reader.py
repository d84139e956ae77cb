"""glTF's materials and textures, put on the parts that use them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import Array, numbers
from ...errors import WeldlineError
from ...scene.capacity import TooLargeError
from ...scene.geometry import Part
from ...scene.materials import MapRole, Material, Sampling, TextureMap, Wrap
from ..meshes.colours import Pixels, to_rgba_bytes, to_srgb
from ..meshes.parts import as_float32
from ..meshes.textures import TextureDecoder
from . import schema
from .file import GltfFile
from .schema import TextureInfo, TextureTransform, entry

# OpenGL's codes, which glTF uses.
_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror"}
_NEAREST = 9728


class MaterialReader:
    """Reads the materials of one file, and decodes each picture only once for them all."""

    def __init__(self, file: GltfFile, notes: list[str]) -> None:
        self._file, self._root, self._notes = file, file.root, notes
        self._pictures = dict[int, Pixels | None]()
        # Maps have a limit of their own. A model is shown without those that pass it.
        self._colours, self._maps = TextureDecoder(), TextureDecoder()
        self._without_alpha: dict[int, Pixels] = {}  # by the identity of the picture

    def painted(self, part: Part, index: int | None, attributes: Mapping[str, Array]) -> Part:
        """A part with a material, and with the colours and texture coordinates that it has."""
        given = (
            schema.Material() if index is None else entry(self._root.materials, index, "material")
        )
        pbr, opaque = given.pbr_metallic_roughness, given.alpha_mode not in ("MASK", "BLEND")
        uses: dict[MapRole, TextureInfo | None] = {
            "metallic_roughness": pbr.metallic_roughness_texture,
            "normal": given.normal_texture,
            "occlusion": given.occlusion_texture,
            "emissive": given.emissive_texture,
        }
        base, kept = (
            self._map(pbr.base_color_texture, attributes, self._colours),
            3 if opaque else 4,
        )
        emissive = np.multiply(given.emissive_factor, given.extensions.emission.emissive_strength)
        factors = numbers([pbr.metallic_factor, pbr.roughness_factor], "a material").clip(0, 1)
        material = Material(
            metallic=factors[0],
            roughness=factors[1],
            emissive=tuple(numbers(emissive, "a material").clip(0)),
            normal_scale=given.normal_texture.scale if given.normal_texture else 1.0,
            occlusion_strength=given.occlusion_texture.strength if given.occlusion_texture else 1.0,
            maps={
                role: x
                for role, use in uses.items()
                if (x := self._map(use, attributes, self._maps))
            },
            sampling=base.sampling if base else Sampling(),
            cutoff=given.alpha_cutoff if given.alpha_mode == "MASK" else None,
            double_sided=given.double_sided,
            unlit=given.extensions.unlit is not None,
        )
        if (colours := attributes.get("COLOR_0")) is not None:
            part = replace(part, colours=to_rgba_bytes(to_srgb(colours[:, :kept])))
        if base:
            texture = self._opaque(base.pixels) if opaque else base.pixels
            part = replace(part, uvs=base.uvs, texture=texture)
        colour = (*to_srgb(pbr.base_color_factor)[:kept], 1.0)[:4]
        return replace(part, base_colour=colour, material=material)

    def _map(
        self, use: TextureInfo | None, attributes: Mapping[str, Array], decoder: TextureDecoder
    ) -> TextureMap | None:
        if use is None:
            return None
        texture, transform = (
            entry(self._root.textures, use.index, "texture"),
            use.extensions.transform,
        )
        name = f"TEXCOORD_{use.tex_coord if transform.tex_coord is None else transform.tex_coord}"
        sources = (each.source for each in (texture, *texture.extensions.values()))
        source = next((each for each in sources if each is not None), None)
        if (
            source is None
            or (pixels := self._picture(source, decoder)) is None
            or name not in attributes
        ):
            return None
        if (rows := len(attributes[name])) != (vertices := len(attributes["POSITION"])):
            raise WeldlineError(f"there are {rows} uvs for {vertices} vertices")
        sampler = schema.TextureSampler()
        if texture.sampler is not None:
            sampler = entry(self._root.samplers, texture.sampler, "sampler")
        wraps = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        uvs = as_float32(_transformed_uvs(attributes[name], transform))
        return TextureMap(pixels, uvs, Sampling(wraps, sampler.mag_filter == _NEAREST))

    def _picture(self, index: int, decoder: TextureDecoder) -> Pixels | None:
        if index not in self._pictures:
            entry(self._root.images, index, "image")
            try:
                self._pictures[index] = decoder.decode(self._file.image(index))
            except WeldlineError as error:
                if isinstance(error, TooLargeError) and decoder is self._colours:
                    raise
                self._notes.append(f"Picture {index} was left out: {error}.")
                self._pictures[index] = None
        return self._pictures[index]

    def _opaque(self, pixels: Pixels) -> Pixels:
        if id(pixels) not in self._without_alpha:
            is_opaque = pixels[..., 3].min() == 255
            self._without_alpha[id(pixels)] = (
                pixels if is_opaque else pixels | np.array([0, 0, 0, 255], np.uint8)
            )
        return self._without_alpha[id(pixels)]


def _transformed_uvs(uvs: Array, transform: TextureTransform) -> NDArray[Any]:
    """Apply KHR_texture_transform: scale, then rotate, then offset."""
    angle, *rest = numbers(
        [transform.rotation, *transform.scale, *transform.offset], "a texture's place"
    )
    cosine, sine = np.cos(angle), np.sin(angle)
    scaled = np.nan_to_num(uvs, posinf=0, neginf=0) * rest[:2]
    return scaled @ np.array([[cosine, -sine], [sine, cosine]]) + rest[2:]
