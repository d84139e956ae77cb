import pickle
import weakref
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    TrackId,
    WeldlineError,
    edits,
    find_problems,
    quaternion,
)
from weldline.model.evaluation import evaluator as evaluator_module
from weldline.model.evaluation.aim import AimConstraint
from weldline.model.evaluation.evaluator import Evaluator, evaluate, release

TIMES = np.linspace(0.01, 2.99, 23)


def path(seed, size=1.0):
    return Spline.through([0, 1, 2, 3], size * np.random.default_rng(seed).normal(size=(4, 3)))


def spin(seed):
    return QuaternionSpline.through([0, 1.5, 3], np.random.default_rng(seed).normal(size=(3, 4)))


def limited(name="Drone", seed=1):
    limits = Limits(speed=1, acceleration=2)
    return SceneObject(name, path(seed), timing=Timing("limits"), limits=limits)


def aim_chain(count, nested, twist="level"):
    """Each link looks at a far beacon as the child of the link before, or else at that link."""
    beacon = Spline.through([0, 3], [(300, 40, 0), (0, -40, 300)])
    objects = [SceneObject("0", beacon if nested else path(0))]
    for link in range(1, count + 1):
        before, own = str(link - 1), path(link, 0.2)
        if nested:
            parent = before if link > 1 else None
            objects.append(SceneObject(str(link), own, parent=parent, aim=Aim("0", twist=twist)))
        else:
            objects.append(
                SceneObject(str(link), own.shifted(range(4), (link, 0, 0)), aim=Aim(before))
            )
    return Scene(objects)


@pytest.fixture
def calls(monkeypatch):
    """Counts the calls to something, which goes on working."""

    def count(owner, name):
        made, real = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: made.append(args[0]) or real(*args))
        return made

    return count


def test_poses_agree_with_products_of_matrices_made_by_scipy():
    stretch = Spline.through([0, 3], [(1, 2, 0.5), (2, 1, 1)])
    scene = Scene(
        (
            SceneObject("Hand", path(1), spin(1), parent="Arm", pivot=(0.3, 0, 1)),
            SceneObject("Arm", path(2), spin(2), stretch, parent="Body", pivot=(1, -1, 0)),
            SceneObject("Still", rest=Rest(position=(1, 2, 3))),
            SceneObject("Body", path(3), spin(3)),
        )
    )
    positions, quaternions = scene.poses(TIMES)
    assert (positions.shape, quaternions.shape) == ((4, 23, 3), (4, 23, 4))
    for row, obj in enumerate(scene):
        points, turned = np.zeros((23, 3)), Rotation.identity(23)
        for each in scene.ancestry(obj.name):
            moves, turns, scales = (
                each.jet(channel, TIMES, 0, "right")[0]
                for channel in ("position", "rotation", "scale")
            )
            turns = Rotation.from_quat(turns, scalar_first=True)
            points = moves + each.pivot + turns.apply(scales * (points - each.pivot))
            turned = turns * turned
        assert np.abs(positions[row] - points).max() < 1e-13
        found = Rotation.from_quat(quaternions[row], scalar_first=True)
        assert (found * turned.inv()).magnitude().max() < 1e-13


@pytest.mark.parametrize("seed", range(6))
def test_poses_of_all_are_the_poses_of_each(random_scene, seed):
    scene = random_scene(seed)
    mirror = SceneObject("Mirror", rest=Rest(scale=(1, -2, 1)))
    scene = Scene([mirror, *(replace(each, parent=each.parent or "Mirror") for each in scene)])
    for obj, *together in zip(scene, *scene.poses(TIMES), strict=True):
        for all_at_once, alone in zip(together, scene.pose(obj.name, TIMES), strict=True):
            assert np.abs(all_at_once - alone).max() < 1e-12


def test_poses_of_nothing_and_at_no_times():
    assert Scene().poses([0, 1])[0].shape == (0, 2, 3)
    assert Scene([SceneObject("Cube", path(0))]).poses([])[1].shape == (1, 0, 4)


def test_playing_leaves_nothing_in_a_scene_or_its_objects():
    scene = Scene([limited(), SceneObject("Camera", aim=Aim("Drone"))])

    def held():
        # These only restate an object's own fields, whatever scene it is in.
        restated = {"animated", "key_range", "links"}
        return [set(vars(each)) - restated for each in (scene, *scene)]

    before = held()
    scene.poses(TIMES), scene.pose("Camera", 1.0), scene.duration
    assert held() == before


def test_a_played_object_cannot_be_put_in_a_scene():
    played = Scene([limited()]).played("Drone")
    assert not isinstance(played, SceneObject)
    with pytest.raises(WeldlineError, match="SceneObject"):
        Scene([played])


@pytest.mark.parametrize("seed", range(6))
def test_an_edited_scene_plays_as_an_equal_one_made_afresh(random_scene, seed):
    scene, random = random_scene(seed), np.random.default_rng(seed)
    for obj in scene:
        scene.poses(TIMES)
        if obj.position:
            scene = edits.move_welds(scene, obj.name, [1], random.normal(size=3))
        scene = scene.changed(end=scene.stop + 1, up=random.choice(["+y", "+z"]).item())
        fresh = pickle.loads(pickle.dumps(scene))
        assert fresh == scene
        assert all(map(np.array_equal, scene.poses(TIMES), fresh.poses(TIMES)))


