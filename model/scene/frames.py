"""Frames: frame n is at n / fps seconds."""

from math import ceil, floor

from ..errors import WeldlineError
from .authored import check_rate

MOST_FRAMES = 100_000_000
# A time this close to a frame, in frames, is on it.
_ON_FRAME = 1e-6
# A duration from a file of float32 times can miss its last frame by about this many frames.
_NEAR_FRAME = 1e-3


def frames_between(start: float, stop: float, fps: float) -> range:
    """The frames from one time to another. Both ends count when they fall on a frame."""
    check_rate(fps)
    if (stop - start) * fps > MOST_FRAMES:
        raise WeldlineError(f"{stop - start:g} s at {fps:g} fps is over {MOST_FRAMES:,} frames")
    return range(ceil(start * fps - _ON_FRAME), frame_at(stop, fps) + 1)


def frames_within(start: float, stop: float, fps: float) -> range:
    """The frames after `start` and before `stop`, less any that would nearly repeat either."""
    frames = frames_between(start, stop, fps)
    first, last = frames.start - start * fps, stop * fps - (frames.stop - 1)
    return range(frames.start + (first < _NEAR_FRAME), frames.stop - (last < _NEAR_FRAME))


def frame_at(time: float, fps: float) -> int:
    """The frame that is on show at a time."""
    return floor(time * fps + _ON_FRAME)


def timecode_rate(fps: float) -> int:
    """The frames in a second of timecode, such as 30 at 29.97 fps."""
    return max(round(fps), 1)


def timecode(time: float, fps: float) -> str:
    """The frame that is on show at a time, as non-drop-frame SMPTE timecode: HH:MM:SS:FF."""
    frame = frame_at(time, fps)
    seconds, frames = divmod(abs(frame), timecode_rate(fps))
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{'-' if frame < 0 else ''}{clock}:{frames:02}"


def snapped(time: float, fps: float) -> float:
    """The time of the nearest frame."""
    return round(time * fps) / fps


def stepped(time: float, fps: float, frames: int) -> float:
    """The time some frames away. From between two frames, the first step lands on one."""
    origin = frame_at(time, fps) if frames > 0 else ceil(time * fps - _ON_FRAME)
    return (origin + frames) / fps
