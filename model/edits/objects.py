"""Edits to the list of objects, and to the scene as a whole."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Unpack

import numpy as np

from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.changes import LensChanges
from ..scene.constraints import axis_vector
from ..scene.cuts import Cut
from ..scene.dependencies import needs_of
from ..scene.geometry import Asset
from ..scene.names import unique_names
from ..scene.objects import Rest, SceneObject
from .aims import aim_point
from .constraints import without_follow
from .flight_space import set_volume
from .markers import add_markers
from .scans import belongs_to_scan, joined_to_scan, with_references


def add_objects(scene: Scene, *added: SceneObject) -> Scene:
    """Add objects at the end. A name that is taken gets a number, and references to it follow."""
    old = [each.name for each in added]
    names = dict(zip(old, unique_names(old, scene.by_name), strict=True))
    return scene.changed(objects=(*scene, *(_renamed(each, names) for each in added)))


def add_scene(scene: Scene, other: Scene, title: str = "Import") -> Scene:
    """Import another scene's objects, with their numbers unchanged.

    If its up axis or its origin on the Earth differs, they get a parent that puts them in their
    place, which is named after `title`. A scan and its cameras are put in one space instead, and
    the cameras become references.
    """
    joins_scan, other = belongs_to_scan(scene, other), with_references(other, scene)
    added, rest = other.objects, _placement(scene, other)
    if rest != Rest() and added and not joins_scan:
        remark = "origin" if other.up == scene.up else f"{other.up.upper()} up"
        (name,) = unique_names([f"{title} ({remark})"], (each.name for each in added))
        root = facing_as(SceneObject(name, kind="empty", rest=rest), other)
        added = (root, *(_under_root(root, each) for each in added))
    merged = add_objects(scene, *added)
    if joins_scan:
        merged = joined_to_scan(scene, merged)
        if any(each.traits.is_scan for each in other):  # The scene's cameras may take no time now.
            return merged
    if not scene.cuts:
        placed = zip(added, merged.objects[len(scene.objects) :], strict=True)
        cuts = _renamed_cuts(other, {old.name: new.name for old, new in placed})
        merged = merged.changed(cuts=cuts)
    if scene.floor is None and other.floor is not None:
        merged = merged.changed(floor=other.floor)
    if other.volume and not scene.volume:
        turn = quaternion.aligning(other.up_vector, scene.up_vector)
        corners = quaternion.rotate(turn, [other.volume.low, other.volume.high]).round(12)
        merged = set_volume(merged, corners.min(axis=0), corners.max(axis=0))
    # The first motion in a scene brings its clock with it.
    timed = (
        scene
        if any(x.animated and not x.is_reference for x in scene) or not other.duration
        else other
    )
    stop = max(timed.stop, other.stop)
    end = None if stop == merged.last_key_time or stop <= 0 else stop
    stamped = scene if scene.time_origin else timed
    return replace(
        add_markers(merged, *other.markers),
        play_range=timed.play_range,
        end=end,
        fps=timed.fps,
        sound=scene.sound or other.sound,
        geo_origin=scene.geo_origin or other.geo_origin,
        clip_name=scene.clip_name or timed.clip_name,
        time_origin=stamped.time_origin,
        time_origin_remainder=stamped.time_origin_remainder,
    )


def _placement(scene: Scene, other: Scene) -> Rest:
    """The pose of another scene's world within this one."""
    here, there = scene.geo_origin, other.geo_origin
    if here is None or there is None or here == there:
        return Rest(rotation=tuple(quaternion.aligning(other.up_vector, scene.up_vector)))
    z = axis_vector("+z")
    to_scene = quaternion.aligning(z, scene.up_vector)
    curvature = quaternion.from_matrix(here.axes.T @ there.axes)
    turn = quaternion.multiply(curvature, quaternion.aligning(other.up_vector, z))
    offset = quaternion.rotate(to_scene, here.to_local(np.array([astuple(there)]))[0])
    return Rest(tuple(offset), tuple(quaternion.multiply(to_scene, turn)))


def facing_as(root: SceneObject, model: Scene) -> SceneObject:
    """A new parent for a whole scene, with the nose and the top of that scene's first object."""
    first = next(iter(model), root)
    return replace(root, forward=first.forward, top=first.top)


def _under_root(root: SceneObject, each: SceneObject) -> SceneObject:
    """An object beneath a turned root, with what its constraints say in the world turned too."""
    aim = each.aim
    if aim and aim.point:
        aim = replace(
            aim, point=tuple(quaternion.rotate(root.rest.rotation, aim.point) + root.rest.position)
        )
    if (follow := each.follow) and not follow.turns:
        follow = replace(follow, offset=tuple(quaternion.rotate(root.rest.rotation, follow.offset)))
    return replace(each, parent=each.parent or root.name, aim=aim, follow=follow)


