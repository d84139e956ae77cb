"""The key light's shadow map: the depth of all that casts a shadow, as that light sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from OpenGL import GL

from ...model.arrays import Array, unit
from ..look import KEY_LIGHT
from ..view import View
from .resources import bind_in_unit, drawing_into, empty_texture

SIDE = 1536  # texels
UNIT = 8  # the texture unit that holds it
# The map's reach grows by steps of this factor, so that shadows do not shimmer as things move.
_GROWTH = 2**0.25


@dataclass(frozen=True)
class LightBox:
    """The box that the map covers, seen along the key light."""

    axes: Array  # rows: across, along, and towards the light
    centre: Array
    reaches: Array  # half its size along each axis

    @classmethod
    def around(cls, points: Array, view: View) -> "LightBox":
        """A box that holds some points, on a grid of whole texels."""
        towards = KEY_LIGHT @ view.ground
        across = unit(np.cross(view.up, towards))
        axes = np.array([across, np.cross(towards, across), towards])
        seen = points @ axes.T
        # The margin is for the filter, and for the snap to the grid.
        size = 0.51 * np.ptp(seen, axis=0).max() or 1.0
        reach = _GROWTH ** np.ceil(np.log(size) / np.log(_GROWTH))
        texel = 2 * reach / SIDE
        middle = np.round((seen.min(axis=0) + seen.max(axis=0)) / 2 / texel) * texel
        return cls(axes, middle @ axes, reach * np.array([1, 1, -1]))

    @property
    def texel(self) -> float:
        """The side of one texel in the world."""
        return float(2 * self.reaches[0] / SIDE)

    def clip_matrix(self, origin: Array) -> Array:
        """From offsets from `origin` to the light's clip space."""
        matrix = np.eye(4)
        matrix[:3] = np.column_stack([self.axes, self.axes @ (origin - self.centre)])
        matrix[:3] /= self.reaches[:, None]
        return matrix

    def from_view(self, view: View) -> Array:
        """From a view's own space to the map's coordinates and depth, which run from 0 to 1."""
        matrix = self.clip_matrix(view.eye)
        matrix[:3, :3] = matrix[:3, :3] @ view.axes.T
        matrix[:3] = (matrix[:3] + matrix[3]) / 2
        return matrix

    def footprint(self, points: Array, up: Array, height: float) -> Array:
        """The corners of the patch of ground on which some points' shadows fall, as a strip."""
        seen = (points - self.centre) @ self.axes[:2].T
        low, high = seen.min(axis=0) - 4 * self.texel, seen.max(axis=0) + 4 * self.texel
        corners = np.array([low, (high[0], low[1]), (low[0], high[1]), high]) @ self.axes[:2]
        drops = ((self.centre + corners) @ up - height) / (self.axes[2] @ up)
        return self.centre + corners - np.outer(drops, self.axes[2])


class ShadowMap:
    """A depth texture that shaders compare against, and the framebuffer that fills it."""

    def __init__(self) -> None:
        self._name = GL.glGenFramebuffers(1)
        self._texture = empty_texture((SIDE, SIDE), GL.GL_DEPTH_COMPONENT16)
        target = GL.GL_TEXTURE_2D
        GL.glTexParameteri(target, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
        GL.glBindTexture(target, 0)  # The first unit is for colours.
        self.bind()

    def bind(self) -> None:
        """Make it the map that shaders read."""
        bind_in_unit(UNIT, GL.GL_TEXTURE_2D, self._texture)

    @contextmanager
    def cleared(self) -> Iterator[None]:
        """Draw into it within a block, and then into whatever was being drawn into."""
        with drawing_into(self._name, (SIDE, SIDE)):
            role = GL.GL_DRAW_FRAMEBUFFER
            GL.glFramebufferTexture(role, GL.GL_DEPTH_ATTACHMENT, self._texture, 0)
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glDepthMask(True)
            GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
            yield
