"""The scripts of docs/recipes.md, run in Blender and three.js where those are at hand."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import Aim, QuaternionSpline, Scene, SceneObject, Spline, edits, load, save

TOLERANCES = (1e-4, 0.01)
Z_UP = Rotation.from_euler("x", 90, degrees=True)
# As much of a browser as the script needs. Its renderer prints the poses that it is given.
BROWSER = """
import { readFileSync } from 'node:fs';
globalThis.document = { body: { append() {} } };
globalThis.ProgressEvent = class {};
globalThis.Request = class { constructor(url) { this.url = url; } };
globalThis.fetch = async ({ url }) => new Response(readFileSync(url));
class Printer {
  setSize() {}
  setAnimationLoop(draw) { for (let i = 0; i < 240; i++) draw(1000 * (this.time = i / 60)); }
  render(scene, camera) {
    const poses = {};
    scene.traverse((each) => poses[each.userData.name] = [
      this.time,
      ...each.getWorldPosition(new THREE.Vector3()),
      ...each.getWorldQuaternion(new THREE.Quaternion()),
    ]);
    poses.zoom = 2 * Math.atan(1 / camera.projectionMatrix.elements[5]);
    console.log(JSON.stringify(poses));
  }
}
"""


@pytest.fixture(scope="module")
def scene():
    """Four seconds at 30 fps, with one object for each kind of motion."""
    t, steps = np.array([0, 1, 2.2, 3, 4]), ["auto", "step", "auto", "step", "auto"]
    points = np.array([(0, 0, 0), (2, 1, 0), (3, 0, -2), (1, 2, -3), (-1, 1, 0)])
    angles = [(0, 0, 0), (80, 20, 0), (150, -30, 40), (60, 45, 90), (-20, 0, 30)]
    turns = Rotation.from_euler("yxz", angles, degrees=True).as_quat(scalar_first=True)

    def tracks(mode="auto", times=t, order=slice(None), loop=False):
        pairs = ((Spline, points), (QuaternionSpline, turns))
        return [kind.through(times, keys[order], mode, loop) for kind, keys in pairs]

    zoom = Spline.through([0, 2, 4], np.radians([60, 20, 45]))
    objects = (
        SceneObject("Path", *tracks()),
        SceneObject("Spin", None, QuaternionSpline.turning([0, 2], turns[0], [(0, 4 * np.pi, 0)])),
        SceneObject("Loop", *tracks("auto", 0.7 * t, [0, 1, 2, 3, 0], loop=True)),
        SceneObject("Child", *tracks(order=slice(None, None, -1)), parent="Parent"),
        SceneObject("Parent", *tracks(), kind="empty"),
        SceneObject("Pivot", *tracks(), pivot=(1, 0.5, 0)),
        SceneObject("Steps", *tracks("step")),
        SceneObject("Some steps", *tracks(steps)),
        SceneObject("Camera", *tracks(), kind="camera", field_of_view=zoom),
        SceneObject("Aim", tracks()[0], aim=Aim()),
    )
    return edits.set_timing(Scene(objects, fps=30, end=4), "Aim", pace="constant")


@pytest.fixture(params=["program", "package"])
def blender(request):
    """The command that runs a script in it."""
    if request.param == "package":
        if not (python := os.environ.get("WELDLINE_BPY_PYTHON")):
            pytest.skip("WELDLINE_BPY_PYTHON does not name a Python that has bpy")
        return [python]
    if not (program := shutil.which("blender")):
        pytest.skip("blender is not on the PATH")
    return [program, "--background", "--factory-startup", "--python-exit-code", "1", "--python"]


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def shown(title, error):
    print(f"{title:<45}{error[0] * 1000:10.3g} mm{error[1]:10.3g}°")
    return error


def from_blender(obj, rows):
    """Times and poses with +Y up. Blender turns an object's own axes too, but not a camera's."""
    rows = np.array(rows)
    rotation = Z_UP.inv() * Rotation.from_quat(rows[:, 4:8], scalar_first=True)
    rotation = rotation if obj.kind == "camera" else rotation * Z_UP
    return rows[:, 0], Z_UP.inv().apply(rows[:, 1:4]), rotation.as_quat()


def test_to_blender_and_back(blender, scene, page, errors, tmp_path):
    save(scene, tmp_path / "usual.glb")
    save(scene, tmp_path / "blender.glb", for_blender=True)
    files = [("usual.glb", 30), ("usual.glb", 24), ("blender.glb", 30), ("blender.glb", 24)]
    blocks = page("recipes").blocks("python")
    job = {way: next(x for x in blocks if f"{way}_scene.gltf" in x) for way in ("import", "export")}
    (tmp_path / "job.json").write_text(json.dumps({**job, "files": files}))
    run([*blender, Path(__file__).with_name("in_blender.py")], tmp_path)
    result = json.loads((tmp_path / "played.json").read_bytes())

    print("\nBlender", *result["version"])
    for (file, fps), played in zip(files, result["imported"], strict=True):
        for each in scene:
            poses = from_blender(each, played[each.name])
            found = shown(f"{file} at {fps} fps, {each.name}", errors(scene, each.name, *poses))
            assert poses[0][[0, -1]].tolist() == [0, 4]
            if file == "usual.glb":
                found = shown("  on frames", errors(scene, each.name, *(x[::2] for x in poses)))
            assert (found < TOLERANCES).all(), each.name
        t, views = np.array(played["Camera"])[:, [0, -1]].T
        apart = np.abs(scene["Camera"].field_of_view(t)[:, 0] - views)
        zoom = np.degrees(apart[:: 2 if file == "usual.glb" else 1].max())
        print(f"Its zoom is off by {zoom:.3g}°")
        assert result["version"] < [5] or zoom < TOLERANCES[1]

    baked = load(tmp_path / "baked.glb")
    assert (baked["Camera"].kind, baked["Camera"].animated) == ("camera", True)
    poses = from_blender(baked["Cube"], result["exported"]["Cube"])
    on_frames = errors(baked, "Cube", *(each[::2] for each in poses))
    assert (shown("Baked", on_frames) < (1e-6, 1e-4)).all()
    fitted = edits.fit(baked, ["Cube"])
    assert (shown("Fitted", errors(fitted, "Cube", *poses)) < (1.1e-3, 0.11)).all()
    assert len(fitted["Cube"].position) + len(fitted["Cube"].rotation) < 30


@pytest.mark.parametrize(("fps", "for_blender"), [(25, False), (15, False), (25, True)])
def test_godot(scene, errors, tmp_path, monkeypatch, fps, for_blender):
    if not (godot := shutil.which("godot3-server")):
        pytest.skip("godot3-server is not on the PATH")
    for folder in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{folder}_HOME", str(tmp_path / ".home"))
    scene = scene.only(["Path", "Spin", "Loop", "Child", "Camera", "Aim"]).changed(fps=25)
    save(scene, tmp_path / "move.glb", for_blender=for_blender)
    (tmp_path / "project.godot").write_text("config_version=4\n")
    settings = f"[params]\nanimation/fps={fps}\nanimation/optimizer/enabled=false\n"
    (tmp_path / "move.glb.import").write_text(f'[remap]\nimporter="scene"\n{settings}')
    shutil.copy(Path(__file__).with_name("in_godot.gd"), tmp_path)
    run([godot, "--editor", "--quit"], tmp_path)
    run([godot, "--script", "in_godot.gd", f"--fps={fps}"], tmp_path)
    played = json.loads((tmp_path / "played.json").read_bytes())
    print()
    for each in scene:
        t, positions, rotations = np.hsplit(np.array(played[each.name]), [1, 4])
        found = errors(scene, each.name, t[:, 0], positions, rotations)
        assert (
            shown(f"Godot at {fps} fps, {each.name}", found) < (1e-4 if for_blender else 0.01, 0.01)
        ).all()


@pytest.mark.parametrize("for_blender", [False, True])
def test_three(scene, judges, page, errors, tmp_path, for_blender):
    save(scene, tmp_path / "move.glb", for_blender=for_blender)
    code, zoom = page("recipes").blocks("js")
    code = code.replace("const mixer", zoom + "const mixer")
    script = judges.folder / "recipe.mjs"
    script.write_text(BROWSER + code.replace("THREE.WebGLRenderer", "Printer"), encoding="utf-8")
    frames = [json.loads(line) for line in run(["node", script], tmp_path).splitlines()]
    print()
    for each in scene:
        t, positions, rotations = np.hsplit(np.array([at[each.name] for at in frames]), [1, 4])
        found = errors(scene, each.name, t[:, 0], positions, rotations)
        assert (shown(f"three.js, {each.name}", found) < TOLERANCES).all()
    views = np.array([at["zoom"] for at in frames[::2]])
    wanted = scene["Camera"].field_of_view(np.arange(120) / 30)[:, 0]
    assert np.degrees(np.abs(views - wanted)).max() < TOLERANCES[1]
    assert judges.complaints([tmp_path / "move.glb"]) == []
