"""A script that passes the wrong thing gets the one documented kind of error."""

import numpy as np
import pytest

from weldline.model import (
    Asset,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
    load,
    save,
    storage,
)

POINTS = [(0, 0, 0), (1, 0, 0)]
PATH = Spline.through([0, 1], POINTS)
SCENE = Scene((SceneObject("A", PATH),))
READING = dict.fromkeys(["format", "clip", "input_fps", "up", "columns", "time_unit", "colour"])
WRITING = dict.fromkeys(["names", "fps", "derivatives", "tolerance"])
CALLS = [
    (load, {"path": "a.csv", **READING}),
    (save, {"scene": SCENE, "path": "b.csv", **WRITING}),
    (Spline.through, {"times": [0, 1], "values": POINTS, "mode": None, "loop": None}),
    (Spline.hermite, {"times": [0, 1], "values": POINTS, "velocities": POINTS}),
    (Spline.bezier, {"points": POINTS, "degree": 1, "times": None}),
    (QuaternionSpline.through, {"times": [0], "quaternions": [(1, 0, 0, 0)], "mode": None}),
    (QuaternionSpline.turning, {"times": [0, 1], "start": (1, 0, 0, 0), "turns": [(0, 1, 0)]}),
    (PATH, {"t": 0, "order": None, "side": None}),
    (SCENE.pose, {"name": "A", "t": 0, "side": None}),
    (Scene, dict.fromkeys(["objects", "up", "fps", "end", "time_origin"])),
    (SceneObject, {"name": "A", **dict.fromkeys(["position", "kind", "parent", "rest", "aim"])}),
    (Asset, {"path": "a.obj", "mesh": None}),
]
WRONG = [
    None,
    7,
    -1.5,
    1j,
    np.nan,
    "?",
    "\0",
    "\ud800",
    b"x",
    [],
    [[1], []],
    {1: 2},
    np.eye(2),
    len,
]


@pytest.mark.parametrize(
    ("call", "arguments"), CALLS, ids=[getattr(each, "__qualname__", "call") for each, _ in CALLS]
)
def test_a_wrong_argument_is_used_or_refused(tmp_path, monkeypatch, call, arguments):
    monkeypatch.chdir(tmp_path)
    save(SCENE, "a.csv")
    sound, escaped = {name: value for name, value in arguments.items() if value is not None}, []
    for name in arguments:
        for wrong in WRONG:
            try:
                call(**sound | {name: wrong})
            except WeldlineError:
                pass
            except Exception as error:
                escaped.append(f"{name}={wrong!r}: {error!r}")
    assert not escaped


def test_options_may_be_lists_and_numpy_numbers(tmp_path):
    save(SCENE, tmp_path / "a.csv", names=["A"], fps=np.int64(2), derivatives=np.True_)
    assert len(load(tmp_path / "a.csv", columns=["t", "x", "y", "z"])["a"].position) == 3


def test_a_lack_of_memory_is_told_with_the_name_of_the_file(monkeypatch):
    def exhaust(_):
        raise MemoryError

    monkeypatch.setattr(storage, "read_bytes", exhaust)
    with pytest.raises(WeldlineError, match=r"a\.weld: there is not enough memory"):
        load("a.weld")


def test_a_class_and_one_name_may_be_plain_strings():
    corner = Spline.through([0, 1, 2], [*POINTS, (1, 1, 0)], "linear")
    scene = Scene((SceneObject("Cube", corner),))
    assert [len(find_problems(scene, each, "Cube")) for each in ("c0", "C1")] == [0, 1]
    assert not find_problems(edits.repair(scene, "c1"), "c1")


@pytest.mark.parametrize(
    ("edit", "arguments"),
    [
        (edits.repair, ["c3"]),
        (edits.set_mode, ["A", [0], "auto"]),
        (edits.set_pause, ["A", 0, 1]),
        (edits.set_euler, ["A", 0, (0, 0, 0), "abc"]),
        (edits.scale_time, ["A", -1]),
    ],
)
def test_an_edit_refuses_what_names_nothing(edit, arguments):
    with pytest.raises(WeldlineError):
        edit(SCENE, *arguments)
