"""Exports of motions under limits, judged by the rates of the file as another player joins it."""

import re
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    load,
)

FASTEST = Timing("limits")
TOLERANCES = (1e-4, 0.01)


def shares(played, name, limits):
    """Each limited rate's peak over its limit, by differences of poses between the keys."""
    node = played.index(name)
    keys = np.unique(np.concatenate([played.keys(*each)[1] for each in played.samplers]))
    keys = keys[np.append(True, np.diff(keys) > 1e-3)]
    found = {}
    for limit in limits.given:
        # A cubic's jerk is constant, and short steps would only measure rounding.
        t = np.linspace(keys[:-1], keys[1:], 4 if limit.order == 3 else 41)
        positions, quaternions = played.pose(node, t.ravel())
        rates = np.diff(positions.reshape(*t.shape, 3), axis=0)
        if limit.turning:
            turns = Rotation.from_quat(quaternions)
            later, earlier = turns[t.shape[1] :], turns[: -t.shape[1]]
            rates = (later * earlier.inv()).as_rotvec().reshape(rates.shape)
        sizes = np.linalg.norm(np.diff(rates, limit.order - 1, axis=0), axis=2)
        found[limit.name] = (sizes / (t[1] - t[0]) ** limit.order).max() / limit.most
    return found


def retimed(seed, limits, **fields):
    rng = np.random.default_rng(seed)
    path = Spline.through(range(5), 3 * rng.normal(size=(5, 3)))
    spin = QuaternionSpline.through(range(5), rng.normal(size=(5, 4)))
    return SceneObject("Cube", path, spin, timing=FASTEST, limits=limits, **fields)


def orbit():
    t = np.linspace(0, 4 * np.pi, 33)
    path = Spline.through(t, 5 * np.column_stack([np.cos(t), np.sin(t), 0 * t]), "min-jerk")
    return SceneObject("Cube", path, timing=FASTEST, limits=Limits(15, 4))


def on_a_map():
    obj = retimed(5, Limits(2, 1))
    return replace(obj, position=obj.position.shifted(range(5), (4.6e5, 5.4e6, 200)))


SCENES = {
    "example": lambda: load(str(files("weldline.resources") / "examples" / "under-limits.weld")),
    "slow": lambda: Scene((retimed(0, Limits(0.3, 0.5)),), up="+z"),
    "jerk": lambda: Scene((retimed(1, Limits(5, 4, 10)),)),
    "turns": lambda: Scene((retimed(2, Limits(turn_rate=1, turn_acceleration=1.5)),)),
    "pivot": lambda: Scene((retimed(3, Limits(2, 2), pivot=(1, 0.5, 0)),)),
    "scaled parent": lambda: Scene(
        (retimed(4, Limits(4, 3), parent="Rig"), SceneObject("Rig", rest=Rest(scale=(3, 1, 2))))
    ),
    "orbit": lambda: Scene((orbit(),)),
}


@pytest.mark.parametrize("case", SCENES)
def test_cubic_keys_keep_the_limits_and_the_tolerances(export, errors, case):
    scene = SCENES[case]()
    played, (name, limits) = export(scene), (scene.lead.name, scene.lead.limits)
    assert 0.99 < max(shares(played, name, limits).values()) <= 1 + 1e-6
    t = np.linspace(0, scene.stop, 3001)
    assert (errors(scene, name, t, *played.pose(played.index(name), t)) < TOLERANCES).all()


def test_a_path_far_out_keeps_its_limits(export):
    played = export(Scene((on_a_map(),)))
    del played.nodes[played.index("Cube origin")]["translation"]
    assert max(shares(played, "Cube", Limits(2, 1)).values()) <= 1 + 1e-6


def test_under_a_limit_on_jerk_the_acceleration_does_not_step(export):
    played = export(SCENES["jerk"]())
    # The rest before and after the clip counts too.
    t = np.arange(-0.05, played.keys(0, "translation")[1][-1] + 0.05, 0.004)
    jerks = np.linalg.norm(np.diff(played.pose(0, t)[0], 3, axis=0), axis=1) / 0.004**3
    assert jerks.max() < 10 * 1.02


def test_holds_stay_still_and_ends_at_rest(export):
    points = [(0, 0, 0), (3, 1, 0), (4, 4, 1), (4, 4, 1), (9, 2, 0)]
    path = Spline.through(range(5), points)
    played = export(Scene((SceneObject("Cube", path, timing=FASTEST, limits=Limits(1, 0.5)),)))
    rows = played.keys(0, "translation")[2].reshape(-1, 3, 3)
    assert not rows[[0, -1], ::2].any()
    held = rows[np.linalg.norm(rows[:, 1] - points[2], axis=1) < 1e-4]
    resting = held[~held[:, ::2].any(axis=(1, 2))]
    assert len(resting) == 2 and (resting[0] == resting[1]).all()


def test_linear_keys_keep_speeds_and_say_what_they_cannot_express(export):
    limits = Limits(2, 3, turn_rate=1)
    played = export(Scene((retimed(6, limits),)), for_blender=True)
    assert max(shares(played, "Cube", replace(limits, acceleration=None)).values()) <= 1 + 1e-6
    assert re.findall(r"cannot express the limit on (\w+)", played.notes) == ["acceleration"]


def test_a_child_of_a_moving_parent_keeps_its_limits(export):
    parent = replace(retimed(7, Limits()), name="Rig", timing=None)
    child = replace(retimed(8, Limits()), parent="Rig", timing=None)
    motion = Scene((parent, child)).motion("Cube", np.linspace(0, 4, 40_001))
    speed = np.linalg.norm(motion.linear[1], axis=1).max()
    limits = Limits(1.01 * speed)
    played = export(Scene((parent, replace(child, limits=limits))))
    assert shares(played, "Cube", limits)["speed"] <= 1


def test_keys_that_would_break_a_limit_are_refused(export):
    # This move peaks at 10 / √3 m/s², and one cubic from rest to rest at 6.
    rig = SceneObject("Rig", Spline.through([0, 1], [(0, 0, 0), (1, 0, 0)], "rest"))
    rider = SceneObject("Cube", parent="Rig", limits=Limits(acceleration=5.78))
    with pytest.raises(WeldlineError, match=r"would pass its limit on acceleration by 3\.8"):
        export(Scene((rig, rider)), tolerance=10)


def test_a_limit_that_the_scene_breaks_does_not_stop_an_export(export):
    played = export(Scene((replace(retimed(0, Limits(0.3, 0.5)), timing=None),)))
    assert "limit" not in played.notes
