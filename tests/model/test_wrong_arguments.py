"""A script that passes the wrong thing gets the one documented kind of error."""

from contextlib import suppress

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Asset,
    Lens,
    Limits,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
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
WRONG = {
    "none": None,
    "whole": 7,
    "negative": -1.5,
    "complex": 1j,
    "nan": np.nan,
    "text": "?",
    "null": "\0",
    "surrogate": "\ud800",
    "bytes": b"x",
    "empty": [],
    "ragged": [[1], []],
    "dict": {1: 2},
    "matrix": np.eye(2),
    "function": len,
}
TIMES, NAME = "whole negative empty matrix", "text null surrogate"
# Each call, its sound arguments, and for each argument those of the values above that are right.
CALLS = [
    (
        load,
        {"path": "a.csv"},
        dict.fromkeys(["format", "up", "columns", "time_unit"], "none")
        | {"clip": "none whole", "input_fps": "none whole", "allow": "none empty", "colour": ""},
    ),
    (
        save,
        {"scene": SCENE, "path": "b.csv"},
        {"names": "none", "fps": "none whole", "derivatives": "", "tolerance": "whole"},
    ),
    (
        Spline.through,
        {"times": [0, 1], "values": POINTS},
        {"values": "matrix", "mode": "", "loop": ""},
    ),
    (Spline.hermite, {"times": [0, 1], "values": POINTS, "velocities": POINTS}, {}),
    (Spline.bezier, {"points": POINTS, "degree": 1}, {"points": "matrix", "times": "none"}),
    (QuaternionSpline.through, {"times": [0], "quaternions": [(1, 0, 0, 0)]}, {"mode": ""}),
    (QuaternionSpline.turning, {"times": [0, 1], "start": (1, 0, 0, 0), "turns": [(0, 1, 0)]}, {}),
    (PATH, {"t": 0}, {"t": TIMES, "order": "whole", "side": ""}),
    (SCENE.pose, {"name": "A", "t": 0}, {"t": TIMES, "side": ""}),
    (
        Scene,
        {},
        {"objects": "empty", "up": "", "fps": "whole", "end": "none whole"}
        | {"time_origin": "whole negative"},
    ),
    (
        SceneObject,
        {"name": "A"},
        {"name": NAME, "position": "none", "kind": "", "parent": f"none {NAME}"}
        | {"rest": "", "aim": "none", "hidden": ""},
    ),
    (Timing, {}, {"pace": "", "reverse": "", "pauses": "empty", "duration": "none whole"}),
    (Limits, {}, {"speed": "none whole"}),
    (Aim, {}, {"target": f"none {NAME}", "point": "none", "twist": ""}),
    (Lens, {}, {"width": "whole", "looks": "", "projection": ""}),
    (
        Asset,
        {"path": "a.obj"},
        {"path": "text surrogate", "mesh": "none whole", "mesh_name": f"none {NAME}"},
    ),
]


@pytest.mark.parametrize(
    ("call", "sound", "right"),
    CALLS,
    ids=[getattr(row[0], "__qualname__", "call") for row in CALLS],
)
def test_every_wrong_argument_is_refused(tmp_path, monkeypatch, call, sound, right):
    monkeypatch.chdir(tmp_path)
    save(SCENE, "a.csv")
    call(**sound)
    for name in sound | right:
        accepted = set()
        for label, value in WRONG.items():
            with suppress(WeldlineError):
                call(**sound | {name: value})
                accepted.add(label)
        assert accepted == set(right.get(name, "").split()), name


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