def test_an_edit_plans_only_what_it_touches(calls):
    plans = calls(evaluator_module, "with_timing")
    scene = Scene([limited("A", 1), limited("B", 2), SceneObject("C", path(3))])
    scene.poses(TIMES)
    edited = edits.move_welds(edits.move_welds(scene, "C", [0], (1, 0, 0)), "B", [1], (0, 1, 0))
    edited.poses(TIMES)
    assert [each.name for each in plans] == ["A", "B", "B"]
    assert edited.played("A") is scene.played("A")
    # With no evaluator to take over from, nothing is remembered anywhere.
    Evaluator(edited).poses(TIMES)
    assert len(plans) == 5


def test_a_draft_keeps_the_old_timing_and_never_reaches_a_scene(calls):
    scene = Scene([limited(), SceneObject("Rotor", parent="Drone")])
    edited = scene.with_track(TrackId("Drone", "position"), path(1, size=3))
    scene.poses(TIMES)
    plans = calls(evaluator_module, "with_timing")
    draft = Evaluator(edited, evaluate(scene), draft=["Drone"])
    assert np.allclose(draft.poses(TIMES)[0], 3 * scene.poses(TIMES)[0])
    assert (draft.duration, plans) == (scene.duration, [])
    fresh = pickle.loads(pickle.dumps(edited))
    assert edited.duration == fresh.duration > 2 * scene.duration
    assert np.array_equal(Evaluator(edited, draft).poses(TIMES)[0], fresh.poses(TIMES)[0])


def test_an_evaluator_goes_with_its_scene_or_when_it_is_released():
    scene = Scene([limited()])
    poses, first = scene.poses(TIMES), weakref.ref(evaluate(scene))
    release(scene)
    assert first() is None
    assert np.array_equal(scene.poses(TIMES)[0], poses[0])
    second = weakref.ref(evaluate(scene))
    del scene
    assert second() is None


@pytest.mark.parametrize("nested", [True, False])
def test_each_track_and_each_aim_is_sampled_once(calls, nested):
    scene = aim_chain(12, nested)
    scene.poses(TIMES)
    sampled, aimed = calls(Spline, "jet"), calls(AimConstraint, "apply")
    scene.poses(TIMES)
    assert (len(sampled), len(aimed)) == (13, 12)


@pytest.mark.parametrize("nested", [True, False])
def test_a_chain_of_aims_costs_in_proportion_to_its_length(calls, nested):
    sampled, costs = calls(Spline, "jet"), []
    for count in (15, 60):
        sampled.clear()
        aim_chain(count, nested).poses(TIMES)
        costs.append(len(sampled))
    assert costs[1] < 5 * costs[0]


@pytest.mark.parametrize("twist", ["level", "least"])
def test_the_last_of_a_long_chain_of_aims_is_on_target_and_smooth(twist):
    scene = aim_chain(10, nested=True, twist=twist)
    (position, q), goal = scene.pose("10", TIMES), scene.pose("0", TIMES)[0]
    ahead = quaternion.rotate(q, (0, 0, -1))
    assert (
        np.abs(ahead - (goal - position) / np.linalg.norm(goal - position, axis=1)[:, None]).max()
        < 1e-12
    )
    assert find_problems(scene) == []


def test_parents_nest_as_deep_as_the_limit():
    step = Rest(position=(1, 0, 0))
    scene = Scene(
        SceneObject(str(k), parent=str(k - 1) if k else None, rest=step) for k in range(1000)
    )
    assert scene.pose("999", 0.0)[0].tolist() == [1000, 0, 0]
    assert scene.poses([0.0])[0][:, 0, 0].tolist() == list(range(1, 1001))


def test_a_banked_object_that_comes_to_rest_has_no_dead_stop():
    points = [(0, 0, 0), (4, 0, 1), (5, 0, 5), (1, 0, 7)]
    route = Spline.through([1, 3, 5, 7], points, ["rest", "auto", "auto", "rest"])
    plane = SceneObject("Plane", route, aim=Aim(point=(2, -1, 3), banking=1.0))
    assert find_problems(Scene([plane], end=9)) == []


def test_an_aim_holds_beyond_the_scene_while_a_timed_loop_runs_on():
    lap = Spline.through([0, 1, 2, 3], [(1, 0, 0), (0, 0, 1), (-1, 0, 0), (1, 0, 0)], loop=True)
    growth = Spline.through([0, 4], [(1, 1, 1), (2, 2, 2)])
    car = SceneObject("Car", lap, scale=growth, timing=Timing("constant"), aim=Aim(twist="least"))
    scene = Scene([car])
    held = scene.pose("Car", scene.stop + np.array([0, 0.7, 1.9]))[1]
    assert np.abs(held - held[0]).max() < 1e-12
