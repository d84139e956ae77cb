"""Run by Blender: for each piece of code, what it imports, on frames and half frames."""

import json
import sys
from pathlib import Path

import bpy


def played(code):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    exec(code, {"bpy": bpy})
    scene = bpy.context.scene
    matrices, views = ({each.name: [] for each in scene.objects} for _ in range(2))
    for half in range(101):
        scene.frame_set(half // 2, subframe=half % 2 / 2)
        for each in scene.objects:
            matrices[each.name].append([list(row) for row in each.matrix_world])
            views[each.name].append(each.data.angle_y if each.type == "CAMERA" else None)
    cuts = sorted((x.frame, x.camera.name) for x in scene.timeline_markers if x.camera)
    keys = [
        (key.interpolation, key.handle_left_type)
        for action in bpy.data.actions
        for curve in action.layers[0].strips[0].channelbags[0].fcurves
        for key in curve.keyframe_points
    ]
    sensors = {each.name: each.data.sensor_width for each in scene.objects if each.type == "CAMERA"}
    found = {"matrices": matrices, "views": views, "cuts": cuts, "keys": keys, "sensors": sensors}
    return found | {"fps": scene.render.fps / scene.render.fps_base}


Path("played.json").write_text(json.dumps([played(each) for each in sys.argv[1:]]))
