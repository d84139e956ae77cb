import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, Timing, WeldlineError, load
from weldline.model.formats import WriteOptions, encode
from weldline.model.scene.geometry import Asset
from weldline.model.scene.lens import Lens
from weldline.model.scene.objects import Rest

TOLERANCES = (1e-4, 0.01)


def cube(*tracks, end=None, **fields):
    return Scene((SceneObject("Cube", *tracks, **fields),), end=end)


@pytest.fixture
def worst(errors, rng):
    def over_all_objects(scene, played):
        t = np.append(rng.uniform(0, scene.duration, 3000), 0)
        poses = {each.name: played.pose(played.index(each.name), t) for each in scene}
        return np.max([errors(scene, name, t + scene.start, *poses[name]) for name in poses], 0)

    return over_all_objects


@pytest.fixture
def awkward(make, rng, yaw):
    path, spin = (
        kind.through(np.arange(5.0), keys)
        for kind, keys in ((Spline, make.points(5)), (QuaternionSpline, make.quaternions(5)))
    )
    t = np.arange(3000) / 100
    walk = np.cumsum(rng.normal(size=(2, 3000, 3)), axis=1) / 100
    turning = Rotation.from_rotvec(walk[1]).as_quat(scalar_first=True)
    zoom = Spline.through([0, 1, 2], [-1, 4, 1])
    return {
        "empty": Scene(),
        "static": cube(end=3),
        "one key": cube(Spline.through([2], [(1, 2, 3)]), QuaternionSpline.through([0], yaw([9]))),
        "missing mesh": cube(path, kind="mesh", asset=Asset("/nowhere/gone.obj")),
        "zero scale": cube(path, scale=Spline.through([0, 1], [(0, 0, 0), (1, 1, 1)])),
        "map": cube(replace(path, values=path.values * 30 + (4.6e5, 5.4e6, 200)), spin),
        "hour": cube(*(replace(each, times=each.times * 900) for each in (path, spin))),
        "recording": cube(
            Spline.through(t, walk[0], "linear"), QuaternionSpline.through(t, turning, "linear")
        ),
        "cut before its keys": cube(replace(path, times=path.times + 5), end=2),
        "zoom": cube(path, field_of_view=zoom, kind="camera", lens=Lens(near=0, far=0, looks="+z")),
        "flat": cube(path, kind="camera", lens=Lens(4, 3, projection="orthographic")),
        "tint": cube(path, colour=Spline.through([0, 1, 2], [(0, 2, 1), (1, -1, 0), (0, 1, 1)])),
    }


def test_random_families_stay_within_the_tolerances(family, export, worst):
    for _ in range(10):
        played = export(scene := family())
        found = worst(scene, played)
        assert (found < TOLERANCES).all()
        stated = re.search(r"worst error is (\S+) mm and (\S+)°", played.notes).groups()
        assert (np.array(stated, float) / (1000, 1) > 0.8 * found - 1e-6).all()
        for node, path in played.samplers:
            kind, _, rows = played.keys(node, path)
            values = rows[1::3] if kind == "CUBICSPLINE" else rows
            assert path != "rotation" or (np.sum(values[:-1] * values[1:], axis=1) > 0).all()


