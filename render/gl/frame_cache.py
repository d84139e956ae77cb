"""A copy of the heavy, still part of a picture, for use in frame after frame."""

from collections.abc import Iterator
from contextlib import contextmanager

from OpenGL import GL

from .resources import attach_buffers


class FrameCache:
    """A framebuffer with colour and depth, to draw into once and copy to the screen often."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._name = size, GL.glGenFramebuffers(1)
        with self.bound():
            self._buffers = attach_buffers(size)

    @contextmanager
    def bound(self, role: int = GL.GL_FRAMEBUFFER) -> Iterator[None]:
        """Bind it within a block, and then bind again whatever was being drawn into."""
        screen = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        GL.glBindFramebuffer(role, self._name)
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
        box, layers = (0, 0, *self.size), GL.GL_COLOR_BUFFER_BIT | (depth if with_depth else 0)
        with self.bound(GL.GL_READ_FRAMEBUFFER):
            GL.glBlitFramebuffer(*box, *box, layers, GL.GL_NEAREST)

    def delete(self) -> None:
        """Free its memory on the GPU."""
        GL.glDeleteRenderbuffers(len(self._buffers), self._buffers)
        GL.glDeleteFramebuffers(1, [self._name])
