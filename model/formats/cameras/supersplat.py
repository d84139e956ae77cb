"""The settings.json of SuperSplat's viewer, whose first animation track is a camera's move.

A key is a position and a target, so the camera cannot roll. The viewer's world is the scan's turned
half round about Z, and its field of view lies across the longer side of the picture.
"""

from typing import Annotated, Any

import msgspec
import numpy as np

from ...arrays import LARGEST, Array, lengths, unit
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...scene.authored import check_rate
from ...scene.capacity import MOST_CAMERA_FRAMES, check_size
from ...scene.lens import Lens
from ...scene.objects import Rest
from ..exchange import Source, Target
from ..json_text import top_fields
from ..tables.poses import Poses, continuous, input_fps
from ..tables.sampled_motion import is_looping
from .camera_move import CameraMove
from .camera_path import camera_along, from_json
from .scan_space import with_space

_TO_VIEWER, _HALF_TURN_ABOUT_Z = np.array([-1.0, -1.0, 1.0]), (0.0, 0.0, 0.0, 1.0)
_UP = (0.0, -1.0, 0.0)  # the viewer's, in the scan's axes
_NOTICEABLE_ROLL = np.radians(0.05)
_MOST_PUBLISHED_KEYS = 1000  # the limit of SuperSplat's site; its viewer has none
# The viewer refuses a file without these. They leave the picture as it is.
_EFFECTS: dict[str, dict[str, Any]] = {
    "sharpness": {"amount": 0},
    "bloom": {"intensity": 0.1, "blurLevel": 2},
    "grading": {"brightness": 1, "contrast": 1, "saturation": 1, "tint": [1, 1, 1]},
    "vignette": {"intensity": 0.5, "inner": 0.3, "outer": 0.75, "curvature": 1},
    "fringing": {"intensity": 0.5},
}
Number = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]


class Values(msgspec.Struct):
    """The keys' values, each list flat."""

    position: list[Number]
    target: list[Number]
    fov: list[Number] = []


class Keyframes(msgspec.Struct):
    """The keys. Their times are frames, or seconds if the track has no rate."""

    times: list[Number]
    values: Values


class Track(msgspec.Struct, rename="camel"):
    """One animation."""

    duration: Annotated[float, msgspec.Meta(ge=0, le=LARGEST)]
    keyframes: Keyframes
    frame_rate: float | None = None
    loop_mode: str = "none"
    interpolation: str = "spline"
    smoothness: Annotated[float, msgspec.Meta(ge=0, le=10)] = 1.0


class File(msgspec.Struct, rename="camel"):
    """The fields of the settings that are read."""

    anim_tracks: list[Track]


def recognises(source: Source) -> bool:
    """Whether a JSON file has animation tracks."""
    return "animTracks" in source.parsed_once(top_fields)


def read(source: Source, lens: Lens | None = None) -> Scene:
    """A camera with a key for each frame, in the scan's own coordinates."""
    if not (tracks := from_json(source.data, File).anim_tracks):
        raise WeldlineError("its animTracks are empty, so it has no camera move")
    track, lens = tracks[0], lens or Lens()
    check_rate(fps := track.frame_rate or input_fps(source.options))
    check_size(last := round(track.duration * fps), MOST_CAMERA_FRAMES, "frames")
    frames = np.arange(last + 1)
    values = _played(track, frames / fps)
    positions, ahead = values[:, :3] * _TO_VIEWER, (values[:, 3:6] - values[:, :3]) * _TO_VIEWER
    if not lengths(ahead).all():
        raise WeldlineError(f"frame {lengths(ahead).argmin()}: the camera is at its own target")
    path = Poses(frames, frames / fps, positions, continuous(_level(ahead)))
    angles = np.radians(values[:, 6].clip(0.01, 179.99))
    views = 2 * np.arctan(np.tan(angles / 2) / max(lens.aspect, 1))
    camera = camera_along(path, views, lens, source.options.is_recording(), "frame {}".format)
    return Scene((camera,), up=source.options.up or "-y", fps=fps)


def _level(ahead: Array) -> Array:
    """The rotations that look along these directions with no roll, even straight down."""
    return quaternion.looking(unit(ahead) + (0, 0, 1e-12), _UP)


