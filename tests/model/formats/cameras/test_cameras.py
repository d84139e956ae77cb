"""nerfstudio's camera paths, transforms.json and COLMAP."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import Lens, SceneObject, Spline, WeldlineError, load
from weldline.model.formats import ReadOptions, WriteOptions, encode, survey

EYE = np.eye(4).tolist()


def matrices_of(positions, turns):
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = turns.as_matrix(), positions
    return matrices


def exported(scene, **options):
    return json.loads(encode(scene, "path.json", WriteOptions(**options)).data)


def column(frames, name):
    return np.array([frame[name] for frame in frames]).reshape(len(frames), -1)


def camera_path(*matrices, fov=50, **more):
    frames = [{"camera_to_world": matrix, "fov": fov} for matrix in matrices]
    return json.dumps({"seconds": 1, "camera_path": frames, **more})


@pytest.mark.parametrize("shape", [(16,), (4, 4)])
def test_a_camera_path_comes_back_with_the_same_frames_and_length(opened, recording, apart, shape):
    _, positions, turns = recording
    matrices, views = matrices_of(positions, turns), np.linspace(30, 69, 40)
    frames = [
        {"camera_to_world": matrix.reshape(shape).tolist(), "fov": view}
        for matrix, view in zip(matrices, views, strict=True)
    ]
    size = {"render_width": 800, "render_height": 600, "camera_type": "fisheye", "seconds": 1.7}
    scene = opened(json.dumps({**size, "fps": 99, "camera_path": frames}), "a.json").scene
    at = scene.pose("Camera", np.arange(40) * 1.7 / 40)
    assert at[0] == approx(positions) and apart(at[1], turns) < 1e-12
    assert (scene.up, scene.duration) == ("+z", 1.7)
    again = exported(scene)
    assert size.items() <= again.items()
    assert column(again["camera_path"], "camera_to_world") == approx(matrices.reshape(-1, 16))
    assert column(again["camera_path"], "fov")[:, 0] == approx(views)


@pytest.mark.parametrize(("looks", "flip"), [("-z", (1, 1, 1)), ("+z", (1, -1, -1))])
def test_an_export_has_z_up_and_looks_along_minus_z(flight, looks, flip):
    camera = replace(flight["Flyer"], lens=Lens(looks=looks))
    prop = SceneObject("Prop", Spline.through([0, 1], [(0, 0, 0), (1, 1, 1)]))
    file = exported(replace(flight, objects=(prop, camera)), fps=10)
    positions, rotations = flight.pose("Flyer", np.arange(21) / 10)
    upright = Rotation.from_euler("x", 90, degrees=True)
    turns = Rotation.from_quat(rotations, scalar_first=True) * Rotation.from_matrix(np.diag(flip))
    expected = matrices_of(upright.apply(positions), upright * turns).reshape(-1, 16)
    assert column(file["camera_path"], "camera_to_world") == approx(expected)
    keys = file["keyframes"]
    assert keys[0]["matrix"] == file["camera_path"][0]["camera_to_world"]
    assert file["default_transition_sec"] * (len(keys) - 1) == approx(file["seconds"]) == 2.1
    assert keys[-1]["matrix"] == file["camera_path"][-1]["camera_to_world"]
    assert keys[-1].keys() >= {"fov", "aspect"} and "default_fov" not in file


def test_a_steady_field_of_view_is_no_track(opened):
    camera = opened(camera_path(EYE, EYE), "a.json").scene["Camera"]
    assert camera.field_of_view is None
    assert camera.rest.field_of_view == approx([np.radians(50)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (camera_path(), "no frames"),
        (camera_path(EYE, [1, 2]), r"camera_path\[1\]: the matrix has 2 numbers"),
        (camera_path([0] * 16), r"camera_path\[0\]: the matrix is not a rotation"),
        (camera_path([*EYE[:3], [1, 2, 3, 1]]), "not by rows"),
        (camera_path([float("nan")] * 16), "line 1.*NaN"),
        (camera_path(EYE, fov=200), "cannot be 200°"),
        (camera_path(EYE, seconds=0), "seconds"),
        (camera_path(EYE)[:40], "cut short"),
        ('{"a":' * 200_000, "nested too deeply"),
        ('{"frames": [{"file_path": "a"}]}', r"transform_matrix.*frames\[0\]"),
        ('{"name": 1}', "in none of the formats"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_is_named_with_its_place(opened, text, cause):
    with pytest.raises(WeldlineError, match=cause):
        opened(text, "a.json")


@pytest.mark.parametrize(
    ("top", "each"),
    [({"camera_angle_x": np.pi / 2}, {}), ({"fl_y": 960}, {"fl_y": 1}), ({}, {"fl_x": 960})],
)
def test_a_horizontal_90_degrees_is_a_vertical_58_716(opened, top, each):
    file = {"w": 1920, "h": 1080, **top, "frames": [{"transform_matrix": EYE, **each}]}
    scene = opened(json.dumps(file), "transforms.json").scene
    assert exported(scene)["camera_path"][0]["fov"] == approx(58.716, abs=5e-4)
    assert scene["Camera"].lens == Lens(1920, 1080)


def test_transforms_play_in_natural_order_of_name(opened, recording, apart):
    _, positions, turns = recording
    matrices = matrices_of(positions, turns).tolist()
    order = np.random.default_rng(1).permutation(40)
    frames = [{"file_path": f"./r_{n}", "transform_matrix": matrices[n]} for n in order]
    scene = opened(json.dumps({"frames": frames}), "a.json", input_fps=4).scene
    at = scene.pose("Camera", np.arange(40) / 4)
    assert at[0] == approx(positions) and apart(at[1], turns) < 1e-12


@pytest.mark.parametrize("points", ["\n", "", "1.5 2.5 -1 3.5 4.5 7 1 2 3 4 5 6\n"])
def test_colmap_is_inverted_with_or_without_points(opened, file_of, recording, apart, points):
    _, positions, turns = recording
    table = np.column_stack([turns.inv().as_quat(scalar_first=True), -turns.inv().apply(positions)])
    text = "".join(
        f"{99 - n} {' '.join(map(str, table[n]))} {1 + n % 2} my photos/{n}.jpg\n{points}"
        for n in range(40)[::-1]
    )
    file_of("1 PINHOLE 800 600 1 300 400 300\n2 RADIAL 800 600 600 400 300 0 0\n", "cameras.txt")
    camera = opened(text, "images.txt").scene["Camera"]
    assert camera.position.values == approx(positions)
    assert apart(camera.rotation.values, turns) < 1e-12
    assert camera.field_of_view.values[:2, 0] == approx(2 * np.arctan([1, 0.5]))
    assert camera.lens == Lens(800, 600, "+z")


def test_colmap_takes_up_from_how_the_camera_is_held(file_of):
    _, found = survey(file_of("1 1 0 0 0 0 0 0 1 a.jpg\n\n", "images.txt"), ReadOptions())
    assert (found.options.up, found.offered) == ("-y", ("up", "input_fps", "read_as"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 0 0 0 0 0 0 0 1 b.jpg", "line 3: a zero quaternion"),
        ("2 1 0 0 0 nan 0 0 1 b.jpg", "line 3: 'nan' is not a finite number"),
        ("2 1 0", "line 3 has 3 values"),
    ],
)
def test_a_bad_image_is_named_with_its_line(opened, line, cause):
    with pytest.raises(WeldlineError, match=cause):
        opened(f"1 1 0 0 0 0 0 0 1 a.jpg\n\n{line}\n", "images.txt")


def test_the_public_camera_files(samples):
    file = samples / "nerfstudio_camera_path" / "legacy_viewer.json"
    given, again = json.loads(file.read_bytes()), exported(load(file))
    for name in ("camera_to_world", "fov"):
        assert column(again["camera_path"], name) == approx(column(given["camera_path"], name))
    assert again["seconds"] == given["seconds"]
    file = samples / "transforms_json" / "caustics_bowl" / "transforms_train.json"
    matrices = column(json.loads(file.read_bytes())["frames"], "transform_matrix")
    assert load(file)["Camera"].position.values == approx(matrices[:, [3, 7, 11]])
    camera = load(samples / "colmap" / "sceaux" / "images.txt")["Camera"]
    assert (len(camera.position), camera.lens.height) == (9, 2128)
