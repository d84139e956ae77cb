"""Poses as rows of text, with every digit. `weldline sample` and the writers share this."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import numpy as np

from ...arrays import Array
from ...curves.blocks import BLOCK
from ...evaluation.scene import Scene
from ...scene.frames import frames_within

_POSE = "t x y z qw qx qy qz"
_DERIVATIVES = "vx vy vz ax ay az wx wy wz alphax alphay alphaz"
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
    """A row for each time, with the columns of `header`, in the world."""
    motion = scene.motion(name, times, order=2 if derivatives else 0)
    linear, angular = motion.linear, motion.angular
    return np.column_stack([times, linear[0], angular[0], *linear[1:], *angular[1:]])


def lines(table: Array, separator: str = ",", stamps: Sequence[Any] | None = None) -> bytes:
    """A table as lines of text. Integers or decimals in `stamps` replace the first column."""
    parts = []
    for first in range(0, len(table), BLOCK):
        block = table[first : first + BLOCK] + 0.0  # No negative zeros.
        if stamps is not None:
            block = block.astype(object)
            block[:, 0] = stamps[first : first + BLOCK]
        # A JSON encoder writes the shortest exact digits many times faster than Python does.
        text = _ENCODER.encode_lines(block.tolist())
        parts.append(text.translate(bytes.maketrans(b",", separator.encode()), b"[]"))
    return b"".join(parts)
