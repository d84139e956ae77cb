import numpy as np

from weldline.model import Marker, edits, load, save


def table(text):
    return np.loadtxt(text.splitlines(), delimiter=",", skiprows=1)


def test_sample_and_convert_keep_to_a_range(weldline, scene, tmp_path):
    rows = table(weldline("sample move.weld --fps 4 --range 0.6 1.5").out)
    assert rows[:, 0].tolist() == [0.6, 0.75, 1, 1.25, 1.5]
    assert np.allclose(rows[:, 1:4], scene.pose("Cube", rows[:, 0])[0])
    save(edits.set_play_range(scene, 0.6, 1.5), "part.weld")
    assert weldline("convert part.weld part.csv --fps 4 --play-range").status == 0
    assert np.allclose(table((tmp_path / "part.csv").read_text())[:, :8], rows)
    assert len(table(weldline("sample part.weld --fps 4").out)) == 9


def test_a_render_keeps_to_a_range(weldline, qapp, tmp_path):
    assert weldline("render move.weld f_##.png --size 16x9 --fps 4 --range 1 1.5").status == 0
    assert len(list(tmp_path.glob("f_*.png"))) == 2


def test_a_range_outside_the_scene_is_refused(weldline):
    for command in (
        "sample move.weld --fps 4",
        "convert move.weld x.csv",
        "render move.weld x.gif",
    ):
        result = weldline(f"{command} --range 5 6")
        assert (result.status, "outside the scene" in result.err) == (2, True)


def test_retiming_every_object_takes_markers_and_the_range_along(weldline, scene):
    save(edits.set_play_range(edits.add_markers(scene, Marker(1)), 0.5, 1.5), "part.weld")
    for how, time in ("--scale 2", 2), ("--duration 6", 3), ("--scale 2 --object Cube", 1):
        assert weldline(f"retime part.weld slow{time}.weld {how}").status == 0
        slow = load(f"slow{time}.weld")
        assert (slow.markers[0].time, slow.play_span) == (time, (time / 2, time * 1.5))
