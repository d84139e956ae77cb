"""Copies of keys and of objects. A copy is a small scene, so it can travel as .weld text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, lengths, number
from ..curves.keying import with_resting_ends, with_times
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import Rest, SceneObject, TrackId
from .key_groups import Group, group_span
from .keys import delete_keys, set_key, with_holds_beside
from .loop_unrolling import repeats_at, unroll
from .objects import add_scene, delete_object
from .several_objects import set_parents
from .track_transforms import without_drift

# The only object in a copy of keys has this name.
COPIED_KEYS = "(copied keys)"
# This starts the name of an empty that stands in for a target which was not copied.
STAND_IN = "(stand-in) "


def copy_keys(scene: Scene, name: str, group: Group) -> Scene:
    """A copy of some of an object's keys, for `paste_keys`."""
    copy = Scene((SceneObject(COPIED_KEYS, kind="empty"),), up=scene.up, fps=scene.fps)
    for channel, keys in group.items():
        track, which = scene.track(TrackId(name, channel)), TrackId(COPIED_KEYS, channel)
        left_out = np.setdiff1d(np.arange(len(track)), track.key_indices(keys))
        if len(left_out):
            # Deleting the others adds up the turns of the segments that merge.
            copy = delete_keys(copy.with_track(which, replace(track, loop=False)), which, left_out)
        else:
            copy = copy.with_track(which, track)
    if not keys_in(copy):
        raise WeldlineError("there are no keys to copy")
    return copy


def keys_in(copy: Scene) -> dict[Channel, Track]:
    """The tracks in a copy of keys. A copy of objects, or any other scene, has none."""
    return copy[COPIED_KEYS].tracks if COPIED_KEYS in copy and len(copy.objects) == 1 else {}


def landing_times(copy: Scene, time: float, fps: float) -> dict[Channel, Array]:
    """The times that each track's copied keys get when the earliest is pasted at `time`."""
    tracks = keys_in(copy)
    first = min(track.times[0] for track in tracks.values())
    return {each: without_drift(track.times - first + time, fps) for each, track in tracks.items()}


def paste_keys(scene: Scene, name: str, copy: Scene, time: float) -> Scene:
    """Paste copied keys so that the first is at `time`, in place of the keys in their way."""
    if not (sources := keys_in(copy)):
        raise WeldlineError("this is a copy of objects, not of keys")
    for traits in (CHANNELS[channel] for channel in sources):
        if traits.owner == "camera" and not scene[name].traits.has_lens:
            keys = f"a camera's {traits.title.lower()} keys"
            raise WeldlineError(f"these are {keys}, and {name!r} is no camera")
    for channel, times in landing_times(copy, number(time, "the time"), scene.fps).items():
        scene = _pasted(scene, TrackId(name, channel), sources[channel], times)
    return scene


def _pasted(scene: Scene, which: TrackId, source: Track, times: Array) -> Scene:
    track = scene[which.name].track(which.channel)
    if repeats_at(track, times[0]) or repeats_at(track, times[-1]):
        scene = unroll(scene, which, times[0], times[-1])
        track = scene.track(which)
    if track is None or (times[0] <= track.times[0] and track.times[-1] <= times[-1]):
        return scene.with_track(which, replace(source, times=times))
    within = track.times[0] <= times[0] and times[-1] <= track.times[-1] + 1e-9
    # Keying both ends first shares out the whole turns of the segments that they cut.
    keyed = scene.with_track(which, replace(track, loop=track.loop and within))
    for end in (0, -1):
        keyed = set_key(keyed, which, times[end], source.values[end])
    cut = keyed.track(which)
    first, last = (int(np.abs(cut.times - times[end]).argmin()) for end in (0, -1))
    spliced = _spliced(cut, first, last, source, times)
    return scene.with_track(which, with_resting_ends(spliced, track))


def duplicate_keys(
    scene: Scene, name: str, group: Group, later_by: float | None = None
) -> tuple[Scene, dict[Channel, Array]]:
    """Repeat keys after the last of them, or `later_by` so many seconds, and push later keys along.

    Gives the new scene and the times of the copies. Keys that end where they began repeat with no
    pause.
    """
    copy, tracks = copy_keys(scene, name, group), scene[name].tracks
    sources, (start, end) = keys_in(copy), group_span(scene[name], group)
    shift = max(end - start + pause_before_repeat(scene[name], copy), later_by or 0)
    new_times = landing_times(copy, start + shift, scene.fps)
    for channel, track in tracks.items():
        if channel in sources:
            track = _repeated(track, sources[channel], new_times[channel])
        elif "position" in sources and len(later := np.flatnonzero(track.times > end)):
            # The other tracks keep in step with the path.
            track = with_times(track, later, track.times[later] + shift)
        scene = scene.with_track(TrackId(name, channel), track)
    return scene, new_times


