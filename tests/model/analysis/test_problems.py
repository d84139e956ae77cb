import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    QuaternionSpline,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    TrackId,
    edits,
    find_problems,
)


@pytest.fixture
def rough(ten_points, yaw):
    corners = [(0, 0, 0), (1, 0, 0), (4, 0, 0), (4, 2, 0), (4, 2, 5)]
    path = Spline.through(range(5), corners, ["linear"] * 3 + ["step"] * 2)
    spin = QuaternionSpline.through([0, 1, 4], yaw([0, 10, 100]), "linear")
    ten = Spline.bezier(ten_points)
    ten = ten.updated([3], intended=True)
    return Scene((SceneObject("Ten", ten), SceneObject("Box", path, spin)))


def rows(problems):
    return [(each.track.name, each.time, each.kind, *each.reading) for each in problems]


def test_problems_come_worst_first_in_real_units(rough):
    assert rows(find_problems(rough)) == [
        ("Box", 4, "gap", approx(5), " m"),
        ("Box", 3, "dead stop", approx(2), " m/s"),
        ("Box", 2, "kink", approx(90), "°"),
        ("Box", 1, "velocity jump", approx(2), " m/s"),
        ("Box", 1, "angular velocity jump", approx(20), "°/s"),
        ("Ten", 2, "acceleration jump", approx(np.linalg.norm((6, 30, 6))), " m/s²"),
        ("Ten", 1, "acceleration jump", approx(np.linalg.norm((0, 24, 6))), " m/s²"),
    ]


@pytest.mark.parametrize(("require", "count"), [("C0", 1), ("G1", 3), ("C1", 5), ("C2", 7)])
def test_a_lower_requirement_lists_less(rough, require, count):
    assert len(find_problems(rough, Smoothness[require])) == count


def test_objects_can_be_picked_and_are_listed_once(rough):
    assert [p.track.name for p in find_problems(rough, names=["Ten", "Ten"])] == ["Ten", "Ten"]


def test_an_intended_jolt_passes(rough):
    which = TrackId("Ten", "position")
    marked = edits.mark_intended(rough, which, [2])
    assert [each.key for each in find_problems(marked, names=["Ten"])] == [1]
    assert edits.mark_intended(marked, which, [2], intended=False) == rough


def test_a_seam_is_one_weld(make, yaw):
    path = Spline.through(range(4), make.points(4, True), ["corner", *["auto"] * 2, "corner"], True)
    spin = QuaternionSpline.through([0, 3], yaw([0, 25]), loop=True)
    scene = Scene((SceneObject("A", path, spin),))
    loop, kink = find_problems(scene)
    assert (loop.kind, loop.size_text, kink.kind, kink.time) == (
        "open rotation loop",
        "25°",
        "kink",
        3,
    )
    assert len(find_problems(edits.mark_intended(scene, kink.track, [0]))) == 1


def test_a_recording_is_one_row(make):
    points = make.points(5000)
    scene = Scene((SceneObject("A", Spline.through(np.arange(5000) / 100, points, "linear")),))
    (problem,) = find_problems(scene)
    assert len(problem.keys) == 4998
    assert problem.key == 1 + np.linalg.norm(np.diff(points, 2, axis=0), axis=1).argmax()


def test_the_list_does_not_depend_on_units_or_origins(rough, placed):
    moved = rough
    for each in rough:
        for channel, track in each.tracks.items():
            moved = moved.with_track(TrackId(each.name, channel), placed(track))
    # Keys that start later than the scene does start dead.
    before, after = (
        {(p.track, p.key, p.kind) for p in find_problems(s) if p.key} for s in (rough, moved)
    )
    assert after == before
