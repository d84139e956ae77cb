"""Centres of welds and of bodies, and the range of a field of view."""

import numpy as np
import pytest

from weldline.model import Aim, Asset, Rest, Scene, SceneObject, Spline, TrackId, edits, quaternion
from weldline.model.edits import presets
from weldline.model.edits.centres import weld_centre
from weldline.model.formats import weld
from weldline.model.scene.geometry import Geometry, Part

BARE, CENTRE = Scene((SceneObject("A", kind="camera"),)), np.array([1.0, 2, 3])


@pytest.mark.parametrize("angle", [0, 0.7])
@pytest.mark.parametrize(
    "preset",
    [
        lambda angle: presets.figure_of_eight(BARE, "A", CENTRE, 16, 8, 5, angle=angle, gap=1),
        lambda angle: presets.orbit(BARE, "A", CENTRE, 3, 5, angle=angle),
        lambda angle: presets.helix(BARE, "A", CENTRE, 3, 4, 2, 5, height=-2, angle=angle),
        lambda angle: presets.line(BARE, "A", CENTRE - angle - 1, CENTRE + angle + 1, 5),
    ],
)
def test_the_centre_of_a_preset_is_the_one_it_was_given(preset, angle):
    scene = preset(angle)
    places = scene["A"].position.values
    assert weld_centre(places, np.arange(len(places)), scene.up_vector) == pytest.approx(CENTRE)
    assert edits.point_to_look_at(scene, "A", 0)[::2] == pytest.approx(CENTRE[::2], abs=2e-3)


@pytest.mark.parametrize("target", ["Mesh", "Root"])
def test_a_keyed_camera_looks_straight_at_the_centre_of_a_moving_mesh(target, tmp_path):
    asset = Asset(str(tmp_path / "set.obj"))
    corners = np.array([(4.0, 0, 0), (6, 2, 0), (5, 0, 8)])
    geometries = {asset: Geometry((Part(corners, np.array([[0, 1, 2]], np.uint32)),))}
    route = Spline.through([0, 4], [(0, 0, 0), (0, 0, -9)])
    root = SceneObject("Root", route, kind="empty", rest=Rest(rotation=(1, 0, 1, 0)))
    mesh = SceneObject("Mesh", kind="mesh", asset=asset, parent="Root", rest=Rest(scale=(2, 1, 1)))
    scene = Scene((*BARE, root, mesh))
    for time in (0.0, 2.0):
        turn = quaternion.from_turn((0.3, time, 0.4))
        scene = edits.key_view(scene, "A", time, np.array([time, 5, 20]), turn)
    scene = edits.look_at(scene, "A", Aim(target), 0.0, geometries)
    scene = weld.decode(weld.encode(scene, tmp_path), tmp_path)
    for time in (0.0, 1.0, 3.0):
        eye, turn = scene.pose("A", time)
        sight = scene.transform("Mesh", time).to_world(np.array([5.0, 1, 4])) - eye
        assert quaternion.rotate(turn, (0, 0, -1)) == pytest.approx(sight / np.linalg.norm(sight))
        assert quaternion.rotate(turn, (1, 0, 0))[1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("was", "change", "now"), [(0.5, -0.1, 0.4), (0.5, -5, 0.1), (170, 20, 179)]
)
def test_a_field_of_view_key_moves_within_the_one_range(was, change, now):
    which = TrackId("A", "field_of_view")
    scene = edits.set_key(BARE, which, 0, [np.radians(was)])
    scene = edits.shift_component(scene, which, [0], 0, np.radians(change))
    assert np.degrees(scene.track(which).values[0, 0]) == pytest.approx(now)
