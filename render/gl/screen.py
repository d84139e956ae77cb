"""Drawing into a window, whose buffers have whichever formats the driver likes."""

from collections.abc import Callable
from typing import TypeVar

from OpenGL import GL

from .resources import FrameCache

Result = TypeVar("Result")


class Screen:
    """The framebuffer of the window whose context is current.

    The renderer copies depth between framebuffers, which OpenGL allows only between equal formats.
    If the window's differs, each picture is drawn out of sight, and its colours are copied.
    """

    def __init__(self) -> None:
        trial = FrameCache((1, 1))
        with trial.bound(GL.GL_READ_FRAMEBUFFER):
            # The formats are checked even for no pixels, and copying some would compile a shader.
            layers = GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT
            GL.glBlitFramebuffer(*(0,) * 8, layers, GL.GL_NEAREST)
        self._is_direct = GL.glGetError() == GL.GL_NO_ERROR and _has_depth()
        trial.delete()
        self._picture: FrameCache | None = None

    def fill(self, size: tuple[int, int], draw: Callable[[], Result]) -> Result:
        """Put what `draw` draws in the window, which has so many pixels."""
        GL.glViewport(0, 0, *size)
        if self._is_direct:
            return draw()
        self._picture = FrameCache.reusing(self._picture, size)
        with self._picture.bound():
            result = draw()
        self._picture.copy_to_screen()
        return result


def _has_depth() -> bool:
    """A copy to a buffer that is missing gives no error."""
    kind = GL.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE
    return bool(GL.glGetFramebufferAttachmentParameteriv(GL.GL_FRAMEBUFFER, GL.GL_DEPTH, kind))
