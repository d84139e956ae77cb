"""Thin owners of OpenGL's shader programs, buffers, textures and framebuffers."""

import ctypes
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray
from OpenGL import GL
from OpenGL.GL import shaders

from ...model.arrays import Array
from ...model.scene.materials import Sampling

Coverage = NDArray[np.uint8]  # how much of each pixel is covered, top row first
_WRAPS = {"repeat": GL.GL_REPEAT, "clamp": GL.GL_CLAMP_TO_EDGE, "mirror": GL.GL_MIRRORED_REPEAT}
_CLAMPED = Sampling(("clamp", "clamp"))


class Program:
    """A shader program, compiled from the files of that name in resources/shaders."""

    def __init__(self, name: str, *defined: str) -> None:
        """`defined` are names for the shaders' `#ifdef`."""
        folder = files(__package__.rsplit(".", 2)[0] + ".resources") / "shaders"

        def source(file: str) -> str:
            text = (folder / file).read_text("utf-8")
            return re.sub(r'#include "(.+)"', lambda found: source(found[1]), text)

        macros = "".join(f"\n#define {each}" for each in defined) + "\n"
        vertex, fragment = (
            source(f"{name}.{x}").replace("\n", macros, 1) for x in ("vert", "frag")
        )
        compiled = (
            shaders.compileShader(vertex, GL.GL_VERTEX_SHADER),
            shaders.compileShader(fragment, GL.GL_FRAGMENT_SHADER),
        )
        self._id = shaders.compileProgram(*compiled, validate=False)
        self._locations: dict[str, int] = {}
        self._values: dict[str, object] = {}  # of the uniforms, as they were last set

    def use(self, **uniforms: ArrayLike) -> None:
        """Draw with this program, and set some uniforms. Each one's type follows from its shape."""
        GL.glUseProgram(self._id)
        for name, given in uniforms.items():
            mark = given if isinstance(given, float | int) else np.asarray(given).tobytes()
            if self._values.get(name) != mark:
                self._values[name] = mark
                self._set(name, np.asarray(given, np.float32))

    def _set(self, name: str, value: NDArray[np.float32]) -> None:
        if name not in self._locations:
            self._locations[name] = GL.glGetUniformLocation(self._id, name)
        place = self._locations[name]
        if value.ndim == 0:
            GL.glUniform1f(place, float(value))
        elif value.ndim == 1:
            getattr(GL, f"glUniform{len(value)}f")(place, *value.tolist())
        elif value.shape[0] == value.shape[1]:
            getattr(GL, f"glUniformMatrix{len(value)}fv")(place, 1, True, value.copy())
        else:
            getattr(GL, f"glUniform{value.shape[1]}fv")(place, len(value), value)

    def read_from(self, units: Mapping[str, int]) -> None:
        """Say which texture unit each of some samplers reads."""
        self.use()
        for name, unit in units.items():
            GL.glUniform1i(GL.glGetUniformLocation(self._id, name), unit)


class InstanceBuffer:
    """Rows of attributes for instanced drawing, one row for each copy of a shape."""

    def __init__(self, widths: Sequence[int], shape: Array | None = None) -> None:
        """`widths` are those of a row's attributes. `shape` is triangles, or else a quad."""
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
        lay_out_rows(widths, first, by_instance)

    def fill(self, rows: Array) -> None:
        """Upload new rows in place of the old."""
        data, self._count = np.ascontiguousarray(rows, np.float32), len(rows)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._ids[-1])
        GL.glBufferData(GL.GL_ARRAY_BUFFER, data.nbytes, data, GL.GL_DYNAMIC_DRAW)

    def draw(self) -> None:
        """Draw the shape once for each row, with the program in use."""
        GL.glBindVertexArray(self._array)
        kind = GL.GL_TRIANGLES if self._corners else GL.GL_TRIANGLE_STRIP
        GL.glDrawArraysInstanced(kind, 0, self._corners or 4, self._count)


def lay_out_rows(widths: Sequence[int], first: int, by_instance: bool) -> None:
    """Read attributes, from the place `first` on, from the rows of floats in the bound buffer."""
    for index, width in enumerate(widths):
        place, start = first + index, ctypes.c_void_p(4 * sum(widths[:index]))
        GL.glEnableVertexAttribArray(place)
        GL.glVertexAttribPointer(place, width, GL.GL_FLOAT, False, 4 * sum(widths), start)
        GL.glVertexAttribDivisor(place, int(by_instance))


