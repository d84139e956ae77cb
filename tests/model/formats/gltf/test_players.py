"""Keys for Blender, judged without it by a player that does what it was seen to do."""

import json

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from weldline.model import Lens, QuaternionSpline, Scene, SceneObject, Spline, edits, load

TOLERANCES = (1e-4, 0.01)
MERGED_WITHIN = 0.01 / 24  # seconds


@pytest.fixture
def for_blender(export, player):
    class Blending(player):
        def channel(self, node, path, t):
            if path != "rotation" or (node, path) not in self.samplers:
                return super().channel(node, path, t)
            kind, times, rows = self.keys(node, path)
            if kind == "STEP":
                return super().channel(node, path, t)
            return make_interp_spline(times, rows, 1)(np.clip(t, times[0], times[-1]))

    def players(scene, **options):
        """The file as the specification plays it, and as Blender does."""
        played = export(scene, for_blender=True, **options)
        for target in played.samplers:
            kind, times, _ = played.keys(*target)
            assert kind == "STEP" or (kind == "LINEAR" and np.diff(times).min() > MERGED_WITHIN)
        return played, Blending(played.path)

    return players


def cube(*tracks, **fields):
    return Scene((SceneObject("Cube", *tracks, **fields),))


def test_random_families_hold_however_they_are_joined(family, for_blender, errors, rng):
    for _ in range(3):
        scene = family()
        t = rng.uniform(0, scene.duration, 1000)
        for played in for_blender(scene, tolerance=0.01, angle_tolerance=np.radians(0.1)):
            for each in scene:
                name, poses = each.name, played.pose(played.index(each.name), t)
                # A step is on its way for the half millisecond before its time.
                now, soon = (scene.pose(name, t + scene.start + later) for later in (0, 6e-4))
                calm = np.linalg.norm(np.hstack(soon) - np.hstack(now), axis=1) < 0.05
                calmly = (part[calm] for part in (t + scene.start, *poses))
                assert calm.mean() > 0.5
                assert (errors(scene, name, *calmly) < (0.01, 0.1)).all()


@pytest.mark.parametrize("mode", ["linear", "auto"])
def test_a_steady_spin_gets_enough_keys_to_be_blended(for_blender, errors, mode):
    scene = cube(None, QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(0, 4 * np.pi, 0)], mode))
    t = np.linspace(0, 2, 3001)
    for played in for_blender(scene):
        assert (errors(scene, "Cube", t, *played.pose(0, t)) < TOLERANCES).all()
        assert len(played.keys(0, "rotation")[1]) < 50


def test_a_zoom_holds_by_focal_length_too(for_blender):
    zoom, t = Spline.through([0, 1], np.radians([80, 10]), "linear"), np.linspace(0, 1, 3001)
    played, _ = for_blender(cube(kind="camera", field_of_view=zoom))
    _, times, views = played.keys(None, "pointer")
    lenses = np.interp(t, times, 1 / np.tan(views[:, 0] / 2))
    assert 2 * np.arctan(1 / lenses) == pytest.approx(zoom(t), abs=np.radians(0.01))


@pytest.mark.parametrize("retimed", [False, True])
def test_a_step_among_curves_is_quick_and_complete(for_blender, errors, make, retimed):
    t, modes = np.arange(5.0), ["auto", "step", "auto", "step", "auto"]
    scene = cube(
        Spline.through(t, make.points(5)), QuaternionSpline.through(t, make.quaternions(5), modes)
    )
    scene = edits.set_timing(scene, "Cube", pace="constant") if retimed else scene
    _, played = for_blender(scene)
    jumps = scene.played("Cube").warp.times_of(t[[2, 4]]) if retimed else t[[2, 4]]
    around = np.concatenate([jumps - 6e-4, jumps + 1e-9])
    assert (errors(scene, "Cube", around, *played.pose(0, around)) < TOLERANCES).all()


def test_keys_too_close_for_blender_are_thinned_and_it_is_said(for_blender, make):
    noise = Spline.through(np.arange(500) / 10_000, make.points(500), "linear")
    played, _ = for_blender(cube(noise))
    assert "0.5 ms apart" in played.notes
    assert len(played.keys(0, "translation")[1]) > 80


def test_compact_exports_point_to_it(export, make):
    path = Spline.through([0, 1, 2], make.points(3))
    assert "--for-blender" in export(cube(path), compact=True).notes
    assert "Blender" not in export(cube(path), for_blender=True).notes
    assert "Blender" not in export(cube(Spline.through(path.times, path.values, "step"))).notes


@pytest.mark.parametrize("fps", [24, 25, 30, 60])
def test_the_default_has_a_cubic_key_on_every_frame_that_an_importer_samples(export, make, fps):
    scene = cube(Spline.through([0, 0.71, 2], make.points(3))).changed(fps=fps)
    kind, times, _ = export(scene).keys(0, "translation")
    frames = np.concatenate([np.arange(2 * rate + 1) / rate for rate in (fps, 30)])
    assert kind == "CUBICSPLINE"
    assert np.abs(times[:, None] - frames).min(axis=0).max() < 2e-7


def test_a_zoom_is_said_to_need_more_in_three_js(export):
    zoom = Spline.through([0, 1], [0.5, 0.9])
    assert "three.js ignore" in export(cube(kind="camera", field_of_view=zoom)).notes


def test_for_blender_a_camera_has_its_own_keys(export, make):
    tracks = (
        Spline.through([0, 1], make.points(2)),
        QuaternionSpline.through([0, 1], make.quaternions(2)),
    )
    camera = SceneObject("Eye", *tracks, kind="camera", lens=Lens(looks="+z"), pivot=(1, 2, 0))
    scene = Scene((camera, SceneObject("Lamp", tracks[0], parent="Eye")))
    played = export(scene, "out.gltf", for_blender=True)
    file = json.loads(played.path.read_bytes())
    assert (file["nodes"][0]["name"], file["nodes"][0]["camera"]) == ("Eye", 0)
    assert [each["target"]["node"] for each in file["animations"][0]["channels"]] == [0, 0, 1]
    assert "cannot hold" not in played.notes
    back, t = load(played.path), np.linspace(0, 1, 9)
    assert back.pose("Lamp", t)[0] == pytest.approx(scene.pose("Lamp", t)[0], abs=1e-4)
    forward = (
        Rotation.from_quat(each.pose("Eye", t)[1], scalar_first=True).apply([0, 0, z])
        for each, z in ((back, -1), (scene, 1))
    )
    assert next(forward) == pytest.approx(next(forward), abs=2e-4)
