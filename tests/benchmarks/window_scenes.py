"""The seeded scenes that the window is measured with."""

import base64
import json
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from weldline.editor.examples import example
from weldline.model import (
    Aim,
    Asset,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
    edits,
    load,
    quaternion,
)
from weldline.model.scene.geometry import Geometry, Part


def long_track(keys: int, mode: str = "auto", noise: float = 0.0) -> Scene:
    """A key a frame, on a path that crosses itself all over the picture."""
    t = np.arange(keys) / 30
    path = np.c_[
        5 * np.sin(0.3137 * t) + np.sin(1.1 * t), 2 + np.sin(0.5 * t), 4 * np.cos(0.2291 * t)
    ]
    path += np.random.default_rng(0).normal(0, noise, path.shape)
    spin = QuaternionSpline.through(t, quaternion.from_turn(path / 3), mode)
    return Scene((SceneObject("Cube", Spline.through(t, path, mode), spin),))


def limited(keys: int, mode: str = "auto", noise: float = 0.0) -> Scene:
    scene = edits.set_limits(long_track(keys, mode, noise), "Cube", speed=2.0, acceleration=3.0)
    return edits.set_timing(scene, "Cube", pace="limits")


def crowd(count: int) -> Scene:
    random, times, objects = np.random.default_rng(0), np.linspace(0, 10, 6), []
    for index in range(count):
        home = random.uniform(-1, 1, 3) * (1, 0.3, 1) * count**0.5
        path = Spline.through(times, home + random.normal(0, 1.5, (6, 3)))
        spin = QuaternionSpline.through(times, quaternion.from_turn(random.normal(0, 1, (6, 3))))
        objects.append(SceneObject(f"Cube {index + 1}", path, spin))
    return Scene(tuple(objects))


def flock(count: int) -> Scene:
    """Spheres, of which a fifth look along their paths and a fifth go at constant speed."""
    layers = {"aim": Aim(), "rotation": None}, {"timing": Timing("constant")}, {}, {}, {}
    return Scene(
        tuple(replace(x, kind="sphere", **layers[n % 5]) for n, x in enumerate(crowd(count)))
    )


def birds(count: int) -> Scene:
    """Cubes that all look along their paths, which is the slowest kind to place."""
    return Scene(tuple(replace(each, rotation=None, aim=Aim()) for each in crowd(count)))


def cloud(points: int) -> tuple[Scene, dict[Asset, Geometry]]:
    """The opening example over a landscape that moves too, so that no picture can be reused."""
    random, asset = np.random.default_rng(0), Asset("/landscape.ply")
    x, z = random.uniform(-8, 8, (2, points))
    y = 0.6 * np.sin(x) * np.cos(0.7 * z) - 0.7
    colours = np.c_[150 + 70 * y, 190 + 40 * y, 130 + 12 * x, np.full(points, 255)].astype(np.uint8)
    scene = example().scene
    drift = Spline.through([0, scene.stop], [(0, 0, 0), (1, 0, 0)])
    land = SceneObject("Landscape", drift, kind="point_cloud", asset=asset)
    geometry = Geometry((Part(np.c_[x, y, z], colours=colours),))
    return replace(scene, objects=(*scene.objects, land)), {asset: geometry}


def splat_file(folder: Path, count: int) -> Path:
    """A PLY file of flat splats on rolling ground, with harmonics of degree 3."""
    random = np.random.default_rng(0)
    groups = {"f_dc": 3, "f_rest": 45, "scale": 3, "rot": 4}
    names = [*"xyz", "opacity", *(f"{x}_{n}" for x, size in groups.items() for n in range(size))]
    rows = random.standard_normal((count, len(names)), np.float32)
    rows[:, 1] = 0.2 * np.sin(3 * rows[:, 0]) * np.cos(2 * rows[:, 2])
    rows[:, 7:52] *= 0.05
    rows[:, 52:55] = 0.6 * rows[:, 52:55] + (-5, -5, -7)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {name}\n" for name in names) + "end_header\n"
    with (folder / "scan.ply").open("wb") as file:
        file.write(header.encode())
        rows.tofile(file)
    return folder / "scan.ply"


def handheld(keys: int) -> Scene:
    """A camera's raw recording, with a prop to look at."""
    (cube,) = long_track(keys, "linear", noise=0.002).objects
    return Scene((replace(cube, name="Camera", kind="camera"), SceneObject("Prop", kind="sphere")))


def drones(count: int, keys: int) -> Scene:
    """A swarm with radii and limits, some of which comes too close."""
    random, times, objects = np.random.default_rng(0), np.arange(keys) * 2.0, []
    for index in range(count):
        walk = random.normal(0, 0.6, (keys, 3)).cumsum(axis=0)
        path = Spline.through(times, walk + random.uniform(0, 3, 3) * count**0.5)
        objects.append(SceneObject(f"Drone {index + 1}", path, radius=0.3))
    return edits.set_limits(Scene(tuple(objects)), "Drone 1", speed=2.0, acceleration=3.0)