@pytest.mark.parametrize("seed", range(8))
def test_reported_figures_are_those_of_dense_sampling(random_scene, export, errors, seed):
    scene = replace(random_scene(seed), up=("+y", "+z")[seed % 4 // 2])
    played = export(scene, tolerance=0.002, angle_tolerance=np.radians(0.1), for_blender=seed % 2)
    t = np.linspace(0, scene.stop, 8001)
    found = [errors(scene, x.name, t, *played.pose(played.index(x.name), t)) for x in scene]
    stated = np.array(re.search(r"error is (\S+) mm and (\S+)°", played.notes).groups(), float)
    assert stated / (1000, 1) == pytest.approx(np.max(found, axis=0), rel=0.03)
    assert (stated < (2, 0.1)).all()


def test_a_zoom_has_its_own_figure_or_is_reported_as_lost(export):
    zoom = Spline.through([0, 1, 2], [0.5, 1, 0.7]).as_rows
    played = export(cube(field_of_view=zoom, kind="camera", lens=Lens(looks="+z")))
    t = np.linspace(0, 2, 2001)
    true = np.degrees(np.abs(played.channel(None, "pointer", t) - zoom(t)).max())
    assert float(re.search(r"zoom is within (\S+)°", played.notes)[1]) == pytest.approx(true, 0.02)
    flat = cube(field_of_view=zoom, kind="camera", lens=Lens(projection="orthographic"))
    assert "The zoom of 'Cube' is lost" in export(flat).notes


def test_a_timed_child_of_a_huge_parent_holds_the_tolerances(export, make, worst):
    path = Spline.through(range(4), make.points(4) / 500)
    child = SceneObject("Cube", path, parent="Rig", timing=Timing("constant"))
    scene = Scene((SceneObject("Rig", rest=Rest(scale=(500,) * 3)), child))
    assert (worst(scene, export(scene)) < TOLERANCES).all()


def test_the_clip_covers_a_lead_in_before_a_later_timing(export, make, worst):
    scene = cube(Spline.through([-2, 0, 1], make.points(3)), timing=Timing(start=1.5))
    played = export(scene)
    assert played.keys(0, "translation")[1][[0, -1]].tolist() == [0, scene.duration]
    assert (worst(scene, played) < TOLERANCES).all()


def test_awkward_scenes_stay_within_the_tolerances(awkward, export, worst):
    assert load(export(awkward.pop("empty")).path) == Scene()
    for name, scene in awkward.items():
        assert (worst(scene, export(scene, "out.gltf")) < TOLERANCES).all(), name


def test_the_validator_and_three_agree(awkward, family, export, judges, shared, errors, rng):
    scenes = [*awkward.values(), *(family() for _ in range(6))]
    moving = awkward["hour"]["Cube"]
    for scale in ((-2, 2, 2), (1, -1, 1), (1, -1, -1), (-1, -1, -1)):
        mirror = replace(moving, name="Mirror", rest=Rest(scale=scale))
        scenes.append(Scene((replace(moving, parent="Mirror"), mirror)))
    samples = ("obj/fuze.obj", "ply/sceaux_binary.ply")
    scenes += [load(shared / "samples" / each) for each in samples]
    paths = [export(each, f"{i}.{('glb', 'gltf')[i % 2]}").path for i, each in enumerate(scenes)]
    assert judges.complaints(paths) == []
    jobs = [
        [path, *rng.uniform(0, each.duration, 300).tolist()]
        for path, each in zip(paths, scenes, strict=True)
    ]
    for scene, played in zip(scenes, judges.play(jobs), strict=True):
        nodes, t = (
            {node["name"]: node for node in played["nodes"]},
            np.add(played["times"], scene.start),
        )
        # three.js counts an object's own mirroring in its rotation, and a pose here does not.
        for each in (each for each in scene if each.name != "Mirror"):
            found = errors(
                scene, each.name, t, nodes[each.name]["position"], nodes[each.name]["quaternion"]
            )
            assert (found < TOLERANCES).all(), each.name


def test_neighbouring_quaternions_keep_their_sign(export, yaw):
    played = export(cube(None, QuaternionSpline.through([0, 1], yaw([170, -170]), "linear")))
    rows = played.keys(0, "rotation")[2]
    assert ((rows[:-1] * rows[1:]).sum(axis=1) > 0).all()


@pytest.mark.parametrize("mode", ["linear", "auto", "rest"])
def test_whole_turns_are_kept(export, worst, mode):
    scene = cube(None, QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(0, 24 * np.pi, 0)], mode))
    played = export(scene)
    assert (worst(scene, played) < TOLERANCES).all()
    assert np.linalg.norm(load(played.path)["Cube"].rotation.turns, axis=1).sum() == pytest.approx(
        24 * np.pi
    )


@pytest.mark.parametrize("up", ["+x", "-x", "+y", "-y", "+z", "-z"])
def test_any_up_axis_becomes_y(export, up):
    scene = Scene(up=up)
    played = export(scene.with_object(SceneObject("Top", rest=Rest(position=scene.up_vector))))
    position, rotation = played.pose(0, [0])
    assert position[0] == pytest.approx((0, 1, 0))
    assert Rotation.from_quat(rotation[0]).apply(scene.up_vector) == pytest.approx((0, 1, 0))


def test_a_z_up_point(export):
    played = export(replace(cube(rest=Rest(position=(1, 2, 3))), up="+z"))
    assert played.nodes[0]["translation"] == [1, 3, -2]


@pytest.mark.parametrize(
    ("mode", "kind"), [("step", "STEP"), ("linear", "LINEAR"), ("natural", "CUBICSPLINE")]
)
def test_curves_that_gltf_has_keep_their_keys(export, make, mode, kind):
    path = Spline.through(make.times(20), make.points(20), mode)
    found, times, rows = export(cube(path), compact=True).keys(0, "translation")
    assert found == kind
    assert times == pytest.approx(path.times, rel=2e-7)
    assert (rows[1::3] if len(rows) > 20 else rows) == pytest.approx(path.values, abs=2e-5)


def test_an_imported_cubic_rotation_goes_out_as_it_came(draft, export, make, rng):
    rows = np.stack([rng.normal(size=(6, 4)), make.quaternions(6), rng.normal(size=(6, 4))], 1)
    rows[0, 0] = rows[-1, 2] = 0
    draft.animate("rotation", np.arange(6), rows.reshape(-1, 4), "CUBICSPLINE")
    assert export(draft.read().scene, compact=True).keys(0, "rotation")[2] == pytest.approx(
        rows.reshape(-1, 4), abs=1e-6
    )


def test_a_dense_circle_gets_about_the_fewest_keys_that_cubics_allow(export):
    t = np.linspace(0, 2 * np.pi, 1000)
    path = Spline.through(t, np.column_stack([np.cos(t), np.sin(t), 0 * t]), loop=True)
    # A Hermite cubic over an arc h of the unit circle is off by h^4 / 384.
    fewest = 2 * np.pi / (384 * 1e-4) ** 0.25
    played = export(cube(path), compact=True)
    assert fewest < len(played.keys(0, "translation")[1]) < 1.1 * fewest + 2


