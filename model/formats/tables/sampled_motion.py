"""An object's motion as rows of poses in a format's axes, and the report on their export."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial

import numpy as np

from ...analysis.channel_motion import POSE_CHANNELS
from ...analysis.difference import differences
from ...arrays import Array, Flags
from ...curves.modes import Mode
from ...errors import WeldlineError
from ...evaluation.sampling import Sampler
from ...evaluation.scene import Scene
from ...evaluation.stamps import origin_of
from ...rotation import quaternion
from ...scene.authored import UpAxis
from ...scene.capacity import MOST_ROWS
from ...scene.channels import Channel
from ...scene.cuts import ON_CUT
from ...scene.frames import frames_between, frames_within
from ...scene.lens import Looks
from ...scene.objects import SceneObject
from ..exchange import ReadOptions, Routine, Source, Target
from ..export_report import (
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
from .time_list import time_list

SAME_TIME = 1e-6  # seconds; rows any closer would only repeat one another
_HALF_TURN_ABOUT_X = (0.0, 1.0, 0.0, 0.0)


@dataclass(frozen=True)
class SampledMotion:
    """One object's motion as a file is to hold it."""

    scene: Scene
    name: str
    times: Array
    fps: float | None  # None for a recording's own times, or for times that were given
    up: UpAxis | None = None  # if the format fixes it
    looks: Looks | None = None  # if the format holds a camera
    space: str | None = None  # the object in whose own space the poses are, if not in the world

    def poses(self, times: Array | None = None) -> tuple[Array, Array]:
        """Positions and quaternions in the format's axes, for the rows or for other times."""
        times = self.times if times is None else times
        positions, rotations = self._keys_at(times) or self.scene.pose(self.name, times)
        if self.space is not None:
            space = Sampler(times, 0).transform(self.scene.played(self.space))
            positions = (np.linalg.pinv(space.matrix) @ (positions - space.origin)[..., None])[
                ..., 0
            ]
            (rotations,) = space.relative([rotations])
        if self.turns_world:
            positions = self.in_file_axes(positions)
            rotations = quaternion.multiply(self._world_turn, rotations)
        if self.turns_camera:
            rotations = quaternion.multiply(rotations, _HALF_TURN_ABOUT_X)
        return positions, rotations

    def _keys_at(self, times: Array) -> tuple[Array, Array] | None:
        """A recording's own rows, if these are its stamps. They keep every digit that they have."""
        played = self.scene.played(self.name)
        path, spin = played.authored.position, played.authored.rotation
        if played.layered or played.parent or any(played.authored.pivot) or not (path and spin):
            return None
        if any(track.loop or not np.array_equal(track.times, times) for track in (path, spin)):
            return None
        return path.values, spin.played_values

    def in_file_axes(self, vectors: Array) -> Array:
        """Vectors of the scene's world, turned to the format's up axis."""
        # Rounded, the matrix only swaps axes, and every digit survives.
        return vectors @ quaternion.to_matrix(self._world_turn).round().T

    @property
    def turns_world(self) -> bool:
        """Whether the format has another up axis than the scene."""
        return self.up not in (None, self.scene.up)

    @property
    def turns_camera(self) -> bool:
        """Whether the object is a camera that looks the other way from the format's cameras."""
        obj = self.scene[self.name]
        return obj.traits.has_lens and self.looks not in (None, obj.lens.looks)

    @property
    def _world_turn(self) -> Array:
        wanted = Scene(up=self.up or self.scene.up).up_vector
        return quaternion.aligning(self.scene.up_vector, wanted)

    def restored(self, read_back: SceneObject) -> SceneObject:
        """The object that was read from the file, with the scene's name, clock and axes again."""
        assert read_back.position is not None and read_back.rotation is not None
        obj = replace(read_back, name=self.name, parent=self.space)
        if self.turns_camera:
            unturned = quaternion.multiply(read_back.rotation.values, _HALF_TURN_ABOUT_X)
            obj = replace(obj, rotation=replace(read_back.rotation, values=unturned))
        obj = delayed(obj, self.times[0] - read_back.position.times[0])
        return turned(obj, quaternion.conjugate(self._world_turn))

    def nanoseconds(self) -> list[int]:
        """The rows' times on the clock that the scene was recorded by."""
        origin = round(origin_of(self.scene).scaleb(9))
        return [origin + int(each) for each in np.rint(self.times * 1e9)]

    def stamps(self) -> list[Decimal] | None:
        """Those times in seconds, with the fewest digits that hold them, if there is a clock."""
        if not self.scene.time_origin:
            return None
        counts = np.array(self.nanoseconds(), object)
        zeros = next(power for power in range(9, -1, -1) if not (counts % 10**power).any())
        return (counts // 10**zeros * Decimal(1).scaleb(zeros - 9)).tolist()


def with_stamps(target: Target, obj: SceneObject) -> SampledMotion:
    """Rows for a format with stamps: those given, a recording's own, or the frames and the ends."""
    scene, fps = target.scene, target.options.fps
    if (given := target.options.times) is not None:
        if fps is not None:
            raise WeldlineError("give either a frame rate or times, not both")
        notes: list[str] = []
        times = time_list(scene, given, notes).times
        target.notes.extend(each for each in notes if each not in target.notes)
        return SampledMotion(scene, obj.name, times, None)
    if fps is None and (recorded := recorded_times(scene, obj)) is not None:
        times = recorded
        if times[-1] > scene.stop:
            times = np.append(times[times < scene.stop - SAME_TIME], scene.stop)
        if times[0] < scene.start:
            times = np.append(scene.start, times[times > scene.start + SAME_TIME])
        return SampledMotion(scene, obj.name, times, None)
    fps = scene.fps if fps is None else fps
    check_frame_count(len(frames_between(scene.start, scene.stop, fps)))
    return SampledMotion(scene, obj.name, np.concatenate(list(frame_times(scene, fps))), fps)


def evenly_spaced(
    scene: Scene, obj: SceneObject, fps: float, most: int = MOST_ROWS
) -> SampledMotion:
    """Rows for a format with no stamps, of which the last has the end pose.

    If the scene ends between two frames, that pose comes a little late.
    """
    count = len(frames_within(0.0, scene.duration, fps)) + (2 if scene.duration > 0 else 1)
    check_frame_count(count, most)
    times = scene.start + np.arange(count) / fps
    # To cut a loop's last step short would be to brake harder than its limits allow.
    if not (obj.limits.given and is_looping(scene, obj.name)):
        times[-1] = scene.stop
    return SampledMotion(scene, obj.name, times, fps)


def is_looping(scene: Scene, name: str) -> bool:
    """Whether an object, or anything that carries it, has a looping track."""
    return any(loop for _, loop in scene.played(name).world_timelines)


def check_frame_count(frames: int, most: int = MOST_ROWS) -> None:
    """Refuse to write more rows than could be read again."""
    if frames > most:
        raise WeldlineError(f"{frames:,} frames are over the limit of {most:,}; lower the rate")


def recorded_times(scene: Scene, obj: SceneObject) -> Array | None:
    """The stamps of an object that is a recording or was made from one, which frames would blur."""
    tracks = [track for track in (obj.position, obj.rotation) if track and len(track) > 1]
    played = scene.played(obj.name)
    if not tracks or played.layered or played.carried:
        return None
    # Once the keys at the first and last stamp have moved, it is off the recording's clock.
    stamps = obj.stamps.times if obj.stamps else np.array([np.nan])
    remembered = any(np.isin(stamps[[0, -1]], track.times).all() for track in tracks)
    times = stamps if remembered else tracks[0].times
    alike = remembered or all(np.array_equal(track.times, times) for track in tracks)
    if not alike or any(track.loop for track in tracks):
        return None
    signs = usual_step(times) * scene.fps < 1.5, bool(scene.time_origin) or is_dense(times)
    # Stamps or straight lines need only one sign of a recording. Curved keys must show both.
    linear = all((track.modes == Mode.LINEAR).all() for track in tracks)
    recorded = any(signs) if linear or remembered else all(signs)
    return times if recorded and times[0] <= scene.stop else None


def report_samples(
    target: Target,
    motions: list[SampledMotion],
    data: bytes,
    read: Callable[[Source], Scene],
    options: ReadOptions,
    held: tuple[Channel, ...] = POSE_CHANNELS,
) -> None:
    """Read the bytes back, and note what is lost and how far the `held` channels are off."""
    scene, notes = target.scene, target.notes
    stamps = "its own stamps" if target.options.times is None else "the given times"
    notes.extend(loss_notes(scene, {each.name: held for each in motions}))
    for motion, read_back in zip(motions, read(Source(data, target.path, options)), strict=True):
        if motion.turns_world:
            turn = f"{scene.up.upper()} up to {str(motion.up).upper()} up"
            notes.append(f"Turned the world from {turn}, as the format has it.")
        if motion.turns_camera:
            axis = str(motion.looks).upper()
            notes.append(f"Turned the camera's own axes, as the format's look along {axis}.")
        cuts = [each.time for each in scene.cuts if target.options.cuts]
        text = _accuracy_text(motion, motion.restored(read_back), held, cuts, stamps)
        notes.append(Routine(text))


def note_up_axis(target: Target, usual: UpAxis) -> None:
    """Say so if a format that cannot state its up axis is given an unusual one."""
    if target.scene.up != usual:
        up = target.scene.up.upper()
        target.notes.append(f"The axes are the scene's, with {up} up; the file cannot say so.")


def _accuracy_text(
    motion: SampledMotion,
    played: SceneObject,
    held: tuple[Channel, ...],
    cuts: list[float],
    stamps: str,
) -> str:
    scene, times = motion.scene, motion.times
    if played.position is None or len(played.position) != len(times):
        raise WeldlineError("some keys are too close in time for this format; give a frame rate")
    carriers = scene.only([motion.space]).objects if motion.space else ()
    written = Scene((*(each for each in carriers if each.name != played.name), played), up=scene.up)
    compare = partial(differences, scene, written, [motion.name])
    rate, frames = stamps, times
    if motion.fps is not None:
        # A last frame that comes late is not at any time of the scene.
        rate, frames = (
            f"{motion.fps:g} fps",
            times[np.abs(times - played.position.times) < SAME_TIME],
        )
    on_frames = pose_error_text(*worst_pose_error(compare(channels=POSE_CHANNELS, times=frames)))
    text = (
        f"Wrote {counted(len(times), 'frame')} of {motion.name!r} at {rate}. "
        f"Read back, the worst error is {on_frames}"
    )
    if len(times) == 1:
        return text + "."
    # Nothing lies between the two frames on either side of a cut.
    cut_rows = times.searchsorted(np.array(cuts) - ON_CUT)

    def across_a_cut(_: str, moments: Array) -> Flags:
        return np.isin(times.searchsorted(moments), cut_rows)

    span = times[0], min(times[-1], scene.stop)
    found = compare(channels=held, span=span, skipped=across_a_cut if cuts else None)
    between = pose_error_text(*worst_pose_error(found))
    return f"{text} on the frames, and {between} between them.{other_errors_text(found)}"
