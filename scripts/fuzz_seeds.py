"""Small valid files of every format that Weldline reads, for the fuzzer to damage."""

import base64
import json
import struct
from io import BytesIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

import meshopt
import numpy as np
from fuzz_robotics import PLACES, robotics_seeds
from fuzz_splats import splat_seeds
from PIL import Image

from weldline.model import (
    Aim,
    Cut,
    Follow,
    QuaternionSpline,
    Scene,
    SceneObject,
    Shake,
    Spline,
    Timing,
)
from weldline.model.formats import WriteOptions, encode
from weldline.model.formats.weld import packing

EVERY_FIELD = Path(__file__).resolve().parents[1] / "tests/model/formats/weld"
_TABLES = (
    "Flight 7\nTime (ms);X (mm);Y (mm);Z (mm);roll (deg);pitch (deg);yaw (deg)\n"
    "0;1.234,5;0;0;0;0;0\n40;1.240,5;2,5;1;5;0;90\n80;1.250,0;5;2;10;5;170\n",
    'id,x[m],y[m],z[m],t[s]\na,0,0,0,0\n"b",1,0,0,0\na,0,1,0,1\n"b",1,1,0,1\n',
    "# made by hand\nframe,tx,ty,tz\n,m,m,m\n1,0,0,0\n2,,,\n3,1,2,3\n",
    "timestamp,x,y,z\n2024-01-02T10:00:00Z,0,0,0\n2024-01-02T10:00:01.5Z,1,0,0\n",
)
_IMAGES = """# IMAGE_ID, QW, QX, QY, QZ, TX, TY, TZ, CAMERA_ID, NAME
1 1 0 0 0 0 0 1 1 r_2.png
10.5 20.5 -1 3.5 4.5 7
2 0.8 0.6 0 0 1 0 1 2 r_10.png

5 0.6 0 0.8 0 2 1 1 1 my photos/r_1.png

"""
_OBJ = """mtllib skin.mtl
o Quad
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
vt 0 0
vt 1 1
vn 0 0 1
usemtl skin
f 1/1/1 2/2/1 3/1/1 4/2/1
f -1/1/1 -2/2/1 -3/1/1
"""
_STL = """solid a
facet normal 0 0 1
outer loop
vertex 0 0 0
vertex 1 0 0
vertex 0 1 0
endloop
endfacet
endsolid a
"""
_PLY = """ply
format {} 1.0
element vertex 3
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face {}
property list uchar int vertex_indices
end_header
"""
_USD = """#usda 1.0
(
    metersPerUnit = 0.01
    timeCodesPerSecond = 2
)
def Xform "Arm" {
    float3 xformOp:rotateXYZ.timeSamples = {0: (0, 0, 0), 4: (0, 400, 10)}
    uniform token[] xformOpOrder = ["xformOp:rotateXYZ"]
    def Mesh "Quad" {
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
        color3f[] primvars:displayColor = [(1, 0, 0)]
    }
    def Camera "Eye" {
        float focalLength.timeSamples = {0: 20, 4: 50}
    }
}
"""
_CORNERS = ((0, 0, 0), (1, 0, 0), (0, 1, 0))


def neighbours() -> dict[str, bytes]:
    """The files that the seeds name."""
    picture = BytesIO()
    Image.new("RGB", (2, 2), "red").save(picture, "PNG")
    return {
        "skin.png": picture.getvalue(),
        "skin.mtl": b"newmtl skin\nKd 1 0.5 0.5\nd 0.5\nmap_Kd -s 1 1 1 skin.png\n",
        "cameras.txt": b"1 PINHOLE 640 480 500 500 320 240\n2 RADIAL_FISHEYE 640 480 400 1 1 0 0\n",
    }


