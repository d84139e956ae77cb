"""Drawing into a window, whose buffers have whichever formats the driver likes."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from OpenGL import GL

from ..draw_list import Drawing
from .resources import FrameCache, drawn_into


class _Frame(NamedTuple):
    """A frame's remaining work, and the state that it needs. Qt's widget resets all three."""

    drawing: Drawing
    framebuffer: int
    viewport: list[int]
    program: int = 0


class Screen:
    """The framebuffer of the window whose context is current, and the frame that is being drawn.

    The renderer copies depth between framebuffers, which OpenGL allows only between equal formats.
    If the window's differs, each picture is drawn out of sight, and its colours are copied.
    """

    def __init__(self, paint: Callable[[], Drawing], is_buffered: bool = True) -> None:
        """`is_buffered` says that nothing is seen until a swap, so a frame can pause half drawn."""
        trial = FrameCache((1, 1))
        with trial.bound(GL.GL_READ_FRAMEBUFFER):
            # The formats are checked even for no pixels, and copying some would compile a shader.
            layers = GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT
            GL.glBlitFramebuffer(*(0,) * 8, layers, GL.GL_NEAREST)
        self._is_direct = GL.glGetError() == GL.GL_NO_ERROR and is_buffered and _has_depth()
        trial.delete()
        self._paint = paint
        self._picture: FrameCache | None = None
        self._paused: _Frame | None = None
        self._size = 0, 0

    @property
    def is_paused(self) -> bool:
        """Whether a frame is half drawn."""
        return self._paused is not None

    def fill(self, size: tuple[int, int], seconds: float) -> bool:
        """Start or go on with a frame of so many pixels for a time. True once it is finished."""
        if size != self._size:
            self.drop_frame()
        deadline, (window, _) = perf_counter() + seconds, drawn_into()
        drawing, framebuffer, viewport, program = self._paused or self._start(size, window)
        self._paused, self._size = None, size
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glViewport(*viewport)
        GL.glUseProgram(program)
        try:
            for next_step in drawing:
                if perf_counter() + next_step > deadline:
                    program = int(GL.glGetIntegerv(GL.GL_CURRENT_PROGRAM))
                    self._paused = _Frame(drawing, *drawn_into(), program)
                    GL.glFlush()  # The driver can work on meanwhile.
                    return False
        finally:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, window)
        if self._picture:
            self._picture.copy_to_screen()
        return True

    def drop_frame(self) -> None:
        """Give up a frame that is half drawn. Its context must be current."""
        if self._paused:
            window, _ = drawn_into()
            self._paused.drawing.close()
            self._paused = None
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, window)

    def _start(self, size: tuple[int, int], window: int) -> _Frame:
        if not self._is_direct:
            self._picture = FrameCache.reusing(self._picture, size)
        return _Frame(self._paint(), self._picture.name if self._picture else window, [0, 0, *size])


def _has_depth() -> bool:
    """A copy to a buffer that is missing gives no error."""
    kind = GL.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE
    return bool(GL.glGetFramebufferAttachmentParameteriv(GL.GL_FRAMEBUFFER, GL.GL_DEPTH, kind))
