"""Thin owners of OpenGL's programs, buffers and textures."""

import ctypes
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL
from OpenGL.GL import shaders

from ...model.arrays import Array

Coverage = NDArray[np.uint8]  # how much of each pixel is covered, top row first


class Program:
    def __init__(self, name: str) -> None:
        folder = files(__package__.rsplit(".", 2)[0] + ".resources") / "shaders"
        vertex, fragment, shared = (
            (folder / file).read_text("utf-8")
            for file in (f"{name}.vert", f"{name}.frag", "placed.glsl")
        )
        vertex = vertex.replace('#include "placed.glsl"', shared)
        compiled = (
            shaders.compileShader(vertex, GL.GL_VERTEX_SHADER),
            shaders.compileShader(fragment, GL.GL_FRAGMENT_SHADER),
        )
        self._id = shaders.compileProgram(*compiled, validate=False)
        self._places: dict[str, int] = {}

    def use(self, **uniforms: ArrayLike) -> None:
        """Each uniform's type follows from its shape."""
        GL.glUseProgram(self._id)
        for name, given in uniforms.items():
            if name not in self._places:
                self._places[name] = GL.glGetUniformLocation(self._id, name)
            place, value = self._places[name], np.asarray(given, np.float32)
            if value.ndim == 0:
                GL.glUniform1f(place, float(value))
            elif value.ndim == 1:
                getattr(GL, f"glUniform{len(value)}f")(place, *value.tolist())
            elif value.shape[0] == value.shape[1]:
                getattr(GL, f"glUniformMatrix{len(value)}fv")(place, 1, True, value.copy())
            else:
                getattr(GL, f"glUniform{value.shape[1]}fv")(place, len(value), value)

    def delete(self) -> None:
        GL.glDeleteProgram(self._id)


class Buffer:
    """Rows of attributes, one row for each instance of a shape."""

    def __init__(self, widths: Sequence[int], shape: Array | None = None) -> None:
        """A shape has vertices for triangles, in attributes of three. With none it is a quad."""
        self._corners, self._count = 0 if shape is None else len(shape), 0
        self._array, self._ids = GL.glGenVertexArrays(1), list[int]()
        GL.glBindVertexArray(self._array)
        shared = 0 if shape is None else shape.shape[1] // 3
        if shape is not None:
            self._add([3] * shared, 0, by_instance=False)
            self.fill(shape)
        self._add(widths, shared, by_instance=True)

    def _add(self, widths: Sequence[int], first: int, by_instance: bool) -> None:
        self._ids.append(GL.glGenBuffers(1))
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._ids[-1])
        for index, width in enumerate(widths):
            place, start = first + index, ctypes.c_void_p(4 * sum(widths[:index]))
            GL.glEnableVertexAttribArray(place)
            GL.glVertexAttribPointer(place, width, GL.GL_FLOAT, False, 4 * sum(widths), start)
            GL.glVertexAttribDivisor(place, int(by_instance))

    def fill(self, rows: Array) -> None:
        data, self._count = np.ascontiguousarray(rows, np.float32), len(rows)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._ids[-1])
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)

    def draw(self) -> None:
        GL.glBindVertexArray(self._array)
        kind = GL.GL_TRIANGLES if self._corners else GL.GL_TRIANGLE_STRIP
        GL.glDrawArraysInstanced(kind, 0, self._corners or 4, self._count)

    def delete(self) -> None:
        GL.glDeleteBuffers(len(self._ids), self._ids)


def _halvings(coverage: Coverage) -> list[Coverage]:
    height, width = coverage.shape
    if height % 2 or width % 2 or not coverage.size:
        return [coverage]
    half = coverage.reshape(height // 2, 2, width // 2, 2).mean(axis=(1, 3))
    return [coverage, *_halvings(half.round().astype(np.uint8))]


class Texture:
    def __init__(self, pixels: Coverage) -> None:
        """Ink, which stops at its edges, or a picture of four channels, which repeats."""
        self.size: Any = np.array(pixels.shape[1::-1])
        self._id = GL.glGenTextures(1)
        self.bind()
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        target, data = GL.GL_TEXTURE_2D, np.ascontiguousarray(pixels)
        stored, given, wrap = (
            (GL.GL_R8, GL.GL_RED, GL.GL_CLAMP_TO_EDGE)
            if pixels.ndim == 2
            else (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_REPEAT)
        )
        # A software renderer compiles shaders to make mipmaps, which would delay the first frame.
        levels = _halvings(data) if pixels.ndim == 2 else [data]
        for level, each in enumerate(levels):
            height, width = each.shape[:2]
            GL.glTexImage2D(
                target, level, stored, width, height, 0, given, GL.GL_UNSIGNED_BYTE, each
            )
        if pixels.ndim == 2:
            GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, len(levels) - 1)
        else:
            GL.glGenerateMipmap(target)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
        for direction in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(target, direction, wrap)

    def bind(self) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._id)

    def delete(self) -> None:
        GL.glDeleteTextures([self._id])
