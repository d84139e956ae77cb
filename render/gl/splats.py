"""Draws Gaussian splats, blended from far to near over whatever is on the screen.

Their colours are sRGB and are blended as they are, with no lighting and no tone map, as in
training. Opaque things hide them, but they write no depth of their own.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from OpenGL import GL

from ...model.arrays import Array
from ...model.scene.splats import Splats
from ..splat_order import LaggingSorter, Order, SeenScan, draft_order, interleaved, visible_order
from .buffer_texture import BufferTexture
from .resources import Program
from .splat_buffers import Layer, SplatBuffer

# The variance that training adds to each splat, in pixels squared, by whether it is antialiased.
_BLUR = {False: 0.3, True: 0.1}
_QUADS_A_CALL = 65_536
# A draft's splats grow to cover the picture at most this many times. It is empirical: fewer
# leave holes, and more cost time and blur the picture.
_DRAFT_COVER = 2.0
_BLEND_STATE = (
    GL.GL_BLEND_SRC_RGB,
    GL.GL_BLEND_DST_RGB,
    GL.GL_BLEND_SRC_ALPHA,
    GL.GL_BLEND_DST_ALPHA,
)


class SplatPainter:
    """Holds the scans that are being drawn, and their latest order."""

    def __init__(self) -> None:
        self._program, self._layer_program = Program("splats"), Program("layer")
        self._program.use()
        for unit, name in enumerate(("order", "shapes", "harmonics")):
            program = int(GL.glGetIntegerv(GL.GL_CURRENT_PROGRAM))
            GL.glUniform1i(GL.glGetUniformLocation(program, name), unit + 1)
        self._order, self._uploaded = BufferTexture(GL.GL_R32UI), np.empty(0, np.uint32)
        # A quad is two triangles over four vertices, whose numbers tell the shader all it needs.
        self._array, self._indices = GL.glGenVertexArrays(1), GL.glGenBuffers(1)
        corners = np.add.outer(4 * np.arange(_QUADS_A_CALL), (0, 1, 2, 2, 1, 3)).astype(np.uint32)
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._indices)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, corners.nbytes, corners, GL.GL_STATIC_DRAW)
        self._buffers: dict[Splats, SplatBuffer] = {}
        self._layer: Layer | None = None
        self._sorted: tuple[object, list[Order]] = None, []
        self._sorter = LaggingSorter()

    def buffer_of(self, splats: Splats) -> SplatBuffer:
        """A scan's buffer, which may still have to be uploaded."""
        if splats not in self._buffers:
            self._buffers[splats] = SplatBuffer(splats)
        return self._buffers[splats]

    def keep_only(self, scans: Iterable[Splats]) -> None:
        """Free the buffers of all other scans than these."""
        for splats in self._buffers.keys() - set(scans):
            self._buffers.pop(splats).delete()
            self._sorted, self._sorter = (None, []), LaggingSorter()

    def draw_part(
        self, scans: Sequence[SeenScan], screen: Array, part: int, parts: int, pixel: float = 1
    ) -> None:
        """Draw one of some equal parts of the scans, of which the first is the farthest.

        `pixel` is the side of a pixel of the finished picture, if the screen is oversampled.
        """
        wanted = [(each.splats, each.to_clip.tobytes()) for each in scans]
        if wanted != self._sorted[0]:
            self._sorted = wanted, list(map(visible_order, scans))
        self._draw(scans, self._sorted[1], screen, pixel, (part / parts, (part + 1) / parts))

    def draw_draft(self, scans: Sequence[SeenScan], screen: Array, share: float) -> None:
        """Draw a share of the splats, enlarged to stand in for the rest."""
        orders = [draft_order(each, max(int(share * len(each.splats)), 1)) for each in scans]
        self._draw(scans, orders, screen)

    def draw_without_waiting(self, scan: SeenScan, screen: Array) -> bool:
        """Draw a whole scan in the latest order that is ready. True if it was this view's."""
        order, current = self._sorter.order(scan)
        self._draw([scan], [order], screen)
        return current

    @contextmanager
    def shrunk(self, screen: Array, factor: int, smooth: bool, with_depth: bool) -> Iterator[Array]:
        """Within the block, draw on a screen that is smaller by a factor. Gives its size."""
        width, height = np.maximum(screen // factor, 1).astype(int).tolist()
        if not self._layer or (self._layer.size, self._layer.smooth) != ((width, height), smooth):
            if self._layer:
                self._layer.delete()
            self._layer = Layer((width, height), smooth)
        with self._layer.cleared(with_depth):
            yield np.array([width, height])
        self.show_layer()

    def show_layer(self) -> None:
        """Lay what was last drawn within `shrunk` over the screen."""
        assert self._layer is not None
        self._layer_program.use()
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._layer.texture)
        with self._blending(GL.GL_ALWAYS):
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

    @contextmanager
    def _blending(self, depth_test: int) -> Iterator[None]:
        before = [int(GL.glGetIntegerv(each)) for each in _BLEND_STATE]
        GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        GL.glDepthFunc(depth_test)
        GL.glDepthMask(False)
        GL.glBindVertexArray(self._array)
        yield
        GL.glBlendFuncSeparate(*before)

    def _draw(
        self,
        scans: Sequence[SeenScan],
        orders: Sequence[Order],
        screen: Array,
        pixel: float = 1,
        shares: tuple[float, float] = (0, 1),
    ) -> None:
        with self._blending(GL.GL_LESS):
            for number, rows in interleaved(orders, shares):
                self._use(scans[number], orders[number], screen, pixel)
                if rows is not self._uploaded:
                    self._order.fill(rows)
                    self._uploaded = rows
                self._order.bind(1)
                for first in range(0, len(rows), _QUADS_A_CALL):
                    self._program.use(first_quad=first)
                    count = 6 * min(len(rows) - first, _QUADS_A_CALL)
                    GL.glDrawElements(GL.GL_TRIANGLES, count, GL.GL_UNSIGNED_INT, None)

    def _use(self, scan: SeenScan, order: Order, screen: Array, pixel: float) -> None:
        splats, solid = scan.splats, scan.solid
        (buffer := self.buffer_of(splats)).upload()
        buffer.shapes.bind(2)
        buffer.harmonics.bind(3)
        # In clip space the picture's area is 4, and a splat's is 2 pi times its mass.
        stretch = float(np.linalg.norm(scan.to_clip[:2, :3], axis=1).prod())
        filling = 4 * _DRAFT_COVER / max(2 * np.pi * stretch * len(order.rows), 1e-30)
        self._program.use(
            texels=buffer.texels,
            to_clip=scan.to_clip,
            screen=screen,
            eye=scan.eye,
            blur=_BLUR[splats.antialiased] * pixel**2,
            antialiased=splats.antialiased,
            least_mass=min(order.least_mass, filling),
            tint=np.append(solid.placement.tint, solid.opacity),
        )
