"""Fisheye and panoramic lenses, whose pictures are warped from the faces of a cube map."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.arrays import Array
from .bodies import Body
from .view import View

# For each face, the picture's right and up and the way back to the eye, in the camera's own axes.
_RIGHT, _UP, _BACK = np.eye(3)
_FACES = np.array(
    [
        (_RIGHT, _UP, _BACK),
        *((side * _BACK, _UP, -side * _RIGHT) for side in (1, -1)),
        *((_RIGHT, side * _BACK, -side * _UP) for side in (1, -1)),
        (-_RIGHT, _UP, -_BACK),
    ]
)
_SEES_BACK_FACE = np.radians(125)  # from the line of sight to that face's corners
_MARGIN = 1.05  # Faces overlap, so that filtering leaves no seam between them.
_LARGEST_FACE = 2048  # pixels a side
# Half the longitude that each panorama spans. A stereo one is drawn for one eye.
_PANORAMAS = {"equirectangular": np.pi, "omnidirectional": np.pi, "vr180": np.pi / 2}


@dataclass(frozen=True)
class CurvedLens:
    """A lens in whose picture distances are angles: an equidistant fisheye, or a panorama."""

    is_fisheye: bool
    half_angles: tuple[float, float]  # from the picture's middle to its side, and to its top

    @classmethod
    def of(cls, camera: Body, aspect: float) -> "CurvedLens | None":
        """A camera's lens for a picture of some shape, or None if it keeps lines straight."""
        lens = camera.obj.authored.lens
        if lens.projection == "fisheye":
            half = float(camera.value("field_of_view")[0]) / 2
            return cls(True, (half * aspect, half))
        return cls(False, (_PANORAMAS[lens.projection], np.pi / 2)) if lens.is_curved else None

    @property
    def _reach(self) -> float:
        """At most how far from the line of sight it sees."""
        return float(np.hypot(*self.half_angles))

    @property
    def face_half_height(self) -> float:
        """Half a face's side at a depth of one. A narrow lens needs only part of the front face."""
        return _MARGIN * float(np.tan(min(self._reach, np.pi / 4)))

    def face_side(self, size: tuple[int, int]) -> int:
        """The pixels a side that keep a picture sharp, as a power of two so that few are used."""
        needed = self.face_half_height * np.divide(size, self.half_angles).max()
        return min(2 ** int(np.ceil(np.log2(max(needed, 16)))), _LARGEST_FACE)

    def faces(self, view: View, side: int) -> list[tuple[Array, View]]:
        """Each face that it sees: its axes in the camera's own, and its square view."""
        count = 1 if self._reach <= np.pi / 4 else 5 if self._reach < _SEES_BACK_FACE else 6
        square = replace(view, size=(side, side), half_height=self.face_half_height)
        return [(axes, square.with_axes(axes @ view.axes)) for axes in _FACES[:count]]
