from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
)
from weldline.model.fitting.report import fit_report

MM, TENTH = 0.001, np.radians(0.1)
T = np.arange(1000) / 10


@pytest.fixture
def arm(recorded, wandering):
    """Three recorded joints under a large root, with a still tip on a long lever."""

    def joint(name, parent, seed, **more):
        return replace(recorded(T, *wandering(T, seed))["Move"], name=name, parent=parent, **more)

    swelling = Spline.through(T, 1 + 0.3 * np.sin(np.outer(T, (0.1, 0.2, 0.15))), "linear")
    return Scene(
        [
            SceneObject("Root", rest=Rest(scale=(10, 10, 10))),
            joint("Upper", "Root", 1, scale=swelling),
            joint("Lower", "Upper", 2, pivot=(0, 1, 0)),
            joint("Hand", "Lower", 3, hidden=True),
            SceneObject("Tip", parent="Hand", rest=Rest(position=(2, 0, 0))),
        ]
    )


def worst(before, after, strays, times=T):
    def one(name):
        path, q = before.pose(name, times)
        return strays(after, times, path, Rotation.from_quat(q, scalar_first=True), name)

    return np.max([one(each.name) for each in before], axis=0)


def test_errors_along_a_chain_add_up_to_no_more_than_the_tolerance(arm, strays):
    fitted = edits.fit(arm)
    measured = worst(arm, fitted, strays)
    assert (measured <= (MM, TENTH)).all()
    assert not find_problems(fitted)
    position, rotation, scale = fit_report(arm, fitted).channels
    at_samples = position.error_at_samples, rotation.error_at_samples
    np.testing.assert_allclose(at_samples, measured, rtol=1e-6)
    between = worst(arm, fitted, strays, np.linspace(T[0], T[-1], 20 * len(T)))
    np.testing.assert_allclose((position.error, rotation.error), between, rtol=0.01)
    assert (position.keys_before, scale.keys_before) == (3 * len(T), len(T))
    assert position.keys_after == sum(len(each.position or ()) for each in fitted) < len(T) / 4


def test_only_the_tracks_of_named_objects_change(arm, strays):
    fitted = edits.fit(arm, ["Hand"])
    assert (worst(arm, fitted, strays) <= (MM, TENTH)).all()
    assert len(fitted["Hand"].position) < len(T) / 10
    assert fitted.with_object(replace(fitted["Hand"], stamps=None, **arm["Hand"].tracks)) == arm
    with pytest.raises(WeldlineError, match="no object 'Foot'"):
        edits.fit(arm, ["Foot"])


def test_a_child_is_right_at_its_own_stamps(recorded, wandering, strays):
    coarse = T[::37]
    parent = replace(recorded(coarse, *wandering(coarse))["Move"], name="Cart")
    child = replace(recorded(T, *wandering(T, 4))["Move"], parent="Cart")
    scene = Scene([parent, child])
    assert (worst(scene, edits.fit(scene), strays) <= (MM, TENTH)).all()


def test_scale_colour_and_field_of_view_are_thinned():
    waves = 0.5 + 0.3 * np.sin(np.outer(T, (0.1, 0.2, 0.15)))
    tracks = {"scale": waves, "colour": waves, "field_of_view": waves[:, :1]}
    made = {channel: Spline.through(T, values, "linear") for channel, values in tracks.items()}
    camera = edits.fit(Scene([SceneObject("Eye", kind="camera", **made)]))["Eye"]
    for channel, limit in (("scale", MM), ("colour", 0.5 / 255), ("field_of_view", TENTH)):
        track = camera.track(channel)
        assert len(track) < 20
        assert np.linalg.norm(track(T) - tracks[channel], axis=1).max() <= limit


def test_a_scale_near_zero_keeps_its_sign():
    sizes = np.outer(np.exp(-((T - 50) ** 2) / 50) + 1e-5, (1, 1, 1))
    scene = Scene([SceneObject("Bubble", scale=Spline.through(T, sizes, "linear"))])
    assert (edits.fit(scene)["Bubble"].scale(T) > 0).all()


def test_a_recording_is_fitted_more_closely_for_a_camera_beside_it(recorded, wandering, strays):
    path = wandering(T)[0] / 100
    camera = SceneObject("Eye", rest=Rest(position=(0, 0, 0.2)), aim=Aim(target="Move"))
    scene = recorded(T, path).with_object(camera)
    fitted = edits.fit(scene)
    assert (worst(scene, fitted, strays) <= (MM, TENTH)).all()
    assert len(fitted["Move"].position) < len(T) / 10


@pytest.mark.parametrize("seed", [0, 1, 4, 5, 6, 7])
def test_keyed_motion_is_held_as_it_plays(seed, random_scene, sampled_difference):
    scene = random_scene(seed)
    fitted = edits.fit(scene, None, 5 * MM, 5 * TENTH)
    assert fitted is not scene
    for row in fit_report(scene, fitted).channels:
        largest = max(sampled_difference(scene, fitted, name, row.channel)[0] for name in "ABC")
        assert row.error_at_samples is None
        assert 0.99 * largest - 1e-9 <= row.error <= 1.3 * largest + 1e-9
        assert largest <= (5 * MM if row.channel == "position" else 5 * TENTH)


def test_an_aim_along_corners_is_kept_and_can_be_fitted_once_baked(sampled_difference):
    path = Spline.through(range(4), [(0, 0, 0), (2, 0, 0), (2, 0, 2), (4, 0, 3)], "linear")
    scene = Scene([SceneObject("Cam", path, aim=Aim(), pivot=(0.8, 0.5, 0.8))])
    assert edits.fit(scene) is scene
    assert fit_report(scene, scene).left_alone == [("Cam", "position")]
    baked = edits.bake(scene, "Cam")
    fitted = edits.fit(baked)
    assert fit_report(baked, fitted).left_alone == []
    assert sampled_difference(baked, fitted, "Cam", "position")[0] <= MM
