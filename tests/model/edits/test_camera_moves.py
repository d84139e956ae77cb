"""Lenses in millimetres, part orbits, push ins, stand-ins and imports at a scale."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    Aim,
    Asset,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
    load,
    save,
)
from weldline.model.edits import presets
from weldline.model.scene.kinds import KINDS

CAMERA = Scene((SceneObject("Camera", kind="camera"),))


def test_a_50_mm_lens_has_the_angle_that_lens_tables_give(tmp_path):
    scene = edits.set_film_back(CAMERA, "Camera", width=3, height=2)
    scene = edits.set_focal_length(scene, "Camera", 50)
    assert np.degrees(scene["Camera"].rest.field_of_view) == approx([27.0], abs=0.01)
    cropped = edits.set_film_back(scene, "Camera", sensor_width=23.6)
    assert np.degrees(cropped["Camera"].rest.field_of_view) == approx([17.9], abs=0.03)
    save(cropped, tmp_path / "a.weld")
    assert load(tmp_path / "a.weld") == cropped
    with pytest.raises(WeldlineError, match="focal length"):
        edits.set_focal_length(scene, "Camera", 0)


def test_another_aspect_keeps_the_focal_lengths_of_a_zoom():
    scene = presets.dolly_zoom(CAMERA, "Camera", (0, 0, 0), (0, 0, 3), 9, 1.0, 4)
    wide, t = edits.set_film_back(scene, "Camera", height=800), np.linspace(0, 4, 200)
    before, after = (
        x["Camera"].lens.focal_length(x["Camera"].field_of_view(t)) for x in (scene, wide)
    )
    assert after == approx(before, rel=2e-4)


@pytest.mark.parametrize("degrees", [10, 120, 360, 800])
@pytest.mark.parametrize("eased", [False, True])
def test_an_orbit_sweeps_its_angle_on_the_circle(degrees, eased):
    sweep, t = np.radians(degrees), np.linspace(0, 1, 2001)
    scene = presets.orbit(
        CAMERA, "Camera", (0, 0, 0), 2, 1, sweep=sweep, eased=eased, look="centre"
    )
    x, _, z = scene.pose("Camera", t)[0].T
    share = t**3 * (10 - 15 * t + 6 * t**2) if eased else t
    assert np.hypot(x, z) == approx(2, rel=1e-4)
    assert np.unwrap(np.arctan2(-z, x)) == approx(sweep * share, abs=1e-3)
    assert scene["Camera"].position.loop == (degrees == 360 and not eased)
    assert not eased or not find_problems(scene.changed(end=2))


@pytest.mark.parametrize("timed", [False, True])
def test_a_push_in_holds_and_leaves_the_motion_before_it(timed):
    rig = SceneObject("Rig", kind="empty", rest=Rest((1, 2, 3), (1, 1, 0, 0), (2, 2, 2)))
    scene = Scene((rig, replace(CAMERA["Camera"], parent="Rig")))
    scene = presets.orbit(scene, "Camera", (0, 0, 0), 4, 6, sweep=2, eased=True, look="centre")
    scene = edits.set_timing(scene, "Camera", duration=5) if timed else scene
    pushed, t = presets.push_in(scene, "Camera", (0, 0, 0), 0.25, 3, begin=7), np.linspace(0, 7, 99)
    assert pushed.pose("Camera", t)[0] == approx(scene.pose("Camera", t)[0], abs=2e-4)
    assert pushed.pose("Camera", 10)[0] == approx(0.75 * scene.pose("Camera", 7)[0])
    assert pushed.duration == 10 and pushed["Camera"].aim and not find_problems(pushed)
    with pytest.raises(WeldlineError, match="moves until"):
        presets.push_in(scene, "Camera", (0, 0, 0), 0.25, 3, begin=2)


@pytest.mark.parametrize(
    ("kind", "area"), [("plane", 1), ("box", 6), ("sphere", np.pi), ("cylinder", 1.5 * np.pi)]
)
def test_a_stand_in_has_its_area_faces_outwards_and_is_exported(kind, area, tmp_path):
    (part,) = KINDS[kind].shape().parts
    a, b, c = part.positions[part.triangles.T]
    facing = np.cross(b - a, c - a)
    assert np.linalg.norm(facing, axis=1).sum() / 2 == approx(area, rel=0.01)
    assert ((facing * part.normals[part.triangles[:, 0]]).sum(axis=1) > 0).all()
    save(scene := Scene((SceneObject("A", kind=kind),)), tmp_path / "a.glb")
    assert load(tmp_path / "a.glb").objects == scene.objects


def test_an_import_is_scaled_as_a_whole_or_stands_still():
    path = Spline.through([0, 2], [(100, 0, 0), (0, 100, 50)])
    body = SceneObject("Body", path, kind="mesh", asset=Asset("/a.obj"))
    eye = SceneObject("Eye", path, kind="camera", aim=Aim(point=(0, 0, 300)))
    other = edits.follow(Scene((body, eye), up="+z"), "Eye", "Body", 0.5, (0, 0, 40))
    plain, small = (edits.import_scene(Scene(), other, "A", scale=x) for x in (1, 0.01))
    assert len(small.children(None)) == 1
    assert small.pose("Eye", 1)[0] == approx(plain.pose("Eye", 1)[0] / 100)
    assert small.pose("Eye", 1)[1] == approx(plain.pose("Eye", 1)[1])
    still = edits.import_scene(Scene(), other, "A", animated=False)
    assert still.duration == 0
    assert np.hstack(still.pose("Eye", 1)) == approx(np.hstack(plain.pose("Eye", 0)))
