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

Ink = NDArray[np.uint8]  # how much of each pixel is covered, top row first


class Program:
    def __init__(self, name: str) -> None:
        folder = files(__package__.rsplit(".", 2)[0] + ".resources") / "shaders"
        vertex, fragment, shared = (
            (folder / file).read_text("utf-8")
            for file in (f"{name}.vert", f"{name}.frag", "placed.glsl")
        )
        compiled = (
            shaders.compileShader(vertex.replace("\n", f"\n{shared}", 1), GL.GL_VERTEX_SHADER),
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
    """Rows of attributes: one row per vertex, or one per instance of a quad."""

    def __init__(self, widths: Sequence[int], quads: bool) -> None:
        self._quads, self._count = quads, 0
        self._array, self._id = GL.glGenVertexArrays(1), GL.glGenBuffers(1)
        GL.glBindVertexArray(self._array)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._id)
        for place, width in enumerate(widths):
            start = ctypes.c_void_p(4 * sum(widths[:place]))
            GL.glEnableVertexAttribArray(place)
            GL.glVertexAttribPointer(place, width, GL.GL_FLOAT, False, 4 * sum(widths), start)
            GL.glVertexAttribDivisor(place, int(quads))

    def fill(self, rows: Array) -> None:
        data, self._count = np.ascontiguousarray(rows, np.float32), len(rows)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._id)
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)

    def draw(self) -> None:
        GL.glBindVertexArray(self._array)
        if self._quads:
            GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, self._count)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, self._count)

    def delete(self) -> None:
        GL.glDeleteBuffers(1, [self._id])


class Texture:
    def __init__(self, pixels: Ink) -> None:
        """Ink, which stops at its edges, or a picture of four channels, which repeats."""
        height, width = pixels.shape[:2]
        self.size: Any = np.array([width, height])
        self._id = GL.glGenTextures(1)
        self.bind()
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        target, data = GL.GL_TEXTURE_2D, np.ascontiguousarray(pixels)
        stored, given, wrap = (
            (GL.GL_R8, GL.GL_RED, GL.GL_CLAMP_TO_EDGE)
            if pixels.ndim == 2
            else (GL.GL_RGBA8, GL.GL_RGBA, GL.GL_REPEAT)
        )
        GL.glTexImage2D(target, 0, stored, width, height, 0, given, GL.GL_UNSIGNED_BYTE, data)
        GL.glGenerateMipmap(target)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
        for direction in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
            GL.glTexParameteri(target, direction, wrap)

    def bind(self) -> None:
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._id)

    def delete(self) -> None:
        GL.glDeleteTextures([self._id])
