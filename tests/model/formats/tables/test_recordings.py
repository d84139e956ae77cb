"""Reading TUM, KITTI and EuRoC, and telling them apart."""

from decimal import Decimal

import numpy as np
import pytest
from pytest import approx

from weldline.model import Mode, WeldlineError, load, save
from weldline.model.evaluation.stamps import origin_of
from weldline.model.formats import ReadOptions, read, survey
from weldline.model.formats.tables import rows
from weldline.model.formats.tables.grid import whole_grid

TUM_ROW, KITTI_ROW = "1 2 3 4 0 0 0 1\n", "1 0 0 5 0 1 0 6 0 0 1 7\n"
EUROC_ROW = "1403636579763555527,1,2,3,1,0,0,0"


def tum_of(*stamps):
    return "".join(f"{stamp} {n} 0 0 0 0 0 1\n" for n, stamp in enumerate(stamps))


def test_tum_keeps_its_numbers(opened, recording, text_of, apart):
    times, positions, turns = recording
    rows = text_of(np.column_stack([positions, turns.as_quat()])).splitlines()
    text = "".join(f"{1305031098 + t:.4f} {row}\n" for t, row in zip(times, rows, strict=True))
    scene = opened(text, "run.txt").scene
    own = scene["run"]
    assert (scene.up, scene.time_origin, own.kind, own.lens.looks) == (
        "+z",
        1305031098,
        "camera",
        "+z",
    )
    assert scene.fps == approx(20, rel=0.05)
    assert np.array_equal(own.position.times, times)
    assert np.array_equal(own.position.values, positions)
    assert apart(scene.pose("run", times)[1], turns) < 1e-12
    assert own.position.mode(1) == own.rotation.mode(1) == Mode.LINEAR


def test_what_recordings_get_wrong_is_mended_and_reported(opened):
    rows = tum_of(0, 0.1, 0.1, 0.2, 0.3, 0.4, 12).splitlines()
    rows[3], rows[4] = "0.2" + " nan" * 7, "0.3 4 0 0 0 0 0 -1"
    loaded = opened("\n".join(rows), "run.txt")
    assert loaded.scene["run"].position.values[:, 0].tolist() == [0, 1, 4, 5, 6]
    assert np.abs(loaded.scene["run"].rotation(np.linspace(0, 1, 50), 1)).max() == 0
    for words in ("1 dropout", "repeated stamp, from line 3", "1 gap", "11.6 s", "2 sign flips"):
        assert words in " ".join(loaded.notes)


def test_a_clock_that_starts_again_is_refused(opened):
    with pytest.raises(WeldlineError, match="line 21: the time goes back"):
        opened(tum_of(*range(20), *np.arange(20) + 0.5), "run.txt")


@pytest.mark.parametrize("times_at", [None, "poses/times.txt", "sequences/04/times.txt"])
def test_kitti_with_and_without_times(opened, file_of, recording, text_of, apart, times_at):
    times, positions, turns = recording
    matrices = np.concatenate([turns.as_matrix().round(6), positions[..., None]], axis=2)
    if times_at:
        file_of(text_of(times[:, None]), times_at)
    text, expected = text_of(matrices.reshape(-1, 12)), times if times_at else np.arange(40) / 10
    scene = opened(text, "poses/04.txt").scene
    assert np.array_equal(scene["04"].position.times, expected)
    assert np.array_equal(scene["04"].position.values, positions)
    assert apart(scene["04"].rotation.values, turns) < 2e-6
    assert (scene.up, scene["04"].lens.looks) == ("-y", "+z")
    assert opened(text, "poses/04.txt", input_fps=39).scene.duration == 1
    _, found = survey(file_of(text, "poses/04.txt"), ReadOptions())
    assert found.options.input_fps == (None if times_at else 10)


def test_the_times_of_another_run_are_left_out(opened, file_of):
    file_of("0\n1\n2\n", "times.txt")
    loaded = opened(KITTI_ROW * 2, "04.txt")
    assert (loaded.scene.duration, "3 times for 2 poses" in loaded.notes[0]) == (0.1, True)


@pytest.mark.parametrize("row", ["0 " * 12, "-" + KITTI_ROW, "3" + KITTI_ROW[1:]])
def test_a_matrix_must_be_a_rotation(opened, row):
    with pytest.raises(WeldlineError, match="line 2: the matrix is not a rotation"):
        opened(KITTI_ROW + row, "04.txt")


