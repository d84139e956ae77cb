"""The heavy part of a picture, kept from frame to frame for as long as it stays the same."""

from collections.abc import Iterator
from contextlib import contextmanager

from OpenGL import GL

# As in the framebuffer of Qt's widget: depth can be copied only between equal formats.
_LAYERS = (
    (GL.GL_RGBA8, GL.GL_COLOR_ATTACHMENT0),
    (GL.GL_DEPTH24_STENCIL8, GL.GL_DEPTH_STENCIL_ATTACHMENT),
)


class FrameCache:
    def __init__(self, size: tuple[int, int]) -> None:
        self.size, self._name = size, GL.glGenFramebuffers(1)
        self._buffers = GL.glGenRenderbuffers(len(_LAYERS))
        with self.bound():
            for buffer, (storage, attachment) in zip(self._buffers, _LAYERS, strict=True):
                GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
                GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, storage, *size)
                GL.glFramebufferRenderbuffer(
                    GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer
                )

    @contextmanager
    def bound(self, role: int = GL.GL_FRAMEBUFFER) -> Iterator[None]:
        screen = int(GL.glGetIntegerv(GL.GL_DRAW_FRAMEBUFFER_BINDING))
        GL.glBindFramebuffer(role, self._name)
        try:
            yield
        finally:
            GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, screen)

    def show(self, with_depth: bool) -> None:
        depth = GL.GL_DEPTH_BUFFER_BIT | GL.GL_STENCIL_BUFFER_BIT
        GL.glDepthMask(True)
        if not with_depth:
            GL.glClear(depth)
        box, layers = (0, 0, *self.size), GL.GL_COLOR_BUFFER_BIT | depth * with_depth
        with self.bound(GL.GL_READ_FRAMEBUFFER):
            GL.glBlitFramebuffer(*box, *box, layers, GL.GL_NEAREST)

    def delete(self) -> None:
        GL.glDeleteRenderbuffers(len(self._buffers), self._buffers)
        GL.glDeleteFramebuffers(1, [self._name])
