"""Passing over far parts of a set must lose nothing that trying each would find."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    find_problems,
)
from weldline.model.checking import clearance_problems
from weldline.model.clearance import hulls, obstacles
from weldline.model.clearance.profile import clearance_profile
from weldline.model.clearance.surroundings import Surroundings


def random_model(random, moves):
    def turn(count=None):
        return Rotation.random(count, random).as_quat(scalar_first=True)

    def rest(reach):
        return Rest(
            tuple(random.uniform(-reach, reach, 3)), tuple(turn()), random.uniform(0.5, 2, 3)
        )

    keys = {}
    if moves:
        keys["position"] = Spline.through([0, 2, 4], random.uniform(-2, 2, (3, 3)))
        keys["rotation"] = QuaternionSpline.through([0, 2, 4], turn(3))
    objects = [SceneObject("Model", kind="empty", rest=rest(1), pivot=(0.5, 0, 0), **keys)]
    for number in range(6):
        parent = objects[random.integers(min(len(objects), 2))].name
        pivot = tuple(random.uniform(-1, 1, 3))
        objects.append(
            SceneObject(str(number), kind="box", parent=parent, rest=rest(1), pivot=pivot)
        )
    return objects


@pytest.mark.parametrize("moves", [False, True])
def test_a_hull_holds_every_part_at_every_moment(moves):
    for seed in range(5):
        scene = Scene(random_model(np.random.default_rng(seed), moves), end=4)
        around = Surroundings(scene)
        (hull,) = set(hulls.hulls_of(around.surfaces).values())
        low, high = hull.boxes(edges := np.linspace(0, 4, 401))
        for part in around.surfaces:
            placed = part.transform((edges[:-1] + edges[1:]) / 2)
            corners = part.corners @ placed.matrix.mT + placed.origin[:, None]
            assert (corners >= low[:, None]).all() and (corners <= high[:, None]).all()


@pytest.mark.parametrize("moves", [False, True])
def test_the_same_problems_are_found_with_hulls_and_without(moves, monkeypatch):
    def found(seed):
        random = np.random.default_rng(seed)
        objects = random_model(random, moves)
        start, side = random.uniform(-6, 6, (2, 3))
        objects += [
            SceneObject("Drone", Spline.through([0, 4], [side, -side + 3]), radius=0.4),
            SceneObject(
                "Eye", Spline.through([0, 4], [start, -start + 2]), kind="camera", aim=Aim("Drone")
            ),
        ]
        return sorted(
            (x.kind, x.other, round(x.time, 2)) for x in clearance_problems(Scene(objects))
        )

    with_hulls = list(map(found, range(4)))
    monkeypatch.setattr(hulls, "_FEWEST_PARTS", 100)
    assert with_hulls == list(map(found, range(4)))
    assert len({row[0] for each in with_hulls for row in each}) == 3


def test_the_corner_of_a_spinning_model_is_met_between_two_of_its_samples():
    """With so many keys, samples are 40° apart, and the box is as large at two of them."""
    angles = np.radians(25 + 160 * np.arange(401))
    spin = Rotation.from_rotvec(np.outer(angles, (0, 1, 0))).as_quat(scalar_first=True)
    turning = QuaternionSpline.through(np.arange(401), spin, "linear")
    objects = [SceneObject("Table", kind="empty", rotation=turning)]
    for x, z in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        place = Rest((9.5 * x, 0, 9.5 * z))
        objects.append(SceneObject(f"{x} {z}", kind="box", parent="Table", rest=place))
    surfaces = Surroundings(Scene(objects)).surfaces
    _, high = hulls.hulls_of(surfaces)[surfaces[0]].boxes(np.array([0, 0.2, 0.24]))
    assert high[0, 0] >= 10 * 2**0.5


def test_the_parts_of_a_far_model_are_not_sampled(monkeypatch):
    sampled, transform = set(), obstacles.Surface.transform
    monkeypatch.setattr(
        obstacles.Surface,
        "transform",
        lambda self, times: sampled.add(self.name) or transform(self, times),
    )
    eye = SceneObject("Eye", Spline.through([0, 4], [(90, 0, 0), (90, 9, 0)]), kind="camera")
    find_problems(Scene([*random_model(np.random.default_rng(0), True), eye]))
    assert sampled == {"Model"}


def test_the_clearance_among_many_still_parts_is_the_least_of_each_alone():
    random = np.random.default_rng(0)
    drone = SceneObject("Drone", Spline.through([0, 4], [(-9, 0, 0), (9, 1, 0)]), radius=0.2)
    places, times = random.uniform(-6, 6, (30, 3)), np.linspace(0, 4, 50)
    balls = [SceneObject(str(i), kind="sphere", rest=Rest(x)) for i, x in enumerate(places)]
    found = clearance_profile(Surroundings(Scene([drone, *balls])), "Drone", times)
    apart = np.linalg.norm(drone.position(times)[:, None] - places, axis=2)
    assert found == pytest.approx((apart.min(axis=1) - 0.5).clip(0), abs=1e-9)
