"""Times to sample a scene at, from the first column of another file."""

from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ... import storage
from ...arrays import Array, numbers
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...evaluation.stamps import origin_of
from ..exchange import ReadOptions
from ..text import counted
from . import cells
from .clock import Clock
from .dialects import Dialect
from .grid import whole_grid
from .headings import heading
from .reader import TableReader
from .roles import TIME_UNITS

_SLACK = 1e-6  # seconds; a stamp that was rounded to a float may lie this far outside


class TimeList(NamedTuple):
    """Rising times of a scene, and the stamp of its time zero on the clock that they came by."""

    times: Array
    origin: Decimal

    def stamps(self) -> list[Decimal]:
        """The times as they were given, in seconds and to the nanosecond."""
        counts = np.rint(self.times * 1e9).tolist()
        exact = ((self.origin + Decimal(int(each)).scaleb(-9)).normalize() for each in counts)
        return [Decimal(f"{each:f}") for each in exact]


def time_list(scene: Scene, given: str | tuple[float, ...], notes: list[str]) -> TimeList:
    """Those of some times, or of the times in a file, that lie within a scene.

    They are stamps on its recording's clock, or else its own times: whichever puts more of them
    within it. Numbers with no unit are seconds, unless they fit that clock only in a finer unit.
    """
    with within(f"the times in {given}" if isinstance(given, str) else "the times"):
        if isinstance(given, str):
            offsets, first, factors = _first_column(Path(given))
        else:
            offsets, first, factors = numbers(given, "times"), Decimal(), [1.0]
        if not len(offsets := np.unique(offsets)):
            raise WeldlineError("there are none")
        # Any number is a time near zero in some unit, so only a clock can vouch for a finer one.
        for factor in factors if scene.time_origin > scene.duration else factors[:1]:
            readings = []
            for origin in (origin_of(scene), Decimal())[: 2 if factor == factors[0] else 1]:
                times = offsets * factor + float(first * Decimal(repr(factor)) - origin)
                inside = (times >= scene.start - _SLACK) & (times <= scene.stop + _SLACK)
                readings.append(TimeList(times[inside], origin))
            if len((best := max(readings, key=lambda each: len(each.times))).times):
                if outside := len(offsets) - len(best.times):
                    notes.append(f"Left out {counted(outside, 'time')} outside the scene.")
                return best
        start, stop = (float(origin_of(scene)) + each for each in (scene.start, scene.stop))
        low, high = (float(first) + offsets[end] for end in (0, -1))
        raise WeldlineError(
            f"they run from {low:.13g} to {high:.13g}, and so all lie outside the scene, "
            f"which runs from {start:.13g} s to {stop:.13g} s"
        )


def _first_column(path: Path) -> tuple[Array, Decimal, list[float]]:
    """The values less one exact offset, that offset, and the seconds that a unit may stand for."""
    if not (data := storage.read_bytes(path)).strip():
        raise WeldlineError("the file is empty")
    grid = whole_grid(data, [])
    reader = TableReader(grid, ReadOptions(columns=("t",), time_unit="s"), Dialect())
    rows = np.arange(reader.texts[0].count(cells.JOINT) + 1)
    offsets, first = Clock(reader, {"t": 0}).times(rows)
    stated = "s" if reader.is_clock(0) else heading(grid.headers[0]).unit
    units = [stated] if stated in TIME_UNITS else ["s", "ms", "us", "ns"]
    return offsets, first, [TIME_UNITS[unit] for unit in units]
