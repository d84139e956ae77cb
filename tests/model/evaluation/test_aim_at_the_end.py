"""An aim whose leader's loop turns back just as the scene ends."""

import numpy as np
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import Aim, Follow, Scene, SceneObject, Spline


def test_it_keeps_the_direction_that_it_arrives_with():
    there_and_back = Spline.through([0, 2, 4], [(0, 0, 0), (1, 0, 3), (0, 0, 0)], loop=True)
    own = Spline.through([0, 4], [(0, 0, 0), (0, 1, 0)], "rest")
    follower = SceneObject("B", own, follow=Follow("A", turns=False), aim=Aim())
    scene = Scene((SceneObject("A", there_and_back), follower))
    turns = Rotation.from_quat(scene.pose("B", [3.9, 4 - 1e-9, 4])[1], scalar_first=True)
    assert turns.apply((0, 0, -1)) == approx(np.tile((-1, 0, -3), (3, 1)) / np.sqrt(10))
