from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import BPoly

from weldline.model import (
    QuaternionSpline,
    Smoothness,
    Spline,
    TrackId,
    continuity,
    edits,
    find_problems,
)
from weldline.model.analysis.difference import differences
from weldline.model.analysis.problem_search import repairable
from weldline.model.formats import weld

PATH = TrackId("Cube", "position")
LEVELS = [Smoothness.G1, Smoothness.C1, Smoothness.C2]
ZIGZAG = [(0, 0, 0), (2, 1, 0), (3, 4, 1), (6, 3, 1), (7, 0, 2)]


def rms(a, b, stop):
    t = np.linspace(0, stop, 3001)
    return np.sqrt((np.linalg.norm(a(t) - b(t), axis=1) ** 2).mean())


def test_the_worked_example_moves_little(scene_of, ten_points, measure):
    scene = scene_of(Spline.bezier(ten_points))
    smooth = edits.repair(scene)
    old, new = scene.track(PATH), smooth.track(PATH)
    assert rms(old, new, 3) <= 0.20
    _, before, after = measure.sides(new)
    assert np.allclose(before[:3], after[:3], atol=1e-8)
    (reported,) = differences(scene, smooth)
    assert reported.rms == pytest.approx(rms(old, new, 3), rel=1e-3)


@pytest.mark.parametrize(("to", "count"), [(Smoothness.C1, 1), (Smoothness.C2, 2)])
def test_no_other_choice_of_derivatives_moves_the_path_less(scene_of, make, to, count):
    times, points = make.times(5), make.points(5)
    old = Spline.through(times, points, "linear")
    new = edits.repair(scene_of(old), to).track(PATH)
    best = np.array([new(times[1:-1], order + 1) for order in range(count)]).swapaxes(0, 1)

    def moved(rates):
        inner = [[point, *each] for point, each in zip(points[1:-1], rates, strict=True)]
        curve = BPoly.from_derivatives(times, [points[:1], *inner, points[-1:]])
        return rms(old, curve, times[-1])

    assert moved(best) == pytest.approx(rms(old, new, times[-1]))
    for _ in range(20):
        assert moved(best + 0.05 * make.rng.normal(size=best.shape)) > moved(best)


@pytest.mark.parametrize("to", LEVELS)
def test_any_scene_is_mended_apart_from_its_gaps(make, to):
    for _ in range(60):
        scene = make.scene()
        for channel, track in scene["Cube"].tracks.items():
            marked = np.flatnonzero(make.rng.random(len(track)) < 0.15)
            scene = edits.mark_intended(scene, TrackId("Cube", channel), marked)
        smooth = edits.repair(scene, to)
        for channel, old in scene["Cube"].tracks.items():
            new = smooth["Cube"].track(channel)
            assert np.array_equal(new.times, old.times) and np.array_equal(new.values, old.values)
            before, after = continuity(old).classes, continuity(new).classes
            assert (after >= before)[~old.intended].all()
        saved = weld.decode(weld.encode(smooth))
        assert saved == smooth
        assert {each.smoothness for each in repairable(saved, to)} <= {Smoothness.GAP}
        assert edits.repair(saved, to) == saved


def test_repaired_rotations_are_c2_by_their_samples_and_keep_their_turns(scene_of, make, measure):
    turns = make.points(4) + [(0, 0, 0), (0, 4 * np.pi, 0), (0, 0, 0), (0, 0, 0)]
    old = QuaternionSpline.turning(make.times(5), (1, 0, 0, 0), turns, "linear")
    new = edits.repair(scene_of(rotation=old))["Cube"].rotation
    _, before, after = measure.sides(new)
    assert np.allclose(before[1:3], after[1:3], atol=1e-5)
    assert np.allclose(new.turns, turns)


def test_one_problem_is_mended_alone(scene_of):
    scene = scene_of(Spline.through(range(5), ZIGZAG, "linear"))
    first = [each for each in find_problems(scene) if each.key == 1]
    smooth = edits.repair(scene, problems=first)
    assert sorted(each.key for each in find_problems(smooth)) == [2, 3]
    t = np.linspace(2, 4, 50)
    assert np.allclose(smooth.track(PATH)(t), scene.track(PATH)(t), rtol=0, atol=1e-14)


def test_an_intended_corner_keeps_both_of_its_velocities(scene_of):
    scene = edits.mark_intended(scene_of(Spline.through(range(5), ZIGZAG, "linear")), PATH, [2])
    smooth = edits.repair(scene)
    assert not find_problems(smooth)
    for side in ("left", "right"):
        assert np.allclose(smooth.track(PATH)(2, 1, side), scene.track(PATH)(2, 1, side))


def test_asking_for_less_changes_less(scene_of):
    scene = scene_of(Spline.through([0, 1, 1.5, 4, 5], ZIGZAG, "corner"))
    aligned, shared = (edits.repair(scene, to) for to in LEVELS[:2])
    assert continuity(aligned.track(PATH)).worst == Smoothness.G1
    assert differences(scene, aligned)[0].rms < differences(scene, shared)[0].rms


@pytest.mark.parametrize("to", LEVELS)
def test_a_path_that_turns_right_back_is_mended(scene_of, to):
    for back in (0, 0.5, 1e-7):
        scene = scene_of(Spline.through(range(3), [(0, 0, 0), (1, 0, 0), (back, 0, 0)], "linear"))
        assert not find_problems(edits.repair(scene, to), to)


def test_holds_stay_still_and_steps_stay_steps(scene_of):
    places = np.outer([0, 1, 1, 2, 5, 6], (1, 0, 0))
    modes = ["linear", "linear", "linear", "step", "linear", "linear"]
    smooth = edits.repair(scene_of(Spline.through(range(6), places, modes)))
    assert not smooth.track(PATH)([1.1, 1.5, 1.9, 3.1, 3.9], 1).any()
    assert [(each.time, each.kind) for each in find_problems(smooth)] == [(4, "gap")]


def test_an_open_loop_is_left_and_a_closed_one_is_mended_at_its_seam(scene_of):
    gapped = Spline.through(range(5), ZIGZAG, "linear", loop=True)
    assert [each.kind for each in find_problems(edits.repair(scene_of(gapped)))] == ["open loop"]
    closed = replace(gapped, values=[*ZIGZAG[:-1], ZIGZAG[0]])
    path = edits.repair(scene_of(closed)).track(PATH)
    for order in (1, 2):
        assert np.allclose(path(0, order), path(4, order, "left"))


@pytest.mark.parametrize(("scale", "origin", "pace"), [(1e-4, 0, 1), (1e4, 0, 1e3), (1, 5e6, 1e-3)])
def test_the_repair_does_not_depend_on_units(scene_of, ten_points, scale, origin, pace):
    t = np.linspace(0, 3, 50)
    usual = edits.repair(scene_of(Spline.bezier(ten_points))).track(PATH)
    path = Spline.bezier(ten_points * scale + origin, times=np.arange(4) * pace)
    scaled = edits.repair(scene_of(path)).track(PATH)
    assert np.allclose((scaled(t * pace) - origin) / scale, usual(t), atol=1e-7)
