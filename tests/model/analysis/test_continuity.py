import numpy as np
import pytest

from weldline.model import QuaternionSpline, Smoothness, Spline, continuity


@pytest.mark.parametrize(
    ("handles", "expected"),
    [
        ([(4, 0), (5, 0)], Smoothness.C2),
        ([(4, 0), (5, 1e-4)], Smoothness.C1),
        ([(4.001, 0), (5, 0)], Smoothness.G1),
        ([(4, 1e-4), (5, 0)], Smoothness.C0),
        ([(2, 0), (5, 0)], Smoothness.C0),
        # With no speed, the acceleration gives the direction.
        ([(3, 0), (5, 0)], Smoothness.G1),
        ([(3, 0), (3, 1)], Smoothness.C0),
    ],
)
def test_classes(handles, expected):
    path = Spline.bezier([(0, 0), (1, 0), (2, 0), (3, 0), *handles, (6, 2)])
    assert continuity(path)[1] == continuity(path).worst == expected


@pytest.mark.parametrize("kind", ["mixed_path", "mixed_rotation"])
def test_sizes_match_sampled_ones(make, measure, kind):
    for _ in range(40):
        track = getattr(make, kind)(3)
        measured, (welds, before, after) = continuity(track), measure.sides(track)
        if isinstance(track, Spline):
            gaps = np.linalg.norm(after[0] - before[0], axis=1)
        else:
            # The distance between two rotation matrices is this function of their angle.
            gaps = 2 * np.arcsin(np.linalg.norm(after[0] - before[0], axis=1) / np.sqrt(8))
        measure.assert_close(measured.gaps[welds], gaps)
        for order, jumps in ((1, measured.velocity_jumps), (2, measured.acceleration_jumps)):
            expected = np.linalg.norm(after[order] - before[order], axis=1)
            assert jumps[welds] == pytest.approx(expected, rel=1e-5, abs=1e-4)


@pytest.mark.parametrize("kind", ["mixed_path", "mixed_rotation"])
def test_verdicts_do_not_depend_on_units_or_origins(make, placed, kind):
    for _ in range(40):
        track = getattr(make, kind)(2)
        assert continuity(placed(track)).classes.tolist() == continuity(track).classes.tolist()


@pytest.mark.parametrize("mode", ["linear", "auto", "catmull-rom", "natural", "min-jerk"])
def test_rounding_in_a_steady_move_is_no_jolt(make, placed, mode):
    for times in (np.arange(300) / 120, make.times(50, 100)):
        path = Spline.through(times, np.outer(times, (0.1, 0.7, -0.3)), mode)
        assert continuity(placed(path)).worst == Smoothness.C2


@pytest.mark.parametrize("mode", ["linear", "auto", "squad"])
def test_rounding_in_a_steady_turn_is_no_jolt(make, placed, mode):
    for times in (np.arange(300) / 120, make.times(50, 100)):
        turns = np.outer(np.diff(times), (0.01, 0.07, -0.03))
        spin = QuaternionSpline.turning(times, make.quaternions(1)[0], turns, mode)
        assert continuity(placed(spin)).worst == Smoothness.C2


def test_auto_is_c2_wherever_it_is_and_however_uneven(make, placed):
    for loop in (False, True):
        times = make.times(200, 100)
        path = Spline.through(times, make.points(200, loop), loop=loop)
        spin = QuaternionSpline.through(times, make.quaternions(200, loop), loop=loop)
        assert continuity(placed(path)).worst == continuity(placed(spin)).worst == Smoothness.C2


def test_starting_and_ending_in_motion_is_no_jolt():
    measured = continuity(Spline.hermite([0, 1], [0, 1], [5, -3]))
    assert measured.worst == Smoothness.C2
    assert measured.ends.all()


@pytest.mark.parametrize("kind", [Spline, QuaternionSpline])
def test_a_track_that_is_seamless_by_construction_measures_c2(rng, kind):
    seamless = 0
    for _ in range(40):
        values, loop = rng.normal(size=(6, 3 if kind is Spline else 4)), bool(rng.integers(2))
        values[-1] = values[rng.choice([0, -1])]
        likely = [x for x in ("auto", "level", "rest", "c2") if kind is Spline or x != "level"]
        modes = rng.choice(likely * 12 + [each.label for each in kind.MODES], 6)
        track = kind.through(rng.uniform(0.01, 2, 6).cumsum(), values, list(modes), loop)
        if track.is_seamless:
            seamless += 1
            assert continuity(track).worst == Smoothness.C2
    assert 5 < seamless < 35
