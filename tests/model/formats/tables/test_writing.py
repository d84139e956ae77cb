"""What is written, read with other tools than Weldline's own."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import (
    Lens,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    euler,
    load,
    save,
)
from weldline.model.formats import WriteOptions, encode

TIMES = np.arange(61) / 30
TO_VISION = Rotation.from_matrix(np.diag([1, -1, -1]))


def written(scene, format, **options):
    return encode(scene, "out", WriteOptions(format, **options))


def table_in(encoded, **options):
    return np.loadtxt(io.BytesIO(encoded.data), **options)


def poses(scene, times=TIMES):
    positions, rotations = scene.pose("Flyer", times)
    return positions, Rotation.from_quat(rotations, scalar_first=True)


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_a_table_holds_the_world_pose_with_every_digit(flight, format, separator):
    arm = SceneObject("Arm", rest=Rest((1, 2, 3), (1, 1, 0, 0)))
    scene = Scene((arm, replace(flight["Flyer"], parent="Arm")))
    table = table_in(written(scene, format, derivatives=True), delimiter=separator, skiprows=1)
    assert table[:, :8] == approx(np.column_stack([TIMES, *scene.pose("Flyer", TIMES)]), abs=1e-14)
    assert table[:, 8:11] == approx(scene.motion("Flyer", TIMES).linear[1])


def test_tum_is_as_evo_reads_it_with_a_vision_camera(flight):
    lines = [line for line in written(flight, "tum").data.decode().split("\n") if line[:1] != "#"]
    table = np.array([line.split(" ") for line in lines[:-1]], float)
    positions, turns = poses(flight)
    assert np.array_equal(table[:, :4], np.column_stack([TIMES, positions]))
    assert Rotation.from_quat(table[:, 4:]).approx_equal(turns * TO_VISION, 1e-12).all()


@pytest.mark.parametrize("kind", ["camera", "cube"])
def test_kitti_is_at_ten_hertz_and_turns_only_a_camera(flight, kind):
    scene = flight.with_object(replace(flight["Flyer"], kind=kind))
    matrices = table_in(written(scene, "kitti")).reshape(-1, 3, 4)
    positions, turns = poses(scene, np.arange(21) / 10)
    assert np.array_equal(matrices[..., 3], positions)
    assert matrices[..., :3] == approx(
        (turns * TO_VISION if kind == "camera" else turns).as_matrix()
    )


def test_euroc_has_z_up_and_velocities(flight, apart):
    table = table_in(written(flight, "euroc"), delimiter=",")
    (positions, turns), upright = poses(flight), Rotation.from_euler("x", 90, degrees=True)
    assert table.shape == (61, 17)
    assert table[:, 0] == approx(TIMES * 1e9, abs=0.5)
    assert table[:, 1:4] == approx(upright.apply(np.array(positions)))
    assert apart(table[:, 4:8], upright * turns) < 1e-12
    assert table[:, 8:11] == approx(upright.apply(flight["Flyer"].position(TIMES, 1)))


@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tum", " ")])
def test_neighbouring_quaternions_keep_their_sign_through_yaw_180(format, separator):
    keys = euler.from_euler(np.radians([(0, 0, 170), (0, 0, -170)]))
    scene = Scene((SceneObject("A", rotation=QuaternionSpline.through([0, 1], keys)),))
    q = table_in(written(scene, format), delimiter=separator, skiprows=1)[:, 4:]
    assert len(q) == 31 and ((q[:-1] * q[1:]).sum(axis=1) > 0.99).all()


@pytest.mark.parametrize("origin", [0, 1305031098])
def test_a_recording_keeps_its_stamps_unless_a_rate_is_given(opened, recording, origin):
    stamps = [f"{origin + t:.4f}" for t in recording[0]]
    scene = opened("".join(f"{stamp} 1 2 3 0 0 0 1\n" for stamp in stamps), "run.txt").scene
    assert table_in(written(scene, "tum"))[:, 0].tolist() == list(map(float, stamps))
    assert table_in(written(scene, "tum", fps=2))[:3, 0].tolist() == [
        origin,
        origin + 0.5,
        origin + 1,
    ]


def test_several_objects_keep_their_names_as_text(flight, opened):
    names = ("=1+2", '-a, "b"', "'tis", "#2")
    scene = Scene(tuple(replace(flight["Flyer"], name=name) for name in names))
    data = written(scene, "csv", names=names, fps=1).data
    cells = [row["object"] for row in csv.DictReader(io.StringIO(data.decode()))]
    assert len(cells) == 12 and not any(cell[0] in "=+-@" for cell in cells)
    assert tuple(each.name for each in opened(data).scene) == names
    odd = Scene(tuple(replace(flight["Flyer"], name=name) for name in ("a\n", "a\0")))
    data = written(odd, "tsv", names=("a\n", "a\0")).data
    assert [each.name for each in opened(data).scene] == ["a", "a.001"]
    with pytest.raises(WeldlineError, match="holds one object, not 4"):
        written(scene, "tum", names=names)


@pytest.mark.parametrize("format", ["csv", "tsv", "tum", "kitti", "euroc"])
def test_the_report_gives_the_true_error(flight, format):
    report = written(flight, format, fps=5).notes[-1]
    assert "11 frames" in report and "0 mm and 0° on the frames" in report
    samples = flight["Flyer"].position(np.arange(21) / 10)
    sag = np.linalg.norm((samples[:-2:2] + samples[2::2]) / 2 - samples[1::2], axis=1).max()
    assert float(re.findall(r"(\S+) mm", report)[1]) == approx(sag * 1000, rel=0.01)


@pytest.mark.parametrize("format", ["csv", "tum", "kitti", "euroc", "nerfstudio"])
def test_too_little_and_too_much(flight, format):
    assert "1 frame " in written(Scene((SceneObject("Still"),)), format).notes[-1]
    with pytest.raises(WeldlineError, match="no objects"):
        written(Scene(), format)
    with pytest.raises(WeldlineError, match="over the limit"):
        written(replace(flight, end=1000), format, fps=10_000)


def test_kitti_says_that_it_cannot_hold_a_gap(opened):
    rows = [f"{frame / 10},{frame},0,0" for frame in (*range(10), *range(30, 40))]
    scene = opened("\n".join(["t,x,y,z", *rows])).scene
    assert "unevenly spaced" in str(written(scene, "kitti").notes)
    assert "unevenly spaced" not in str(written(scene, "kitti", fps=10).notes)


def test_a_table_can_have_frame_euler_scale_and_lens_columns(tmp_path, flight, apart):
    ramp = Spline.through([0, 2], [(1, 1, 1), (2, 3, 4)], "linear")
    zoom = Spline.through([0, 2], [[0.5], [1.0]], "linear")
    scene = flight.with_settings("Flyer", scale=ramp, field_of_view=zoom)
    kinds = "frame", "euler", "scale", "lens"
    # So many rows that the angles must count on from one block of them to the next.
    written = encode(scene, tmp_path / "a.csv", WriteOptions(fps=10_000, extra_columns=kinds))
    written.write()
    table = np.genfromtxt(written.path, delimiter=",", names=True)
    t, angles = table["t"], np.column_stack([table[f"r{axis}_deg"] for axis in "xyz"])
    assert table["frame"].tolist() == list(range(20_001))
    assert apart(scene.pose("Flyer", t)[1], Rotation.from_euler("xyz", angles, degrees=True)) < 1e-9
    assert np.abs(np.diff(angles, axis=0)).max() < 10
    assert table["scale_z"] == pytest.approx(1 + 1.5 * t)
    assert table["focal_length_mm"] == pytest.approx(10.125 / np.tan(0.25 + t / 8))
    assert "lost" not in " ".join(written.notes)


@pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")
@pytest.mark.parametrize("looks", ["-z", "+z"])
def test_scale_and_lens_columns_are_read_back(tmp_path, looks):
    zoom, growth = Spline.through([0, 2], [0.4, 1]), Spline.through([0, 2], [(1, 1, 1), (2, -3, 4)])
    lens = Lens(sensor_width=24.89, looks=looks)
    eye = SceneObject("Eye", field_of_view=zoom, kind="camera", lens=lens)
    scene, path = Scene((SceneObject("Box", scale=growth), eye)), tmp_path / "shot.csv"
    save(scene, path, names=["Box", "Eye"], extra_columns=["frame", "euler", "scale", "lens"])
    box, eye = load(path)
    assert (box.kind, eye.kind, eye.lens, eye.scale) == ("cube", "camera", lens, None)
    assert box.scale(TIMES) == approx(growth(TIMES))
    assert eye.field_of_view(TIMES)[:, 0] == approx(zoom(TIMES))


@pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")
@pytest.mark.parametrize(
    ("column", "cell", "view"),
    [("Focal Length (mm)", 10.125, np.pi / 2), ("fov_deg", 200, None), ("fov", 1, None)],
)
def test_only_a_plain_lens_makes_a_camera(tmp_path, column, cell, view):
    (path := tmp_path / "a.csv").write_text(f"t,x,y,z,{column}\n0,0,0,0,{cell}\n1,1,0,0,{cell}\n")
    (obj,) = load(path)
    assert obj.kind == ("camera" if view else "cube")
    assert view is None or obj.rest.field_of_view == approx((view,))
