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


def next_camera(scene: Scene, time: float) -> str:
    """The camera that comes after the one in use at a time, in the scene's order."""
    names, live = [each.name for each in scene if each.traits.has_lens], scene.camera_at(time)
    return names[(names.index(live) + 1) % len(names) if live else 0]


def _cut_at(scene: Scene, time: float) -> Cut:
    time = number(time, "the time")
    for cut in scene.cuts:
        if abs(cut.time - time) <= ON_CUT:
            return cut
    raise WeldlineError(f"there is no cut at {time:g} s")


def _other_cuts(scene: Scene, time: float) -> tuple[Cut, ...]:
    return tuple(each for each in scene.cuts if abs(each.time - time) > ON_CUT)
