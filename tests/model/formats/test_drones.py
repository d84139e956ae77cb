"""Crazyflie and Skybrush files, against their rows as NumPy and `zipfile` read them."""

import os
import subprocess
import zipfile

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyder, polyval

from weldline.model import (
    Aim,
    Limits,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    WeldlineWarning,
    edits,
    find_problems,
    load,
    save,
)
from weldline.model.formats import ReadOptions, survey


def table_of(file):
    return np.loadtxt(file, delimiter=",", skiprows=1, usecols=range(33), ndmin=2)


def flown(table, order=0):
    """Times, and x, y, z and yaw there, as the drone works them out."""
    starts, inner = np.cumsum(table[:, 0]) - table[:, 0], np.linspace(0, 1, 200, endpoint=False)
    values = [polyval(inner * row[0], polyder(row[1:].reshape(4, 8).T, order)).T for row in table]
    return (starts[:, None] + np.outer(table[:, 0], inner)).ravel(), np.vstack(values)


def wandering(count, up="+z", mode="rest", **settings):
    points = np.random.default_rng(count).uniform(0, 2, (count, 3))
    path = Spline.through(np.arange(count), points, ["rest", *[mode] * (count - 2), "rest"])
    return Scene((SceneObject("Drone", path, **settings),), up=up)


def test_polynomials_with_yaw_are_read_and_written_exactly(tmp_path):
    values = np.random.default_rng(0).normal(size=(6, 4)) * (1, 1, 1, 3)
    curve, starts = Spline.through(np.arange(6) * 1.5, values, "min-snap"), np.arange(5) * 1.5
    powers = np.stack([curve(starts, k) / np.prod(np.arange(1, k + 1)) for k in range(8)], axis=2)
    table = np.c_[np.full(5, 1.5), powers.reshape(5, -1)]
    np.savetxt(tmp_path / "in.csv", table, delimiter=",", header="Duration,x^0,x^1", comments="")
    scene, (times, states) = load(tmp_path / "in.csv"), flown(table)
    positions, quaternions = scene.pose("in", times)
    assert scene.up == "+z"
    assert np.abs(positions - states[:, :3]).max() < 1e-11
    assert (
        np.abs((quaternions[:, 0] + 1j * quaternions[:, 3]) ** 2 - np.exp(1j * states[:, 3])).max()
        < 1e-7
    )
    save(scene, tmp_path / "out.csv", "crazyflie")
    assert np.abs(flown(table_of(tmp_path / "out.csv"))[1] - states).max() < 1e-7


@pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")
@pytest.mark.parametrize(
    "name", ["drone_csv/crazyswarm_figure8", "crazyflie/crossing4_pp1", "crazyflie/traj0"]
)
def test_public_trajectories_play_as_their_rows_say(samples, name):
    scene, (times, states) = load(samples / f"{name}.csv"), flown(table_of(samples / f"{name}.csv"))
    # Their six decimals leave gaps of up to 0.15 mm and small kinks, which are closed.
    assert np.abs(scene.pose(scene.lead.name, times + 1e-12)[0] - states[:, :3]).max() < 4e-4


def test_the_rounding_of_a_public_trajectory_is_not_listed_as_jolts(samples):
    assert not find_problems(load(samples / "drone_csv/crazyswarm_figure8.csv"))


def test_a_scene_is_stood_with_z_up_and_yaw_is_where_it_looks(tmp_path):
    scene = wandering(5, "+y", aim=Aim(point=(9, 0, -9)))
    save(scene, tmp_path / "out.crazyflie", angle_tolerance=1e-3)
    times, states = flown(table_of(tmp_path / "out.crazyflie"))
    x, y, z = scene.pose("Drone", times)[0].T
    assert states[:, :3] == pytest.approx(np.c_[x, -z, y], abs=1e-9)
    assert states[:, 3] == pytest.approx(np.arctan2(9 + z, 9 - x), abs=1e-3)


def test_what_does_not_fit_or_breaks_its_limits_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(WeldlineError, match=r"31 pieces.*--choose-times.*--tolerance"):
        save(wandering(60), tmp_path / "out.crazyflie")
    with pytest.raises(WeldlineError, match="limit on speed; retime"):
        save(wandering(5, limits=Limits(0.1)), tmp_path / "out.crazyflie")
    with pytest.raises(WeldlineError, match="jumps"):
        save(wandering(5, mode="step"), tmp_path / "out.crazyflie")


