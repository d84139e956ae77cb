"""The peak and the RMS of acceleration in the world, by which a change is judged for gentleness."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array, lengths
from ..curves.bundle import bundle_up
from ..evaluation.aim import analysed_motion
from ..evaluation.scene import Scene
from ..runtime.jobs import stop_if_cancelled
from ..scene.objects import TrackId
from .changes import changed_channels
from .channel_motion import POSE_CHANNELS
from .joints import joints_of
from .max_and_rms import first_cells, max_and_rms
from .wording import rough_number


def peak_and_rms(scene: Scene, name: str, floors: Array | float = 0.0) -> Array:
    """An object's peak and RMS acceleration: a row for its position, and one for its rotation.

    They are measured over the scene, between the keys. A jump in velocity is not counted. A peak
    that cannot top its row's floor is not sought closely.
    """
    played = scene.played(name)

    def sizes(times: Array) -> tuple[Array, list[Array]]:
        stop_if_cancelled()
        motion = analysed_motion(played, times, 2, "right")
        return np.array([lengths(motion.linear[2]), lengths(motion.angular[2])]), []

    if scene.stop <= scene.start:
        return np.zeros((2, 2))
    knots = first_cells(played.world_timelines, scene.start, scene.stop)
    return max_and_rms(sizes, knots, floors)[:, [0, 2]]


def acceleration_lines(
    before: Scene, after: Scene, names: Iterable[str] | None = None
) -> list[str]:
    """A sentence for the positions that change, and one for the rotations.

    An example is "Acceleration: peak 8.9 → 5.1 m/s², RMS 3.2 → 2.4 m/s²." Of several objects, the
    highest figures are given.
    """
    names = list(before.by_name if names is None else names)
    changed = changed_channels(before, after, names)
    moves = {name: [x in changed.get(name, ()) for x in POSE_CHANNELS] for name in names}
    moves = {name: rows for name, rows in moves.items() if any(rows)}
    figures = np.zeros((2, 2, 2))  # by scene, by channel, and then the peak and the RMS
    for scene, highest in zip((before, after), figures, strict=True):
        bundle_up(track for name in moves for track in scene[name].tracks.values())
        for name, rows in moves.items():
            highest[rows] = np.maximum(highest, peak_and_rms(scene, name, highest[:, 0]))[rows]
    lines = []
    for row, channel in enumerate(POSE_CHANNELS):
        if not (moved := [name for name, rows in moves.items() if rows[row]]):
            continue
        sizes = figures[:, row]
        title, unit = ("Turn acceleration", "°/s²") if row else ("Acceleration", " m/s²")
        joints = (joints_of(before, TrackId(name, channel)) for name in moved)
        jolts = any(each.measured.velocity_jumps.any() for each in joints if each)
        shown = (np.degrees(sizes) if row else sizes).round(6)
        old_peak, old_rms, peak, rms = map(rough_number, shown.ravel())
        old_peak += " plus jolts" if jolts else ""
        lines.append(f"{title}: peak {old_peak} → {peak}{unit}, RMS {old_rms} → {rms}{unit}.")
    return lines
