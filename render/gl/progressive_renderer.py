"""Progressive rendering for a window, where no frame may take long."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from math import ceil, inf
from operator import mul
from time import perf_counter

import numpy as np
from OpenGL import GL

from ...model.scene.geometry import Geometry
from ..draw_list import Cubes, Drawing, Inset, Item, Lines, PooledSolids, Solid, appearance, is_scan
from ..mesh_drafts import drafted_triangles
from ..splat_order import SeenScan
from ..theme import THEME
from ..view import View
from .meshes import CloudPart
from .renderer import Renderer, Step, TextRasteriser, is_beneath_splats, is_opaque
from .resources import FrameCache
from .splats import SplatPainter

_SOFTWARE = (b"llvmpipe", b"softpipe", b"SwiftShader", b"Software", b"Basic Render")
# The most points of clouds to draw in a frame, so that navigation stays smooth. It is empirical.
_POINTS_A_FRAME = {True: 50_000, False: 4_000_000}  # by whether it draws in software
_POINTS_A_SPLAT = {True: 4, False: 1}  # how many points take as long to draw as one splat
_TRIANGLES_A_POINT = {False: 3, True: 2}  # if they are small, by whether they are pooled
_DRAFT_PIXELS = 120_000  # the most in a draft that is drawn in software; it is empirical
_HEAVY = 20_000  # vertices that are worth a copy of the whole picture
_VERTICES_A_CALL = 300  # that take as long to draw as Python takes to ask for one part
_SHADER_SECONDS = 0.03  # that software may take to compile one
_SECONDS_A_VERTEX = 1e-7  # that uploading a mesh takes, roughly
_UPLOAD_SECONDS = 0.02  # for which a scan is uploaded in one step


class ProgressiveRenderer(Renderer):
    """A renderer that draws what is heavy and still once, and then copies it.

    A cloud that is too large for one frame is shown by a sample of its points, while the whole of
    it is drawn out of sight, a part in each frame. So are a scan and a large mesh, by drafts.
    """

    def __init__(self, rasterise: TextRasteriser) -> None:
        super().__init__(rasterise)
        driver = GL.glGetString(GL.GL_RENDERER) or b""
        self._in_software = any(name in driver for name in _SOFTWARE)
        self._budget = _POINTS_A_FRAME[self._in_software]
        self._in_inset = self._has_draft = False
        self._cache: FrameCache | None = None
        self._cached_for: object = None
        self._warmed_up = set[object]()
        self.parts_done = 0
        self.unfinished = False  # another frame would bring more of a cloud

    def warm_up(self, items: Sequence[Item], view: View, pixel_ratio: float) -> Drawing:
        """Compile the shaders and upload the meshes that a picture needs, one in each step.

        A driver compiles a shader when it first draws with it, and in software each takes as long
        as a slow frame. What this draws must not be shown.
        """
        yield 0.0
        look = view.look.studio, view.look.has_shadows
        new = {kind: x for x in items if (kind := (*_kind(x), *look)) not in self._warmed_up}
        self._ratio = pixel_ratio
        for kind, item in new.items() if self._in_software else ():
            yield _SHADER_SECONDS
            if not _points_in(few := _few_copies(item)):  # The rest has frames of its own.
                yield from self._draw_over([few], view)
            if _points_in(item) or (_is_still(item) and _weight(item) > _HEAVY):
                (trial := FrameCache((1, 1))).show(with_depth=True)  # Copying takes shaders too.
                trial.delete()
            self._warmed_up.add(kind)
        for solid in (each for each in items if isinstance(each, Solid)):
            yield from self._upload_mesh(solid.geometry)

    def _upload_mesh(self, geometry: Geometry) -> Drawing:
        if geometry.splats:
            self._splats = self._splats or SplatPainter()
            buffer = self._splats.buffer_of(geometry.splats)
            while not buffer.upload(perf_counter() + _UPLOAD_SECONDS):
                yield _UPLOAD_SECONDS
            return
        meshes = self._surfaces.meshes
        for part in filterfalse(meshes.has, geometry.parts):
            yield len(part.positions) * _SECONDS_A_VERTEX
            meshes.bound(part)

    def _draw_main(self, items: Sequence[Step]) -> Drawing:
        yield 0.0
        parts, with_splats = ceil(self._frames_for(items)), any(map(is_scan, items))
        cached = [_is_still(each) or (parts > 1 and _points_in(each) > 0) for each in items]
        if with_splats and parts > 1:  # Splats need all that may hide them.
            cached = [isinstance(x, Solid | Cubes) or is_beneath_splats(x) for x in items]
        if parts > 1:  # A glow under the pointer would start the parts again.
            items = [_without_glow(x) if kept else x for x, kept in zip(items, cached, strict=True)]
        still = [each for each, is_cached in zip(items, cached, strict=True) if is_cached]
        self.unfinished = self._in_inset = False
        if parts <= 1 and (with_splats or sum(map(_weight, still)) <= _HEAVY):
            yield from super()._draw_main(items)
            return
        yield from self._draw_still(still, max(parts, 1))
        yield from self._draw_items(
            [each for each, is_cached in zip(items, cached, strict=True) if not is_cached]
        )

    def _draw_inset(self, inset: Inset, cloud_part: CloudPart | None = None) -> Drawing:
        self._in_inset = True
        yield from super()._draw_inset(
            inset, CloudPart(None, ceil(3 * self._frames_for(inset.items)) or 1)
        )

    def _frames_for(self, items: Sequence[Step]) -> float:
        """How many frames it takes to draw the clouds, scans and large meshes among some items."""
        costs = (_POINTS_A_SPLAT[self._in_software] if is_scan(each) else 1 for each in items)
        return sum(map(mul, costs, map(_points_in, items))) / self._budget

    def _draw_scans(
        self, painter: SplatPainter, scans: list[SeenScan], part: CloudPart, covered: bool
    ) -> None:
        main = not self._in_inset
        if main and not self._in_software and part.parts == len(scans) == 1:
            self.unfinished = not painter.draw_without_waiting(scans[0], self._screen)
        elif not (main and self._in_software and part.number is None and part.parts > 1):
            super()._draw_scans(painter, scans, part, covered)
        elif self._has_draft:
            painter.show_layer()
        else:
            # A draft has no fine detail, and software pays for every pixel.
            factor = max(ceil((self._screen.prod() / _DRAFT_PIXELS) ** 0.5), 2)
            with painter.shrunk(self._screen, factor, True, covered) as screen:
                painter.draw_draft(scans, screen, 1 / part.parts)
            self._has_draft = True

    def _draw_still(self, items: list[Step], parts: int) -> Drawing:
        width, height = self._screen.astype(int).tolist()
        view = self._view
        # What moves may cast a shadow on what is still.
        shadows = view.look.has_shadows and (view.floor, self._surfaces.casters)
        seen = _view_key(view), view.look, shadows, THEME.viewport
        wanted = *seen, width, height, list(map(_identity, items))
        if wanted != self._cached_for:
            # It may well change again at once, and then a copy would be wasted.
            self._cached_for, self.parts_done, self._has_draft = wanted, 0, False
        elif self.parts_done < parts:
            self._cache = FrameCache.reusing(self._cache, (width, height))
            self._cached_for = None  # The frame may be dropped half way.
            with self._cache.bound():
                yield from self._add_part(items, parts)
            self._cached_for = wanted
        if self._cache and self.parts_done == parts:
            self._cache.show(with_depth=any(map(is_opaque, items)))
        else:
            self._clear()
            yield from self._draw_items(items, CloudPart(None, parts))
            self.unfinished = parts > 1

    def _add_part(self, items: list[Step], parts: int) -> Drawing:
        if not self.parts_done:
            self._clear()
        first, last = self.parts_done == 0, self.parts_done == parts - 1
        is_early = is_beneath_splats if any(map(is_scan, items)) else is_opaque
        due = [each for each in items if _points_in(each) or (first if is_early(each) else last)]
        yield from self._draw_items(due, CloudPart(self.parts_done, parts))
        self.parts_done += 1


def _points_in(item: Step) -> int:
    """Its points, or as many as take as long as its triangles. Zero if it is always drawn whole."""
    if not isinstance(item, Solid):
        return 0
    if not item.geometry.is_cloud:
        triangles = drafted_triangles(item) if is_opaque(item) else 0
        return triangles // _TRIANGLES_A_POINT[isinstance(item, PooledSolids)]
    return sum(len(part.positions) for part in item.geometry.parts)


def _kind(item: Item) -> tuple[object, ...]:
    """What tells items apart that are likely to need different shaders."""
    copied = isinstance(item, Solid) and item.copies > 1
    return type(item), getattr(item, "space", None), copied, is_opaque(item), _is_still(item)


def _few_copies(item: Item) -> Item:
    """An item that needs the same shaders, and is quicker to draw if it has many copies."""
    if isinstance(item, PooledSolids):
        return item.only(np.arange(1))
    if isinstance(item, Solid) and item.copies > 1:
        return replace(item, placement=item.placement[np.arange(2)], glow=0.0)
    return item


def _without_glow(item: Step) -> Step:
    return replace(item, glow=0.0) if isinstance(item, Solid | Cubes) else item


def _is_still(item: Step) -> bool:
    return getattr(item, "still", False)


def _weight(item: Step) -> float:
    """Its vertices, or as many as take as long to draw."""
    if isinstance(item, Solid):
        return sum(item.copies * len(x.positions) + _VERTICES_A_CALL for x in item.geometry.parts)
    return 0 if isinstance(item, Cubes) else inf


def _view_key(view: View) -> bytes:
    return view.clip_matrix(np.zeros(3)).tobytes()


def _identity(item: Step) -> object:
    """What tells whether an item has changed. What is still is reused, but bodies are not."""
    if isinstance(item, Lines) and not item.still:
        return item.ends.tobytes()
    return appearance(item) if isinstance(item, Solid | Cubes) else item
