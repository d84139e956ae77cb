"""Poses as rows of text, with every digit. `weldline sample` and the writers share this."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from ...arrays import Array
from ...curves.blocks import BLOCK
from ...evaluation.scene import Scene
from ...rotation import euler
from ...runtime.jobs import stop_if_cancelled
from ...scene.frames import frames_within

_POSE = "t x y z qw qx qy qz"
_DERIVATIVES = "vx vy vz ax ay az wx wy wz alphax alphay alphaz"
_LINES = 512  # at a time, so that their numbers and their text stay in the cache
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def header(derivatives: bool) -> list[str]:
    """The names of the columns, with or without velocities and accelerations."""
    return f"{_POSE} {_DERIVATIVES}".split() if derivatives else _POSE.split()


def frame_times(scene: Scene, fps: float) -> Iterator[Array]:
    """In blocks: the scene's start, each frame n / fps after it, and the scene's end."""
    frames = frames_within(scene.start, scene.stop, fps)

    def block(first: int) -> Array:
        part = frames[first : first + BLOCK]
        start = [scene.start] if first == 0 else []
        end = [scene.stop] if first + BLOCK >= len(frames) and scene.duration > 0 else []
        return np.concatenate([start, np.arange(part.start, part.stop) / fps, end])

    return map(block, range(0, max(len(frames), 1), BLOCK))


def sampled(scene: Scene, name: str, times: Array, derivatives: bool) -> Array:
    """A row for each time, with the columns of `header`, in the world.

    A recording has its own poses, and the derivatives of its estimate.
    """
    smooth = rates_scene(scene, name) if derivatives else scene
    rates = smooth.motion(name, times, order=2 if derivatives else 0)
    poses = rates if smooth is scene else scene.motion(name, times, order=0)
    columns = poses.linear[0], poses.angular[0], *rates.linear[1:], *rates.angular[1:]
    return np.column_stack([times, *columns])


def euler_degrees(q: Array, order: str, before: Array | None = None) -> Array:
    """The columns rx, ry and rz, which never jump. They go on from the row `before`, if any."""
    axes, angles = euler.axes(order), euler.continuous_euler(q, order)
    if before is not None:
        angles = euler.continuing(angles, np.radians(before[axes]), order)
    return np.degrees(angles[:, np.argsort(axes)])


def rates_scene(scene: Scene, name: str, turning: bool = True) -> Scene:
    """The scene to take an object's derivatives from, or without `turning` its position's."""
    from ...denoising.recordings import estimated  # Slow to import, and reading needs none of it.

    return estimated(scene, name, turning)


def estimate_notes(scene: Scene, names: Iterable[str]) -> list[str]:
    """A note if the derivatives of some of these objects are those of an estimate."""
    from ...denoising.recordings import recordings_behind

    if not any(recordings_behind(scene, name) for name in names):
        return []
    return ["The derivatives of a recording are those of its estimate, which `smooth` writes."]


def lines(
    table: Array, separator: str = ",", stamps: Sequence[Any] | None = None, header: str = ""
) -> bytes:
    """A table as lines of text, after any `header`.

    Integers or decimals in `stamps` replace the first column. NaN is an empty cell.
    """
    written = [header.encode()]
    for first in range(0, len(table), _LINES):
        stop_if_cancelled()
        block = table[first : first + _LINES] + 0.0  # No negative zeros.
        if stamps is not None:
            block = block.astype(object)
            block[:, 0] = stamps[first : first + _LINES]
        # A JSON encoder writes the shortest exact digits many times faster than Python does.
        text = _ENCODER.encode_lines(block.tolist())
        written.append(text.translate(bytes.maketrans(b",", separator.encode()), b"[]null"))
    return b"".join(written)  # Unlike a growing buffer, this lets other threads run.