def _played(track: Track, times: Array) -> Array:
    """Position, target and field of view, by Hermite curves with slopes between neighbours."""
    keys, values = np.array(track.keyframes.times) / (track.frame_rate or 1), track.keyframes.values
    fields = values.fov or [60.0] * len(keys)
    if not 0 < 3 * len(keys) == len(values.position) == len(values.target) == 3 * len(fields):
        raise WeldlineError("its keyframes need a position, a target and a fov for each time")
    if not (np.diff(keys) > 1e-9).all():
        raise WeldlineError("the times of its keyframes must rise")
    rows = np.column_stack([*np.reshape([values.position, values.target], (2, -1, 3)), fields])
    if track.loop_mode == "repeat":
        # A last key at the very end gets one more second to return to the first.
        lap = track.duration if track.duration > np.ptp(keys) + 1e-9 else np.ptp(keys) + 1
        keys, rows = np.concatenate([keys - lap, keys, keys + lap]), np.tile(rows, (3, 1))
    if len(keys) == 1 or track.interpolation == "step":
        return rows[(keys.searchsorted(times + 1e-9) - 1).clip(0)]
    before, after = ((np.arange(len(keys)) + step).clip(0, len(keys) - 1) for step in (-1, 1))
    slopes = track.smoothness * (rows[after] - rows[before]) / (keys[after] - keys[before])[:, None]
    at = (keys.searchsorted(times, "right") - 1).clip(0, len(keys) - 2)
    step = np.diff(keys)[at, None]
    u = ((times - keys[at])[:, None] / step).clip(0, 1)
    tangents = step * u * (1 - u) * ((1 - u) * slopes[at] - u * slopes[at + 1])
    return rows[at] + u * u * (3 - 2 * u) * (rows[at + 1] - rows[at]) + tangents


def write(target: Target) -> bytes:
    """A key for each frame, so that the viewer's own spline has no room to stray."""
    if target.space is None:
        # With no scan to keep to, the scene's up axis becomes the viewer's.
        upright = quaternion.aligning((0, 1, 0), target.scene.up_vector)
        turn = quaternion.multiply(upright, _HALF_TURN_ABOUT_Z)
        target = with_space(target, None, Rest(rotation=tuple(turn)))
    move = CameraMove.of(target, "SuperSplat", ["perspective"])
    positions, rotations = move.motion.poses()
    ahead = quaternion.rotate(rotations, (0, 0, -1))
    roll = quaternion.angle_between(rotations, _level(ahead)).max()
    if roll > _NOTICEABLE_ROLL:
        target.notes.append(
            f"SuperSplat keeps the scan's -Y up, so up to {np.degrees(roll):.3g}° of roll is lost."
        )
    lens = Lens(*move.size)
    fields = np.degrees(
        2 * np.arctan(max(lens.aspect, 1) * move.size[1] / move.focal_lengths() / 2)
    )
    # The viewer orbits about the target when it is paused, and a scan lies round its origin.
    targets = positions + ahead * max(float(np.median(lengths(positions))), 1.0)
    rows = np.column_stack([positions * _TO_VIEWER, targets * _TO_VIEWER, fields]) + 0.0
    duration = (len(rows) - 1) / move.fps
    closes = len(rows) > 2 and np.allclose(rows[0], rows[-1], rtol=0, atol=1e-7)
    loops = closes and is_looping(target.scene, move.motion.name)
    if len(rows := rows[:-1] if loops else rows) > _MOST_PUBLISHED_KEYS:
        target.notes.append(
            f"SuperSplat's viewer plays all {len(rows):,} keys, but its site takes at most"
            f" {_MOST_PUBLISHED_KEYS:,}. A lower frame rate gives fewer."
        )
    if not duration:  # A still view is held for one frame.
        data = _encoded(rows, 1 / move.fps, move.fps, False)
    else:
        data = _encoded(rows, duration, move.fps, loops)
        move.report(target, data, lambda source: read(source, lens))
    return data


def _encoded(rows: Array, duration: float, fps: float, loops: bool) -> bytes:
    parts = {"position": rows[:, :3], "target": rows[:, 3:6], "fov": rows[:, 6]}
    track: dict[str, Any] = {
        "name": "Weldline",
        "duration": float(duration),
        "frameRate": float(fps),
        "loopMode": "repeat" if loops else "none",
        "interpolation": "spline",
        "smoothness": 1,
        "keyframes": {
            "times": list(range(len(rows))),
            "values": {name: values.ravel().tolist() for name, values in parts.items()},
        },
    }
    settings = {
        "version": 2,
        "tonemapping": "none",
        "highPrecisionRendering": False,
        "background": {"color": [0, 0, 0]},
        "postEffectSettings": {name: {"enabled": False} | each for name, each in _EFFECTS.items()},
        "animTracks": [track],
        "cameras": [{"initial": {name: values[0].tolist() for name, values in parts.items()}}],
        "annotations": [],
        "startMode": "animTrack",
    }
    return msgspec.json.format(msgspec.json.encode(settings), indent=1) + b"\n"
