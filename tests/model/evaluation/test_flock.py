"""Followers that are placed together stand where each does by itself."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, Follow, Rest, Scene, SceneObject, Spline, quaternion
from weldline.model.evaluation.follow import FollowConstraint
from weldline.render.scene_display import SceneDisplay


@pytest.mark.parametrize(("mode", "loop"), [("auto", False), ("auto", True), ("step", False)])
def test_fans_and_lines_of_followers(mode, loop, monkeypatch):
    rng = np.random.default_rng(3)
    points = rng.normal(size=(5, 3))[[0, 1, 2, 3, 4, 0]]
    path = Spline.through(range(6), points, mode, loop)
    objects = [
        SceneObject("Base", Spline.through([0, 9], points[:2]), rest=Rest(scale=(2, 1, 1))),
        SceneObject("0", path, parent="Base", pivot=(0, 1, 0), aim=Aim(point=(9, 2, 0))),
    ]
    for index in range(1, 30):
        ahead, delay = str(rng.choice([0, index - 1, index - 1])), rng.integers(4) / 10
        follow = Follow(ahead, delay, tuple(rng.normal(size=3)), turns=bool(rng.random() < 0.8))
        rest = Rest(tuple(rng.normal(size=3)), tuple(quaternion.from_turn(rng.normal(size=3))))
        obj = SceneObject(str(index), follow=follow, rest=rest, forward=("-z", "+x")[index % 2])
        objects.append(replace(obj, position=path) if index == 17 else obj)
    scene, times = Scene(tuple(objects)), np.arange(70) / 10 + 0.05 * (mode != "step")
    positions, turns = (
        np.array(x) for x in zip(*(scene.pose(x.name, times) for x in scene), strict=True)
    )
    alone, apply = set(), FollowConstraint.apply
    monkeypatch.setattr(FollowConstraint, "apply", lambda *x: alone.add(x[0]) or apply(*x))
    together = scene.poses(times)
    assert together[0] == pytest.approx(positions, abs=1e-9)
    assert np.abs((together[1] * turns).sum(axis=2)) == pytest.approx(1, abs=1e-12)
    assert len(alone) < 25
    bodies = SceneDisplay(scene).bodies(times[23])
    rows = [bodies.table.rows[each.name] for each in scene]
    assert bodies.placements.origin[rows] == pytest.approx(positions[:, 23], abs=1e-9)
