"""What drawing splats keeps on the GPU: their numbers, and a picture of their own to draw into."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from ...model import WeldlineError
from ...model.scene.splats import Splats
from .resources import bind_in_unit, drawing_into, empty_texture

_BLOCK = 65_536  # splats to lay out at once, so that no second copy of a whole scan is made


class BufferTexture:
    """An array that a shader reads by index."""

    def __init__(self, kind: int) -> None:
        self._buffer, self._texture = GL.glGenBuffers(1), GL.glGenTextures(1)
        self.reserve(16)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, kind, self._buffer)

    def reserve(self, size: int) -> None:
        """Make room for so many bytes, in place of its values."""
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_TEXTURE_BUFFER, size, None, GL.GL_STATIC_DRAW)

    def fill(self, values: NDArray[Any]) -> None:
        """Replace all its values."""
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        GL.glBufferData(GL.GL_TEXTURE_BUFFER, values.nbytes, values, GL.GL_STREAM_DRAW)

    def write(self, first_row: int, rows: NDArray[Any]) -> None:
        """Replace some rows."""
        GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, self._buffer)
        data = rows.reshape(-1).view(np.uint8)
        GL.glBufferSubData(GL.GL_TEXTURE_BUFFER, first_row * rows[0].nbytes, len(data), data)

    def bind(self, unit: int) -> None:
        """Put it in a texture unit."""
        bind_in_unit(unit, GL.GL_TEXTURE_BUFFER, self._texture)

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteTextures([self._texture])
        GL.glDeleteBuffers(1, [self._buffer])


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
        """Upload more of it until a time by `monotonic`, and return whether all is there."""
        while self._unreserved:  # In software, clearing that much memory takes a frame or more.
            BufferTexture.reserve(*self._unreserved.pop())
            if monotonic() > deadline:
                return False
        splats = self._splats
        columns = splats.offsets.T, splats.opacities, splats.scales, splats.masses, splats.rotations
        padding = (0, 0), (0, 0), (0, -splats.harmonics.shape[2] % 4)
        while (start := self._uploaded) < len(splats):
            rows, self._uploaded = slice(start, start + _BLOCK), start + _BLOCK
            self.shapes.write(start, np.column_stack([each[rows] for each in columns]))
            self.harmonics.write(start, np.pad(splats.harmonics[rows], padding))
            if monotonic() > deadline:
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
