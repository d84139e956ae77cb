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
    obj = bpy.context.object
    obj.rotation_mode = "QUATERNION"
    obj.keyframe_insert("location", frame=0)
    obj.keyframe_insert("rotation_quaternion", frame=0)
    for curve, values in zip(_curves(obj), rows.T[1:], strict=True):
        curve.keyframe_points.add(len(rows) - 1)
        curve.keyframe_points.foreach_set("co", np.column_stack([rows[:, 0], values]).ravel())
        curve.update()
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 0, int(rows[-1, 0])
    bpy.ops.object.paths_calculate(display_type="RANGE", range="SCENE")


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


REQUESTS = {each.__name__: each for each in (import_gltf, animate, move_key)}
for line in sys.stdin:
    name, *arguments = json.loads(line)
    reply(REQUESTS[name](*arguments))