def test_nanosecond_stamps_survive_a_saved_scene(opened, tmp_path):
    stamps = 1403636579763555527 + np.cumsum(np.random.default_rng(3).integers(1, 10**10, 50))
    text = "#timestamp,px,py,pz,qw,qx,qy,qz\n" + "".join(f"{s},1,2,3,.8,.6,0,0\n" for s in stamps)
    scene = opened(text).scene
    assert (scene.up, scene["move"].kind) == ("+z", "cube")
    assert scene["move"].position.times == approx((stamps - stamps[0]) / 1e9, abs=1e-13)
    assert scene["move"].rotation(0) == approx([0.8, 0.6, 0, 0])
    for name in ("a.weld", "b.tum", "c.csv", "d.euroc"):
        save(scene, tmp_path / name)
        scene = load(tmp_path / name)
    assert np.array_equal(np.loadtxt(tmp_path / name, np.int64, delimiter=",", usecols=0), stamps)


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        (TUM_ROW, "a.txt", "tum"),
        (TUM_ROW, "a.csv", "tum"),
        (TUM_ROW.replace(" ", "\t"), "a", "tum"),
        (TUM_ROW.replace(" ", "\t"), "a.csv", "tsv"),
        ("# the x and y of a run, by time, on a fine day\n" + TUM_ROW, "a.log", "tum"),
        ("# format: t x y z qw qx qy qz\n" + TUM_ROW, "a.txt", "csv"),
        ("Run 1 of 3\n" + TUM_ROW * 2, "a.txt", "tum"),
        (KITTI_ROW, "a.txt", "kitti"),
        (EUROC_ROW + ",0" * 9, "a.csv", "euroc"),
        (EUROC_ROW, "a.csv", "csv"),
        (EUROC_ROW, "a.euroc", "euroc"),
        ("#timestamp,x,y,z,qx,qy,qz,qw\n" + EUROC_ROW, "a.csv", "csv"),
        ("1 1 0 0 0 0 0 0 1 a.jpg\n\n", "a.txt", "colmap"),
        ('{"camera_path": []}', "a.json", "nerfstudio"),
        ('{"frames": []}', "a.dat", "transforms"),
        ('{"format": "weldline"}', "a.json", "weld"),
    ],
)
def test_formats_are_recognised_by_content(file_of, content, name, expected):
    assert survey(file_of(content, name), ReadOptions())[0].name == expected


def test_a_recording_is_held_to_its_width(opened):
    with pytest.raises(WeldlineError, match="line 1 has 3 values, where the table has 8"):
        opened("1 2 3\n" + TUM_ROW * 2, "a.txt")
    with pytest.raises(WeldlineError, match="line 1 has 12 values, not 8"):
        opened(KITTI_ROW, format="tum")
    with pytest.raises(WeldlineError, match="line 1 has 8 values, not 12"):
        opened(TUM_ROW, "a.kitti")


def test_the_public_recording_gives_back_its_numbers(samples):
    file = samples / "tum" / "freiburg1_xyz-groundtruth.txt"
    table, scene = np.loadtxt(file), load(file)
    positions, rotations = scene.pose(file.stem, table[:, 0] - table[0, 0])
    assert positions == approx(table[:, 1:4], abs=1e-6)
    assert rotations == approx(table[:, [7, 4, 5, 6]], abs=1e-4)


def test_the_public_drone_files(samples):
    folder = samples / "drone_csv"
    assert [each.name for each in load(folder / "crazyswarm_waypoints.csv")] == ["1", "2", "3"]
    bare = folder / "uav_trajectories_waypoints1.csv"
    assert np.array_equal(load(bare).lead.position.values, np.loadtxt(bare, delimiter=","))
    with pytest.raises(WeldlineError, match="polynomial"):
        read(folder / "crazyswarm_figure8.csv", ReadOptions("csv"))


@pytest.mark.parametrize(
    "stamps",
    [
        ("1305031098.6659", "1305031098.6758", "1305031099.0001"),
        ("1403636579.763555527", "1403636579.768555521", "1403636580.000000003"),
        ("1305031098.5", "1305031098.625", "1305031099"),
        ("99.75", "100.5", "101.0"),
        ("1.3050e+09", "1.3051e+09", "1.3052e+09"),
    ],
)
def test_stamps_count_from_the_first_with_one_rounding(opened, stamps):
    scene = opened(tum_of(*stamps), "run.tum").scene
    assert origin_of(scene) == Decimal(stamps[0])
    wanted = [float(Decimal(each) - Decimal(stamps[0])) for each in stamps]
    assert scene["run"].position.times.tolist() == wanted


def test_written_rows_are_read_to_the_last_digit():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(1200, 12)) * 10.0 ** rng.integers(-300, 29, (1200, 12))
    np.testing.assert_array_equal(whole_grid(rows.lines(table, " "), []).numbers, table)
