"""What every format of samples does on export: choose the times, turn the axes, read it back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

import numpy as np

from ...analysis.difference import differences
from ...arrays import Array
from ...curves.modes import Mode
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...evaluation.stamps import origin_of
from ...rotation import quaternion
from ...scene.authored import UpAxis
from ...scene.capacity import MOST_ROWS
from ...scene.frames import frames_between, frames_within
from ...scene.lens import Looks
from ...scene.objects import Channel, SceneObject, TrackId
from ..exchange import ReadOptions, Routine, Source, Target
from ..played_back import (
    delayed,
    loss_notes,
    other_errors_text,
    pose_error_text,
    turned,
    worst_pose_error,
)
from ..text import counted
from .poses import is_dense, usual_step
from .rows import frame_times

_HALF_TURN_ABOUT_X = (0.0, 1.0, 0.0, 0.0)
_SAME_STAMP = 1e-6  # seconds
_POSE: tuple[Channel, ...] = ("position", "rotation")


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
        return own.traits.has_lens and self.looks not in (None, own.lens.looks)

    @property
    def _turn(self) -> Array:
        wanted = Scene(up=self.up or self.scene.up).up_vector
        return quaternion.aligning(self.scene.up_vector, wanted)

    def restored(self, read_back: SceneObject) -> Scene:
        """The object that a file plays, with the scene's name, clock and axes again."""
        assert read_back.position is not None and read_back.rotation is not None
        obj = replace(read_back, name=self.name)
        if self.turns_camera:
            unturned = quaternion.multiply(read_back.rotation.values, _HALF_TURN_ABOUT_X)
            obj = replace(obj, rotation=replace(read_back.rotation, values=unturned))
        obj = delayed(obj, self.times[0] - read_back.position.times[0])
        return Scene((turned(obj, quaternion.conjugate(self._turn)),))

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
    """The objects that were named, or else the scene's lead."""
    if names := target.options.names:
        return [target.scene[name] for name in dict.fromkeys(names)]
    return [picked(target, lead_of(target.scene))]


def lead_of(scene: Scene) -> SceneObject:
    """The object to write when none is named."""
    if scene.lead is None:
        hidden = "every object is hidden; name one"
        raise WeldlineError(hidden if scene.objects else "the scene has no objects")
    return scene.lead


def picked(target: Target, obj: SceneObject) -> SceneObject:
    """Name the object that is written by default, if there were others to pick from."""
    if any(each.animated and each is not obj for each in target.scene.shown):
        target.notes.append(f"Of the animated objects, only {obj.name!r} is written.")
    elif len(target.scene.objects) > 1:
        target.notes.append(Routine(f"Of the objects, only {obj.name!r} is written."))
    return obj


def only_one(target: Target) -> SceneObject:
    first, *others = chosen(target)
    if others:
        raise WeldlineError(f"this format holds one object, not {len(others) + 1}")
    return first


def take_of(target: Target, own: SceneObject) -> Take:
    """For a format with stamps: a recording's own, or else the frames and the scene's two ends."""
    scene, fps = target.scene, target.options.fps
    if fps is None and (stamps := own_stamps(scene, own)) is not None:
        if stamps[-1] > scene.stop:
            stamps = np.append(stamps[stamps < scene.stop - _SAME_STAMP], scene.stop)
        return Take(scene, own.name, stamps, None)
    fps = scene.fps if fps is None else fps
    check_count(len(frames_between(scene.start, scene.stop, fps)))
    return Take(scene, own.name, np.concatenate(list(frame_times(scene, fps))), fps)


def even_take(scene: Scene, own: SceneObject, fps: float, most: int = MOST_ROWS) -> Take:
    """For a format with no stamps: evenly spaced frames, of which the last has the end pose.

    If the scene ends between two frames, that pose comes a little late.
    """
    count = len(frames_within(0.0, scene.duration, fps)) + 1 + (scene.duration > 0)
    check_count(count, most)
    times = scene.start + np.arange(count) / fps
    # To cut a loop's last step short would be to brake harder than its limits allow.
    if not (own.limits.given and loops(scene, own.name)):
        times[-1] = scene.stop
    return Take(scene, own.name, times, fps)


def loops(scene: Scene, name: str) -> bool:
    """Whether an object, or anything that carries it, has a looping track."""
    return any(loop for each in scene.played(name).lineage for _, loop in each.timelines)


def check_count(frames: int, most: int = MOST_ROWS) -> None:
    if frames > most:
        raise WeldlineError(f"{frames:,} frames are over the limit of {most:,}; lower the rate")


def own_stamps(scene: Scene, own: SceneObject) -> Array | None:
    """The key times of a recording, which frames would only blur."""
    tracks = [track for track in (own.position, own.rotation) if track and len(track) > 1]
    layered = scene.played(own.name).layered
    if not tracks or layered or scene.played(own.name).carried:
        return None
    if any(track.loop or not np.array_equal(track.times, tracks[0].times) for track in tracks):
        return None
    times = tracks[0].times
    linear = all((track.modes == Mode.LINEAR).all() for track in tracks)
    # Keys as close as the frames are a recording still, once it has been smoothed.
    signs = usual_step(times) * scene.fps < 1.5, bool(scene.time_origin) or is_dense(times)
    recorded = any(signs) if linear else all(signs)
    return times if recorded and times[0] <= scene.stop else None


def report(
    target: Target,
    takes: list[Take],
    data: bytes,
    read: Callable[[Source], Scene],
    options: ReadOptions,
    held: tuple[Channel, ...] = _POSE,
) -> None:
    """Read the bytes back, and say what is lost and how far the `held` channels are off."""
    scene, back = target.scene, read(Source(data, target.path, options))
    target.notes.extend(loss_notes(scene, {take.name: held for take in takes}))
    for take, own in zip(takes, back, strict=True):
        if take.turns_world:
            turn = f"{take.scene.up.upper()} up to {str(take.up).upper()} up"
            target.notes.append(f"Turned the world from {turn}, as the format has it.")
        if take.turns_camera:
            axis = str(take.looks).upper()
            target.notes.append(f"Turned the camera's own axes, as the format's look along {axis}.")
        if len(own.position or ()) != len(take.times):
            raise WeldlineError(
                "some keys are too close in time for this format; give a frame rate"
            )
        target.notes.append(Routine(_accuracy(take, take.restored(own), held)))


def _accuracy(take: Take, played: Scene, held: tuple[Channel, ...]) -> str:
    scene, count = take.scene, len(take.times)
    compare = partial(differences, scene, played, [take.name])
    frames = take.times
    if take.fps is not None:
        # A last frame that comes late is not at any time of the scene.
        frames = frames[
            np.abs(frames - played.track(TrackId(take.name, "position")).times) < _SAME_STAMP
        ]
    on_frames = worst_pose_error(compare(channels=_POSE, times=frames))
    rate = "its own stamps" if take.fps is None else f"{take.fps:g} fps"
    text = (
        f"Wrote {counted(count, 'frame')} of {take.name!r} at {rate}. "
        f"Read back, the worst error is {pose_error_text(*on_frames)}"
    )
    if count == 1:
        return text + "."
    found = compare(channels=held, span=(take.times[0], min(take.times[-1], scene.stop)))
    between = pose_error_text(*worst_pose_error(found))
    return f"{text} on the frames, and {between} between them.{other_errors_text(found)}"


def remark_on_up(target: Target, usual: UpAxis) -> None:
    """For formats that any world may borrow."""
    if target.scene.up != usual:
        up = target.scene.up.upper()
        target.notes.append(f"The axes are the scene's, with {up} up; the file cannot say so.")
