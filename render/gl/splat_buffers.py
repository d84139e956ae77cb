"""What drawing splats keeps on the GPU: their numbers, and a picture of their own to draw into."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import perf_counter

import numpy as np
from OpenGL import GL

from ...model import WeldlineError
from ...model.scene.splats import Splats
from .buffer_texture import BufferTexture
from .resources import drawing_into, empty_texture

_BLOCK = 65_536  # splats to lay out at once, so that no second copy of a whole scan is made


class SplatBuffer:
    """One scan's shapes and harmonics, laid out as splats.vert reads them."""

    def __init__(self, splats: Splats) -> None:
        count, terms = len(splats), splats.harmonics.shape[2]
        self.texels = -(-terms // 4)  # for each colour of a splat
        if count > (
            most := int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_BUFFER_SIZE)) // 3 // self.texels
        ):
            raise WeldlineError(f"the graphics driver draws at most {most:,} such splats in a scan")
        self.shapes = BufferTexture(GL.GL_RGBA32F)
        self.harmonics = BufferTexture(GL.GL_RGBA16F)
        self._unreserved = [(self.shapes, 48 * count), (self.harmonics, 24 * self.texels * count)]
        self._splats, self._uploaded = splats, 0

    def upload(self, deadline: float = inf) -> bool:
        """Upload more of it until a time by `perf_counter`, and return whether all is there."""
        while self._unreserved:  # In software, clearing that much memory takes a frame or more.
            BufferTexture.reserve(*self._unreserved.pop())
            if perf_counter() > deadline:
                return False
        splats = self._splats
        columns = splats.offsets.T, splats.opacities, splats.scales, splats.masses, splats.rotations
        padding = (0, 0), (0, 0), (0, -splats.harmonics.shape[2] % 4)
        while (start := self._uploaded) < len(splats):
            rows, self._uploaded = slice(start, start + _BLOCK), start + _BLOCK
            self.shapes.write(start, np.column_stack([each[rows] for each in columns]))
            self.harmonics.write(start, np.pad(splats.harmonics[rows], padding))
            if perf_counter() > deadline:
                return False
        return True

    def delete(self) -> None:
        """Free its memory on the GPU."""
        self.shapes.delete()
        self.harmonics.delete()


class Layer:
    """A transparent picture, smaller than the screen, that is drawn into and then laid over it."""

    def __init__(self, size: tuple[int, int], smooth: bool) -> None:
        """If `smooth`, its pixels blend into one another when it is enlarged."""
        self.size, self.smooth = size, smooth
        self._name, self._depth = GL.glGenFramebuffers(1), GL.glGenRenderbuffers(1)
        self.texture = empty_texture(size, GL.GL_RGBA8, smooth)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, self._depth)
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_DEPTH24_STENCIL8, *size)

    @contextmanager
    def cleared(self, with_depth: bool) -> Iterator[None]:
        """Draw into it within a block. `with_depth`, what is on the screen hides what is drawn."""
        role, depth = GL.GL_DRAW_FRAMEBUFFER, (GL.GL_RENDERBUFFER, self._depth if with_depth else 0)
        with drawing_into(self._name, self.size) as (_, _, width, height):
            GL.glFramebufferTexture(role, GL.GL_COLOR_ATTACHMENT0, self.texture, 0)
            GL.glFramebufferRenderbuffer(role, GL.GL_DEPTH_STENCIL_ATTACHMENT, *depth)
            GL.glClearBufferfv(GL.GL_COLOR, 0, np.zeros(4, np.float32))
            if with_depth:
                boxes = 0, 0, width, height, 0, 0, *self.size
                GL.glBlitFramebuffer(*boxes, GL.GL_DEPTH_BUFFER_BIT, GL.GL_NEAREST)
            yield

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteTextures([self.texture])
        GL.glDeleteRenderbuffers(1, [self._depth])
        GL.glDeleteFramebuffers(1, [self._name])
