"""Draws what is solid, in the flat look or in the studio's: meshes, clouds, cubes and shadows."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import cast

import numpy as np
from numpy.typing import ArrayLike
from OpenGL import GL

from ...model.arrays import Array
from ...model.scene.geometry import Part
from ..cube import CORNERS, face_vertices
from ..draw_list import Cubes, Drawing, Item, Placement, PooledSolids, Solid, appearance, is_scan
from ..look import KEY_LIGHT
from ..mesh_drafts import drafted_triangles, drafts_of, rows_in_draft
from ..mesh_pools import JoinedPart, factors_of, rounds_of
from ..theme import THEME, rgba
from ..view import View
from . import shadows
from .buffer_texture import BufferTexture
from .meshes import COPY_COLUMNS, MAP_UNITS, CloudPart, Meshes
from .resources import InstanceBuffer, Program, Texture
from .shadows import LightBox, ShadowMap

_UNITS = {f"{role}_map": unit for role, unit in MAP_UNITS.items()} | {"shadow_map": shadows.UNIT}
_UNITS["pieces"] = shadows.UNIT + 1
# Where each of the `COPY_COLUMNS` lies among a pooled piece's texels, which have four numbers each.
_IN_TEXELS = np.flatnonzero(np.arange(4) < np.array(COPY_COLUMNS)[:, None])
# A frame can pause after so many. Software takes 4 ms for them, or 25 if it needs new memory.
_TRIANGLES_A_STEP = 30_000


@dataclass(frozen=True)
class GroundShadow:
    """The step that darkens the ground, once all that is opaque has been drawn."""


@dataclass(frozen=True, eq=False)
class Blended:
    """The step that draws the parts of all solids through which something shows."""

    parts: list[tuple[Solid, Part]]


class SurfacePainter:
    """Holds the meshes, the shadow map, and a shader for each kind of material that it has met."""

    def __init__(self, face_names: Texture) -> None:
        self.meshes, self._face_names = Meshes(), face_names
        self._programs: dict[tuple[str, ...], Program] = {}
        self._cube = InstanceBuffer(COPY_COLUMNS, face_vertices())
        self._quad = InstanceBuffer(())
        self._quad.fill(np.zeros((1, 1)))
        self._pieces = BufferTexture(GL.GL_RGBA32F)
        self._shadow_map: ShadowMap | None = None
        self._light: LightBox | None = None
        self._casting = False
        self.casters: object = None  # what the shadow map was last drawn from

    def begin(
        self, items: Sequence[Item], view: View, ratio: float
    ) -> Generator[float, None, list[GroundShadow | Blended]]:
        """Start a picture, with any shadows that it has. Returns the steps that it needs."""
        self._view, self._ratio, self._casting = view, ratio, False
        self._prepared = set[tuple[str, ...]]()  # the shaders that have this view's uniforms
        solids = [x for x in items if isinstance(x, Solid | Cubes) and x.opacity == 1]
        solids = [each for each in solids if not is_scan(each)]
        self._shadowed = view.look.has_shadows and (yield from self._cast_shadows(solids))
        parts = [(x, part) for x in solids if isinstance(x, Solid) for part in x.geometry.parts]
        blended = [(solid, part) for solid, part in parts if _is_see_through(part)]
        return [*[GroundShadow()] * self._shadowed, *[Blended(blended)] * bool(blended)]

    def draw_solid(self, solid: Solid, cloud_part: CloudPart) -> Drawing:
        """Draw a mesh or a cloud, but for the parts that wait for `Blended`."""
        if isinstance(solid, PooledSolids):
            yield from self._draw_pooled(solid, cloud_part)
            return
        for part in solid.geometry.parts:
            if solid.opacity < 1 or not _is_see_through(part):
                yield from self._draw_part(solid, part, cloud_part)

    def draw_blended(self, step: Blended) -> Drawing:
        """Draw parts from far to near, and the triangles of each in that order too."""
        centres = []
        for _, part in step.parts:
            yield 0.0
            centres.append(self.meshes.bound(part).centre)
        matrices = np.array([solid.placement.matrix for solid, _ in step.parts])
        places = np.einsum("nij,nj->ni", matrices, centres) + [
            solid.placement.origin for solid, _ in step.parts
        ]
        towards_eye, mirrored = self._view.axes[2] @ matrices, np.linalg.det(matrices) < 0
        try:
            for row in (-self._view.depth(places)).argsort(kind="stable").tolist():
                solid, part = step.parts[row]
                self.meshes.bound(part).sort_along(towards_eye[row])
                (GL.glDisable if part.material.double_sided else GL.glEnable)(GL.GL_CULL_FACE)
                GL.glFrontFace(GL.GL_CW if mirrored[row] else GL.GL_CCW)
                yield from self._draw_part(solid, part, CloudPart())
        finally:
            GL.glDisable(GL.GL_CULL_FACE)

    def draw_cubes(self, cubes: Cubes) -> None:
        """Draw all the cubes of one item."""
        placed, view = cubes.placement, self._view
        rows = _rows_of(placed, placed.origin - view.target, cubes.glow)
        colours = [rgba(colour)[:3] for colour in THEME.faces]
        (program := self._use("cube", view.target)).use(opacity=cubes.opacity, face_colours=colours)
        self._face_names.bind()
        GL.glEnable(GL.GL_CULL_FACE)
        mirrored = np.linalg.det(placed.parent) * placed.scale.prod(axis=1) < 0
        for winding, alike in ((GL.GL_CCW, ~mirrored), (GL.GL_CW, mirrored)):
            if alike.any():
                GL.glFrontFace(winding)
                program.use(winding=1.0 if winding == GL.GL_CCW else -1.0)
                self._cube.fill(rows[alike])
                self._cube.draw()
        GL.glDisable(GL.GL_CULL_FACE)

    def draw_ground(self) -> None:
        """Darken the ground where it is in shadow. It cannot be seen from below."""
        view = self._view
        if self._light and view.eye @ view.up > view.floor:
            corners = self._light.footprint(self._corners, view.up, view.floor)
            self._use("ground", view.eye).use(corners=corners - view.eye)
            # A floor of the scene's own, at the same height, takes its place.
            GL.glEnable(GL.GL_POLYGON_OFFSET_FILL)
            GL.glPolygonOffset(2, 16)
            self._quad.draw()
            GL.glDisable(GL.GL_POLYGON_OFFSET_FILL)

    def _cast_shadows(self, solids: list[Solid | Cubes]) -> Generator[float, None, bool]:
        """Fill the shadow map, unless nothing has moved. Points and glass cast no shadow."""
        solids = [x for x in solids if isinstance(x, Cubes) or not x.geometry.is_cloud]
        casters = self._view.up.tobytes(), list(map(appearance, solids))
        if solids and casters != self.casters:
            self._corners = np.vstack([_corners(each) for each in solids])
            self._light = LightBox.around(self._corners, self._view)
            self._shadow_map = self._shadow_map or ShadowMap()
            self._casting, self.casters = True, None  # The frame may be dropped half way.
            with self._shadow_map.cleared():
                for each in solids:
                    if isinstance(each, Cubes):
                        self.draw_cubes(each)
                    else:
                        yield from self.draw_solid(each, CloudPart())
            self._shadow_map.bind()
            self._casting, self.casters = False, casters
        return bool(solids)

    def _draw_part(self, solid: Solid, part: Part, cloud_part: CloudPart) -> Drawing:
        placed, buffer, material = solid.placement, self.meshes.bound(part), part.material
        origin, features = placed.origin + placed.matrix @ buffer.origin, self._features(part)
        are_copies = origin.ndim > 1
        buffer.place_copies(
            _rows_of(placed, origin - self._view.target, solid.glow) if are_copies else None
        )
        if are_copies:
            origin, features = self._view.target, [*features, "COPIES"]
        tint = np.ones(4) if are_copies else np.append(placed.tint, solid.opacity)
        if part.triangles is None:
            program = self._use("points", origin)
            shown = len(part.positions) / (cloud_part.parts if cloud_part.number is None else 1)
            program.use(point_size=min(max(900 / shown**0.5, 1), 3) * self._ratio)
            program.use(tint=np.multiply(tint, (*part.base_colour[:3], 1)))
        else:
            program = self._use("mesh", origin, *features)
            program.use(tint=tint, base_colour=part.base_colour, cutoff=material.cutoff or 0)
            if self._is_lit:
                program.use(factors=factors_of(material), emissive=material.emissive)
        if not are_copies:
            program.use(
                rotation=placed.rotation, scale=placed.scale, parent=placed.parent, glow=solid.glow
            )
        yield from self._draw_share(solid, part, cloud_part)

    def _draw_pooled(self, solids: PooledSolids, cloud_part: CloudPart) -> Drawing:
        is_draft = cloud_part.number is None and cloud_part.parts > 1 and drafted_triangles(solids)
        shown = solids.only(rows_in_draft(solids, self._view)) if is_draft else solids
        placed, target = shown.placement, self._view.target
        columns = _rows_of(placed, placed.origin - target, shown.glow)
        for own in rounds_of(shown.geometry, shown.members):
            for part in cast(tuple[JoinedPart, ...], solids.geometry.parts):
                if not (chosen := own[part.members] >= 0).any():
                    continue
                rows = own[part.members[chosen]]
                pieces = columns[rows]
                pieces[:, :3] += np.einsum("nij,nj->ni", placed.matrix[rows], part.origins[chosen])
                texels = np.zeros((len(chosen), 40), np.float32)
                texels[np.ix_(chosen, _IN_TEXELS)], texels[:, 28:] = pieces, part.materials
                self._pieces.fill(texels)
                self._pieces.bind(_UNITS["pieces"])
                self.meshes.bound(part).choose_pieces(chosen)
                program = self._use("mesh", target, *self._features(part), "POOLED")
                program.use(tint=np.ones(4), cutoff=part.material.cutoff or 0)
                yield from self._draw_share(solids, part, cloud_part)

    def _draw_share(self, solid: Solid, part: Part, cloud_part: CloudPart) -> Drawing:
        """Draw as much of a part as is due in this frame, with the program in use."""
        buffer, (number, parts) = self.meshes.bound(part), cloud_part
        if part.triangles is None:
            buffer.draw(cloud_part)
            return
        if parts == 1 or part.is_blended or not drafted_triangles(solid):
            number, parts = 0, 1
        draft, count = None, len(part.triangles)
        if number is None:
            draft = drafts_of(solid.geometry, solid.copies)[id(part)]
            number, parts, count = 0, 1, len(draft)
        steps = ceil(count * solid.copies / parts / _TRIANGLES_A_STEP)
        for step in range(steps):
            buffer.draw(CloudPart(number * steps + step, parts * steps), draft)
            yield 0.0

    @property
    def _is_lit(self) -> bool:
        return self._view.look.studio and not self._casting

    def _features(self, part: Part) -> list[str]:
        """What a part's shader must do. Software pays even for a step that does nothing."""
        material = part.material
        features = {"PICTURE": part.texture is not None, "CUTOFF": material.cutoff is not None}
        if self._is_lit:
            features |= {f"{role.upper()}_MAP": True for role in material.maps}
            features["UNLIT"] = material.unlit
        return [name for name, wanted in features.items() if wanted]

    def _use(self, name: str, origin: Array, *features: str) -> Program:
        """Draw with a shader, whose positions are offsets from `origin`."""
        view, light, lit = self._view, self._light, self._is_lit and name != "points"
        key = (name, *features, *["STUDIO"] * lit, *["SHADOWS"] * (lit and self._shadowed))
        if key not in self._programs:
            self._programs[key] = Program(*key)
            self._programs[key].read_from(_UNITS)
        program, seen_by = self._programs[key], light if light and self._casting else view
        if key not in self._prepared:
            self._prepared.add(key)
            program.use(to_view=view.axes, up=view.axes @ view.up, parallel=view.orthographic)
            program.use(key=view.axes @ (KEY_LIGHT @ view.ground), exposure=2**view.look.exposure)
            if light and "SHADOWS" in key:
                program.use(to_shadow=light.from_view(view), shadow_texel=light.texel)
        program.use(to_clip=seen_by.clip_matrix(origin))
        if lit:
            program.use(from_eye=view.axes @ (origin - view.eye))
        GL.glDepthFunc(GL.GL_LESS)
        return program


def _rows_of(placed: Placement, origins: Array, glow: ArrayLike) -> Array:
    """The `COPY_COLUMNS` of some copies."""
    columns = (
        origins,
        placed.rotation,
        placed.scale,
        placed.tint,
        np.broadcast_to(glow, len(origins)),
    )
    return np.column_stack([*columns, placed.parent.mT.reshape(-1, 9)])


def _is_see_through(part: Part) -> bool:
    return part.triangles is not None and part.is_blended


def _corners(item: Solid | Cubes) -> Array:
    """The corners of the boxes round an item, in the world."""
    placed, corners = item.placement, CORNERS
    if isinstance(item, Solid):
        bounds = item.member_bounds if isinstance(item, PooledSolids) else item.geometry.bounds
        low, high = bounds[..., :1, :], bounds[..., 1:, :]
        corners = CORNERS * (high - low) + (low + high) / 2
    return (placed.origin[..., None, :] + corners @ placed.matrix.mT).reshape(-1, 3)
