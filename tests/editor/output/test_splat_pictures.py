"""Renders of Gaussian splats, against a plain rasteriser and against splat-transform."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from scipy.special import sph_harm_y

from weldline.model import Lens, Rest, Scene, SceneObject, Spline, edits, load, quaternion, save

SIDE, FIELD = 96, 0.9
CAMERA = SceneObject("Camera", kind="camera", rest=Rest((0, 0, 4), field_of_view=(FIELD,)))


def decibels(picture, reference):
    return 10 * np.log10(1 / np.mean((picture - reference) ** 2))


def picture_in(file):
    return np.asarray(Image.open(file).convert("RGB")) / 255


@pytest.fixture
def render(weldline):
    def rendered(scene, size=f"{SIDE}x{SIDE}", more=""):
        save(scene, "scan.weld")
        status, err = weldline(
            f"render scan.weld scan.png --size {size} --background #2b2e35 {more}"
        )
        assert status == 0, err
        return picture_in("scan.png")

    return rendered


def real_harmonics(direction, degree):
    polar, azimuth = np.arccos(direction[2]), np.arctan2(direction[1], direction[0])
    terms = [(n, m) for n in range(1, degree + 1) for m in range(-n, n + 1)]
    values = [sph_harm_y(n, abs(m), polar, azimuth) * (2**0.5 if m else 1) for n, m in terms]
    return np.array([y.imag if m < 0 else y.real for y, (_, m) in zip(values, terms, strict=True)])


def rasterised(background, centres, scales, turns, colours, opacities):
    """The textbook method, for CAMERA."""
    focal, picture = SIDE / 2 / np.tan(FIELD / 2), np.tile(background, (SIDE, SIDE, 1))
    across = np.arange(SIDE) + 0.5 - SIDE / 2
    pixels = np.stack(np.meshgrid(across, -across), axis=-1)
    for row in centres[:, 2].argsort():
        x, y, depth = *centres[row, :2], 4 - centres[row, 2]
        jacobian = focal / depth * np.array([(1, 0, x / depth), (0, 1, y / depth)])
        axes = jacobian @ turns[row].as_matrix() * scales[row]
        offsets = pixels - focal * centres[row, :2] / depth
        squares = (offsets @ np.linalg.inv(axes @ axes.T + 0.3 * np.eye(2)) * offsets).sum(axis=-1)
        alpha = (opacities[row] * (np.exp(-squares / 2) - np.exp(-4.5))).clip(0, 0.99)[..., None]
        picture = picture * (1 - alpha) + alpha * colours[row].clip(0)
    return picture.clip(0, 1)


@pytest.mark.parametrize(("degree", "files"), [(0, 2), (1, 1), (2, 1), (4, 1)])
def test_splats_are_drawn_sorted_and_coloured_by_direction(render, write_splats, degree, files):
    random, count = np.random.default_rng(degree), 80
    centres, scales = random.uniform(-0.7, 0.7, (count, 3)), random.uniform(0.01, 0.2, (count, 3))
    turns, opacities = Rotation.random(count, random_state=1), random.uniform(0.3, 0.95, count)
    colours = random.uniform(0.2, 0.7, (count, 3))
    higher = random.normal(size=(count, 3, (degree + 1) ** 2 - 1)) * 0.25 / (degree or 1)
    placing, scene = Rotation.from_rotvec((0.4, 2, 1)), Scene((CAMERA,))
    rest = Rest((0.1, 0, 0), tuple(placing.as_quat(scalar_first=True)), (1.2,) * 3)
    for number, rows in enumerate(np.split(np.arange(count), files)):
        more = {"rotations": turns[rows].as_quat(scalar_first=True), "opacities": opacities[rows]}
        own = centres[rows], scales[rows], colours[rows], f"{number}.ply"
        (scan,) = load(write_splats(*own, higher=higher[rows], **more))
        scene = scene.with_object(scan).with_settings(scan.name, rest=rest)
    centres = 1.2 * placing.apply(centres) + rest.position
    for row, ray in enumerate(placing.inv().apply(centres - (0, 0, 4)) if degree else ()):
        colours[row] += higher[row] @ real_harmonics(ray / np.linalg.norm(ray), degree)
    picture = render(scene)
    wanted = rasterised(picture[0, 0], centres, 1.2 * scales, placing * turns, colours, opacities)
    assert decibels(picture, wanted) > 48


def test_a_mesh_hides_the_splats_behind_it_but_not_those_in_front(render, write_splats):
    colours = [(1, 0, 0), (0, 1, 0)] * 3
    (scan,) = load(write_splats([(-0.3, 0, 1), (0.3, 0, -1)] * 3, 0.08, colours))
    cube = SceneObject("Cube", Spline.through([0, 1], [(0, 0, 0), (0, 1, 0)]))
    alone, both, bare = (render(Scene((CAMERA, *x))) for x in ([scan], [cube, scan], [cube]))
    red, green = (48, 38), (48, 54)
    assert np.allclose(both[red], (1, 0, 0), atol=0.02)
    assert np.allclose(alone[green], (0, 1, 0), atol=0.02)
    assert np.array_equal(both[green], bare[green])


@pytest.fixture
def playbot(samples, tmp_path):
    (tmp_path / "bot.sog").write_bytes((samples / "splats" / "playbot_lod3.sog").read_bytes())
    return load(tmp_path / "bot.sog")


def as_track(file):
    """An export's first frame as splat-transform's own list of poses, which can hold a roll."""
    if file == "images.txt":
        row, lens = (
            np.loadtxt(file, usecols=range(1, 8))[0],
            np.loadtxt("cameras.txt", usecols=(3, 5)),
        )
        turn = Rotation.from_quat(row[:4], scalar_first=True).inv()
        matrix = np.column_stack([turn.as_matrix() * (1, -1, -1), -turn.apply(row[4:])])
        angle = np.degrees(2 * np.arctan(lens[0] / lens[1] / 2))
    elif frames := (read := json.loads(Path(file).read_bytes())).get("frames"):
        matrix = np.array(frames[0]["transform_matrix"])
        angle = np.degrees(2 * np.arctan(read["h"] / read["fl_y"] / 2))
    else:
        first = read["camera_path"][0]
        matrix, angle = np.reshape(first["camera_to_world"], (4, 4)), first["fov"]
    _, up, back, eye = matrix[:3].T * (-1, -1, 1)
    pose = {"position": eye.tolist(), "target": (eye - back).tolist(), "up": up.tolist()}
    Path("track.json").write_text(json.dumps({"frames": [pose | {"fov": angle}]}))
    return "track.json"


@pytest.mark.skipif("SPLAT_TRANSFORM" not in os.environ, reason="needs splat-transform's path")
@pytest.mark.parametrize("file", ["settings.json", "path.json", "transforms.json", "images.txt"])
def test_an_export_shows_the_same_picture_in_splat_transform(render, playbot, file):
    scene = edits.add_scene(Scene(up="+z"), playbot)
    turn = (0.8, 0, 0.6, 0) if file == "settings.json" else (0.8, 0.2, 0.6, 0.1)
    scene = scene.with_settings("bot", rest=Rest((1, 0, 0), turn, (2, 2, 2)))
    scene = scene.with_object(SceneObject("Shot", kind="camera", lens=Lens(360, 480)))
    middle = scene.transform("bot", 0).to_world(np.array([0, -0.4, 0]))
    for time, offset in enumerate([(4, 0, 2), (1, 3, 1)]):
        view = quaternion.looking(np.negative(offset), (0, 0, 1))
        scene = edits.key_view(scene, "Shot", time, middle + offset, view)
    save(scene, file, fps=2)
    picture = render(scene, "360x480", "--at 0")
    track = file if file == "settings.json" else as_track(file)
    options = f"--camera-track {track} --frames 0 --resolution 360x480 --background"
    background = ",".join(map(str, picture[0, 0]))
    judge = os.environ["SPLAT_TRANSFORM"]
    subprocess.run([judge, "-q", "bot.sog", *options.split(), background, "a.webp"], check=True)
    assert picture.std() > 0.1
    print(file, figure := decibels(picture, picture_in(next(Path().glob("a*.webp")))))
    assert figure > 40
