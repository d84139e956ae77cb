"""Which moments a format of samples holds, and what its report says of the rest."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation, Slerp

from weldline.model import Limits, Scene, SceneObject, Spline, load
from weldline.model.formats import WriteOptions, encode
from weldline.model.formats.tables.rows import frame_times

SAMPLED = ("csv", "tsv", "tum", "kitti", "euroc", "nerfstudio")
UPRIGHT, TO_VISION = (Rotation.from_euler("x", each, degrees=True) for each in (90, 180))


def written(scene, format, **options):
    return encode(scene, "out", WriteOptions(format, **options))


def rows_in(encoded, format, fps, camera=False):
    """Times, positions and rotations, in the axes of a +Y up scene, read with numpy alone."""
    if format in ("kitti", "nerfstudio"):
        if format == "kitti":
            matrices = np.loadtxt(io.BytesIO(encoded.data)).reshape(-1, 3, 4)
        else:
            file = json.loads(encoded.data)
            frames = [each["camera_to_world"] for each in file["camera_path"]]
            matrices = np.reshape(frames, (-1, 4, 4))[:, :3]
            assert len(frames) / file["seconds"] == approx(fps)
        t, positions = np.arange(len(matrices)) / fps, matrices[..., 3]
        turns = Rotation.from_matrix(matrices[..., :3])
    else:
        separator = {"tsv": "\t", "tum": " "}.get(format, ",")
        table = np.loadtxt(io.BytesIO(encoded.data), delimiter=separator, skiprows=1)
        t, positions = table[:, 0] / (1e9 if format == "euroc" else 1), table[:, 1:4]
        turns = Rotation.from_quat(table[:, 4:8], scalar_first=format != "tum")
    if format in ("euroc", "nerfstudio"):
        positions, turns = UPRIGHT.inv().apply(positions), UPRIGHT.inv() * turns
    return t, positions, turns * TO_VISION if camera and format in ("tum", "kitti") else turns


def line(start, stop, **fields):
    path = Spline.through([start, stop], [(0, 0, 0), (1, 2, 3)], "linear")
    return Scene((SceneObject("Cube", path, **fields),))


def ring(**fields):
    path = Spline.through(range(4), [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 0)], loop=True)
    return Scene((SceneObject("Cube", path, **fields),))


@pytest.mark.parametrize("format", SAMPLED)
@pytest.mark.parametrize(("stop", "count"), [(4.969, 51), (4.92, 51), (5, 51), (0.01, 2)])
def test_the_end_pose_is_there(format, stop, count):
    t, positions, _ = rows_in(written(line(0, stop), format, fps=10), format, 10)
    assert t[:-1] == approx(np.arange(count - 1) / 10)
    assert positions == approx(np.outer(np.minimum(t / stop, 1), (1, 2, 3)))
    assert positions[-1] == approx([1, 2, 3])


@pytest.mark.parametrize(
    ("start", "stop", "times"),
    [
        (-0.15, 0.25, [-0.15, -0.1, 0, 0.1, 0.2, 0.25]),
        (0, float(np.float32(0.3)), [0, 0.1, 0.2, 0.3]),
        (0, 0.29999, [0, 0.1, 0.2, 0.29999]),
        (0, 3000.05, [*np.arange(30_001) / 10, 3000.05]),
    ],
)
def test_frames_run_from_the_start_to_the_end_with_no_near_repeat(start, stop, times):
    assert np.allclose(np.concatenate(list(frame_times(line(start, stop), 10))), times, atol=1e-7)


@pytest.mark.parametrize("format", ["tum", "kitti"])
def test_a_recording_that_is_cut_between_stamps_ends_on_the_cut(format):
    t = np.arange(30) / 10
    scene = Scene((SceneObject("Cube", Spline.through(t, np.outer(t, (1, 0, 0)), "linear")),))
    _, positions, _ = rows_in(written(replace(scene, end=1.26), format), format, 10)
    assert positions[:, 0] == approx([*t[:13], 1.26])


def test_each_view_of_a_reconstruction_is_a_frame(file_of):
    text = "".join(f"{n} 1 0 0 0 {-min(n, 7)} 0 0 1 {n}.jpg\n\n" for n in range(9))
    encoded = written(load(file_of(text, "images.txt"), input_fps=30), "nerfstudio")
    assert rows_in(encoded, "nerfstudio", 30)[1][:, 0] == approx([*range(8), 7])


def test_a_closed_loop_does_not_show_its_first_frame_twice():
    assert len(rows_in(written(ring(), "nerfstudio", fps=10), "nerfstudio", 10)[0]) == 30


def test_rows_with_no_stamps_do_not_brake_a_loop_under_limits():
    scene = replace(ring(limits=Limits(acceleration=10)), end=2.91)
    _, positions, _ = rows_in(written(scene, "kitti"), "kitti", 10)
    assert np.linalg.norm(np.diff(positions, 2, axis=0), axis=1).max() * 10**2 < 10


def test_rows_with_no_stamps_do_not_leap_a_gap_under_limits():
    t = np.append(np.arange(20), np.arange(30, 50)) / 20
    path = Spline.through(t, np.outer(t, (1, 0, 0)), "linear")
    scene = Scene((SceneObject("Cube", path, limits=Limits(speed=1)),))
    assert np.diff(rows_in(written(scene, "kitti"), "kitti", 20)[1][:, 0]) == approx(1 / 20)


@pytest.mark.parametrize("format", [*SAMPLED, "glsl"])
def test_what_a_format_cannot_hold_is_reported_as_lost(format):
    def losses(scene):
        notes = " ".join(written(scene, format, names=("Cube",)).notes)
        return dict(re.findall(r"The (\w+) of 'Cube' is lost.*?up to ([\d.]*\d°?)", notes))

    growth, fade = (Spline.through([0, 1], [(1, 1, 1), (1, y, 1)]) for y in (3, 0.5))
    zoom = Spline.through([0, 1], np.radians([60, 20]))
    found = losses(line(0, 1, kind="camera", scale=growth, colour=fade, field_of_view=zoom))
    assert found == {"scale": "2", "colour": "0.5"} | (
        {} if format == "nerfstudio" else {"zoom": "40°"}
    )
    parent = Scene((SceneObject("Rig", scale=growth), SceneObject("Cube", parent="Rig")))
    assert losses(parent) == {"scale": "2"}
    steady = Spline.through([0, 1], [0.5, 0.5])
    assert not losses(line(0, 1, kind="camera", field_of_view=steady))


@pytest.mark.parametrize("seed", range(12))
def test_reported_figures_are_those_of_dense_sampling(random_scene, seed):
    scene, format = random_scene(seed), SAMPLED[seed % 6]
    encoded = written(scene, format, names=("C",), fps=12)
    times, positions, turns = rows_in(encoded, format, 12, scene["C"].kind == "camera")
    t = np.linspace(0, min(scene.stop, times[-1]) - 1e-9, 20_001)
    # A peak may lie on a corner, which even dense samples would pass by.
    corners = [keys for each in scene.played("C").lineage for keys, _ in each.timelines]
    t = np.concatenate([t, *corners]).clip(0, t[-1])
    wanted = scene.pose("C", t)
    played = np.column_stack([np.interp(t, times, each) for each in positions.T])
    apart = Slerp(times, turns)(t).inv() * Rotation.from_quat(wanted[1], scalar_first=True)
    true = 1000 * np.linalg.norm(played - wanted[0], axis=1), np.degrees(apart.magnitude())
    on_frames, between = re.findall(r"(\S+) mm and (\S+)°", encoded.notes[-1])
    assert np.array(on_frames, float) == approx(0, abs=1e-4)
    assert np.array(between, float) == approx(np.max(true, axis=1), rel=0.03, abs=1e-6)
