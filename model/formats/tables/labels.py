"""Whether a column of labels tells objects apart, or only remarks on the rows of one."""

from enum import Enum

import numpy as np

from ...arrays import Array, Indices, lengths
from .headings import heading

_STATUS_NAMES = {"status", "state", "mode", "valid", "quality", "flag", "phase", "fix", "tracking"}
_STATUS_VALUES = {"ok", "lost", "true", "false", "yes", "no", "good", "bad", "valid", "invalid"}
# Apart, two objects' paths are many times smoother than their zigzag, and two halves of one path
# four times rougher than the whole. Between these ratios, noise hides which it is.
_SMOOTHER, _ROUGHER = 0.25, 2.0
_ENOUGH_ROWS = 20  # Fewer may be waypoints that really go back and forth.


class Verdict(Enum):
    """What a column of labels stands for."""

    OBJECTS = "objects"
    REMARKS = "remarks"
    UNCLEAR = "unclear"


def numbered(cells: list[str]) -> tuple[list[str], Indices]:
    """The distinct cells in order of appearance, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))


def judge_labels(name: str, cells: list[str], times: Array, poses: Array) -> Verdict:
    """Judge a column by its name, by how its labels share the times, and by the paths they make.

    There is a row of `poses` for each cell. `times` may be in any unit.
    """
    labels, codes = numbered([cell.strip() for cell in cells])
    is_id, count = heading(name).role == "id", len(cells)
    status = not _STATUS_VALUES.isdisjoint(map(str.lower, labels))
    few = 2 * len(labels) <= count
    if len(labels) == 1 or "" in labels:
        return Verdict.OBJECTS if is_id and "" not in labels else Verdict.REMARKS
    if not is_id and (status or not few):
        return Verdict.REMARKS
    # Objects share times. A repeated stamp here and there is not enough.
    moments = np.unique(times, return_inverse=True)[1]
    shared = len(np.unique(moments * len(labels) + codes)) - moments.max() - 1
    if 4 * shared > count or (is_id and shared >= len(labels) - 1):
        return Verdict.OBJECTS
    # An id can as well number the rows, and a name label a waypoint.
    if not few or (is_id and name.strip().lower() != "name"):
        return Verdict.OBJECTS if few else Verdict.REMARKS
    changes, steps = np.diff(codes) != 0, np.diff(times)
    if (steps < 0).any() and not (steps[~changes] < 0).any() and (steps[~changes] > 0).any():
        return Verdict.OBJECTS  # One follows another, each from its own start.
    if changes.sum() < max(3, count / 10):
        return Verdict.REMARKS
    together = _roughness(np.zeros_like(codes), times, poses)
    apart = _roughness(codes, times, poses)
    if together <= 1e-9 * np.nanmax(np.abs(poses), initial=0) or apart > _ROUGHER * together:
        return Verdict.REMARKS
    takes_turns, separate = changes.mean() > 0.9, apart < _SMOOTHER * together
    if _STATUS_NAMES.intersection(heading(name).words):
        return Verdict.UNCLEAR if takes_turns and separate else Verdict.REMARKS
    if separate and count >= _ENOUGH_ROWS:
        return Verdict.OBJECTS
    return Verdict.UNCLEAR if takes_turns or separate else Verdict.REMARKS


def _roughness(codes: Indices, times: Array, poses: Array) -> float:
    """The mean distance of a row from the line between its neighbours of the same label."""
    order = np.lexsort((times, codes))
    order = order[~np.isnan(poses[order]).any(axis=1) & ~np.isnan(times[order])]
    codes, times, poses = codes[order], times[order], poses[order]
    middle = np.flatnonzero((codes[:-2] == codes[2:]) & (times[:-2] < times[2:])) + 1
    before, after = middle - 1, middle + 1
    share = (times[middle] - times[before]) / (times[after] - times[before])
    line = poses[before] + share[:, None] * (poses[after] - poses[before])
    return float(lengths(poses[middle] - line).mean()) if len(middle) else 0.0
