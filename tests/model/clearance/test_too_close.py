"""Distances against closed forms and against dense sampling."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    Asset,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    edits,
    find_problems,
    load,
    save,
)
from weldline.model.arrays import runs_of

MM = 1e-3


def flyer(name, points, times=None, mode="linear", **fields):
    times = np.arange(len(points)) if times is None else times
    return SceneObject(name, Spline.through(times, points, mode), **fields)


def prop(kind, position=(0, 0, 0), scale=(1, 1, 1), rotation=(1, 0, 0, 0), **fields):
    return SceneObject(kind.title(), kind=kind, rest=Rest(position, rotation, scale), **fields)


def close(scene, kind="too close", **options):
    return sorted(
        (x for x in find_problems(scene, **options) if x.kind == kind), key=lambda x: x.time
    )


def assert_matches(found, times, distances, limit):
    runs, step = runs_of(distances < limit), times[1] - times[0]
    assert len(found) == len(runs) > 0
    for problem, (first, end) in zip(found, runs, strict=True):
        assert problem.size == pytest.approx(distances[first:end].min(), abs=MM)
        assert problem.span == pytest.approx((times[first], times[end - 1]), abs=2 * step)
        assert np.interp(problem.time, times, distances) == pytest.approx(problem.size, abs=2 * MM)


def test_two_crossing_lines_are_too_close_by_their_radii_or_by_the_option():
    a = flyer("A", [(-1, 0, 0), (1, 0, 0)])
    b = flyer("B", [(1, 0.3, 0), (-1, 0.3, 0)])
    assert not close(Scene((a, b)))
    scene = Scene((replace(a, radius=0.2), replace(b, radius=0.3)))
    (found,) = close(scene)
    assert (found.track.name, found.other, found.needed) == ("A", "B", 0.5)
    assert (found.size, found.time, *found.span) == pytest.approx((0.3, 0.5, 0.4, 0.6), abs=1e-4)
    assert not close(scene, separation=0.3)
    assert close(scene, names=["B"])[0].track.name == "B"
    with pytest.raises(WeldlineError, match="less than zero"):
        find_problems(scene, separation=-1)


@pytest.mark.parametrize("kind", ["box", "mesh", "plane"])
@pytest.mark.parametrize("clearance", [0.0, 1e-3, 0.2])
def test_a_thin_wall_crossed_between_frames_is_found(tmp_path, kind, clearance):
    trimesh.creation.box().export(tmp_path / "wall.stl")
    asset = Asset(str(tmp_path / "wall.stl")) if kind == "mesh" else None
    wall = prop(kind, (0, 51.7, 0), (4, 0.001, 4), asset=asset)
    found = close(Scene((flyer("A", [(0, 0, 0), (0, 100, 0)]), wall)), clearance=clearance)
    assert found and all(x.size == 0 and abs(x.time - 0.517) < 2e-5 for x in found)


def test_a_key_that_is_absurdly_far_away_is_judged_quickly():
    leaper = flyer("A", [(0, 1, 0), (1, 1, 0), (2, 1e18, 0), (3, 1, 0)], mode="rest")
    (found,) = close(edits.set_volume(Scene((leaper,)), (-9, -9, -9), (9, 9, 9)))
    assert found.size == pytest.approx(-1e18)


def test_a_step_passes_through_nothing():
    jumper = flyer("A", [(-2, 0, 0), (2, 0, 0), (2, 0, 0)], mode="step", radius=0.1)
    assert not close(Scene((jumper, prop("box"))))


def test_a_swarm_with_parents_loops_and_timing_matches_dense_sampling():
    random = np.random.default_rng(3)
    spin = QuaternionSpline.through(
        [0, 2, 4, 6],
        Rotation.from_rotvec(np.outer([0, 2, 4, 6], (0, 1, 0))).as_quat(scalar_first=True),
    )
    objects = [SceneObject("Rig", rotation=spin, kind="empty")]
    for row in range(20):
        times = np.append(0, np.sort(random.uniform(0.3, 6, 4)) + np.arange(4) * 0.2)
        obj = flyer(f"D{row}", random.uniform(-2, 2, (5, 3)), times, "auto")
        settings = [{}, {"parent": "Rig"}, {"timing": Timing(pace="constant")}][row % 3]
        objects.append(replace(obj, **settings))
    scene = Scene(objects)
    found, times = close(scene, separation=0.5), np.linspace(0, scene.stop, 20_001)
    points, count = scene.poses(times)[0], 0
    for a, b in zip(*np.triu_indices(len(objects), 1), strict=True):
        distances = np.linalg.norm(points[a] - points[b], axis=1)
        if a and distances.min() < 0.5:
            own = [
                x for x in found if (x.track.name, x.other) == (objects[a].name, objects[b].name)
            ]
            assert_matches(own, times, distances, 0.5)
            count += len(own)
    assert count == len(found) > 10


@pytest.mark.parametrize("moving", [False, True])
def test_a_turned_and_stretched_mesh_matches_trimesh(tmp_path, moving):
    mesh = trimesh.creation.torus(1, 0.3, 12, 6)
    mesh.export(tmp_path / "ring.ply")
    ring = prop(
        "mesh",
        (0.2, 0, 0),
        (1, 2, 0.7),
        (0.9, 0.3, 0.2, 0.1),
        asset=Asset(str(tmp_path / "ring.ply")),
    )
    if moving:
        turns = QuaternionSpline.through([0, 3], [(1, 0, 0, 0), (0.5, 0.5, 0.5, 0.5)])
        ring = replace(ring, rotation=turns, scale=Spline.through([0, 3], [(1, 1, 1), (1.5, 1, 2)]))
    path = flyer("A", [(-3, 0.5, 1), (0, 0.1, 0.9), (1, 1, 1.3), (3, 0, -1)], mode="auto")
    scene, times = Scene((path, ring)), np.linspace(0, 3, 1501)
    distances = []
    for time, point in zip(times, scene.pose("A", times)[0], strict=True):
        triangles = scene.transform("Mesh", time).to_world(mesh.triangles)
        nearest = trimesh.triangles.closest_point(triangles, np.tile(point, (len(triangles), 1)))
        distances.append(np.linalg.norm(nearest - point, axis=1).min())
    found = close(scene, clearance=0.8)
    assert_matches(found, times, np.array(distances), 0.8)


def test_a_cloud_matches_a_search_of_its_points(tmp_path):
    points = np.random.default_rng(1).uniform(-2, 2, (300, 3)).astype(np.float32)
    trimesh.PointCloud(points).export(tmp_path / "cloud.ply")
    cloud = prop("point_cloud", scale=(2, 2, 2), asset=Asset(str(tmp_path / "cloud.ply")))
    scene = Scene((flyer("A", [(-5, 0, 0), (0, 1, 0), (5, 0, 1)], mode="auto", radius=0.5), cloud))
    times = np.linspace(0, 2, 20_001)
    distances = KDTree(2 * points).query(scene.pose("A", times)[0])[0]
    assert_matches(close(scene), times, distances, 0.5)


def test_splats_count_by_their_centres_unless_they_are_faint(tmp_path):
    rows = np.zeros(2, [("centre", "<f4", 3), ("scale", "<f4", 3), ("bytes", "u1", 8)])
    rows["centre"], rows["scale"], rows["bytes"] = [(0, 0.3, 0), (1, 0, 0)], 0.01, 255
    rows["bytes"][:, 5:], rows["bytes"][1, 3] = 128, 5
    rows.tofile(tmp_path / "scan.splat")
    scan = prop("splats", asset=Asset(str(tmp_path / "scan.splat")))
    (found,) = close(Scene((flyer("A", [(-2, 0, 0), (2, 0, 0)], radius=0.5), scan)))
    assert (found.size, *found.span) == pytest.approx((0.3, 0.4, 0.6), abs=1e-4)


@pytest.mark.parametrize(("kind", "distance"), [("sphere", 0.4), ("cylinder", 0.4), ("box", 0.4)])
def test_stand_ins_are_true_solids(kind, distance):
    solid = prop(kind, scale=(6, 9, 8))
    (found,) = close(Scene((flyer("A", [(-9, 0, 4.4), (9, 0, 4.4)], radius=0.5), solid)))
    assert found.size == pytest.approx(distance, abs=1e-6)
    (inside,) = close(Scene((flyer("A", [(-1, 0, 0), (1, 0, 0)], radius=0.1), solid)))
    assert (inside.size, inside.span) == (0, (0, 1))


@pytest.mark.parametrize("up", ["+y", "-y"])
def test_the_floor_and_the_volume_are_saved_and_kept_to(tmp_path, up):
    sign = 1 if up == "+y" else -1
    scene = Scene((flyer("A", [(0, 2 * sign, 0), (0, 0.5 * sign, 0), (4, 2 * sign, 0)]),), up=up)
    scene = edits.set_radius(
        edits.set_volume(edits.set_floor(scene, 1), (-3,) * 3, (3,) * 3), "A", 0.1
    )
    save(scene, tmp_path / "scene.weld")
    assert load(tmp_path / "scene.weld") == scene
    floor, volume = close(scene)
    assert (floor.size, floor.time, *floor.span) == pytest.approx((-0.5, 1, 0.6, 1.4))
    assert (volume.size, volume.time, *volume.span) == pytest.approx((-1, 2, 1.725, 2))


def test_a_mesh_that_cannot_be_read_is_not_taken_for_clear(tmp_path):
    lost = prop("mesh", asset=Asset(str(tmp_path / "lost.obj")))
    assert close(Scene((flyer("A", [(0, 0, 0), (1, 0, 0)], radius=1), lost)), "unreadable obstacle")


def test_a_camera_meets_the_set_and_loses_its_subject():
    subject = SceneObject("Subject", rest=Rest((0, 0, -10)))
    camera = flyer("Camera", [(-5, 0, 0), (5, 0, 0)], [0, 10], kind="camera", aim=Aim("Subject"))
    screen, post = prop("box", (0, 0, -5), (1, 4, 0.001)), prop("cylinder", (3, 0, 0))
    scene = Scene((camera, subject, screen, post))
    (through,) = close(scene, "through the set")
    assert through.other == "Cylinder" and through.span == pytest.approx((7.5, 8.5), abs=0.01)
    hidden = close(scene, "subject hidden")[0]
    assert hidden.other == "Box" and hidden.span == pytest.approx((4, 6), abs=0.01)
    assert not close(scene, "subject out of frame")
    pan = QuaternionSpline.through(
        [0, 10], [(1, 0, 0, 0), (np.cos(0.5), 0, np.sin(0.5), 0)], "linear"
    )
    scene = scene.with_settings("Camera", rotation=pan)
    half = np.arctan(np.tan(camera.rest.field_of_view[0] / 2) * 16 / 9)
    (lost,) = close(scene, "subject out of frame")
    assert lost.span == pytest.approx((10 * half, 10), abs=0.01)


@pytest.mark.parametrize("kind", ["box", "mesh"])
def test_a_subject_that_is_hidden_only_between_two_frames_is_found(tmp_path, kind):
    trimesh.creation.box().export(tmp_path / "pole.stl")
    asset = Asset(str(tmp_path / "pole.stl")) if kind == "mesh" else None
    pole = prop(kind, (51.7, 0, -5), (0.01, 4, 0.01), asset=asset)
    subject = flyer("Subject", [(0, 0, -10), (100, 0, -10)])
    camera = flyer("Camera", [(0, 0, 0), (100, 0, 0)], kind="camera", aim=Aim("Subject"))
    (hidden,) = close(Scene((camera, subject, pole)), "subject hidden")
    assert hidden.span == pytest.approx((0.51695, 0.51705), abs=2e-5)


def test_a_subject_that_leaves_the_frame_only_between_two_frames_is_found():
    turns = Rotation.from_rotvec(np.outer([0, 0, 1, 0, 0], (0, 1, 0)))
    flick = QuaternionSpline.through([0, 0.51, 0.515, 0.52, 1], turns, "linear")
    camera = SceneObject("Camera", rotation=flick, kind="camera", aim=Aim("Subject"))
    scene = Scene((camera, SceneObject("Subject", rest=Rest((0, 0, -10)))))
    out = 0.005 * (1 - np.arctan(np.tan(camera.rest.field_of_view[0] / 2) * 16 / 9))
    (lost,) = close(scene, "subject out of frame")
    assert lost.span == pytest.approx((0.515 - out, 0.515 + out), abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_a_moving_ball_hides_the_subject_when_dense_sampling_says_so(seed):
    random = np.random.default_rng(seed)
    eye, middle, far = (random.uniform(-1, 1, (6, 3)) + (0, 0, z) for z in (4, 0, -4))
    ball = replace(prop("sphere"), position=Spline.through(range(6), middle))
    camera = flyer("Camera", eye, mode="auto", kind="camera", aim=Aim("Subject"))
    scene = Scene((camera, flyer("Subject", far, mode="auto"), ball))
    times = np.linspace(0, 5, 50_001)
    a, b, centre = scene.poses(times)[0]
    misses = np.linalg.norm(np.cross(centre - a, b - a), axis=1) / np.linalg.norm(b - a, axis=1)
    listed = np.zeros(len(times), bool)
    for each in close(scene, "subject hidden"):
        listed |= (each.span[0] <= times) & (times <= each.span[1])
    assert listed.any() and listed[misses < 0.5 - MM].all()
    assert not listed[misses > 0.5 + 2 * MM].any()
