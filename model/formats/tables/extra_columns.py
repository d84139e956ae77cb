"""The columns that a table may have besides its poses: frame, Euler angles, scale and lens."""

from collections.abc import Collection, Sequence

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


class ExtraColumns:
    """Adds them to the rows of some objects, block by block. Angles count on between blocks."""

    def __init__(
        self,
        scene: Scene,
        names: Sequence[str],
        wanted: Collection[ExtraColumn],
        fps: float | None,
        angle_order: str | None,
    ) -> None:
        self._scene, self._wanted, self._fps = scene, wanted, fps or scene.fps
        self._order, self._last_angles = angle_order or USUAL_EULER_ORDER, dict[str, Array]()
        euler.axes(self._order)
        looks = {scene[x].lens.looks for x in names if scene[x].has_channel("field_of_view")}
        if "lens" in wanted and not looks:
            advice = "name a camera, or leave those columns out"
            raise WeldlineError(f"{names[0]!r} has no lens; {advice}")
        self.header = [x for kind in _HEADERS if kind in wanted for x in _HEADERS[kind].split()]
        # A camera is read as looking along -Z, unless this column holds 1.
        self.header += ["looks_z"] * ("lens" in wanted and "+z" in looks)

    def added_to(self, table: Array, name: str) -> Array:
        """One object's rows of `rows.sampled`, with the columns of `header` after theirs."""
        columns, sampler, played = [table], Sampler(table[:, 0], 0), self._scene.played(name)
        if "frame" in self._wanted:
            columns.append((table[:, :1] * self._fps).round(6))
        if "euler" in self._wanted:
            columns.append(euler_degrees(table[:, 4:8], self._order, self._last_angles.get(name)))
            self._last_angles[name] = columns[-1][-1]
        if "scale" in self._wanted:
            from ...analysis.difference import (
                world_values,  # Most runs of `sample` need no analysis.
            )

            columns.append(world_values(sampler, played, "scale"))
        if "lens" in self._wanted:
            obj, view = played.authored, sampler.local(played, "field_of_view")[0]
            cells = [np.degrees(view), obj.lens.focal_length(view)]
            if "looks_z" in self.header:
                cells.append(np.full_like(view, 1 if obj.lens.looks == "+z" else -1))
            columns.append(np.where(obj.has_channel("field_of_view"), np.hstack(cells), np.nan))
        return np.hstack(columns) if self._wanted else table
