"""The same flight as a file of each format, written when it is first needed."""

from base64 import b64encode
from collections.abc import Callable
from pathlib import Path
from struct import pack

import msgspec
import numpy as np
from inputs import NAME, scene_of, smooth_move

from weldline.model import GeoOrigin, Scene, quaternion, save
from weldline.model.arrays import Array
from weldline.model.formats.tables.rows import lines

# The kind of glTF sampler that stands for each mode of the inputs.
SAMPLERS = {"linear": "LINEAR", "auto": "CUBICSPLINE"}


def flight(keys: int, mode: str) -> Scene:
    return scene_of(*smooth_move(keys), mode)


def input_file(folder: Path, keys: int, format: str, mode: str = "linear") -> Path:
    path = folder / f"{mode}-{keys}.{format}"
    if path.exists():
        return path
    if format in ("glb", "gltf"):
        path.write_bytes(_gltf(keys, SAMPLERS[mode], binary=format == "glb"))
    elif format in _ONLY_READ:
        path.write_bytes(_ONLY_READ[format](*smooth_move(keys)[1:]))
    else:
        write(flight(keys, mode), path)
    return path


def write(scene: Scene, path: Path) -> None:
    """With a row for each key. KITTI has a rate of its own, unless it is given one."""
    format = path.suffix[1:]
    if format == "gpx":
        scene = scene.changed(geo_origin=GeoOrigin(47, 8, 400))
    save(scene, path, format, **{"fps": 30} if format == "kitti" else {})


def _gltf(keys: int, sampler: str, binary: bool) -> bytes:
    """Written here, since Weldline's own writer would keep only the keys that the curve needs."""
    times, positions, rotations = smooth_move(keys)
    outputs = [positions, np.roll(rotations, -1, axis=1)]
    if sampler == "CUBICSPLINE":
        slopes = [np.gradient(each, times, axis=0) for each in outputs]
        outputs = [np.hstack([s, each, s]) for each, s in zip(outputs, slopes, strict=True)]
    data, views, accessors = b"", [], []
    for index, (rows, width) in enumerate(zip([times, *outputs], (1, 3, 4), strict=True)):
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": 4 * rows.size})
        shape = {"count": rows.size // width, "type": f"VEC{width}" if index else "SCALAR"}
        accessors.append({"bufferView": index, "componentType": 5126, **shape})
        data += rows.astype("<f4").tobytes()
    accessors[0] |= {"min": [0], "max": [float(np.float32(times[-1]))]}
    inline = {} if binary else {"uri": f"data:;base64,{b64encode(data).decode()}"}
    clip = {
        "samplers": [{"input": 0, "output": each, "interpolation": sampler} for each in (1, 2)],
        "channels": [
            {"sampler": index, "target": {"node": 0, "path": path}}
            for index, path in enumerate(("translation", "rotation"))
        ],
    }
    text = msgspec.json.encode(
        {
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"name": NAME}],
            "animations": [clip],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": len(data), **inline}],
        }
    )
    if not binary:
        return text
    text += b" " * (-len(text) % 4)
    chunks = pack("<I4s", len(text), b"JSON") + text + pack("<I4s", len(data), b"BIN") + data
    return pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _colmap(positions: Array, rotations: Array) -> bytes:
    poses = lines(np.hstack([rotations, positions]), " ").splitlines()
    return b"".join(b"%d %s 1 frame_%d.png\n\n" % (n, pose, n) for n, pose in enumerate(poses, 1))


def _transforms(positions: Array, rotations: Array) -> bytes:
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = quaternion.to_matrix(rotations), positions
    frames = [
        {"file_path": f"frame_{n}.png", "transform_matrix": matrix.tolist()}
        for n, matrix in enumerate(matrices)
    ]
    return msgspec.json.encode({"camera_angle_x": 0.7, "frames": frames})


# A mesh has a vertex for each key, and a strip of triangles through them.
def _strip(count: int) -> Array:
    return np.arange(count - 2)[:, None] + np.arange(3)


def _obj(positions: Array, _: Array) -> bytes:
    vertices = (b"v %.6f %.6f %.6f\n" % tuple(row) for row in positions.tolist())
    faces = (b"f %d %d %d\n" % tuple(row) for row in (_strip(len(positions)) + 1).tolist())
    return b"".join([*vertices, *faces])


def _stl(positions: Array, _: Array) -> bytes:
    faces = np.zeros(len(positions) - 2, [("normal", "<3f4"), ("at", "<(3,3)f4"), ("spare", "<u2")])
    faces["at"] = positions[_strip(len(positions))]
    return bytes(80) + len(faces).to_bytes(4, "little") + faces.tobytes()


def _ply(positions: Array, _: Array) -> bytes:
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(positions)}\n{axes}"
    return f"{header}end_header\n".encode() + positions.astype("<f4").tobytes()


_ONLY_READ: dict[str, Callable[[Array, Array], bytes]] = {
    "colmap": _colmap,
    "transforms": _transforms,
    "obj": _obj,
    "stl": _stl,
    "ply": _ply,
}
