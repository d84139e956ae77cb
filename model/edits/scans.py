"""Edits for scans: keeping one together with its cameras, and standing it upright."""

from dataclasses import replace

from ..analysis.upright import up_from_cameras, up_from_ground
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.capture import Capture
from ..scene.geometry import Geometry
from ..scene.names import unique_names
from ..scene.objects import SceneObject
from ..scene.scans import main_scan, path_checksum, space_of
from .pose import stand_upright


def set_reference(scene: Scene, name: str, reference: bool) -> Scene:
    """Make a scan's camera a locked reference, or make it a shot like any other camera."""
    if not (scene[name].traits.has_lens and scene[name].capture):
        raise WeldlineError(f"{name!r} is not one of a scan's cameras")
    cuts = tuple(each for each in scene.cuts if not reference or each.camera != name)
    return scene.changed(cuts=cuts).with_object(_as_reference(scene[name], reference))


def _as_reference(obj: SceneObject, reference: bool = True) -> SceneObject:
    # With no checksum, no later import overrules the choice.
    capture = replace(obj.capture or Capture(), reference=reference, checksum=0)
    return replace(obj, capture=capture, locked=reference)


def _is_as_read(obj: SceneObject) -> bool:
    """Whether it is a scan's camera that nobody has begun to make a shot of."""
    if not (obj.capture and obj.traits.has_lens) or obj.timing or obj.constraints:
        return False
    return obj.capture.checksum == path_checksum(obj) != 0


def _has_splats(scene: Scene) -> bool:
    return any(each.traits.is_scan for each in scene)


def with_references(imported: Scene, scene: Scene) -> Scene:
    """A file of a scan's cameras as it joins a scene: beside anything else, they are references."""
    if all(each.hidden for each in scene) or not _is_plain(imported):
        return imported
    old = [each.name for each in imported if _is_as_read(each)]
    new = unique_names([each.replace("Camera", "Reference") for each in old], imported.by_name)
    names = dict(zip(old, new, strict=True))
    return imported.with_objects(
        replace(_as_reference(each), name=names[each.name]) if each.name in names else each
        for each in imported
    )


def _is_plain(scene: Scene) -> bool:
    """Whether a scene is just a file of cameras, perhaps under the parent that an import adds."""
    read = {each.name for each in scene if each.capture}
    return bool(read) and all(
        not each.constraints and each.parent not in read and (each.capture or each.traits.is_bare)
        for each in scene
    )


def belongs_to_scan(scene: Scene, other: Scene) -> bool:
    """Whether an import brings the cameras of the scene's scan, or the scan of its cameras."""
    if _has_splats(other):
        alone = not any(each.capture for each in other)
        return alone and not _has_splats(scene) and any(each.capture for each in scene)
    return _is_plain(other) and main_scan(scene) is not None and any(map(_is_as_read, other))


def joined_to_scan(scene: Scene, merged: Scene) -> Scene:
    """Put what an import has added to `scene` in the space of the scan or the cameras there."""
    anchor = main_scan(scene)
    assert anchor is not None
    space, added = space_of(anchor), merged.objects[len(scene.objects) :]
    objects = [*scene, *(replace(each, parent=each.parent or space) for each in added)]
    scan = next((each.name for each in added if each.traits.is_scan), None)
    if scan is not None:
        carried = {each.name for each in scene if each.capture and each.parent == space}
        shots = {each.camera for each in scene.cuts}
        objects = [replace(x, parent=scan) if x.name in carried else x for x in objects]
        objects = [
            _as_reference(x) if _is_as_read(x) and x.name not in shots else x for x in objects
        ]
    if _has_splats(merged):
        # The sparse points would show as specks on the splats.
        objects = [replace(x, hidden=True) if x.capture and x.asset else x for x in objects]
    return merged.with_objects(objects)


def stand_scan_upright(
    scene: Scene, name: str | None = None, time: float = 0.0, geometry: Geometry | None = None
) -> Scene:
    """Turn a scan, with its cameras, so that its true vertical is the scene's up axis.

    The vertical comes from how its cameras were held, or else from the ground in `geometry`, its
    splats or points. With no name it is the scene's main scan.
    """
    if (scan := main_scan(scene) if name is None else scene[name]) is None:
        raise WeldlineError("the scene has no scan")
    space = space_of(scan)
    if space is None or not (scene[space].asset or scene[space].traits.is_bare):
        (holder,) = unique_names(["Scan"], scene.by_name)
        carried = [x for x in scene if x.capture and x.parent == space] or [scan]
        scene = scene.with_object(SceneObject(holder, kind="empty", parent=space))
        for each in carried:
            scene = scene.with_settings(each.name, parent=holder)
        space = holder
    cameras = [each for each in scene.family(space) if each.capture and each.traits.has_lens]
    views = [quaternion.multiply(x.rotation.values, x.facing) for x in cameras if x.rotation]
    if views:
        return stand_upright(scene, space, time, up_from_cameras(views))
    if geometry is None:
        raise WeldlineError(f"{scan.name!r} has no cameras, so its splats or points are needed")
    upward = scene.transform(space, time).offset_from_world(scene.up_vector)
    if (up := up_from_ground(geometry.parts[0].positions, upward)) is None:
        raise WeldlineError(f"{scan.name!r} has no flat ground; import its cameras or pick an axis")
    return stand_upright(scene, space, time, up)
