import numpy as np
import pytest

from weldline.model import (
    Handle,
    Mode,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    WeldlineError,
    continuity,
    edits,
)
from weldline.model.curves.handles import handles_of

ROUNDS = 300


def change(measure, before, after):
    """The furthest that each of the old segments has moved."""
    grid = measure.grid(before)
    return np.abs(after(grid) - before(grid)).max(axis=(1, 2))


def curved_segments(make, rng):
    for _ in range(ROUNDS):
        path = make.mixed_path(2)
        segment = int(rng.integers(len(path) - 1))
        if not path.holds[segment]:
            yield path, segment, int(path.segments.degrees[segment])


def test_inserting_welds_leaves_the_motion(make, measure, rng, scene_of):
    for _ in range(ROUNDS):
        path = make.mixed_path(2)
        scene = scene_of(path)
        for time in rng.choice(measure.grid(path, 3).ravel(), 2, replace=False):
            scene = edits.insert_weld(scene, "Cube", time)
        cut = scene["Cube"].position
        assert len(cut) == len(path) + 2
        assert change(measure, path, cut).max() < 1e-9
        old = np.isin(cut.times, path.times)
        assert (measure.promises(cut)[old] >= measure.promises(path)).all()


def test_inserting_a_weld_into_a_lone_raised_segment(make, measure, scene_of):
    scene = edits.set_degree(
        scene_of(Spline.through([0, 1], make.points(2), "min-jerk")), "Cube", 0, 3
    )
    path = scene["Cube"].position.updated([0], inner=make.points(2))
    cut = edits.insert_weld(scene_of(path), "Cube", 0.3)["Cube"].position
    assert change(measure, path, cut).max() < 1e-9


def test_an_aligned_weld_at_a_turning_point_follows_its_straight_segment(make, measure, scene_of):
    there_and_back = Spline.through([0, 1, 3], make.points(3, loop=True), "aligned", loop=True)
    scene = edits.set_degree(scene_of(there_and_back), "Cube", 1, 1)
    for path in (each["Cube"].position for each in (scene, edits.insert_weld(scene, "Cube", 2))):
        assert path.mode(1) == Mode.ALIGNED
        assert continuity(path).worst >= Smoothness.G1


def test_inserting_a_weld_leaves_distant_welds_automatic(make, scene_of):
    path = Spline.through(range(12), make.points(12))
    cut = edits.insert_weld(scene_of(path), "Cube", 5.5)["Cube"].position
    assert (cut.modes[[0, 1, 2, 3, 9, 10, 11, 12]] == Mode.AUTO).all()


@pytest.mark.parametrize(("time", "cause"), [(1, "already"), (3, "between"), (-1, "between")])
def test_a_weld_cannot_be_inserted_everywhere(make, scene_of, time, cause):
    with pytest.raises(WeldlineError, match=cause):
        edits.insert_weld(scene_of(Spline.through(range(3), make.points(3))), "Cube", time)


def test_raising_a_degree_leaves_the_motion(make, measure, rng, scene_of):
    for path, segment, degree in curved_segments(make, rng):
        degree += int(rng.integers(1, 5))
        raised = edits.set_degree(scene_of(path), "Cube", segment, degree)["Cube"].position
        assert len(raised.control_points(segment)) == degree + 1
        assert change(measure, path, raised).max() < 1e-9


def test_lowering_a_degree_leaves_the_other_segments(make, measure, rng, scene_of):
    for path, segment, degree in curved_segments(make, rng):
        if degree > 2:
            degree = int(rng.integers(2, degree))
            lowered = edits.set_degree(scene_of(path), "Cube", segment, degree)["Cube"].position
            assert len(lowered.control_points(segment)) == degree + 1
            assert np.delete(change(measure, path, lowered), segment).max(initial=0) < 1e-9
            measure.assert_promises_kept(lowered)


def test_degree_one_is_a_steady_line(make, measure, rng, scene_of):
    for path, segment, _ in curved_segments(make, rng):
        line = edits.set_degree(scene_of(path), "Cube", segment, 1)["Cube"].position
        start, end = path.values[segment : segment + 2]
        expected = start + np.outer([0.25, 0.75], end - start)
        assert np.allclose(line(measure.grid(path, 2)[segment]), expected)


def test_a_moved_handle_lands_where_it_was_put_and_keeps_every_promise(
    make, measure, rng, scene_of
):
    for _ in range(2 * ROUNDS):
        path = make.mixed_path(2)
        handles = handles_of(path, np.arange(len(path) - 1))
        if len(handles):
            row = rng.integers(len(handles))
            handle, target = handles[row], handles.positions[row] + rng.normal(size=3)
            moved = edits.move_handle(scene_of(path), "Cube", handle, target)["Cube"].position
            weld, before = handles.welds[row], path.control_points(handle.segment)
            # The degree may change with the weld's mode, so count from the handle's own weld.
            place = handle.place - len(before) * (weld > handle.segment)
            landed = moved.control_points(handle.segment)[place]
            if path.mode(weld) == Mode.ALIGNED and path.straight[path.segments_beside(weld)].any():
                # The straight segment sets the direction, and leaves only the length.
                landed, target = np.linalg.norm([landed, target] - path.values[weld], axis=1)
            assert np.allclose(landed, target)
            assert np.array_equal(moved.values, path.values)
            assert (measure.promises(moved) >= measure.promises(path)).all()
            measure.assert_promises_kept(moved)


def test_dragging_an_auto_handle_makes_its_weld_c2(make, scene_of):
    scene = scene_of(Spline.through(range(3), make.points(3)))
    path = edits.move_handle(scene, "Cube", Handle(1, 1), (1, 2, 3))["Cube"].position
    assert path.modes.tolist() == [Mode.AUTO, Mode.C2, Mode.AUTO]


def test_welds_carry_their_handles(ten_points, scene_of):
    scene = edits.move_welds(scene_of(Spline.bezier(ten_points)), "Cube", [1], (0, 0, 5))
    ten_points[2:5, 2] += 5
    assert np.allclose(scene["Cube"].position.control_points(0), ten_points[:4])
    assert np.allclose(scene["Cube"].position.control_points(1), ten_points[3:7])


@pytest.mark.parametrize("welds", [[0], [3], [0, 3]])
def test_both_ends_of_a_closed_loop_move_as_one(make, scene_of, welds):
    path = Spline.through(range(4), make.points(4, loop=True), loop=True)
    moved = edits.move_welds(scene_of(path), "Cube", welds, (1, 0, 0))["Cube"].position
    assert np.allclose((moved.values - path.values)[:, 0], [1, 0, 0, 1])


def test_extending_adds_a_last_weld_and_keeps_a_loop_closed(make, scene_of):
    for _ in range(60):
        path = make.mixed_path()
        longer = edits.extend_path(scene_of(path), "Cube", (4, 5, 6))["Cube"].position
        expected = np.insert(path.values, len(path) - path.loop, (4, 5, 6), axis=0)
        assert np.array_equal(longer.values, expected)
        assert np.array_equal(longer.times[:-1], path.times)
        assert longer.loop == path.loop


def test_extending_a_resting_object_starts_where_it_rests():
    scene = Scene((SceneObject("Cube").with_rest("position", (1, 2, 3)),))
    path = edits.extend_path(scene, "Cube", (4, 5, 6))["Cube"].position
    assert path([0, 1]).tolist() == [[1, 2, 3], [4, 5, 6]]