def test_a_long_arm_under_a_large_scale_tightens_the_keys(export, make, worst):
    spin = QuaternionSpline.through([0, 1, 2], make.quaternions(3))
    hub = SceneObject("Hub", None, spin, rest=Rest(scale=(10, 10, 10)))
    scene = Scene(
        (hub, SceneObject("Tip", Spline.through([0, 1, 2], 2 * make.points(3)), parent="Hub"))
    )
    assert (worst(scene, export(scene)) < TOLERANCES).all()
    loose = export(scene, tolerance=0.01, angle_tolerance=0.01, compact=True)
    assert 1e-3 < worst(scene, loose)[0] < 0.01


@pytest.mark.parametrize("modes", [["step"] * 4, ["auto", "step", "step", "auto"]])
def test_a_step_has_jumped_at_its_own_time(export, make, modes):
    path = Spline.through([0, 0.1, 0.3, 1.1], make.points(4), modes)
    t = np.concatenate([path.times, path.times - 1e-6])
    assert export(cube(path)).pose(0, t)[0] == pytest.approx(path(t), abs=1e-4)


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("end", [1.5, 7.25])
def test_the_clip_starts_at_zero_and_lasts_the_duration(export, make, worst, loop, end):
    scene = cube(Spline.through([-1, 0, 2], make.points(3, loop), loop=loop), end=end)
    played = export(scene)
    assert played.keys(0, "translation")[1][[0, -1]].tolist() == [0, end + 1]
    assert (worst(scene, played) < TOLERANCES).all()


def test_what_float32_cannot_hold_is_said(export, make):
    path = Spline.through([0, 1, 2], make.points(3) * 1e5)
    assert "cannot hold" in export(cube(path)).notes
    assert "cannot hold" not in export(cube(path), tolerance=0.1).notes


def test_impossible_requests_are_refused(export, make):
    spin = Spline.through([0, 1e-6, 2e-6], make.points(3, loop=True), loop=True)
    with pytest.raises(WeldlineError, match=r"position of 'Cube'.*limit"):
        export(cube(spin, end=3600))
    with pytest.raises(WeldlineError, match="more than zero"):
        export(cube(), tolerance=0)


def test_a_vision_camera_keeps_its_pose_and_looks_the_right_way(export, make):
    rest, zoom = (
        Rest(rotation=make.quaternions(1)[0]),
        Spline.through([0, 1, 2], [0.5, 1, 0.7]).as_rows,
    )
    played = export(cube(field_of_view=zoom, kind="camera", lens=Lens(4, 3, "+z"), rest=rest))
    seeing = next(i for i, node in enumerate(played.nodes) if "camera" in node)
    own, lens = (Rotation.from_quat(played.pose(i, [0])[1][0]) for i in (0, seeing))
    assert own.as_quat(scalar_first=True) == pytest.approx(rest.rotation)
    assert lens.apply([(0, 0, -1), (0, 1, 0)]) == pytest.approx(own.apply([(0, 0, 1), (0, -1, 0)]))
    camera, t = load(played.path).objects[seeing], np.linspace(0, 2, 99)
    assert camera.field_of_view(t) == pytest.approx(zoom(t), abs=np.radians(0.01))
    assert camera.lens.aspect == pytest.approx(4 / 3)


def test_cubes_come_back_as_cubes_with_their_tints(export):
    fade = Spline.through([0, 1], [(1, 0.2, 0.5), (0.3, 0.9, 0.5)], "rest")
    scene = cube(rest=Rest(colour=(1, 0.5, 0.25))).with_object(SceneObject("Fade", colour=fade))
    still, fading = load(export(scene).path)
    assert still == scene["Cube"]
    t = np.linspace(0, 1, 50)
    assert fading.kind == "cube"
    assert fading.colour(t) == pytest.approx(fade(t), abs=1 / 255)


def test_chosen_objects_come_with_bare_parents_and_hidden_ones_have_no_mesh(export):
    scene = cube()
    for name, hidden in (("Shown", False), ("Hidden", True), ("Other", False)):
        scene = scene.with_object(SceneObject(name, parent="Cube", hidden=hidden))
    nodes = export(scene, names=("Shown", "Hidden")).nodes
    assert {node["name"]: "mesh" in node for node in nodes} == {
        "Cube": False,
        "Shown": True,
        "Hidden": False,
    }


def test_an_added_node_never_takes_an_objects_name(export):
    scene = cube(pivot=(1, 0, 0)).with_object(
        SceneObject("Cube pivot", rest=Rest(position=(0, 5, 0)))
    )
    played = export(scene)
    assert len({node["name"] for node in played.nodes}) == 3
    assert played.nodes[played.index("Cube pivot")]["translation"] == [0, 5, 0]


def test_a_field_of_view_in_degrees_is_reported():
    scene = cube(kind="camera", rest=Rest(field_of_view=(50,)))
    assert "50 radians" in encode(scene, "wide.glb", WriteOptions()).notes[0]
