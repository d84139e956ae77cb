"""Blender's side of the rows, for a Python that has `bpy`. It answers a request on each line."""

import json
import sys

import bpy
import numpy as np
from measuring import Settings
from probe import reply

clock = Settings(cpu=sys.argv[-1] == "cpu").clock


def import_gltf(path: str, keys: int) -> float:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    start = clock()
    bpy.ops.import_scene.gltf(filepath=path)
    seconds = clock() - start
    (animated,) = (each for each in bpy.data.objects if each.animation_data)
    assert all(len(curve.keyframe_points) >= keys for curve in _curves(animated))
    return seconds


def animate(path: str) -> None:
    """From rows of a time, a position and a quaternion. A unit of time is a frame."""
    rows = np.load(path)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.object.empty_add()
    _set_keys(bpy.context.object, rows)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 0, int(rows[-1, 0])
    bpy.ops.object.paths_calculate(display_type="RANGE", range="SCENE")


def animate_crowd(path: str, fps: int) -> None:
    """From such rows for each of many cubes, with their times in seconds."""
    crowd = np.load(path) * (fps, *[1] * 7)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_cube_add()
    scene, mesh = bpy.context.scene, bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    for rows in crowd:
        scene.collection.objects.link(obj := bpy.data.objects.new("Cube", mesh))
        _set_keys(obj, rows)
    scene.render.fps, scene.frame_start, scene.frame_end = fps, 0, round(crowd[0, -1, 0])


def step_frames() -> float:
    scene, start = bpy.context.scene, clock()
    matrices = np.empty((scene.frame_end + 1, 16 * len(scene.objects)), np.float32)
    for frame, row in enumerate(matrices):
        scene.frame_set(frame)
        scene.objects.foreach_get("matrix_world", row)
    seconds = clock() - start
    assert (matrices[0] != matrices[-1]).any()
    return seconds


def export_gltf(path: str) -> float:
    start = clock()
    bpy.ops.export_scene.gltf(filepath=path)
    return clock() - start


def _set_keys(obj: bpy.types.Object, rows: np.ndarray) -> None:
    obj.rotation_mode = "QUATERNION"
    obj.keyframe_insert("location", frame=0)
    obj.keyframe_insert("rotation_quaternion", frame=0)
    for curve, values in zip(_curves(obj), rows.T[1:], strict=True):
        curve.keyframe_points.add(len(rows) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack([rows[:, 0], values]).ravel())
        curve.update()


def move_key() -> float:
    obj = bpy.context.object
    curve = _curves(obj)[1]
    key = curve.keyframe_points[len(curve.keyframe_points) // 2]
    frame = round(key.co.x)  # An update may move the keys in memory.
    before, start = obj.motion_path.points[frame].co.y, clock()
    key.co.y += 0.01
    curve.update()
    bpy.ops.object.paths_update()
    seconds = clock() - start
    assert obj.motion_path.points[frame].co.y != before
    return seconds


def _curves(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    action = obj.animation_data.action
    if hasattr(action, "fcurves"):  # Before Blender 5.
        return list(action.fcurves)
    return list(action.layers[0].strips[0].channelbags[0].fcurves)


REQUESTS = {
    each.__name__: each
    for each in (import_gltf, animate, move_key, animate_crowd, step_frames, export_gltf)
}
for line in sys.stdin:
    name, *arguments = json.loads(line)
    reply(REQUESTS[name](*arguments))
