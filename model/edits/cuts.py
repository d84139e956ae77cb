"""Edits to the camera cuts."""

from ..arrays import number
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.cuts import ON_CUT, Cut


def add_cut(scene: Scene, time: float, camera: str) -> Scene:
    """Cut to a camera at a time, in place of any cut that is there already."""
    cut = Cut(time, scene[camera].name)
    return scene.changed(cuts=(*_other_cuts(scene, cut.time), cut))


def delete_cut(scene: Scene, time: float) -> Scene:
    """Delete the cut at a time, so that the shot before it runs on."""
    return scene.changed(cuts=_other_cuts(scene, _cut_at(scene, time).time))


def move_cut(scene: Scene, time: float, new_time: float) -> Scene:
    """Move the cut at a time to another, in place of any cut that is there already."""
    return add_cut(delete_cut(scene, time), new_time, _cut_at(scene, time).camera)


def cut_on_markers(scene: Scene, every: int = 1) -> Scene:
    """Replace the cuts by one on every so many markers, taking the shown cameras in turn."""
    cameras = [each.name for each in scene.shown if each.traits.has_lens]
    if len(cameras) < 2:
        raise WeldlineError("cutting needs at least two cameras that are not hidden")
    if not isinstance(every, int) or every < 1:
        raise WeldlineError(f"every must be a whole number from 1 up, not {every!r}")
    start, stop = scene.start, scene.stop
    times = sorted({each.time for each in scene.markers if start <= each.time < stop})[::every]
    if not times:
        raise WeldlineError("there are no markers within the scene to cut on")
    # A shot of less than a frame would never be seen.
    times = [start, *(time for time in times if time - start >= 1 / scene.fps)]
    cuts = (Cut(time, cameras[shot % len(cameras)]) for shot, time in enumerate(times))
    return scene.changed(cuts=tuple(cuts))


def next_camera(scene: Scene, time: float) -> str:
    """The camera that comes after the one in use at a time, in the scene's order."""
    names, live = (
        [x.name for x in scene.without_references() if x.traits.has_lens],
        scene.camera_at(time),
    )
    return names[(names.index(live) + 1) % len(names) if live else 0]


def _cut_at(scene: Scene, time: float) -> Cut:
    time = number(time, "the time")
    for cut in scene.cuts:
        if abs(cut.time - time) <= ON_CUT:
            return cut
    raise WeldlineError(f"there is no cut at {time:g} s")


def _other_cuts(scene: Scene, time: float) -> tuple[Cut, ...]:
    return tuple(each for each in scene.cuts if abs(each.time - time) > ON_CUT)
