"""A scan's cameras as references, standing it upright, and moves in its own coordinates."""

import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
    load,
    quaternion,
    save,
)
from weldline.model.analysis.upright import up_from_ground
from weldline.model.formats.assets import load_geometry

TILT = Rotation.from_rotvec((0.5, -0.2, 0.4))  # from an upright world with Y down to the scan's
COUNT = 40
ANGLES = np.linspace(0, 5, COUNT)
PLACES = TILT.apply(np.column_stack([-3 * np.sin(ANGLES), -1 - ANGLES / 9, -3 * np.cos(ANGLES)]))
TURNS = TILT * Rotation.from_euler("YX", np.column_stack([ANGLES, np.cos(7 * ANGLES) / 5 - 0.4]))
CV_TO_GL = Rotation.from_rotvec((np.pi, 0, 0))


def matrices(turns, places=PLACES):
    return np.concatenate([turns.as_matrix(), places[:, :, None]], axis=2)


@pytest.fixture
def cameras(file_of):
    lens = {"width": 640, "height": 480, "fx": 500, "fy": 500}
    entries = [
        {"id": n, "img_name": f"a{n}", "position": m[:, 3].tolist(), "rotation": m[:, :3].tolist()}
        for n, m in enumerate(matrices(TURNS))
    ]
    return load(file_of(json.dumps([each | lens for each in entries[::-1]]), "cameras.json"))


@pytest.fixture
def scan(write_splats):
    random = np.random.default_rng(1)
    ground = random.uniform(-2, 2, (1500, 3)) * (1, 0.002, 1)
    statue = random.normal(size=(2500, 3)) * 0.3 + (0, -1, 0)
    return load(write_splats(TILT.apply(np.vstack([ground, statue]))))


def with_shot(scene):
    path = Spline.through([0, 0.5], [(0, 1, 4), (2, 2, 3)])
    spin = QuaternionSpline.turning([0, 0.5], (1, 0, 0, 0), [(0.1, 0.5, 0.2)])
    zoom = Spline.through([0, 0.5], [0.8, 0.5])
    return scene.with_object(SceneObject("Shot", path, spin, field_of_view=zoom, kind="camera"))


def test_cameras_opened_alone_are_the_shot(cameras, apart):
    positions, rotations = cameras.pose("Camera", np.arange(COUNT) / 30)
    assert np.allclose(positions, PLACES) and apart(rotations, TURNS) < 1e-6
    assert np.isclose(cameras["Camera"].rest.field_of_view[0], 2 * np.arctan(240 / 500))
    assert (cameras.camera_at(0), cameras.up) == ("Camera", "-y")


def test_the_cameras_that_nerfstudio_exports_are_read(file_of, apart):
    entries = [{"file_path": f"{n}.png", "transform": x} for n, x in enumerate(matrices(TURNS))]
    scene = load(file_of(json.dumps(entries, default=np.ndarray.tolist), "transforms_train.json"))
    assert apart(scene["Camera"].rotation.values, TURNS) < 1e-6
    assert (scene.up, scene["Camera"].lens.looks) == ("+z", "-z")


@pytest.mark.parametrize("scan_first", [True, False])
@pytest.mark.parametrize("up", ["+y", "-y", "+z"])
def test_beside_their_scan_they_are_references(scan, cameras, tmp_path, scan_first, up):
    first, second = (scan, cameras) if scan_first else (cameras, scan)
    scene = edits.import_scene(edits.import_scene(Scene(up=up), first, "A"), second, "B")
    save(scene, tmp_path / "a.weld")
    scene = load(tmp_path / "a.weld")
    (reference,) = [each for each in scene if each.is_reference]
    in_world = scene.pose(reference.name, np.arange(COUNT) / 30)[0]
    assert np.allclose(scene.transform("scan", 0).from_world(in_world), PLACES)
    assert (scene.camera_at(0), scene.duration, find_problems(scene)) == (None, 0, [])
    with pytest.raises(WeldlineError, match="is a reference"):
        edits.key_view(scene, reference.name, 0, np.zeros(3), quaternion.IDENTITY)
    with pytest.raises(WeldlineError, match="no shot"):
        save(scene, tmp_path / "path.json")
    save(scene, tmp_path / "named.json", names=[reference.name])
    assert np.allclose(written_poses(tmp_path / "named.json", "nerfstudio")[0], PLACES)
    scene = with_shot(scene)
    assert (scene.camera_at(0), scene.lead.name, scene.duration) == ("Shot", "Shot", 0.5)
    for edit in (edits.smooth, edits.fit):
        assert edit(scene)[reference.name] == reference
    save(scene, tmp_path / "a.glb")
    assert [each.name for each in load(tmp_path / "a.glb") if each.kind == "camera"] == ["Shot"]
    assert edits.set_reference(scene, reference.name, False).camera_at(0) == reference.name


