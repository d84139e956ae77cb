import numpy as np
from scipy.spatial.transform import Rotation

from weldline.model import Aim, Rest, Scene, SceneObject, Spline, Timing, edits
from weldline.model.edits.several_keys import every_key

PATH = Spline.through([0, 1, 3], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
TILTED = Rest((1, 2, 3), (0.8, 0.6, 0, 0), (2, 2, 2))
SCENE = edits.follow(
    Scene(
        (
            SceneObject("Rig", rest=TILTED),
            SceneObject("Car", PATH, parent="Rig", pivot=(0.3, 0.1, 0)),
            SceneObject("Wheel", parent="Car", rest=Rest((1, 0, 0))),
            SceneObject("Eye", rest=Rest((5, 5, 5)), aim=Aim("Car")),
            SceneObject("Trailer"),
        )
    ),
    "Trailer",
    "Car",
    offset=(0, 0, 1),
)
NAMES, CENTRE = ["Car", "Wheel", "Eye", "Trailer"], np.array([1.0, -1, 2])


def places(scene):
    return scene.poses([1.5])[0][1:, 0]


def test_objects_move_turn_and_scale_as_one_body():
    moved = edits.move_objects(SCENE, NAMES, 1.5, (1, 2, 3))
    assert np.allclose(places(moved), places(SCENE) + (1, 2, 3))
    turn = Rotation.from_rotvec((0.3, 1, -0.5))
    turned = edits.turn_objects(SCENE, NAMES, 1.5, turn.as_rotvec(), CENTRE)
    assert np.allclose(places(turned), turn.apply(places(SCENE) - CENTRE) + CENTRE)
    assert turned["Eye"].rotation is None
    scaled = edits.scale_objects(SCENE, NAMES, 1.5, (3, 3, 3), CENTRE)
    assert np.allclose(places(scaled)[:3], (places(SCENE)[:3] - CENTRE) * 3 + CENTRE)
    assert (scaled["Rig"], scaled["Wheel"]) == (SCENE["Rig"], SCENE["Wheel"])


def test_keys_of_several_objects_stop_together_at_the_first_obstacle():
    late = Spline.through([1, 1.5], [(0, 0, 0), (1, 0, 0)])
    scene = Scene((SceneObject("A", PATH), SceneObject("B", late)), fps=10)
    groups = {"A": {"position": np.array([1])}, "B": {"position": np.array([0])}}
    moved = edits.shift_groups(scene, groups, 1.0)
    assert moved["A"].position.times[1] == moved["B"].position.times[0] == 1.4


def test_a_timing_layer_goes_with_all_of_its_keys():
    timed = SceneObject("B", PATH, timing=Timing("constant", 5, start=1, pauses=[(1, 0.5)]))
    scene, times = Scene((SceneObject("A", PATH), timed)), np.linspace(0, 6, 25)
    stretched = edits.scale_groups(scene, every_key(scene), 0, 1.5)
    assert np.allclose(stretched.poses(times * 1.5)[0], scene.poses(times)[0])
    assert edits.shift_groups(scene, every_key([timed]), -3).played("B").span == (0, 5)
