"""The columns that a table may have besides its poses: frame, Euler angles, scale and lens."""

from collections.abc import Collection

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from ...evaluation.sampling import Sampler
from ...evaluation.scene import Scene
from ...rotation import euler
from ...scene.channels import Channel
from ..exchange import ExtraColumn
from .roles import USUAL_EULER_ORDER
from .rows import euler_degrees

_HEADERS: dict[ExtraColumn, str] = {
    "frame": "frame",
    "euler": "rx_deg ry_deg rz_deg",
    "scale": "scale_x scale_y scale_z",
    "lens": "fov_deg focal_length_mm",
}
# The channels that some of the columns hold.
HELD: dict[ExtraColumn, Channel] = {"scale": "scale", "lens": "field_of_view"}


def extra_header(wanted: Collection[ExtraColumn]) -> list[str]:
    """The names of the columns."""
    return [name for kind, names in _HEADERS.items() if kind in wanted for name in names.split()]


class ExtraColumns:
    """Adds them to one object's rows, block by block. Angles count on from one to the next."""

    def __init__(
        self,
        scene: Scene,
        name: str,
        wanted: Collection[ExtraColumn],
        fps: float | None,
        angle_order: str | None,
    ) -> None:
        self._played, self._wanted, self._fps = scene.played(name), wanted, fps or scene.fps
        self._order = angle_order or USUAL_EULER_ORDER
        self._last_angles: Array | None = None
        euler.axes(self._order)
        if "lens" in wanted and not scene[name].has_channel("field_of_view"):
            raise WeldlineError(f"{name!r} has no lens; name a camera, or leave those columns out")

    def added_to(self, table: Array) -> Array:
        """Rows of `rows.sampled`, with the columns of `extra_header` after theirs."""
        columns, sampler = [table], Sampler(table[:, 0], 0)
        if "frame" in self._wanted:
            columns.append((table[:, :1] * self._fps).round(6))
        if "euler" in self._wanted:
            columns.append(euler_degrees(table[:, 4:8], self._order, self._last_angles))
            self._last_angles = columns[-1][-1]
        if "scale" in self._wanted:
            from ...analysis.difference import (
                world_values,  # Most runs of `sample` need no analysis.
            )

            columns.append(world_values(sampler, self._played, "scale"))
        if "lens" in self._wanted:
            view = sampler.local(self._played, "field_of_view")[0]
            columns += [np.degrees(view), self._played.authored.lens.focal_length(view)]
        return np.hstack(columns) if self._wanted else table