def test_cameras_that_were_made_into_a_shot_stay_the_shot(scan, cameras):
    scene = edits.add_scene(edits.move_by(cameras, "Camera", 0.1, np.ones(3)), scan)
    assert (scene.camera_at(0), scene["Camera"].parent) == ("Camera", "scan")


@pytest.mark.parametrize("by", ["cameras", "ground", "cameras alone"])
def test_a_scan_stands_upright_in_one_step(scan, cameras, by):
    scene = edits.add_scene(Scene(up="+z"), cameras if by == "cameras alone" else scan)
    scene = edits.add_scene(scene, cameras) if by == "cameras" else scene
    scene = edits.stand_scan_upright(scene, geometry=load_geometry(scan.objects[0].asset))
    space = "scan" if "scan" in scene else scene["Camera"].parent
    assert np.allclose(
        scene.transform(space, 0).matrix @ TILT.apply((0, -1, 0)), (0, 0, 1), atol=0.003
    )


def test_a_scan_with_no_ground_is_not_guessed_at(write_splats):
    scene = load(write_splats(np.random.default_rng(0).uniform(size=(3000, 3))))
    with pytest.raises(WeldlineError, match="no flat ground"):
        edits.stand_scan_upright(scene, geometry=load_geometry(scene.objects[0].asset))


def test_ground_is_found_however_the_scan_lies_but_a_body_is_no_ground(samples):
    bot, biker = (
        load_geometry(load(samples / each).objects[-1].asset).parts[0].positions.copy()
        for each in ("splats/playbot_lod3.sog", "splats/biker_every6th.spz")
    )
    usual = np.array([0, -1.0, 0])
    for turn in Rotation.from_rotvec([(0.4, 0.2, 0.3), (1.6, 0, 0), (3, 0.2, 0)]):
        assert np.allclose(up_from_ground(turn.apply(bot), usual), turn.apply(usual), atol=0.01)
    assert up_from_ground(biker, usual) is None


def written_poses(path, name):
    """Positions, rotations that look along -Z, and vertical angles, by the formats' own rules."""
    if name == "colmap":
        lenses, rows = (
            np.loadtxt(path.with_name(file), usecols=columns)
            for file, columns in (("cameras.txt", (3, 5)), ("images.txt", range(1, 9)))
        )
        turns = Rotation.from_quat(rows[:, :4], scalar_first=True).inv()
        heights, focals = lenses[rows[:, 7].astype(int) - 1].T
        return -turns.apply(rows[:, 4:7]), turns * CV_TO_GL, 2 * np.arctan(heights / focals / 2)
    file = json.loads(path.read_bytes())
    if name == "nerfstudio":
        table = np.reshape([each["camera_to_world"] for each in file["camera_path"]], (-1, 4, 4))
        angles = np.radians([each["fov"] for each in file["camera_path"]])
    else:
        table = np.array([each["transform_matrix"] for each in file["frames"]])
        angles = 2 * np.arctan([file["h"] / each["fl_y"] / 2 for each in file["frames"]])
    return table[:, :3, 3], Rotation.from_matrix(table[:, :3, :3]), angles


@pytest.fixture
def placed(scan):
    """The scan is turned, moved and enlarged. Gives the scene, and the shot's poses in the scan."""
    turn = Rotation.from_rotvec((2, 0.3, -1))
    rest = Rest((1, 2, 3), tuple(turn.as_quat(scalar_first=True)), (2, 2, 2))
    scene = with_shot(scan.with_settings("scan", rest=rest).changed(up="+y"))
    positions, rotations = scene.pose("Shot", np.arange(16) / 30)
    own = turn.inv() * Rotation.from_quat(rotations, scalar_first=True)
    return scene, turn.inv().apply(positions - (1, 2, 3)) / 2, own


@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize(
    ("name", "file"),
    [("nerfstudio", "path.json"), ("colmap", "images.txt"), ("transforms", "transforms.json")],
)
def test_a_move_is_written_in_the_coordinates_of_the_scan(placed, tmp_path, name, file, cut):
    scene, places, turns = placed
    save(edits.add_cut(scene, 0.1, "Shot") if cut else scene, tmp_path / file)
    positions, rotations, angles = written_poses(tmp_path / file, name)
    assert np.allclose(positions, places, atol=1e-6)
    assert (rotations.inv() * turns).magnitude().max() < 1e-6
    assert np.allclose(angles, scene["Shot"].field_of_view(np.arange(16) / 30)[:, 0], atol=1e-6)


