"""Progressive rendering for a window, where no frame may take long."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from OpenGL import GL

from ..draw_list import Cubes, Inset, Item, Label, Solid
from ..theme import THEME
from ..view import View
from .meshes import CloudPart
from .renderer import Renderer, TextRasteriser, is_opaque
from .resources import FrameCache

_SOFTWARE = (b"llvmpipe", b"softpipe", b"SwiftShader", b"Software", b"Basic Render")
# The most points of clouds to draw in a frame, so that navigation stays smooth. It is empirical.
_POINTS_A_FRAME = {True: 50_000, False: 4_000_000}  # by whether it draws in software
_HEAVY = 20_000  # vertices that are worth a copy of the whole picture


class ProgressiveRenderer(Renderer):
    """A renderer that draws what is heavy and still once, and then copies it.

    A cloud that is too large for one frame is shown by a sample of its points, while the whole of
    it is drawn out of sight, a part in each frame.
    """

    def __init__(self, rasterise: TextRasteriser) -> None:
        super().__init__(rasterise)
        driver = GL.glGetString(GL.GL_RENDERER) or b""
        self._budget = _POINTS_A_FRAME[any(name in driver for name in _SOFTWARE)]
        self._cache: FrameCache | None = None
        self._cached_for: object = None
        self.parts_done = 0
        self.unfinished = False  # another frame would bring more of a cloud

    def delete(self) -> None:
        """Free all that it holds on the GPU, its cached frame included."""
        super().delete()
        if self._cache:
            self._cache.delete()

    def _draw_main(self, items: Sequence[Item]) -> None:
        parts = ceil(sum(map(_points_in, items)) / self._budget)
        cached = [_is_still(each) or (parts > 1 and _points_in(each) > 0) for each in items]
        still = [each for each, is_cached in zip(items, cached, strict=True) if is_cached]
        self.unfinished = False
        if parts <= 1 and not any(map(_is_heavy, still)):
            super()._draw_main(items)
            return
        self._draw_still(still, max(parts, 1))
        self._draw_items(
            [each for each, is_cached in zip(items, cached, strict=True) if not is_cached]
        )

    def _draw_inset(self, inset: Inset, cloud_part: CloudPart | None = None) -> None:
        points = sum(map(_points_in, inset.items))
        super()._draw_inset(inset, CloudPart(None, ceil(3 * points / self._budget) or 1))

    def _draw_still(self, items: list[Item], parts: int) -> None:
        width, height = self._screen.astype(int).tolist()
        wanted = _view_key(self._view), THEME.viewport, width, height, list(map(_identity, items))
        if wanted != self._cached_for:
            # It may well change again at once, and then a copy would be wasted.
            self._cached_for, self.parts_done = wanted, 0
        elif self.parts_done < parts:
            if self._cache is None or self._cache.size != (width, height):
                if self._cache:
                    self._cache.delete()
                self._cache = FrameCache((width, height))
            with self._cache.bound():
                self._add_part(items, parts)
        if self._cache and self.parts_done == parts:
            self._cache.show(with_depth=any(map(is_opaque, items)))
        else:
            self._clear()
            self._draw_items(items, CloudPart(None, parts))
            self.unfinished = parts > 1

    def _add_part(self, items: list[Item], parts: int) -> None:
        if not self.parts_done:
            self._clear()
        first, last = self.parts_done == 0, self.parts_done == parts - 1
        due = [each for each in items if _points_in(each) or (first if is_opaque(each) else last)]
        self._draw_items(due, CloudPart(self.parts_done, parts))
        self.parts_done += 1


def _points_in(item: Item) -> int:
    if not (isinstance(item, Solid) and item.geometry.is_cloud):
        return 0
    return sum(len(part.positions) for part in item.geometry.parts)


def _is_still(item: Item) -> bool:
    return not isinstance(item, Label) and item.still


def _is_heavy(item: Item) -> bool:
    if isinstance(item, Solid):
        return sum(len(part.positions) for part in item.geometry.parts) > _HEAVY
    return not isinstance(item, Cubes)


def _view_key(view: View) -> bytes:
    return view.clip_matrix(np.zeros(3)).tobytes()


def _identity(item: Item) -> object:
    """What tells whether an item has changed. Lines and markers are reused, but bodies are not."""
    if not isinstance(item, Solid | Cubes):
        return item
    numbers = (*item.placement.columns, item.opacity, item.glow)
    return getattr(item, "geometry", None), [np.asarray(each).tobytes() for each in numbers]
