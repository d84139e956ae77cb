"""Following, framing, lagging, facing and shaking, alone and together."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    Follow,
    Lens,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Shake,
    Spline,
    Timing,
    TrackId,
    WeldlineError,
    differences,
    edits,
    find_problems,
    load,
    quaternion,
    save,
)
from weldline.model.edits.importing import import_scene

TIMES = np.linspace(0.013, 3.97, 57)
PLACES = [(0, 0, 0), (3, 1, 1), (2, 2, 5), (-2, 1, 3)]


def leader(loop=False, **settings):
    places = [*PLACES, PLACES[0] if loop else (-4, 0, 0)]
    path = Spline.through(
        [0, 1, 2.1, 3, 4], places, "min-jerk" if loop else ["rest", *["auto"] * 3, "rest"], loop
    )
    return SceneObject("Lead", path, **settings)


def tumbling(**settings):
    turns = quaternion.from_turn([(0, 0, 0), (1, 0.5, 0), (0, 2, 1)])
    return leader(
        rotation=QuaternionSpline.through([0, 2, 4], turns, ["rest", "auto", "rest"]), **settings
    )


def rig():
    """A parent that moves, turns and stretches unevenly."""
    return SceneObject(
        "Rig",
        Spline.through([0, 4], [(1, 0, 0), (0, 3, 2)], "rest"),
        QuaternionSpline.through([0, 4], quaternion.from_turn([(0, 0, 1), (1, 1, 0)]), "rest"),
        Spline.through([0, 4], [(1, 2, 1), (2, 1, 0.5)], "rest"),
    )


def camera(**settings):
    zoom = Spline.through([0, 4], [[1.0], [0.3]], "rest")
    return SceneObject("Eye", field_of_view=zoom, kind="camera", rest=Rest((1, 6, 12)), **settings)


def matrices(q):
    return Rotation.from_quat(q, scalar_first=True).as_matrix()


SCENES = {
    "chase": Scene(
        (
            tumbling(),
            rig(),
            SceneObject(
                "Eye", parent="Rig", pivot=(1, 0, 0), follow=Follow("Lead", 0.3, (0, 1, 2))
            ),
        )
    ),
    "loop": Scene(
        (leader(True, aim=Aim(banking=1)), SceneObject("Eye", follow=Follow("Lead", 0.5)))
    ),
    "along": Scene((leader(True), SceneObject("Eye", follow=Follow("Lead", 0.5), aim=Aim()))),
    "framed": Scene((leader(True), camera(aim=Aim("Lead", place=(-0.4, 0.3))))),
    "lagging": Scene((leader(), camera(aim=Aim("Lead", lag=0.3)))),
    "all": Scene(
        (
            tumbling(timing=Timing(pace="constant", ease_in=1, ease_out=1)),
            rig(),
            camera(
                parent="Rig",
                follow=Follow("Lead", 0.2, (0, 2, 6), False),
                aim=Aim("Lead", place=(0.3, 0), lag=0.2),
                shake=Shake(),
            ),
        )
    ),
}


@pytest.mark.parametrize("loop", [False, True])
def test_a_follower_is_where_its_leader_was(loop):
    other = SceneObject("Tail", Spline.through([0, 1], PLACES[:2]), pivot=(1, 2, 0), parent="Rig")
    scene = Scene((leader(loop, aim=Aim(banking=1), pivot=(0, 1, 0)), rig(), other))
    scene = edits.follow(scene, "Tail", "Lead", 0.5)
    ahead, behind = scene.motion("Lead", TIMES - 0.5, 3), scene.motion("Tail", TIMES, 3)
    assert np.array(behind.linear) == pytest.approx(np.array(ahead.linear), abs=1e-8)
    assert np.array(behind.angular[1:]) == pytest.approx(np.array(ahead.angular[1:]), abs=1e-7)
    assert scene.poses(TIMES)[0][2] == pytest.approx(ahead.linear[0])
    assert scene.stop == (4 if loop else 4.5)


def test_an_offset_turns_with_the_leader_or_keeps_to_the_world():
    scene = Scene((tumbling(), SceneObject("Tail")))
    position, q = scene.pose("Lead", TIMES)
    turning = edits.follow(scene, "Tail", "Lead", offset=(0, 1, 2)).pose("Tail", TIMES)
    level = edits.follow(scene, "Tail", "Lead", 0, (0, 1, 2), turns=False).pose("Tail", TIMES)
    assert turning[0] == pytest.approx(position + matrices(q) @ (0, 1, 2))
    assert level[0] == pytest.approx(position + (0, 1, 2))
    assert (level[1] == (1, 0, 0, 0)).all()


@pytest.mark.parametrize("name", SCENES)
def test_derivatives_agree_with_finite_differences(name):
    step = 1e-6
    before, now, after = (SCENES[name].motion("Eye", TIMES + k * step, 3) for k in (-1, 0, 1))
    for part in ("linear", "rotation"):
        for order in range(3):
            slopes = (getattr(after, part)[order] - getattr(before, part)[order]) / (2 * step)
            exact = getattr(now, part)[order + 1]
            assert np.abs(slopes - exact).max() < 1e-5 * (1 + np.abs(exact).max())


@pytest.mark.parametrize("name", SCENES)
def test_constraints_are_saved_baked_and_exported(name, tmp_path):
    scene = SCENES[name]
    save(scene, tmp_path / "scene.weld")
    assert load(tmp_path / "scene.weld") == scene
    baked = edits.bake(scene, "Eye")
    assert not baked["Eye"].constraints
    assert baked.stop == scene.stop
    (position, q), (wanted, turn) = baked.pose("Eye", TIMES), scene.pose("Eye", TIMES)
    assert np.abs(position - wanted).max() < 1e-4
    assert quaternion.angle_between(q, turn).max() < np.radians(0.05)
    if name in ("loop", "framed"):
        save(scene, tmp_path / "scene.glb")
        assert all(each.largest < 2e-4 for each in differences(scene, load(tmp_path / "scene.glb")))


def test_a_change_to_the_leader_or_the_delay_is_measured():
    scene = SCENES["loop"]
    later = edits.follow(scene, "Eye", "Lead", 0.6)
    moved = edits.move_welds(scene, "Lead", [1], np.array([0, 1.0, 0]))
    for changed in (later, moved):
        assert {each.channel for each in differences(scene, changed, ["Eye"])} == {
            "position",
            "rotation",
        }


def test_a_leaders_kink_reaches_its_follower_late_unless_it_is_intended():
    path = Spline.through([0, 1.1, 2.3], PLACES[:3], ["rest", "linear", "rest"])
    scene = edits.follow(
        Scene((SceneObject("Lead", path), SceneObject("Tail"))), "Tail", "Lead", 0.7
    )
    times = {each.track.name: each.time for each in find_problems(scene) if each.kind == "kink"}
    assert times == pytest.approx({"Lead": 1.1, "Tail": 1.8})
    assert not find_problems(edits.repair(scene))
    late = [each for each in find_problems(scene) if each.track.name == "Tail"]
    assert "kink" not in {each.kind for each in find_problems(edits.repair(scene, problems=late))}
    assert not find_problems(
        edits.mark_intended(scene, TrackId("Lead", "position"), [0, 1, 2], True)
    )


def test_a_follower_keeps_up_with_renames_drags_copies_and_deletion():
    scene = SCENES["chase"]
    assert edits.rename(scene, "Lead", "Car")["Eye"].follow.target == "Car"
    for start in (scene, edits.key_pose(scene, "Eye", 1.0)):
        dragged = edits.move_by(start, "Eye", 1.0, np.array([1.0, 2, 3]))
        assert dragged.pose("Eye", 1.0)[0] - scene.pose("Eye", 1.0)[0] == pytest.approx((1, 2, 3))
    pasted = edits.paste_objects(scene, edits.copy_object(scene, "Eye"))
    assert pasted.pose("Eye.001", TIMES)[0] == pytest.approx(scene.pose("Eye", TIMES)[0])
    alone = edits.delete_object(scene, "Lead")
    assert alone["Eye"].follow is None
    assert np.hstack(alone.pose("Eye", 0)) == pytest.approx(np.hstack(scene.pose("Eye", 0)))


def test_circles_and_endless_lines_of_followers_are_refused():
    with pytest.raises(WeldlineError, match="cannot follow something that moves with it"):
        edits.follow(SCENES["loop"], "Lead", "Eye", 1)
    line = [
        SceneObject(str(n), follow=Follow(str(n - 1) if n else "Lead", 0.01)) for n in range(51)
    ]
    scene = Scene((leader(), *line[:50]))
    assert scene.pose("49", 2.5)[0] == pytest.approx(scene.pose("Lead", 2)[0])
    with pytest.raises(WeldlineError, match="in a line"):
        Scene((leader(), *line))


@pytest.mark.parametrize("looks", ["-z", "+z"])
def test_a_subject_keeps_its_place_in_the_frame_through_a_zoom(looks):
    scene = SCENES["framed"].with_settings("Eye", lens=Lens(looks=looks))
    eye, q = scene.pose("Eye", TIMES)
    axes = matrices(q) * ((1, 1, 1) if looks == "-z" else (1, -1, -1))
    seen = np.einsum("nji,nj->ni", axes, scene.pose("Lead", TIMES)[0] - eye)
    half = -seen[:, 2:] * np.tan(scene["Eye"].field_of_view(TIMES) / 2) * (16 / 9, 1)
    assert seen[:, :2] / half == pytest.approx(np.tile((-0.4, 0.3), (len(TIMES), 1)))
    assert np.abs(axes[:, 1, 0]).max() < 1e-9  # The horizon is level.


def test_a_framed_aim_passes_over_its_subject_smoothly():
    path = Spline.through([0, 4], [(-5, 2, 0), (5, 2, 0)], "rest")
    scene = Scene((camera(position=path, aim=Aim(point=(0, 0, 0), place=(0.5, 0))),))
    assert not [each for each in find_problems(scene) if each.kind != "spike"]


def test_a_lagging_aim_trails_a_steady_target_by_its_lag_and_smooths_its_jolts():
    path = Spline.through([0, 3, 6], [(0, 0, 0), (3, 0, 0), (3, 0, 0)], "linear")
    scene = Scene((SceneObject("Lead", path), camera(aim=Aim("Lead", lag=0.4))))
    plain = edits.set_aim(scene, "Eye", Aim("Lead"))
    for time, then in ((0, 0), (2, 1.6), (3.9, 3)):
        assert (
            quaternion.angle_between(scene.pose("Eye", time)[1], plain.pose("Eye", then)[1]) < 1e-6
        )
    assert [each for each in find_problems(plain) if each.track.name == "Eye"]
    assert not [each for each in find_problems(scene) if each.track.name == "Eye"]


@pytest.mark.parametrize(
    ("forward", "nose"), [("+z", (0, 0, 1)), ("+x", (1, 0, 0)), ("-y", (0, -1, 0))]
)
def test_an_object_goes_nose_first(forward, nose):
    scene = edits.set_forward(Scene((leader(True, aim=Aim()),)), "Lead", forward)
    motion = scene.motion("Lead", TIMES)
    heading = motion.linear[1] / np.linalg.norm(motion.linear[1], axis=1, keepdims=True)
    assert matrices(motion.angular[0]) @ nose == pytest.approx(heading)


def test_a_gltf_model_faces_plus_z(tmp_path):
    save(Scene((leader(kind="empty"),)), tmp_path / "model.glb")
    assert load(tmp_path / "model.glb")["Lead"].forward == "+z"
    for up in ("+y", "+z"):
        imported = import_scene(Scene(up=up), load(tmp_path / "model.glb"), "Model", scale=2)
        assert imported.objects[0].forward == "+z"


def test_a_shake_is_seeded_and_has_the_size_that_is_asked_for():
    still = Scene((SceneObject("Eye", kind="camera"),), end=200)
    scene, times = edits.set_shake(still, "Eye", angle=0.02, distance=0.1), np.arange(6000) / 30
    position, q = scene.pose("Eye", times)
    assert position.std(axis=0) == pytest.approx([0.1] * 3, rel=0.1)
    assert quaternion.to_turn(q).std(axis=0) == pytest.approx([0.02, 0.02, 0.01], rel=0.1)
    assert (replace(scene, end=3).pose("Eye", times)[0] == position).all()
    assert (edits.set_shake(scene, "Eye", seed=1).pose("Eye", times)[0] != position).all()


def test_a_shake_is_no_problem_and_hides_none():
    def listed(scene):
        return [(each.track, each.kind, each.time) for each in find_problems(scene)]

    smooth = SCENES["lagging"].with_settings("Lead", limits=Limits(acceleration=100))
    rough = edits.set_mode(smooth, TrackId("Lead", "position"), [2], "linear")
    for scene in (smooth, rough):
        assert listed(edits.set_shake(edits.set_shake(scene, "Lead"), "Eye")) == listed(scene)
    assert listed(rough)
    assert not listed(edits.bake(edits.set_shake(Scene((camera(),)), "Eye"), "Eye"))


def test_a_shaking_follower_is_keyed_to_the_very_view():
    scene = Scene((tumbling(), camera(follow=Follow("Lead", 0.3), shake=Shake())))
    eye, view = np.array([1.0, 2, 3]), quaternion.from_turn((0.2, 0.5, 0))
    position, q = edits.key_view(scene, "Eye", 1.5, eye, view).pose("Eye", 1.5)
    assert position == pytest.approx(eye)
    assert quaternion.angle_between(q, view) < 1e-9


@pytest.mark.parametrize("aim", [None, Aim()])
def test_a_followers_dead_start_is_mended_by_easing_its_leader(aim):
    path = Spline.through([0, 1, 2, 3], PLACES, "min-jerk")
    scene = Scene(
        (SceneObject("Lead", path, aim=aim), SceneObject("Tail", follow=Follow("Lead", 0.5)))
    )
    late = [each for each in find_problems(scene) if each.track.name == "Tail"]
    assert {(each.kind, each.time) for each in late} == {("dead start", 0.5)}
    assert not find_problems(edits.repair(scene))
    assert {each.track.name for each in find_problems(edits.repair(scene, problems=late))} == {
        "Lead"
    }


def test_an_aim_holds_beyond_the_end_although_its_leader_loops_on():
    lap = Spline.through([0, 0.5, 1.3], [(0, 0, 0), (2, 1, 0), (0, 0, 0)], loop=True)
    chase = SceneObject("Chase", follow=Follow("Wheel", 0.3, (0, 2, 5)), aim=Aim("Hub"))
    hub = SceneObject("Hub", Spline.through([0, 3], [(9, 0, 0), (9, 3, 0)]))
    scene = Scene((SceneObject("Wheel", lap, parent="Hub"), hub, chase), end=4)
    # Otherwise its values would move while its rates did not, and no bake could follow them.
    rotations, rates = scene.motion("Chase", [4.2, 4.7], order=1).angular
    assert rotations[0] == pytest.approx(rotations[1]) and not rates.any()