def test_supersplat_has_its_own_axes_and_no_roll(placed, tmp_path):
    scene, places, turns = placed
    with pytest.warns(match="° of roll is lost"):
        save(scene, tmp_path / "settings.json")
    (track,) = json.loads((tmp_path / "settings.json").read_bytes())["animTracks"]
    values = track["keyframes"]["values"]
    positions, targets = (
        np.reshape(values[x], (-1, 3)) * (-1, -1, 1) for x in ("position", "target")
    )
    ahead = (targets - positions) / np.linalg.norm(targets - positions, axis=1, keepdims=True)
    assert np.allclose(positions, places) and np.allclose(ahead, turns.apply((0, 0, -1)))
    assert np.isclose(np.tan(np.radians(values["fov"][0]) / 2), np.tan(0.4) * 16 / 9)
    assert (track["keyframes"]["times"], track["duration"]) == (list(range(16)), 0.5)
    assert np.allclose(load(tmp_path / "settings.json")["Camera"].position.values, places)


def test_the_dataparser_starts_from_before_the_applied_transform(file_of, tmp_path):
    applied = np.array([(0, 1, 0, 0), (1, 0, 0, 0), (0, 0, -1, 0)])
    frames = [{"transform_matrix": applied[:, :3] @ each} for each in matrices(TURNS)]
    file = {"frames": frames, "applied_transform": applied, "camera_angle_x": 1}
    scene = load(file_of(json.dumps(file, default=np.ndarray.tolist), "transforms.json"))
    turn = Rotation.from_rotvec((1, 2, 0.5))
    parser = {"transform": np.column_stack([turn.as_matrix(), (1, 2, 3)]).tolist(), "scale": 0.25}
    save(scene, tmp_path / "path.json", dataparser=file_of(json.dumps(parser), "parser.json"))
    positions, rotations, _ = written_poses(tmp_path / "path.json", "nerfstudio")
    assert np.allclose(positions, 0.25 * (turn.apply(PLACES) + (1, 2, 3)))
    assert (rotations.inv() * turn * TURNS).magnitude().max() < 1e-6


def test_a_colmap_export_makes_a_folder_and_spares_another_model(placed, tmp_path):
    for _ in range(2):
        save(placed[0], tmp_path / "model", "colmap")
    assert np.allclose(load(tmp_path / "model")["Camera"].position.values, placed[1])
    (tmp_path / "points3D.txt").write_text("1 0 0 0 0 0 0 0\n")
    with pytest.raises(WeldlineError, match="another model's points3D"):
        save(placed[0], tmp_path / "move.txt", "colmap")
    assert not (tmp_path / "cameras.txt").exists()


@pytest.mark.parametrize("listed", [True, False])
def test_each_camera_of_a_binary_rig_gets_a_path(tmp_path, scan, listed):
    (folder := tmp_path / "project" / "sparse" / "0").mkdir(parents=True)
    rows = [row for row in range(COUNT) if row != 3]  # The right camera misses its second frame.
    back = TURNS.inv()
    poses = np.hstack([back.as_quat(scalar_first=True), -back.apply(PLACES)])
    names = [f"{('left', 'right')[row % 2]}/{row // 2}.jpg\0".encode() for row in range(COUNT)]
    parts = {
        "images": [
            struct.pack("<I7dI", row, *poses[row], 1 + row % 2) + names[row] + bytes(8)
            for row in rows
        ],
        "cameras": [struct.pack("<IiQQ3d", n, 0, 640, 480, 240 * n, 320, 240) for n in (1, 2)],
        "points3D": [struct.pack("<Q3d3BdQ2I", 1, 4, 5, 6, 255, 9, 0, 0.1, 1, 1, 0)] * 2,
        "rigs": [struct.pack("<IIiIiIB7d", 1, 2, 0, 1, 0, 2, 1, *poses[0])] * listed,
    }
    for name, records in parts.items():
        (folder / f"{name}.bin").write_bytes(struct.pack("<Q", len(records)) + b"".join(records))
    left, right, points = scene = load(tmp_path / "project")
    assert np.allclose(left.position.values, PLACES[::2])
    assert np.allclose(right.position.values, np.delete(PLACES[1::2], 1, axis=0))
    assert np.allclose(right.position.times[:3] * 30, (0, 2, 3))
    assert np.isclose(left.rest.field_of_view[0], np.pi / 2)
    (cloud,) = load_geometry(points.asset).parts
    assert (cloud.positions[1].tolist(), cloud.colours[1].tolist()) == ([4, 5, 6], [255, 9, 0, 255])
    joined = edits.import_scene(scan, scene, "Model")
    assert [each.name for each in joined.shown if each.kind != "empty"] == ["scan"]


def test_real_files_open(samples):
    scene = load(samples / "colmap_bin" / "sceaux")
    assert len(load_geometry(scene["Points"].asset).parts[0].positions) == 7862
    assert len(load(samples / "splat_cameras" / "snowmiku_cameras.json")["Camera"].position) > 50
