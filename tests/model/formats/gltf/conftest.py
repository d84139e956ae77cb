"""Files made by hand, a glTF player built on SciPy, and the two outside judges."""

import base64
import json
import shutil
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from weldline.model import Scene, SceneObject, Spline
from weldline.model.formats import ReadOptions, WriteOptions, encode, read
from weldline.model.scene.objects import Rest

CODES = {
    "int8": 5120,
    "uint8": 5121,
    "int16": 5122,
    "uint16": 5123,
    "uint32": 5125,
    "float32": 5126,
}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
# Runs a judge once for each list of arguments, in one process, since starting node is slow.
BATCH = """
const [script, jobs] = JSON.parse((await import('node:fs')).readFileSync(0, 'utf8'));
for (const [i, job] of jobs.entries()) {
  process.argv = ['node', script, ...job];
  await import(`./${script}?${i}`);
}
"""


class Draft:
    """A glTF file written without the product's help."""

    def __init__(self, path):
        self.path, self.buffer = path, b""
        self.root = {"asset": {"version": "2.0"}, "nodes": [{}]}

    def add(self, kind, **item):
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def view(self, data, **more):
        start, self.buffer = len(self.buffer), self.buffer + data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, rows, dtype="float32", **more):
        rows = np.array(rows, dtype).reshape(len(rows), -1)
        shape = {"count": len(rows), "type": TYPES[rows.shape[1]], "componentType": CODES[dtype]}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **shape, **more)

    def animate(self, path, times, values, interpolation="LINEAR", node=0, **more):
        if "animations" not in self.root:
            self.add("animations", channels=[], samplers=[])
        clip, target = self.root["animations"][-1], {"node": node, "path": path}
        if path.startswith("/"):
            target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
        rows = {"input": self.accessor(times), "output": self.accessor(values, **more)}
        clip["samplers"].append({**rows, "interpolation": interpolation})

    def mesh(self, positions, attributes=(), **more):
        attributes = {"POSITION": self.accessor(positions), **dict(attributes)}
        index = self.add("meshes", primitives=[{"attributes": attributes, **more}])
        self.root["nodes"][0]["mesh"] = index

    def save(self):
        uri = "data:;base64," + base64.b64encode(self.buffer).decode()
        buffers = [{"byteLength": len(self.buffer), "uri": uri}]
        self.path.write_text(json.dumps({"buffers": buffers, **self.root}))
        return self.path

    def read(self, **options):
        return read(self.save(), ReadOptions(**options))


class Player:
    """Plays tightly packed, self-contained files as the specification says."""

    def __init__(self, path, notes=()):
        self.path, self.notes, data = path, " ".join(notes), path.read_bytes()
        if data.startswith(b"glTF"):
            end = 20 + struct.unpack_from("<I", data, 12)[0]
            self.root, self.buffer = json.loads(data[20:end]), data[end + 8 :]
        else:
            self.root = json.loads(data)
            uri = self.root.get("buffers", [{"uri": ","}])[0]["uri"]
            self.buffer = base64.b64decode(uri.split(",")[1])
        self.nodes, self.samplers = self.root.get("nodes", []), {}
        for clip in self.root.get("animations", [])[:1]:
            for channel in clip["channels"]:
                target = channel["target"]
                self.samplers[target.get("node"), target["path"]] = clip["samplers"][
                    channel["sampler"]
                ]

    def index(self, name):
        return [node.get("name") for node in self.nodes].index(name)

    def rows(self, index):
        accessor = self.root["accessors"][index]
        width = list(TYPES.values()).index(accessor["type"]) + 1
        start = self.root["bufferViews"][accessor["bufferView"]]["byteOffset"]
        rows = np.frombuffer(self.buffer, "<f4", accessor["count"] * width, start)
        return rows.reshape(-1, width).astype(float)

    def keys(self, node, path):
        sampler = self.samplers[node, path]
        return (
            sampler["interpolation"],
            self.rows(sampler["input"])[:, 0],
            self.rows(sampler["output"]),
        )

    def channel(self, node, path, t):
        if (node, path) not in self.samplers:
            default = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}[path]
            return np.tile(self.nodes[node].get(path, default), (len(t), 1)).astype(float)
        kind, times, rows = self.keys(node, path)
        t = np.clip(t, times[0], times[-1])
        before = np.searchsorted(times, t, "right") - 1
        if kind == "STEP":
            return rows[before]
        if kind == "LINEAR" and path == "rotation":
            return Slerp(times, Rotation.from_quat(rows))(t).as_quat()
        if kind == "LINEAR":
            return make_interp_spline(times, rows, 1)(t)
        i = np.minimum(before, len(times) - 2)
        span = (times[i + 1] - times[i])[:, None]
        basis = CubicHermiteSpline([0, 1], np.eye(4)[[0, 2]], np.eye(4)[[1, 3]])
        weights = basis((t - times[i]) / span[:, 0])
        parts = rows[3 * i + 1], rows[3 * i + 2] * span, rows[3 * i + 4], rows[3 * i + 3] * span
        return np.einsum("nk,knd->nd", weights, parts)

    def pose(self, node, t):
        position, turn = np.zeros((len(t), 3)), Rotation.identity(len(t))
        parents = {c: i for i, each in enumerate(self.nodes) for c in each.get("children", ())}
        while node is not None:
            own = Rotation.from_quat(self.channel(node, "rotation", t))
            position = own.apply(self.channel(node, "scale", t) * position)
            position, turn = position + self.channel(node, "translation", t), own * turn
            node = parents.get(node)
        return position, turn.as_quat()