def _mipmaps(coverage: Coverage) -> list[Coverage]:
    height, width = coverage.shape
    if height % 2 or width % 2 or not coverage.size:
        return [coverage]
    half = coverage.reshape(height // 2, 2, width // 2, 2).mean(axis=(1, 3))
    return [coverage, *_mipmaps(half.round().astype(np.uint8))]


class Texture:
    """An image on the GPU, with mipmaps."""

    def __init__(self, pixels: Coverage, sampling: Sampling = _CLAMPED) -> None:
        """`pixels` are coverage, or four channels."""
        self.size = pixels.shape[1::-1]
        self._id = GL.glGenTextures(1)
        self.bind()
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        target, data = GL.GL_TEXTURE_2D, np.ascontiguousarray(pixels)
        stored, given = (GL.GL_R8, GL.GL_RED) if pixels.ndim == 2 else (GL.GL_RGBA8, GL.GL_RGBA)
        # A software renderer compiles shaders to make mipmaps, which would delay the first frame.
        levels = _mipmaps(data) if pixels.ndim == 2 else [data]
        for level, each in enumerate(levels):
            rows, width = each.shape[:2]
            GL.glTexImage2D(target, level, stored, width, rows, 0, given, GL.GL_UNSIGNED_BYTE, each)
        if pixels.ndim == 2:
            GL.glTexParameteri(target, GL.GL_TEXTURE_MAX_LEVEL, len(levels) - 1)
        else:
            GL.glGenerateMipmap(target)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
        if sampling.nearest:
            GL.glTexParameteri(target, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)
        GL.glTexParameteri(target, GL.GL_TEXTURE_WRAP_S, _WRAPS[sampling.wraps[0]])
        GL.glTexParameteri(target, GL.GL_TEXTURE_WRAP_T, _WRAPS[sampling.wraps[1]])

    def bind(self) -> None:
        """Make it the texture that shaders read."""
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._id)

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteTextures([self._id])


def empty_texture(size: tuple[int, int], storage: int, smooth: bool = True) -> int:
    """A texture to draw into, which is left bound. If `smooth`, its pixels blend when read."""
    name, target = GL.glGenTextures(1), GL.GL_TEXTURE_2D
    layout = GL.GL_DEPTH_COMPONENT if storage == GL.GL_DEPTH_COMPONENT16 else GL.GL_RGBA
    GL.glBindTexture(target, name)
    GL.glTexImage2D(target, 0, storage, *size, 0, layout, GL.GL_UNSIGNED_BYTE, None)
    for scaling in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(target, scaling, GL.GL_LINEAR if smooth else GL.GL_NEAREST)
    for direction in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(target, direction, GL.GL_CLAMP_TO_EDGE)
    return name


def bind_in_unit(unit: int, target: int, texture: int) -> None:
    """Put a texture in a texture unit, and leave the first unit active."""
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    GL.glBindTexture(target, texture)
    GL.glActiveTexture(GL.GL_TEXTURE0)


def drawn_into() -> tuple[int, list[int]]:
    """The framebuffer that is being drawn into, and the viewport within it."""
    framebuffer = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
    return framebuffer, list(map(int, GL.glGetIntegerv(GL.GL_VIEWPORT)))


@contextmanager
def drawing_into(framebuffer: int, size: tuple[int, int]) -> Iterator[list[int]]:
    """Draw into a framebuffer within a block, which is given the viewport that it returns to."""
    screen, viewport = drawn_into()
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, framebuffer)
    GL.glViewport(0, 0, *size)
    try:
        yield viewport
    finally:
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, screen)
        GL.glViewport(*viewport)


def attach_buffers(size: tuple[int, int], with_depth: bool = True, samples: int = 0) -> list[int]:
    """Give the bound framebuffer new buffers for colour and depth, and return their names."""
    layers = [(GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0)]
    if with_depth:
        # The same everywhere, as depth can be copied only between equal formats.
        layers.append((GL.GL_DEPTH24_STENCIL8, GL.GL_DEPTH_STENCIL_ATTACHMENT))
    names = [GL.glGenRenderbuffers(1) for _ in layers]
    for name, (storage, attachment) in zip(names, layers, strict=True):
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, name)
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, storage, *size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, name)
    return names


class FrameCache:
    """A framebuffer with colour and depth, to draw into once and copy to the screen often."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self.name = size, GL.glGenFramebuffers(1)
        with self.bound():
            self._buffers = attach_buffers(size)

    @classmethod
    def reusing(cls, old: "FrameCache | None", size: tuple[int, int]) -> "FrameCache":
        """The old one if it has this size, or else a new one in its place."""
        if old and old.size == size:
            return old
        if old:
            old.delete()
        return cls(size)

    @contextmanager
    def bound(self, role: int = GL.GL_FRAMEBUFFER) -> Iterator[None]:
        """Bind it within a block, and then bind again whatever was being drawn into."""
        screen = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        GL.glBindFramebuffer(role, self.name)
        try:
            yield
        finally:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, screen)

    def show(self, with_depth: bool) -> None:
        """Copy it to the screen. Its depth is copied too, or else the screen's is cleared."""
        depth = GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT
        GL.glDepthMask(True)
        if not with_depth:
            GL.glClear(depth)
        self.copy_to_screen(GL.GL_COLOR_BUFFER_BIT | (depth if with_depth else 0))

    def copy_to_screen(self, layers: int = GL.GL_COLOR_BUFFER_BIT) -> None:
        """Copy some of its layers to whatever is being drawn into."""
        box = 0, 0, *self.size
        with self.bound(GL.GL_READ_FRAMEBUFFER):
            GL.glBlitFramebuffer(*box, *box, layers, GL.GL_NEAREST)

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteRenderbuffers(len(self._buffers), self._buffers)
        GL.glDeleteFramebuffers(1, [self.name])
