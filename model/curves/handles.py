"""The control points between welds that a user can take hold of."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Array, Flags, Indices, vector
from ..errors import WeldlineError
from .key_modes import with_acceleration, with_editable_velocity, with_velocity
from .modes import Mode, among
from .spline import Spline
from .spline_edits import with_control_points, without_min_snap
from .track import IN, OUT, incremental


class Handle(NamedTuple):
    """Names one control point between two welds."""

    segment: int
    place: int  # among the segment's control points: 1 is next to its start


@dataclass(frozen=True)
class Handles:
    """The handles of some segments, in order along the path, and the lines that join them."""

    segments: Indices
    places: Indices
    welds: Indices  # the weld that each belongs to
    positions: Array
    arms: Array  # (lines, 2, dimensions): the parts of the control polygons that join them
    arm_welds: Indices

    def __getitem__(self, row: int) -> Handle:
        return Handle(int(self.segments[row]), int(self.places[row]))

    def __len__(self) -> int:
        return len(self.segments)

    def placed_by(self, place: Callable[[Array, Indices], Array]) -> Self:
        """The handles in another space. `place` maps points, given the weld of each."""
        ends = place(self.arms.reshape(-1, self.arms.shape[-1]), self.arm_welds.repeat(2))
        positions = place(self.positions, self.welds)
        return replace(self, positions=positions, arms=ends.reshape(self.arms.shape))


def handles_of(spline: Spline, segments: Indices) -> Handles:
    """The handles that these segments show: those of their welds' rates, and inner points."""
    shapes = spline.shapes(segments)
    degrees = shapes.degrees[:, None]
    points = np.full((len(segments), degrees.max(initial=1) + 1, spline.rate_dimensions), np.nan)
    for members, offsets in shapes.groups():
        points[members, : offsets.shape[1]] = spline.values[segments[members], None] + offsets

    places = np.arange(points.shape[1])
    offered: Indices = np.minimum(_offered(spline, segments), shapes.counts)
    leading = (places > 0) & (places <= offered[:, :1])
    trailing = (places < degrees) & (places >= degrees - offered[:, 1:])
    inner = (places > shapes.counts[:, :1]) & (places < degrees - shapes.counts[:, 1:])
    rows, columns = np.nonzero(leading | trailing | inner)
    belongs_to_end = trailing | (inner & (2 * places > degrees))

    whole_polygon: Flags = inner.any(axis=1, keepdims=True) | (
        (degrees == 2) & (offered > 0).any(axis=1, keepdims=True)
    )
    joined: Flags = leading[:, 1:] | trailing[:, :-1] | (whole_polygon & (places[1:] <= degrees))
    arms = np.stack([points[:, :-1][joined], points[:, 1:][joined]], axis=1)
    welds = segments[rows] + belongs_to_end[rows, columns]
    arm_welds = (segments[:, None] + belongs_to_end[:, :-1])[joined]
    return Handles(segments[rows], columns, welds, points[rows, columns], arms, arm_welds)


@incremental("segment")
def handle_counts(spline: Spline) -> NDArray[np.int16]:
    """How many handles `handles_of` gives for each segment."""
    shapes = spline.segments
    hidden = (shapes.counts - _offered(spline, np.arange(len(spline) - 1))).clip(0)
    return (shapes.degrees - 1 - hidden[:, 0] - hidden[:, 1]).astype(np.int16)


def _offered(spline: Spline, segments: Indices) -> Indices:
    """How many handles the weld at each end of some segments shows."""
    welds, count = np.add.outer(segments, (0, 1)), len(spline) - 1
    modes = spline.modes[welds]
    counts = np.where(modes == Mode.C2, 2, ~among(modes, Mode.REST, Mode.LINEAR, Mode.STEP))
    # Beside a straight segment only a corner, or an aligned weld's speed, is free.
    beyond = np.add.outer(segments, (-1, 1))
    present = spline.loop | ((beyond >= 0) & (beyond < count))
    led = spline.straight[segments, None] | (spline.straight[beyond % count] & present)
    counts[led & ~among(modes, Mode.CORNER, Mode.ALIGNED)] = 0
    return counts


def with_handle_at(spline: Spline, handle: Handle, position: ArrayLike) -> Spline:
    """Move a handle to a position. Its weld stays as smooth as its mode promises."""
    segment, place = spline.segment_index(handle[0]), handle[1]
    position = vector(position, spline.rate_dimensions, "the handle")
    if spline.snap_runs and spline.snap_runs.segments[segment]:
        # Its inner points are solved for, and would not stay where they are put.
        spline = without_min_snap(spline)
    points = spline.control_points(segment)
    leading, trailing = spline.shapes(segment).counts[0]
    from_end = len(points) - 1 - place
    if place < 1 or from_end < 1:
        raise WeldlineError(f"segment {segment} has no handle {place}")
    if place > leading and from_end > trailing:
        points[place] = position
        return with_control_points(spline, segment, points)

    weld, side, rank = (segment, OUT, place) if place <= leading else (segment + 1, IN, from_end)
    spline = with_editable_velocity(spline, weld)
    degree, duration = spline.shapes(segment).degrees[0], spline.durations[segment]
    reach, weight = position - spline.values[weld], spline.weights[weld, side]
    pace = degree / duration * (1 if side == OUT else -1)
    if rank == 1:
        return with_velocity(spline, weld, side, reach * pace / weight)
    bend = reach - 2 * spline.derivatives.rates[weld, side, 0] / pace
    return with_acceleration(spline, weld, bend * degree * (degree - 1) / (duration * weight) ** 2)