def seeds() -> dict[str, list[bytes]]:
    """Small sound files, by the name of their format."""
    scene, gltf = _scene(), _gltf()

    def written(name: str, source: Scene = scene, **options: Any) -> bytes:
        return encode(source, "seed", WriteOptions(name, **options)).data

    drone = Scene((SceneObject("Drone", Spline.through([0, 1, 2], np.eye(3)), aim=Aim()),))
    stamped = Scene(scene.objects, time_origin=1.4e9)
    tables = [written("csv", fps=3), *map(str.encode, (*_TABLES, PLACES))]
    wide = {"names": ("Cube", "Chase"), "extra_columns": ("frame", "euler", "scale", "lens")}
    tables.append(written("csv", _layered(scene), fps=2, **wide))
    with patch.object(packing, "MOST_UNPACKED", 1):  # Only very long tracks are packed otherwise.
        marked = scene["Cube"].position.updated([1], intended=True)
        packed = written("weld", scene.with_settings("Cube", position=marked))
    matrices = [np.eye(4)[[*order, 3]].tolist() for order in ((0, 1, 2), (1, 2, 0), (2, 0, 1))]
    path = [
        {"camera_to_world": each, "fov": 50 + i} for i, each in enumerate([*matrices, [*_FLAT]])
    ]
    frames = [{"file_path": f"r_{9 + i}", "transform_matrix": m} for i, m in enumerate(matrices)]
    lens = {"w": 640, "h": 480, "fl_x": 500, "fl_y": 500, "camera_model": "OPENCV"}
    size = {"render_width": 640, "render_height": 480, "camera_type": "perspective"}
    rows = [(*corner, 255, 0, 0) for corner in _CORNERS]
    text_rows = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    scans = splat_seeds()
    return scans | {
        **robotics_seeds(),
        "weld": [
            *(path.read_bytes() for path in sorted(EVERY_FIELD.glob("version-*.weld"))),
            *(written("weld"), written("weld", _layered(scene)), packed),
        ],
        "chan": [
            written("chan", _layered(scene), fps=2),
            b"# a null\n1 0 0 0 0 0 0\n2 1 0 0 0 90 0\n",
        ],
        "usda": [_USD.encode()],
        **{x: [written(x, _layered(scene), fps=2)] for x in ("usd", "usdc", "usdz")},
        "gltf": [_dumped(gltf), _dumped(_rigged())],
        "glb": [_wrapped(gltf)],
        "csv": tables,
        "tsv": [written("tsv", fps=3), *(each.replace(b";", b"\t") for each in tables[1:2])],
        "tum": [written("tum", fps=3), written("tum", stamped, fps=12)],
        "crazyflie": [written("crazyflie", drone)],
        "skybrush": [written("skybrush", drone)],
        "kitti": [written("kitti", fps=3)],
        "euroc": [written("euroc", stamped, fps=3)],
        "nerfstudio": [_dumped({"camera_path": path, "seconds": 2, "fps": 2, "crop": None} | size)],
        "colmap": [_IMAGES.encode(), struct.pack("<QI7dI6sQ", 1, 1, 1, *[0] * 6, 1, b"a.png", 0)],
        "cameras": [
            _dumped(
                [
                    {
                        "img_name": "a",
                        "position": [0, 1, 2],
                        "rotation": np.eye(3).tolist(),
                        "width": 4,
                        "height": 3,
                        "fy": 5,
                    }
                ]
            ),
            _dumped([{"file_path": "a", "transform": each[:3]} for each in matrices]),
        ],
        "supersplat": [written("supersplat", fps=2)],
        "transforms": [
            _dumped({"frames": frames, "camera_angle_x": 0.7}),
            _dumped({"frames": [each | lens for each in frames]}),
        ],
        "obj": [_OBJ.encode(), b"v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 0 0 1\nf 1 2 3\n"],
        "stl": [_STL.encode(), struct.pack("<80xI12fH", 1, 0, 0, 1, *np.ravel(_CORNERS), 0)],
        "ply": [
            *scans["ply"],
            (_PLY.format("ascii", 1) + text_rows + "3 0 1 2\n").encode(),
            (_PLY.format("ascii", 0) + text_rows).encode(),
            _PLY.format("binary_little_endian", 1).encode()
            + b"".join(struct.pack("<3f3B", *row) for row in rows)
            + struct.pack("<B3i", 3, 0, 1, 2),
        ],
    }


_FLAT = np.eye(4).ravel().tolist()


