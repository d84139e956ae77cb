"""The report on a file of float32 keys: how closely it plays the scene, and what it leaves out."""

from collections.abc import Collection, Mapping
from math import ceil

import numpy as np

from ...analysis.difference import worst_differences
from ...arrays import Array, Flags
from ...evaluation.scene import Scene
from ...scene.channels import Channel
from ..exchange import Routine, Target
from ..export_report import loss_notes, other_errors_text, pose_error_text, worst_pose_error
from .players import MOST_FRAME_KEYS, KeyRates, least_gap
from .scene_keys import SceneKeys
from .unrolled_track import UnrolledTrack, UnrolledTracks

# The check of a very large scene is thinned to about this many objects, parents counted each time.
_MOST_LINKS = 6000
# A scale nearer zero than this may have another sign in the file, which turns its children over.
_FLAT = 1e-3


def report_keys(
    target: Target,
    scene_keys: SceneKeys,
    played: Scene,
    held: Mapping[str, Collection[Channel]],
    opening: str,
    gap: float | None = None,
) -> bool:
    """Compare the scene with the one that its file plays, and refuse a file that breaks limits.

    `held` has the channels that the file holds of each object that was asked for. The result says
    whether the tolerances hold. `gap` is the least time between keys, if not glTF's.
    """
    scene, options, names = target.scene, target.options, list(held)
    limit_notes = scene_keys.check_limits(played)
    stride = max(ceil(sum(len(scene.ancestry(name)) for name in names) / _MOST_LINKS), 1)
    gap, checked = gap or least_gap(options.for_blender), names[::-stride]
    skipped = _UncertainMoments(scene_keys.scene, scene.start, scene.stop, gap)
    found = worst_differences(scene, played, {x: held[x] for x in checked}, skipped=skipped)
    distance, angle = worst_pose_error(found)
    worst = pose_error_text(distance, angle)
    part = f" (for one object in {stride})" if stride > 1 else ""
    figures = f"Read back, the worst error is {worst}{part}.{other_errors_text(found)}"
    target.notes.extend([Routine(f"{opening} {figures}"), *loss_notes(scene, held), *limit_notes])
    holds = distance <= options.tolerance and angle <= options.angle_tolerance
    if not holds:
        means = "Float32 times and values"
        if options.for_blender:
            means = f"Float32 keys {gap * 1000:g} ms apart, the closest that Blender keeps,"
        target.notes.append(f"{means} cannot hold the tolerances here. They hold {worst}.")
    return holds


def player_notes(target: Target, scene_keys: SceneKeys, rates: KeyRates) -> list[str]:
    """What Blender, Godot and three.js will make of a glTF file, where that is worth knowing."""
    notes, options, written = list[str](), target.options, scene_keys.written
    cubic = [which for which, keys in written.items() if keys.interpolation == "CUBICSPLINE"]
    wrong = "which Blender and Godot play wrongly; --for-blender writes keys for them"
    limited = next(filter(scene_keys.bears_limits, cubic), None)
    if cubic and options.compact:
        notes.append(Routine(f"The keys are compact ones, {wrong}."))
    elif cubic and not rates.free:
        many = f"Keys on every frame would number over {MOST_FRAME_KEYS:,}"
        notes.append(f"{many}, so the file has compact ones, {wrong}.")
    elif limited and not rates.limited:
        cause = f"With a float32 key on every frame, {limited.name!r} would pass its limits"
        notes.append(f"{cause}. So it has compact keys, {wrong}.")
    elif cubic:
        fps = rates.free[0]
        notes.append(Routine(f"Set Blender, or Godot's import, to {fps:g} fps before importing."))
    if zooms := [name for name, channel in written if channel == "field_of_view"]:
        notes.append(
            f"The zoom of {zooms[0]!r} uses KHR_animation_pointer, which Blender 5 plays, but"
            " Blender 3, Godot 3 and three.js ignore. docs/recipes.md has the lines that play it"
            " in three.js."
        )
    return notes


class _UncertainMoments:
    """Marks the instants round each jump, in which rounded times cannot say which side plays."""

    def __init__(self, scene: Scene, start: float, stop: float, gap: float) -> None:
        self._scene, self._span, self._gap = scene, (start, stop), gap
        # A few float32 steps, at the latest time that the file has.
        self._rounding = 3 * float(np.finfo(np.float32).eps) * max(stop - start, abs(stop))
        self._jumps: dict[str, Array] = {}

    def __call__(self, name: str, times: Array) -> Flags:
        marked = np.zeros(len(times), bool)
        for each in self._scene.ancestry(name):
            if (jumps := self._jumps.get(each.name)) is None:
                jumps = self._jumps[each.name] = self._jumps_of(each.name)
            following = jumps[jumps.searchsorted(times - self._rounding)]
            marked |= following - times < self._gap + self._rounding
            if each.name != name and each.scale is not None:
                marked |= np.abs(each.scale(times)).min(axis=1) < _FLAT
        return marked

    def _jumps_of(self, name: str) -> Array:
        """The times of an object's jumps in order, and then infinity."""
        found = [np.array([np.inf])]
        for track in self._scene[name].tracks.values():
            if len(track) > 1 and (track.holds.any() or track.loop):
                unrolled = UnrolledTracks([UnrolledTrack(track, *self._span)])
                before, after, _ = unrolled.sides(unrolled.knots)
                found.append(unrolled.knots.imag[unrolled.distance(before, after) > 1e-9])
        return np.unique(np.concatenate(found))