def rename(scene: Scene, name: str, new_name: str) -> Scene:
    """Rename an object. Its children, and the constraints and cuts that name it, follow."""
    if new_name != scene[name].name and new_name in scene:
        raise WeldlineError(f"there is an object named {new_name!r} already")
    names = {name: new_name}
    objects = tuple(_renamed(each, names) for each in scene)
    return scene.changed(objects=objects, cuts=_renamed_cuts(scene, names))


def duplicate(scene: Scene, name: str, *others: str) -> Scene:
    """Copy objects with their children. A copy that aims at one of them aims at its copy."""
    originals = scene.families([name, *others])
    return add_objects(scene, *(replace(each, locked=False) for each in originals))


def delete_object(scene: Scene, name: str, *others: str) -> Scene:
    """Delete objects and their children.

    An aim at one of them looks at where that started, and a follower stays where it started.
    """
    gone = {each.name for each in scene.families([name, *others])}

    def without_target(each: SceneObject) -> SceneObject:
        if each.follow and each.follow.target in gone:
            each = without_follow(scene.played(each.name), scene.start)
        if each.aim is None or each.aim.target not in gone:
            return each
        point = tuple(aim_point(scene, each.aim, scene.start))
        return replace(each, aim=replace(each.aim, target=None, point=point))

    return scene.with_objects(without_target(each) for each in scene if each.name not in gone)


def set_hidden(scene: Scene, name: str, hidden: bool) -> Scene:
    """Hide or show an object."""
    return scene.with_settings(name, hidden=hidden)


def set_locked(scene: Scene, name: str, locked: bool) -> Scene:
    """Lock an object against edits in the window, or unlock it."""
    return scene.with_settings(name, locked=locked)


def set_lens(scene: Scene, name: str, **changes: Unpack[LensChanges]) -> Scene:
    """Change some fields of a camera's `Lens`."""
    return scene.with_settings(name, lens=replace(scene[name].lens, **changes))


def relink(scene: Scene, old_path: str, new_path: str) -> Scene:
    """Make every object that takes its mesh from one file take it from another."""
    used = {each.asset for each in scene if each.asset and each.asset.path == old_path}
    return replace_assets(scene, {each: replace(each, path=new_path) for each in used})


def replace_assets(scene: Scene, changes: Mapping[Asset, Asset]) -> Scene:
    """Every object that shows one of these meshes shows its replacement.

    The other parts of a model, such as its joints, follow it to its new file.
    """
    paths = {old.path: new.path for old, new in changes.items() if new.mesh is not None}

    def relinked(obj: SceneObject) -> SceneObject:
        if (source := obj.source) and source.path in paths:
            obj = replace(obj, source=replace(source, path=paths[source.path]))
        return replace(obj, asset=changes.get(obj.asset, obj.asset)) if obj.asset else obj

    return scene.with_objects(map(relinked, scene))


def check_locks(before: Scene, after: Scene) -> None:
    """Refuse an edit that deletes or renames a locked object, or changes how it moves."""
    for old in map(before.by_name.__getitem__, before.outline.having("locked")):
        if old.name not in after or _motion(old) != _motion(after[old.name]):
            raise WeldlineError(f"{old.name!r} is locked: open its lock in the scene list")


def _motion(each: SceneObject) -> object:
    """All that a lock protects."""
    constraints = each.retargeted(dict.fromkeys(each.targets.values(), "")).constraints
    return (
        each.tracks,
        each.rest,
        each.pivot,
        each.timing,
        each.limits,
        constraints,
        each.forward,
        each.top,
    )


def _renamed_cuts(scene: Scene, names: dict[str, str]) -> tuple[Cut, ...]:
    return tuple(Cut(each.time, names.get(each.camera, each.camera)) for each in scene.cuts)


def _renamed(each: SceneObject, names: dict[str, str]) -> SceneObject:
    if not any(name in names for name in (each.name, *needs_of(each))):
        return each
    parent = each.parent and names.get(each.parent, each.parent)
    return replace(each.retargeted(names), name=names.get(each.name, each.name), parent=parent)


def set_duration(scene: Scene, seconds: float | None) -> Scene:
    """Set how long the scene lasts, or end it with its last key with None. No key moves."""
    end = None if seconds is None else scene.start + seconds
    return scene.changed(end=None if end == scene.last_key_time else end)


def set_frame_rate(scene: Scene, fps: float) -> Scene:
    """Set the frames a second. Keys keep their times in seconds."""
    return scene.changed(fps=fps)