def film(folder: Path, seconds: int) -> Scene:
    """A leader, followers and shaking cameras that aim at it, cut to a sound on its markers."""
    times = np.arange(seconds * 44_100) / 44_100
    with wave.open(str(folder / "music.wav"), "wb") as file:
        file.setparams((1, 2, 44_100, 0, "NONE", ""))
        file.writeframes((2e4 * np.sin(700 * times) * np.exp(-(times % 0.5) * 20)).astype("<i2"))
    moments = np.linspace(0, seconds, 80)
    path = Spline.through(moments, np.random.default_rng(0).normal(0, 3, (80, 3)).cumsum(axis=0))
    cameras = [SceneObject(f"Camera {number}", kind="camera") for number in range(1, 5)]
    scene = edits.set_aim(Scene((SceneObject("Leader", path), *cameras)), "Leader", Aim())
    for number, name in enumerate((each.name for each in cameras), 1):
        scene = edits.follow(scene, name, "Leader", delay=0.5 * number, offset=(number, 2, 0))
        scene = edits.set_shake(edits.set_aim(scene, name, Aim("Leader")), name)
    scene = edits.mark_beats(edits.set_sound(scene, folder / "music.wav"))
    return edits.cut_on_markers(scene, every=4)


def terrain_file(folder: Path, side: int) -> Path:
    """A PLY file of rolling ground, with two triangles for each of `side` squared cells."""
    x, z = np.meshgrid(*[np.linspace(-12, 12, side + 1)] * 2)
    points = np.stack([x, 0.6 * np.sin(x) * np.cos(0.7 * z) - 1.5, z], axis=-1).astype("<f4")
    first = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1, 1)
    faces = np.zeros(2 * side**2, [("count", "u1"), ("corners", "<i4", 3)])
    corners = first + np.array([(0, side + 1, 1), (1, side + 1, side + 2)])
    faces["count"], faces["corners"] = 3, corners.reshape(-1, 3)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {x.size}\n"
    header += "".join(f"property float {name}\n" for name in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    (folder / "terrain.ply").write_bytes(header.encode() + points.tobytes() + faces.tobytes())
    return folder / "terrain.ply"


def assembly(folder: Path, count: int, separate: bool = False) -> Scene:
    """A flying model, as from CAD: each part has a small mesh and a colour of its own.

    If they are `separate`, no two can be drawn together: each is glass or has its own texture.
    """
    random, model = np.random.default_rng(0), trimesh.Scene()
    for index in range(count):
        radius, height = random.uniform(0.2, 0.6), random.uniform(0.3, 2)
        mesh = trimesh.creation.cylinder(radius, height, sections=int(random.integers(3, 20)))
        paint = trimesh.visual.material.PBRMaterial(baseColorFactor=[*random.uniform(size=3), 1])
        if separate and index % 2:
            paint.baseColorFactor, paint.alphaMode = [*random.uniform(size=3), 0.5], "BLEND"
        elif separate:
            paint.baseColorTexture = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8))
        uvs = mesh.vertices[:, :2] if separate else None
        mesh.visual = trimesh.visual.TextureVisuals(uvs, paint)
        place = trimesh.transformations.random_rotation_matrix(random.uniform(size=3))
        place[:3, 3] = random.uniform(-1, 1, 3) * count ** (1 / 3)
        model.add_geometry(mesh, f"Part {index + 1}", f"Mesh {index + 1}", transform=place)
    model.export(file := folder / f"assembly {count}.glb")
    carrier = replace(crowd(1).objects[0], name="Carrier", kind="empty")
    parts = (replace(each, parent=each.parent or carrier.name) for each in load(file))
    return Scene((carrier, *parts))


def herd(folder: Path, count: int, joints: int = 30) -> Scene:
    """Characters on paths. Each is a skinned tube of 4,000 vertices, which its joints wave."""
    root = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}

    def accessor(rows: np.ndarray, kind: str, dtype: str = "<f4") -> int:
        data, index = rows.astype(dtype).tobytes(), len(root["accessors"])
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        root["buffers"].append({"byteLength": len(data), "uri": uri})
        root["bufferViews"].append({"buffer": index, "byteLength": len(data)})
        code = 5126 if dtype == "<f4" else 5123
        root["accessors"].append(
            {"bufferView": index, "componentType": code, "count": len(rows), "type": kind}
        )
        return index

    tube = trimesh.creation.revolve([(0.2, z) for z in np.linspace(0, 2, 125)], sections=32)
    lower, share = np.divmod(tube.vertices[:, 2:] / 2.001 * (joints - 1), 1)
    attributes = {
        "POSITION": accessor(tube.vertices, "VEC3"),
        "JOINTS_0": accessor((lower + np.array([0, 1, 0, 0])), "VEC4", "<u2"),
        "WEIGHTS_0": accessor(np.hstack([1 - share, share, 0 * share, 0 * share]), "VEC4"),
    }
    primitive = {"attributes": attributes, "indices": accessor(tube.faces.ravel(), "SCALAR", "<u2")}
    times, bones = np.arange(300) / 30, range(1, joints + 1)
    bends = Rotation.from_rotvec(np.outer(0.05 * np.sin(3 * times), (1, 0, 0))).as_quat()
    wave = {"input": accessor(times, "SCALAR"), "output": accessor(bends, "VEC4")}
    channels = [{"sampler": 0, "target": {"node": x, "path": "rotation"}} for x in bones]
    root |= {
        "nodes": [{"mesh": 0, "skin": 0}, *({"children": [x + 1][: joints - x]} for x in bones)],
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": list(bones)}],
        "animations": [{"samplers": [wave], "channels": channels}],
    }
    (file := folder / "character.gltf").write_text(json.dumps(root))
    character, objects = load(file), []
    for carrier in crowd(count):
        objects.append(replace(carrier, kind="empty"))
        for each in character:
            parent = f"{carrier.name} {each.parent}" if each.parent else carrier.name
            objects.append(replace(each, name=f"{carrier.name} {each.name}", parent=parent))
    return Scene(objects)
