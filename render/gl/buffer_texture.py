"""An array on the GPU that a shader reads by index."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from .resources import bind_in_unit


class BufferTexture:
    """A buffer, and the texture through which a shader reads it."""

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
