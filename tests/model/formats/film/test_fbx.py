import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, WeldlineError, load, save

TICKS = 46_186_158_000
SCALARS = {b"C": "<?", b"I": "<i", b"L": "<q", b"D": "<d"}


def records(data, at=27, skipped=None):
    """A list of records as (name, values, children), read as the format is described."""
    found = []
    while (end := struct.unpack_from("<I", data, at)[0]) != 0:
        count, _, length = struct.unpack_from("<2IB", data, at + 4)
        name, at, values = data[at + 13 : at + 13 + length].decode(), at + 13 + length, []
        for _ in range(count):
            tag, at = data[at : at + 1], at + 1
            size = struct.unpack_from("<I", data, at + 8 * (tag in b"ilf"))[0]
            if tag in SCALARS:
                value, size = (
                    struct.unpack_from(SCALARS[tag], data, at)[0],
                    struct.calcsize(SCALARS[tag]),
                )
            elif tag in b"SR":
                value, size = data[at + 4 : at + 4 + size], size + 4
            else:
                kind = {b"i": "<i4", b"l": "<i8", b"f": "<f4"}[tag]
                value, size = np.frombuffer(data[at + 12 : at + 12 + size], kind), size + 12
            values.append(value)
            at += size
        found.append(
            (name, values, records(data, at, skipped) if at < end and name != skipped else [])
        )
        at = end
    return found


def written(scene, path):
    """The times and values of each curve, and the properties of each model."""
    save(scene, path)
    (objects,) = (x[2] for x in records(path.read_bytes()) if x[0] == "Objects")
    curves = [
        {x[0]: x[1][0] for x in parts} for name, _, parts in objects if name == "AnimationCurve"
    ]
    models = [
        {x[1][0]: x[1][4:] for x in parts[1][2]} for name, _, parts in objects if name == "Model"
    ]
    return [(x["KeyTime"] / TICKS, x["KeyValueFloat"]) for x in curves], models


@pytest.mark.parametrize("turn", [(0, 13, 0), (4, 9, 7), (0, 200, 0)])
def test_the_angles_give_the_rotation_on_frames_and_between_them(tmp_path, turn, apart):
    spin = QuaternionSpline.turning([0, 1], (1, 0, 0, 0), [turn])
    scene = Scene((SceneObject("Eye", rotation=spin, kind="camera"),))
    curves, (model,) = written(scene, tmp_path / "a.fbx")
    order = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")[model[b"RotationOrder"][0]]
    for t, most in ((np.arange(31) / 30, 0.01), (np.linspace(0, 1, 999), 0.5)):
        angles = np.column_stack([np.interp(t, *curves["xyz".index(each)]) for each in order])
        played = Rotation.from_euler(order, angles, degrees=True) * Rotation.from_euler(
            "y", -np.pi / 2
        )
        assert np.degrees(apart(spin(t), played)) < most


def test_a_path_on_a_map_keeps_its_digits(tmp_path):
    path = Spline.through([0, 1], [(5e6, 0, 0), (5e6 + 0.7, 0, 0)])
    curves, (origin, _) = written(Scene((SceneObject("Car", path),)), tmp_path / "a.fbx")
    times, x = curves[0]
    assert x.astype(float) + origin[b"Lcl Translation"][0] == pytest.approx(
        path(times)[:, 0], abs=1e-6
    )


def test_its_seal_is_that_of_a_file_that_autodesk_programs_open(shoot, shared, tmp_path):
    save(shoot, tmp_path / "a.fbx")
    files = [
        x.read_bytes() for x in (tmp_path / "a.fbx", shared / "samples/fbx/fr1_camera_blender5.fbx")
    ]
    own, sample = (
        [x for x in records(each, skipped="Objects") if x[0] in ("FileId", "CreationTime")]
        for each in files
    )
    assert own == sample
    own, sample = (each[:-140].rstrip(b"\0")[-16:] + each[-140:] for each in files)
    assert own == sample


@pytest.mark.parametrize("name", ["a.fbx", "a.dat"])
def test_reading_one_is_refused_with_advice(shoot, tmp_path, name):
    save(shoot, tmp_path / name, "fbx")
    with pytest.raises(WeldlineError, match=r"an FBX file.*glTF or USD"):
        load(tmp_path / name)


def test_the_children_of_a_camera_hang_from_a_null_that_moves_with_it(tmp_path):
    eye = SceneObject("Eye", Spline.through([0, 1], np.eye(2, 3)), kind="camera")
    curves, models = written(Scene((eye, SceneObject("Lamp", parent="Eye"))), tmp_path / "a.fbx")
    assert len(models) == 3 and models[0] == models[1]
    assert np.array_equal(curves[:3], curves[3:])