def pause_before_repeat(obj: SceneObject, copy: Scene) -> float:
    """The seconds from the last of some of an object's keys to the first of their copies."""
    if all(source.closed for source in keys_in(copy).values()):
        return 0.0
    return min(_interval_after(obj.tracks[each], x.times[-1]) for each, x in keys_in(copy).items())


def _interval_after(track: Track, time: float) -> float:
    key = min(int(track.times.searchsorted(time)), len(track) - 2)
    return track.durations[key] if len(track) > 1 else 1.0


def _repeated(track: Track, source: Track, times: Array) -> Track:
    last = int(track.times.searchsorted(source.times[-1]))
    order = np.insert(np.arange(len(track)), last, last)
    spread = track.times[order]
    spread[last + 1 :] += times[-1] - track.times[last]
    shares_a_key = times[0] - track.times[last] < 1e-9
    doubled = track.taken(order, spread, track.loop)
    return _spliced(doubled, last + (not shares_a_key), last + 1, source, times)


def _spliced(track: Track, first: int, last: int, source: Track, times: Array) -> Track:
    """Put other keys in place of those from `first` to `last`, whose onward segment stays."""
    old, new = track.rows(), {**source.rows(), "times": times}
    if "inner" in old:
        most = max(rows["inner"].shape[1] for rows in (old, new))
        for rows in (old, new):
            room = ((0, 0), (0, most - rows["inner"].shape[1]), (0, 0))
            rows["inner"] = np.pad(rows["inner"], room, constant_values=np.nan)
    of_segment = {name for name, column in track.columns().items() if column.of_segment}
    joined: dict[str, Any] = {}
    for name, column in old.items():
        joined[name] = np.concatenate([column[:first], new[name], column[last + 1 :]])
        if name in of_segment:
            joined[name][first + len(source) - 1] = column[last]
        elif track.loop and first and last == len(track) - 1 and name not in ("times", "values"):
            # A loop's two ends are one key, and the first would overrule the last.
            joined[name][0] = joined[name][-1]
    spliced = replace(track, **joined)
    # A lone key is a pose, and a pose that comes twice is a hold.
    return with_holds_beside(spliced, times[0]) if len(source) == 1 else spliced


def copy_object(scene: Scene, name: str, time: float = 0.0, others: Iterable[str] = ()) -> Scene:
    """A copy of an object and its children, and of any `others` and theirs, for `paste_objects`.

    The copy has no parent, and stays where its parent had put it at `time`.
    """
    chosen = scene.topmost([*others, name])
    family = set_parents(scene, chosen, None, time).families(chosen)
    names, stand_ins, copies = {each.name for each in family}, dict[str, SceneObject](), []
    for each in family:
        missing = {x: STAND_IN + x for x in each.targets.values() if x not in names}
        stand_ins |= {target: _stand_in(scene, target, time) for target in missing}
        copies.append(replace(each.retargeted(missing), locked=False))
    return Scene(
        (*copies, *stand_ins.values()), up=scene.up, fps=scene.fps, geo_origin=scene.geo_origin
    )


def _stand_in(scene: Scene, name: str, time: float) -> SceneObject:
    """An empty that stands as an object does in the world at a time."""
    space, obj = scene.transform(name, time), scene[name]
    rest = Rest(
        tuple(space.origin), tuple(space.rotation), tuple(lengths(space.matrix.T) * space.signs)
    )
    return SceneObject(STAND_IN + name, kind="empty", rest=rest, forward=obj.forward, top=obj.top)


def paste_objects(scene: Scene, copy: Scene) -> Scene:
    """Add copied objects to a scene.

    A constraint finds its target again by name, or else keeps to where the target was.
    """
    if not copy.objects:
        raise WeldlineError("the copy has no objects")
    merged = add_scene(scene, copy, "Pasted")
    for stand_in in [each.name for each in copy if each.name.startswith(STAND_IN)]:
        if stand_in in scene:
            continue
        if (target := stand_in.removeprefix(STAND_IN)) in scene:
            merged = merged.with_objects(each.retargeted({stand_in: target}) for each in merged)
        merged = delete_object(merged, stand_in)
    return merged