class Judges:
    def __init__(self, folder):
        self.folder = folder

    def _run(self, script, jobs):
        jobs = [[str(each) for each in job] for job in jobs]
        done = subprocess.run(
            ["node", "--input-type=module", "-e", BATCH],
            input=json.dumps([script, jobs]),
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        results = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        assert len(results) == len(jobs), done.stderr
        return results

    def complaints(self, paths):
        """The validator's errors and warnings."""
        reports = self._run("validate.mjs", [[path] for path in paths])
        return [(each["file"], message) for each in reports for message in each["messages"]]

    def vertices(self, jobs):
        """three.js's vertices in the world, by node, for each job of a path, a clip and times."""
        shutil.copy(Path(__file__).with_name("three_vertices.mjs"), self.folder)
        return self._run("three_vertices.mjs", jobs)

    def play(self, jobs):
        """three.js's poses for each job, which is a path, any options, and then times."""
        return self._run("three_sample.mjs", jobs)


@pytest.fixture(scope="session")
def judges(shared, tmp_path_factory):
    if not (shutil.which("node") and shutil.which("npm")):
        pytest.skip("node is not installed")
    folder = shutil.copytree(shared / "judges", tmp_path_factory.mktemp("outside") / "judges")
    install = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--fetch-retries=0"]
    if subprocess.run(install, cwd=folder, capture_output=True).returncode:
        pytest.skip("npm could not install the judges")
    return Judges(folder)


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path / "draft.gltf")


@pytest.fixture
def player():
    return Player


@pytest.fixture
def export(tmp_path):
    def written(scene, name="out.glb", **options):
        encoded = encode(scene, tmp_path / name, WriteOptions(**options))
        encoded.write()
        return Player(encoded.path, encoded.notes)

    return written


@pytest.fixture
def errors():
    """The worst distance, and angle in degrees, from a scene's poses to some with w last."""

    def worst(scene, name, times, positions, quaternions):
        position, rotation = scene.pose(name, times)
        upright = {"+y": 0, "+z": -90, "-z": 90, "-y": 180}[scene.up]
        turn = Rotation.from_euler("x", upright, degrees=True)
        apart = (turn * Rotation.from_quat(rotation, scalar_first=True)).inv()
        angles = (apart * Rotation.from_quat(quaternions)).magnitude()
        return np.array(
            [
                np.linalg.norm(turn.apply(position) - positions, axis=1).max(),
                np.degrees(angles.max()),
            ]
        )

    return worst


@pytest.fixture
def family(make, rng):
    """Random scenes of three generations, with every mode, loops, pivots and even scales."""

    def scene():
        objects = []
        for generation in range(3):
            shift, times = rng.choice([0, 0, -1.3, 0.7]), make.times(3)
            path, spin = make.mixed_path(), make.mixed_rotation()
            sizes = rng.uniform(0.5, 2, (3, 1)) * np.ones(3)
            growth = Spline.through(times, sizes, rng.choice(["auto", "linear", "step"]))
            objects.append(
                SceneObject(
                    f"Part {generation}",
                    replace(path, times=path.times + shift),
                    spin,
                    growth if rng.random() < 0.3 else None,
                    parent=objects[-1].name if objects else None,
                    pivot=rng.normal(size=3) * (rng.random() < 0.4),
                    rest=Rest(scale=sizes[0]),
                )
            )
        end = rng.uniform(1, 12) if rng.random() < 0.4 else None
        return Scene(objects[::-1], up=str(rng.choice(["+y", "+z", "-y", "-z"])), end=end)

    return scene
