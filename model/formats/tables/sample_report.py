"""The report on an export of samples: what was turned, what is lost, and how far it is off."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...analysis.difference import differences
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...scene.authored import UpAxis
from ...scene.channels import Channel
from ...scene.objects import SceneObject
from ..exchange import ReadOptions, Routine, Source, Target
from ..export_report import POSE, loss_notes, other_errors_text, pose_error_text, worst_pose_error
from ..text import counted
from .sampled_motion import SAME_TIME, SampledMotion


def report_samples(
    target: Target,
    motions: list[SampledMotion],
    data: bytes,
    read: Callable[[Source], Scene],
    options: ReadOptions,
    held: tuple[Channel, ...] = POSE,
) -> None:
    """Read the bytes back, and note what is lost and how far the `held` channels are off."""
    scene, notes = target.scene, target.notes
    notes.extend(loss_notes(scene, {each.name: held for each in motions}))
    for motion, read_back in zip(motions, read(Source(data, target.path, options)), strict=True):
        if motion.turns_world:
            turn = f"{scene.up.upper()} up to {str(motion.up).upper()} up"
            notes.append(f"Turned the world from {turn}, as the format has it.")
        if motion.turns_camera:
            axis = str(motion.looks).upper()
            notes.append(f"Turned the camera's own axes, as the format's look along {axis}.")
        notes.append(Routine(_accuracy_text(motion, motion.restored(read_back), held)))


def note_up_axis(target: Target, usual: UpAxis) -> None:
    """Say so if a format that cannot state its up axis is given an unusual one."""
    if target.scene.up != usual:
        up = target.scene.up.upper()
        target.notes.append(f"The axes are the scene's, with {up} up; the file cannot say so.")


def _accuracy_text(motion: SampledMotion, played: SceneObject, held: tuple[Channel, ...]) -> str:
    scene, times = motion.scene, motion.times
    if played.position is None or len(played.position) != len(times):
        raise WeldlineError("some keys are too close in time for this format; give a frame rate")
    compare = partial(differences, scene, Scene((played,)), [motion.name])
    rate, frames = "its own stamps", times
    if motion.fps is not None:
        # A last frame that comes late is not at any time of the scene.
        rate, frames = (
            f"{motion.fps:g} fps",
            times[np.abs(times - played.position.times) < SAME_TIME],
        )
    on_frames = pose_error_text(*worst_pose_error(compare(channels=POSE, times=frames)))
    text = (
        f"Wrote {counted(len(times), 'frame')} of {motion.name!r} at {rate}. "
        f"Read back, the worst error is {on_frames}"
    )
    if len(times) == 1:
        return text + "."
    found = compare(channels=held, span=(times[0], min(times[-1], scene.stop)))
    between = pose_error_text(*worst_pose_error(found))
    return f"{text} on the frames, and {between} between them.{other_errors_text(found)}"
