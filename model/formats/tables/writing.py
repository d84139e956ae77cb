"""What every format of samples does on export: choose the times, turn the axes, read it back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from math import degrees
from typing import Any

import numpy as np

from ...arrays import Array, lengths
from ...curves.blocks import blocks
from ...curves.modes import Mode
from ...curves.patch import REACH
from ...errors import WeldlineError
from ...rotation import quaternion
from ...scene.capacity import MOST_ROWS
from ...scene.clock import origin_of
from ...scene.frames import frames_between
from ...scene.lens import Looks
from ...scene.objects import SceneObject
from ...scene.scene import Scene, UpAxis
from ..exchange import ReadOptions, Routine, Source, Target
from ..text import counted
from .poses import is_dense, usual_step

_HALF_TURN_ABOUT_X = (0.0, 1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Take:
    """One object's motion as a file is to hold it."""

    scene: Scene
    name: str
    times: Array
    fps: float | None  # None at the object's own stamps
    up: UpAxis | None = None  # if the format fixes it
    looks: Looks | None = None  # if the format holds a camera

    def at(self, times: Array) -> tuple[Array, Array]:
        positions, rotations = self.scene.pose(self.name, times)
        if self.turns_world:
            positions, rotations = (
                self.turned(positions),
                quaternion.multiply(self._turn, rotations),
            )
        if self.turns_camera:
            rotations = quaternion.multiply(rotations, _HALF_TURN_ABOUT_X)
        return positions, rotations

    @cached_property
    def poses(self) -> tuple[Array, Array]:
        return self.at(self.times)

    def turned(self, vectors: Array) -> Array:
        # Rounded, the matrix only swaps axes, and every digit survives.
        return vectors @ quaternion.to_matrix(self._turn).round().T

    @property
    def turns_world(self) -> bool:
        return self.up not in (None, self.scene.up)

    @property
    def turns_camera(self) -> bool:
        own = self.scene[self.name]
        return own.kind == "camera" and self.looks not in (None, own.lens.looks)

    @property
    def _turn(self) -> Array:
        wanted = Scene(up=self.up or self.scene.up).up_vector
        return quaternion.aligning(self.scene.up_vector, wanted)

    def nanoseconds(self) -> list[int]:
        """On the clock that the scene was recorded by."""
        origin = round(origin_of(self.scene).scaleb(9))
        return list(map(origin.__add__, map(int, np.rint(self.times * 1e9).tolist())))

    def stamps(self) -> list[Decimal] | None:
        """Seconds on that clock, in the fewest digits that hold them all. None if it has none."""
        if not self.scene.time_origin:
            return None
        counts = np.array(self.nanoseconds(), object)
        spare = next(power for power in range(9, -1, -1) if not (counts % 10**power).any())
        return (counts // 10**spare * Decimal(1).scaleb(spare - 9)).tolist()


def chosen(target: Target) -> list[SceneObject]:
    scene, names = target.scene, target.options.names
    if scene.lead is None:
        raise WeldlineError("the scene has no objects")
    if names:
        return [scene[name] for name in dict.fromkeys(names)]
    if sum(each.animated for each in scene) > 1:
        target.notes.append(f"Of the animated objects, only {scene.lead.name!r} is written.")
    return [scene.lead]


def only_one(target: Target) -> SceneObject:
    first, *others = chosen(target)
    if others:
        raise WeldlineError(f"this format holds one object, not {len(others) + 1}")
    return first


def take_of(target: Target, own: SceneObject, usual_fps: float | None = None) -> Take:
    scene, fps = target.scene, target.options.fps
    if fps is None and (stamps := _own_stamps(scene, own)) is not None:
        return Take(scene, own.name, stamps, None)
    fps = (usual_fps or scene.fps) if fps is None else fps
    frames = frames_between(scene.start, scene.stop, fps)
    check_count(len(frames))
    return Take(scene, own.name, np.arange(frames.start, frames.stop) / fps, fps)


def check_count(frames: int, most: int = MOST_ROWS) -> None:
    if frames > most:
        raise WeldlineError(f"{frames:,} frames are over the limit of {most:,}; lower the rate")


def _own_stamps(scene: Scene, own: SceneObject) -> Array | None:
    """The key times of a recording, which frames would only blur."""
    tracks = [track for track in (own.position, own.rotation) if track and len(track) > 1]
    layered = scene.played(own.name) is not scene[own.name]
    if not tracks or layered or any(each.animated for each in scene.lineage(own.parent)):
        return None
    if any(track.loop or not np.array_equal(track.times, tracks[0].times) for track in tracks):
        return None
    times = tracks[0].times
    linear = all((track.modes == Mode.LINEAR).all() for track in tracks)
    # Keys as close as the frames are a recording still, once it has been smoothed.
    signs = usual_step(times) * scene.fps < 1.5, bool(scene.time_origin) or is_dense(times)
    recorded = any(signs) if linear else all(signs)
    return times[times <= max(scene.stop, times[0])] if recorded else None


def report(
    target: Target,
    takes: list[Take],
    data: bytes,
    read: Callable[[Source], Scene],
    options: ReadOptions,
) -> None:
    """Read the bytes back, and say how far they are from the scene."""
    back = read(Source(data, target.path, options))
    for take, own in zip(takes, back, strict=True):
        if take.turns_world:
            turn = f"{take.scene.up.upper()} up to {str(take.up).upper()} up"
            target.notes.append(f"Turned the world from {turn}, as the format has it.")
        if take.turns_camera:
            axis = str(take.looks).upper()
            target.notes.append(f"Turned the camera's own axes, as the format's look along {axis}.")
        assert own.position is not None
        keys = own.position.times
        if len(keys) != len(take.times):
            raise WeldlineError(
                "some keys are too close in time for this format; give a frame rate"
            )
        rate = "its own stamps" if take.fps is None else f"{take.fps:g} fps"
        errors = np.max([_errors(take, own, rows) for rows in blocks(len(keys))], axis=0)
        sentence = (
            f"Wrote {counted(len(keys), 'frame')} of {take.name!r} at {rate}. "
            f"Read back, the worst error is {_in_words(*errors[0])}"
        )
        if len(keys) > 1:
            sentence += f" on the frames, and {_in_words(*errors[1])} halfway between them"
        target.notes.append(Routine(sentence + "."))


def _errors(take: Take, own: SceneObject, rows: slice) -> list[tuple[float, float]]:
    """The worst distance and angle on some frames, and halfway to the next ones."""
    assert own.position is not None
    # Compiling all of a long copy at once would take a kilobyte for each frame.
    near = np.arange(max(rows.start - REACH, 0), min(rows.stop + REACH + 1, len(take.times)))
    tracks: dict[str, Any] = {
        name: track.taken(near, track.times[near], loop=False) for name, track in own.tracks.items()
    }
    part, cut = Scene((replace(own, **tracks),)), slice(rows.start, rows.stop + 1)
    frames, errors = (take.times[cut], own.position.times[cut]), []
    for wanted, stored in (frames, map(_halfway, frames)):
        a, b = take.at(wanted), part.pose(own.name, stored)
        distances, angles = lengths(a[0] - b[0]), quaternion.angle_between(a[1], b[1])
        errors.append((distances.max(initial=0), angles.max(initial=0)))
    return errors


def _halfway(times: Array) -> Array:
    return (times[:-1] + times[1:]) / 2


def _in_words(distance: float, angle: float) -> str:
    return f"{round(1000 * distance, 9):.3g} mm and {round(degrees(angle), 9):.3g}°"


def remark_on_up(target: Target, usual: UpAxis) -> None:
    """For formats that any world may borrow."""
    if target.scene.up != usual:
        up = target.scene.up.upper()
        target.notes.append(f"The axes are the scene's, with {up} up; the file cannot say so.")