def _scene() -> Scene:
    path = Spline.through([0, 0.5, 1], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
    spin = QuaternionSpline.turning([0, 1], (1, 0, 0, 0), [(0, 4, 0)])
    return Scene((SceneObject("Cube", path, spin),))


def _layered(scene: Scene) -> Scene:
    path, timing = scene["Cube"].position, Timing("constant", duration=2, ease_in=0.2)
    camera = SceneObject("Camera", kind="camera", aim=Aim("Cube"))
    aim, follow = Aim("Cube", place=(0.3, 0), lag=0.1), Follow("Cube", 0.2, (0, 1, 3))
    chase = SceneObject("Chase", kind="camera", follow=follow, aim=aim, shake=Shake())
    objects = SceneObject("Cube", path, timing=timing), camera, chase
    return Scene(objects, cuts=(Cut(1, "Chase"),))


def _gltf() -> dict[str, Any]:
    buffer, views, accessors = bytearray(), [], []

    def stored(rows: Any, dtype: str = "<f4", **more: Any) -> int:
        array = np.array(rows, dtype).reshape(len(rows), -1)
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": array.nbytes})
        buffer.extend(array.tobytes() + bytes(-array.nbytes % 4))
        kind = {"<f4": 5126, "<u2": 5123, "<i2": 5122}[dtype]
        shape = "SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}"
        accessors.append(
            {"bufferView": len(views) - 1, "componentType": kind, "count": len(rows), "type": shape}
            | more
        )
        return len(accessors) - 1

    times, corners, order = stored([0, 1, 2]), stored(_CORNERS), stored([0, 1, 2], "<u2")
    changes = {"indices": {"bufferView": order, "componentType": 5123}}
    sparse = {"count": 1, **changes, "values": {"bufferView": corners, "byteOffset": 12}}
    turns = np.eye(4)[[3, 0, 1]]
    pointer = {"KHR_animation_pointer": {"pointer": "/cameras/0/perspective/yfov"}}
    channels = [
        ({"node": 0, "path": "translation"}, stored(_CORNERS, sparse=sparse), "STEP"),
        ({"node": 0, "path": "rotation"}, stored(turns.repeat(3, axis=0)), "CUBICSPLINE"),
        ({"node": 1, "path": "rotation"}, stored(turns * 32767, "<i2", normalized=True), "LINEAR"),
        ({"path": "pointer", "extensions": pointer}, stored([0.5, 0.6, 0.7]), "LINEAR"),
    ]
    attributes = {"POSITION": corners, "COLOR_0": corners, "TEXCOORD_0": stored(np.eye(3, 2))}
    paint = {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0}}
    uri = "data:;base64," + base64.b64encode(buffer).decode()
    return {
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "Arm", "children": [1, 2], "scale": [1, 2, 1], "mesh": 0},
            {"camera": 0, "translation": [0, 0, 5], "rotation": [0, 0, 0, 1]},
            {"matrix": _FLAT},
        ],
        "cameras": [{"perspective": {"yfov": 0.5, "znear": 0.1, "aspectRatio": 1.5}}],
        "meshes": [
            {"primitives": [{"attributes": attributes, "indices": order, "material": 0, "mode": 4}]}
        ],
        "materials": [{"pbrMetallicRoughness": paint}],
        "textures": [{"source": 0}],
        "images": [{"uri": "skin.png"}],
        "animations": [
            {
                "channels": [{"sampler": i, "target": each[0]} for i, each in enumerate(channels)],
                "samplers": [
                    {"input": times, "output": output, "interpolation": interpolation}
                    for _, output, interpolation in channels
                ],
            }
        ],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(buffer), "uri": uri}],
    }


def _rigged() -> dict[str, Any]:
    """That file with a skin, a morph, maps, a light, more clips and scenes, and meshopt."""
    root = _gltf()
    (primitive,), (clip,), views = (
        root["meshes"][0]["primitives"],
        root["animations"],
        root["bufferViews"],
    )
    corners, turns = primitive["attributes"]["POSITION"], clip["samplers"][2]["output"]
    joints = {"componentType": 5121, "count": 3, "type": "VEC4"}
    primitive["attributes"] |= {"JOINTS_0": len(root["accessors"]), "WEIGHTS_0": turns}
    primitive["targets"] = [{"POSITION": corners}]
    root["accessors"].append(joints)
    clip["channels"].append({"sampler": 3, "target": {"node": 0, "path": "weights"}})
    lights = "KHR_lights_punctual"
    root["nodes"][0] |= {"skin": 0, "weights": [0.5], "extensions": {lights: {"light": 0}}}
    root["nodes"].append({"name": "Spare", "mesh": 0, "skin": 0, "camera": 0})
    root["materials"][0] |= {"normalTexture": {"index": 0, "scale": 2}, "alphaMode": "MASK"}
    root["textures"][0]["sampler"] = 0
    packed = bytes(meshopt.encode_vertex_buffer(np.array(_CORNERS, "<f4").view(np.uint8)))
    uri = "data:;base64," + base64.b64encode(packed).decode()
    root["buffers"].append({"byteLength": len(packed), "uri": uri})
    place = {"buffer": 1, "byteLength": len(packed), "byteStride": 12, "count": 3}
    views[corners]["extensions"] = {"EXT_meshopt_compression": place | {"mode": "ATTRIBUTES"}}
    return root | {
        "animations": [clip, clip],
        "skins": [{"joints": [1, 2], "skeleton": 0}],
        "samplers": [{"wrapS": 33071}],
        "scenes": [{"name": "Set", "nodes": [0]}, {"nodes": [3]}],
        "extensions": {lights: {"lights": [{"type": "point"}]}},
        "extensionsUsed": [lights, "ACME_unknown"],
    }


def _wrapped(root: dict[str, Any]) -> bytes:
    buffer = base64.b64decode(root["buffers"][0]["uri"].partition(",")[2])
    return as_glb(_dumped(root | {"buffers": [{"byteLength": len(buffer)}]}), buffer)


def as_glb(text: bytes, buffer: bytes) -> bytes:
    """A GLB file with this JSON and this binary chunk."""
    text += b" " * (-len(text) % 4)
    chunks = b"".join(
        struct.pack("<I4s", len(data), kind) + data
        for kind, data in ((b"JSON", text), (b"BIN\0", buffer))
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _dumped(tree: object) -> bytes:
    return json.dumps(tree).encode()
