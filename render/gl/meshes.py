"""Meshes and point clouds on the GPU, each uploaded once and kept while it is drawn."""

import ctypes
from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

import numpy as np
from OpenGL import GL

from ...model.scene.geometry import Part
from .resources import Texture


class CloudPart(NamedTuple):
    """Which points of a cloud to draw: the part with this number, among some equal parts.

    With no number it is a sample of the same size, from all over the cloud.
    """

    number: int | None = 0
    parts: int = 1


class MeshBuffer:
    """The vertices of one part of a mesh or a cloud, on the GPU."""

    def __init__(self, part: Part) -> None:
        # Offsets from a point of the mesh stay exact in 32 bits, even in map coordinates.
        self.origin = part.positions[0]
        self._part, self._array = part, GL.glGenVertexArrays(1)
        self._buffers: list[int] = []
        self._samples: dict[int, int] = {}  # buffers of indices, by their length
        GL.glBindVertexArray(self._array)
        columns = (part.positions - self.origin, part.normals, part.colours, part.uvs)
        for place, column in enumerate(columns):
            if column is not None:
                in_bytes = column.dtype == np.uint8
                self._upload(GL.GL_ARRAY_BUFFER, column if in_bytes else column.astype(np.float32))
                kind = GL.GL_UNSIGNED_BYTE if in_bytes else GL.GL_FLOAT
                GL.glEnableVertexAttribArray(place)
                width, start = column.shape[1], ctypes.c_void_p()
                GL.glVertexAttribPointer(place, width, kind, in_bytes, 0, start)
        if part.triangles is not None:
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, part.triangles.astype(np.uint32))

    def _upload(self, target: int, rows: np.ndarray) -> None:
        self._buffers.append(GL.glGenBuffers(1))
        GL.glBindBuffer(target, self._buffers[-1])
        GL.glBufferData(target, rows.nbytes, np.ascontiguousarray(rows), GL.GL_STATIC_DRAW)

    def draw(self, cloud_part: CloudPart) -> None:
        """Draw all its triangles, or some of its points, with the program in use."""
        GL.glBindVertexArray(self._array)
        # What a part does not have: no normal, which means flat faces, and white.
        GL.glVertexAttrib3f(1, 0, 0, 0)
        GL.glVertexAttrib4f(2, 1, 1, 1, 1)
        total, (number, parts) = len(self._part.positions), cloud_part
        if self._part.triangles is not None:
            GL.glDrawElements(GL.GL_TRIANGLES, self._part.triangles.size, GL.GL_UNSIGNED_INT, None)
        elif number is None and total >= parts > 1:
            self._bind_sample(total // parts, parts)
            GL.glDrawElements(GL.GL_POINTS, total // parts, GL.GL_UNSIGNED_INT, None)
        else:
            first, end = (total * ((number or 0) + end) // parts for end in (0, 1))
            GL.glDrawArrays(GL.GL_POINTS, first, end - first)

    def _bind_sample(self, count: int, stride: int) -> None:
        if count not in self._samples:
            # An even stride would show the rows of a scan as stripes.
            rows = np.arange(count) * stride + np.random.default_rng(0).integers(stride, size=count)
            self._upload(GL.GL_ELEMENT_ARRAY_BUFFER, rows.astype(np.uint32))
            self._samples[count] = self._buffers[-1]
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, self._samples[count])

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteBuffers(len(self._buffers), self._buffers)
        GL.glDeleteVertexArrays(1, [self._array])


class Meshes:
    """The buffers and textures of all the meshes and clouds that are being drawn."""

    def __init__(self) -> None:
        self._buffers: dict[Part, MeshBuffer] = {}
        self._textures: dict[int, Texture] = {}  # by the identity of pixels, which parts share
        self._white = Texture(np.full((1, 1, 4), 255, np.uint8))

    def delete(self) -> None:
        """Free all their memory on the GPU."""
        self.keep_only(())
        self._white.delete()

    def keep_only(self, parts: Iterable[Part]) -> None:
        """Free the buffers and textures of all other parts than these."""
        kept = set(parts)
        for part in self._buffers.keys() - kept:
            self._buffers.pop(part).delete()
        for key in self._textures.keys() - {id(part.texture) for part in self._buffers}:
            self._textures.pop(key).delete()

    def bound(self, part: Part) -> MeshBuffer:
        """A part's buffer, uploaded on first use, with its texture bound."""
        if part not in self._buffers:
            self._buffers[part] = MeshBuffer(part)
        if part.texture is None or part.uvs is None:
            self._white.bind()
        else:
            if id(part.texture) not in self._textures:
                skip = ceil(max(part.texture.shape) / int(GL.glGetIntegerv(GL.GL_MAX_TEXTURE_SIZE)))
                self._textures[id(part.texture)] = Texture(part.texture[::skip, ::skip])
            self._textures[id(part.texture)].bind()
        return self._buffers[part]