def test_the_polynomials_of_a_retimed_path_keep_its_limits(tmp_path):
    scene = wandering(6, mode="auto", limits=Limits(1, 2, 10))
    with pytest.warns(WeldlineWarning, match="slowed"):
        save(
            edits.set_timing(scene, "Drone", pace="limits"),
            tmp_path / "a.crazyflie",
            tolerance=0.005,
        )
    table = table_of(tmp_path / "a.crazyflie")
    peaks = [np.linalg.norm(flown(table, k)[1][:, :3], axis=1).max() for k in (1, 2, 3)]
    assert len(table) <= 31
    assert (np.divide(peaks, (1, 2, 10)) <= 1 + 1e-6).all()


# What cflib's examples do with a file's rows, short of sending them.
PACK = """
import csv, sys
from cflib.crazyflie.mem import Poly4D
for row in list(csv.reader(open(sys.argv[1])))[1:]:
    row = [float(each) for each in row]
    parts = [Poly4D.Poly(row[first : first + 8]) for first in (1, 9, 17, 25)]
    sys.stdout.buffer.write(Poly4D(row[0], *parts).pack())
"""


@pytest.mark.parametrize(("count", "size"), [(3, 1), (30, 2), (30, 8)])
def test_a_flight_as_cflib_packs_it_fits_the_memory_and_keeps_its_limits(count, size, tmp_path):
    if not (python := os.environ.get("WELDLINE_CFLIB_PYTHON")):
        pytest.skip("WELDLINE_CFLIB_PYTHON does not name a Python that has cflib")
    path = Spline.through(range(count), np.random.default_rng(size).uniform(0, size, (count, 3)))
    drone = SceneObject("Drone", path, limits=Limits(1, 2, 10))
    scene = edits.choose_times(Scene((drone,), up="+z"), "Drone")
    save(scene, file := tmp_path / "out.crazyflie")
    memory = subprocess.run([python, "-c", PACK, file], capture_output=True, check=True).stdout
    table = np.roll(np.frombuffer(memory, "<f4").reshape(-1, 33), 1, axis=1).astype(float)
    times, states = flown(table)
    peaks = [np.linalg.norm(flown(table, k)[1][:, :3], axis=1).max() for k in (1, 2, 3)]
    assert len(memory) <= 4096
    assert np.abs(states[:, :3] - scene.pose("Drone", times)[0]).max() < 1e-4
    assert (np.divide(peaks, (1, 2, 10)) <= 1).all()


@pytest.mark.parametrize("name", ["out.crazyflie", "out.zip"])
def test_a_table_is_never_turned_on_a_guess(name, tmp_path):
    (tmp_path / "in.csv").write_text("t,x,y,z\n0,0,0,1\n1,1,0,1\n2,1,1,2\n")
    save(load(tmp_path / "in.csv"), tmp_path / "plan.weld")
    assert survey(tmp_path / "plan.weld", ReadOptions())[1].offered == ("up",)
    for file in "in.csv", "plan.weld":
        with pytest.raises(WeldlineError, match="--up"):
            save(load(tmp_path / file), tmp_path / name)
        save(load(tmp_path / file, up="+z"), out := tmp_path / f"{file}.{name}")
        assert load(out).lead.position.values[-1] == pytest.approx((1, 1, 2))


def test_a_show_has_an_ascii_table_for_each_drone_with_linear_colours(tmp_path):
    path, colour = wandering(3).lead.position, Spline.through([0, 2], [(1, 0, 0), (0, 0.5, 1)])
    drones = [SceneObject(name, path, colour=colour) for name in ("../Zoë", "A", "a")]
    save(Scene((*drones, SceneObject("Wall"))), tmp_path / "show.zip")
    archive = zipfile.ZipFile(tmp_path / "show.zip")
    assert archive.namelist() == ["_Zoe.csv", "A.csv", "a 2.csv"]
    header, *lines = archive.read("A.csv").decode("ascii").splitlines()
    assert header == "Time [msec],x [m],y [m],z [m],Red,Green,Blue"
    assert [line.partition(",")[0] for line in lines] == [str(250 * k) for k in range(9)]
    assert lines[-1].endswith(",0,55,255")
    x, y, z = path.values[-1]
    assert load(tmp_path / "show.zip")["A"].position.values[-1] == pytest.approx((x, -z, y))


def test_the_public_show_survives_a_round_trip(samples, tmp_path):
    save(load(samples / "skybrush/show10.zip"), tmp_path / "show.zip")
    old, new = map(zipfile.ZipFile, (samples / "skybrush/show10.zip", tmp_path / "show.zip"))
    assert old.namelist() == new.namelist()
    for name in old.namelist():
        before, after = (
            np.loadtxt(each.open(name), delimiter=",", skiprows=1) for each in (old, new)
        )
        assert after == pytest.approx(before, abs=1e-12)
