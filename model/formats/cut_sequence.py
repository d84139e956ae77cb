"""The camera cuts as one camera that jumps at each cut, for the formats that hold just one."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Array
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import knots_between
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..fitting.hermite import MOST_KEYS, Hermite
from ..rotation import quaternion, rates
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.cuts import ON_CUT, Cut
from ..scene.objects import SceneObject
from .exchange import Routine, Target
from .format import Format

SEQUENCE_NAME = "Cuts"
_TOLERANCE = 1e-8  # in metres and in radians; far below what any export reports
_CHANNELS: tuple[Channel, ...] = ("position", "rotation", "field_of_view")


def with_cuts_applied(target: Target, chosen: Format) -> Target:
    """The target with the cut sequence as its only object."""
    scene, options = target.scene, target.options
    if options.names:
        raise WeldlineError("write either the cuts or named objects, not both")
    if not chosen.one_object:
        raise WeldlineError(f"{chosen.name} holds whole scenes; the cuts are for one camera's file")
    sequence, fps = cut_sequence(scene), options.fps or chosen.usual_fps or scene.fps
    cameras = list(dict.fromkeys(camera for _, _, camera in scene.shots(scene.start, scene.stop)))
    target.notes.append(Routine(f"The camera follows the cuts: {', '.join(map(repr, cameras))}."))
    lens = sequence[SEQUENCE_NAME].lens
    shapes = {(scene[each].lens.aspect, scene[each].lens.projection) for each in cameras}
    if chosen.one_camera and shapes != {(lens.aspect, lens.projection)}:
        target.notes.append(f"Every shot has the picture shape and projection of {cameras[0]!r}.")
    if target.space:
        sequence = sequence.with_objects([*scene.only([target.space]), *sequence])
    options = replace(options, names=(SEQUENCE_NAME,), fps=fps, cuts=True)
    return replace(target, scene=sequence, options=options)


def cut_sequence(scene: Scene) -> Scene:
    """A scene of one camera, which has the pose and the field of view of each shot in turn.

    It keeps the times of the cuts, and has the lens of the first shot.
    """
    if not scene.cuts:
        raise WeldlineError("the scene has no cuts")
    shots = scene.shots(scene.start, scene.stop)
    camera = SceneObject(SEQUENCE_NAME, kind="camera", lens=scene[shots[0][2]].lens)
    # Each jump comes a moment early, as `camera_at` has it.
    jumps = np.array([start - ON_CUT for start, _, _ in shots[1:]])
    bounds, events = [scene.start, *jumps, scene.stop], [np.array([scene.start])]
    for (_, _, name), start, stop in zip(shots, bounds, bounds[1:], strict=False):
        if start < stop:
            knots = knots_between(scene.played(name).world_timelines, start, stop, MOST_KEYS)
            if knots is None:
                raise WeldlineError(f"{name!r} would need over {MOST_KEYS:,} keys")
            # A key on the cut itself is the same moment as the jump.
            events.append(knots[knots > start + 2 * ON_CUT])
            events.append(np.array([stop]))
    times = np.unique(np.concatenate(events))
    for channel in _CHANNELS:
        sample = partial(_sampled, scene, [name for _, _, name in shots], jumps, channel)
        if len(times) == 1:
            camera = camera.with_rest(channel, sample(times, "right")[0][0])
        else:
            kind = QuaternionSpline if channel == "rotation" else Spline
            track = Hermite(kind, sample, _TOLERANCE, False, exact_jumps=True).track(times)
            camera = camera.with_track(channel, track)
    cuts = tuple(Cut(start, SEQUENCE_NAME) for start, _, _ in shots[1:])
    return scene.changed(objects=(camera,), cuts=cuts)


def _sampled(
    scene: Scene, cameras: list[str], jumps: Array, channel: Channel, times: Array, side: Side
) -> Jet:
    """A channel in the world with its two rates, each time from the camera of its own shot."""
    names, first = np.array(cameras)[jumps.searchsorted(times, side)], scene[cameras[0]].lens
    jet: Jet = []
    for name in np.unique(names).tolist():
        rows, obj = names == name, scene.played(name)
        if channel == "position":
            parts = obj.motion(times[rows], 2, side).linear
        elif channel == "rotation":
            axes = quaternion.relative(obj.authored.lens.to_graphics, first.to_graphics)
            q = obj.motion(times[rows], 2, side).rotation
            parts = [quaternion.multiply(q[0], axes), *rates.angular_rates(q)]
        else:
            parts = obj.jet(channel, times[rows], 2, side)
        jet = jet or [np.empty((len(times), part.shape[1])) for part in parts]
        for whole, part in zip(jet, parts, strict=True):
            whole[rows] = part
    return jet
