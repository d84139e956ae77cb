"""Run by Blender: the manual's two scripts, from job.json, and the poses that Blender plays."""

import json
from math import radians
from pathlib import Path

import bpy
import numpy as np

# Blender 3.4's importer needs this name, which numpy 1.24 lacks.
vars(np).setdefault("bool", bool)


def emptied(fps):
    for each in (*bpy.data.objects, *bpy.data.actions):
        bpy.data.batch_remove([each])
    bpy.context.scene.render.fps = fps
    return bpy.context.scene


def played(scene):
    """For each object, on frames and half frames: time, position, quaternion and field of view."""
    rows = {each.name: [] for each in scene.objects}
    for half in range(2 * scene.frame_start, 2 * scene.frame_end + 1):
        scene.frame_set(half // 2, subframe=half % 2 / 2)
        for each in scene.objects:
            position, rotation, _ = each.matrix_world.decompose()
            view = each.data.angle_y if each.type == "CAMERA" else 0
            rows[each.name].append([half / 2 / scene.render.fps, *position, *rotation, view])
    return rows


def imported(script, name, fps):
    scene = emptied(fps)
    exec(script.replace("move.glb", name), {})
    return played(scene)


def exported(script):
    scene = emptied(24)
    scene.frame_start, scene.frame_end = 0, 120
    bpy.ops.object.camera_add()
    camera = bpy.context.object
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    for frame, place, angles in (
        (0, (0, 0, 0), (0, 0, 0)),
        (30, (2, 0, 1), (20, 0, 80)),
        (66, (3, 2, 0), (-30, 40, 400)),
        (120, (-1, 0, 1), (0, 30, 720)),
    ):
        cube.location, cube.rotation_euler = place, [radians(each) for each in angles]
        camera.location.x = frame / 24
        for each, channel in ((cube, "location"), (cube, "rotation_euler"), (camera, "location")):
            each.keyframe_insert(channel, frame=frame)
    exec(script, {})
    return played(scene)


job = json.loads(Path("job.json").read_bytes())
result = {
    "version": bpy.app.version,
    "imported": [imported(job["import"], *each) for each in job["files"]],
    "exported": exported(job["export"]),
}
Path("played.json").write_text(json.dumps(result), encoding="utf-8")
