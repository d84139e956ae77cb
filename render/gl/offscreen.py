"""Drawing with no window: a context that needs no display, and a framebuffer to read back."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from ...model import WeldlineError
from .resources import attach_buffers

Pixels = NDArray[np.uint8]  # (rows, columns, 3) in sRGB, top row first

_SURFACELESS = 0x31DD  # EGL_PLATFORM_SURFACELESS_MESA
_NO_DRIVER = (
    "no graphics driver offers OpenGL 3.3 through EGL. "
    "On Debian or Ubuntu, run `sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri`"
)


@contextmanager
def surfaceless_context() -> Iterator[None]:
    """Make an OpenGL 3.3 core context current on this thread, through EGL. Linux only."""
    from OpenGL import EGL

    def attributes(*numbers: int) -> ctypes.Array[ctypes.c_int]:
        return (ctypes.c_int * (len(numbers) + 1))(*numbers, EGL.EGL_NONE)

    wanted = attributes(
        *(EGL.EGL_CONTEXT_MAJOR_VERSION, 3, EGL.EGL_CONTEXT_MINOR_VERSION, 3),
        *(EGL.EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL.EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT),
    )
    # The display belongs to the whole process, so it is never terminated.
    display = EGL.eglGetPlatformDisplay(_SURFACELESS, None, None)
    if not (display and EGL.eglInitialize(display, None, None)):
        raise WeldlineError(_NO_DRIVER)
    EGL.eglBindAPI(EGL.EGL_OPENGL_API)
    context = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, wanted)
    if not context:
        raise WeldlineError(_NO_DRIVER)
    nowhere = EGL.EGL_NO_SURFACE
    try:
        if not EGL.eglMakeCurrent(display, nowhere, nowhere, context):
            raise WeldlineError(_NO_DRIVER)
        yield
    finally:
        EGL.eglMakeCurrent(display, nowhere, nowhere, EGL.EGL_NO_CONTEXT)
        EGL.eglDestroyContext(display, context)


class Framebuffer:
    """A supersampled picture: drawn larger, and halved on the way out.

    That smooths textures and points as well as edges. It lasts as long as its context.
    """

    def __init__(self, size: tuple[int, int], halvings: int) -> None:
        self.oversampling = 2**halvings
        largest = int(GL.glGetIntegerv(GL.GL_MAX_RENDERBUFFER_SIZE)) // self.oversampling
        if max(size) > largest:
            raise WeldlineError(f"the graphics driver draws at most {largest} pixels a side")
        sizes = [(size[0] << level, size[1] << level) for level in range(halvings, -1, -1)]
        self._levels = [(_allocate(each, with_depth=each == sizes[0]), each) for each in sizes]

    def bind(self) -> None:
        """Draw into it from now on."""
        name, size = self._levels[0]
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name)
        GL.glViewport(0, 0, *size)

    def read(self) -> Pixels:
        """The picture that was drawn, at its final size."""
        for (source, large), (target, small) in pairwise(self._levels):
            GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source)
            GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
            # At exactly half the size, a linear filter is the mean of four pixels.
            GL.glBlitFramebuffer(0, 0, *large, 0, 0, *small, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)
        name, (width, height) = self._levels[-1]
        pixels = np.empty((height, width, 3), np.uint8)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, name)
        GL.glPixelStorei(GL.GL_PACK_ALIGNMENT, 1)
        GL.glReadPixels(0, 0, width, height, GL.GL_RGB, GL.GL_UNSIGNED_BYTE, pixels)
        return pixels[::-1].copy()


def _allocate(size: tuple[int, int], with_depth: bool) -> int:
    name = GL.glGenFramebuffers(1)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name)
    attach_buffers(size, with_depth)
    complete = GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) == GL.GL_FRAMEBUFFER_COMPLETE
    if GL.glGetError() or not complete:
        raise WeldlineError("the graphics driver has no room for a picture of this size")
    return name
