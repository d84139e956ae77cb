"""A scene of many objects builds on the tables of the one before it, which must change nothing."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from weldline.editor.state.scheduling import precompute
from weldline.model import (
    Aim,
    Asset,
    Follow,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    edits,
    find_problems,
)
from weldline.model.evaluation.evaluator import evaluate
from weldline.model.scene import shapes
from weldline.render import framing, object_drawing
from weldline.render.draw_list import Lines, Markers
from weldline.render.mesh_drafts import drafts_of
from weldline.render.scene_display import SceneDisplay
from weldline.render.view import View


def families(random_scene, seed):
    """Layered families and a flock, among enough plain objects for a table to be patched."""
    rng, scene = np.random.default_rng(seed), Scene()
    for each in range(3):
        scene = edits.add_objects(scene, *random_scene(10 * seed + each, 4, jolts=False))
    flock = [SceneObject(f"Bird {n}", follow=Follow("Plain 0", 0.1 * n)) for n in range(5)]
    plain = [
        SceneObject(
            f"Plain {n}",
            Spline.through([0, 1, 3], rng.normal(0, 5, (3, 3))) if n % 3 == 0 else None,
            parent=f"Plain {n - 1}" if n % 4 else None,
        )
        for n in range(120)
    ]
    return scene.with_objects([*scene, *plain, *flock])


def changed(obj, rng):
    path = Spline.through([0, 2, rng.uniform(3, 9)], rng.normal(0, 5, (3, 3)))
    is_plain = obj.name.startswith("Plain")
    return rng.choice(
        [
            obj.with_track("position", path),
            obj.with_track("position", path),
            obj.with_track("position", None) if is_plain else obj,
            obj.with_rest("scale", rng.uniform(0.5, 2, 3)),
            obj.with_rest("colour", rng.uniform(0, 1, 3)),
            replace(obj, pivot=tuple(rng.normal(size=3))),
            replace(obj, timing=Timing(duration=rng.uniform(2, 9))) if obj.animated else obj,
            replace(obj, aim=Aim(point=(0.0, 0.0, 99.0))) if is_plain else obj,
            replace(obj, hidden=not obj.hidden),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_objects_stand_as_in_a_fresh_scene(random_scene, seed):
    rng, scene = np.random.default_rng(seed), families(random_scene, seed)
    patched = 0
    for _ in range(30):
        name = rng.choice([*list(scene.by_name)[:20], "Plain 0", "Plain 0", "Bird 2"])
        scene = scene.with_object(changed(scene[str(name)], rng))
        time, fresh = rng.uniform(0, 4), Scene(tuple(scene))
        built, expected = (SceneDisplay(each).bodies(time) for each in (scene, fresh))
        patched += bool(built.table.object_table._patch.rows)
        assert (scene.start, scene.stop) == (fresh.start, fresh.stop)
        assert list(built) == list(expected)
        assert (built.table.still == expected.table.still).all()
        for part in ("origin", "matrix", "tint"):
            found, wanted = (getattr(each.placements, part) for each in (built, expected))
            np.testing.assert_allclose(found, wanted, atol=1e-9)
    assert patched > 5


def test_a_step_of_a_drag_compiles_only_the_family_that_it_moves(random_scene):
    before = precompute(families(random_scene, 0), problems=False)
    after = edits.move_by(before, "Plain 9", 1.0, (1, 0, 0))
    assert after.outline is before.outline
    missing = {each.name for each in after if each.name not in evaluate(after)._objects}
    assert {name for name in missing if "Plain" in name} <= {"Plain 9", "Plain 10", "Plain 11"}
    assert after.played("Plain 11") is not before.played("Plain 11")


def test_a_scene_that_was_drawn_is_freed_with_no_search_for_cycles(random_scene):
    gc.disable()
    try:
        scene = precompute(families(random_scene, 1))
        assert len(SceneDisplay(scene).bodies(1.0).corners) > 100
        parts = scene, evaluate(scene), scene.outline, scene.played("Plain 3"), scene["Plain 3"]
        watched = list(map(weakref.ref, parts))
        del scene, parts
        assert [each() for each in watched] == [None] * 5
    finally:
        gc.enable()


def test_the_extent_of_a_multitude_holds_its_strays(monkeypatch):
    rng = np.random.default_rng(0)
    paths = rng.normal(0, 3, (200, 4, 3))
    paths[7, 2], paths[90, 1] = (400, 0, 0), (0, -50, 20)
    objects = (SceneObject(str(n), Spline.through(range(4), x)) for n, x in enumerate(paths))
    monkeypatch.setattr(framing, "_MOST_POINTS", 100)
    points = framing.scene_extent(SceneDisplay(Scene(tuple(objects))), 0.0)
    assert len(points) < 110
    assert (points.min(axis=0) <= paths.min(axis=(0, 1))).all()
    assert (points.max(axis=0) >= paths.max(axis=(0, 1))).all()


def test_after_any_edits_the_problems_are_those_of_a_fresh_scene(random_scene):
    rng, scene = np.random.default_rng(5), random_scene(5, 5)
    scene = edits.add_objects(scene, SceneObject("Plain", scale=scene["A"].position))

    def summed_up(problems):
        return [(each.track, each.type, each.time, each.size) for each in problems]

    steps = [
        lambda scene: edits.add_objects(scene, SceneObject("Child", parent="Plain")),
        lambda scene: scene.changed(end=2.0),
        lambda scene: scene.changed(end=None),
        lambda scene: edits.set_limits(scene, "C", speed=0.1),
        *[lambda scene: scene.with_object(changed(scene[rng.choice(list("ABCDE"))], rng))] * 6,
    ]
    for step in steps:
        find_problems(scene), find_problems(scene, "C1")
        scene = step(scene)
        assert summed_up(find_problems(scene)) == summed_up(
            find_problems(Scene(tuple(scene), end=scene.end))
        )


@pytest.mark.parametrize("in_step", [False, True])
def test_a_timed_crowd_stands_where_each_of_its_objects_does(in_step):
    rng = np.random.default_rng(0)
    objects = [
        SceneObject(
            str(n),
            Spline.through([0, rng.uniform(1, 2), 3], rng.normal(0, 2, (3, 3))),
            QuaternionSpline.through([0, 2, 3], rng.normal(size=(3, 4))),
            limits=Limits(speed=2, acceleration=3),
            timing=None if in_step else Timing("constant", rng.uniform(2, 5), reverse=n % 3 == 0),
        )
        for n in range(8)
    ]
    scene = Scene(tuple(objects))
    if in_step:
        scene = edits.retime_together(scene, list(scene.by_name))
    for time in (0.0, 0.7, 2.4, scene.stop, scene.stop + 1):
        placed = SceneDisplay(scene).bodies(time).placements
        positions, rotations = (each[:, 0] for each in scene.poses([time]))
        np.testing.assert_allclose(placed.origin, positions, atol=1e-8)
        np.testing.assert_allclose(np.abs((placed.rotation * rotations).sum(axis=1)), 1)


def test_many_copies_of_a_small_mesh_have_a_draft():
    ball = shapes.sphere()
    (draft,) = drafts_of(ball, 1000).values()
    corners = ball.parts[0].positions[draft]
    volume = np.abs(np.linalg.det(corners).sum()) / 6
    assert len(draft) < len(ball.parts[0].triangles) / 10 and volume > 0.75 * np.pi / 6
    assert not drafts_of(ball, 16)


def test_the_ground_stays_during_a_drag_and_follows_its_release():
    before = SceneDisplay(Scene((SceneObject("Cube"),)))
    assert before.floor == -0.5
    step = before.changed(dragging=True, scene=edits.move_by(before.scene, "Cube", 0.0, (0, -2, 0)))
    assert (step.floor, step.changed().floor) == (-0.5, -2.5)


def test_the_parts_of_a_model_follow_it_without_being_compiled_again():
    parts = [SceneObject(f"Part {n}", parent="Model", rest=Rest((n, 0, 0))) for n in range(100)]
    scene = Scene((SceneObject("Model", kind="empty"), *parts))
    before = SceneDisplay(scene).table
    moved = scene.with_object(scene["Model"].with_rest("position", (0, 2, 0)))
    bodies = SceneDisplay(moved).bodies(0.0)
    assert bodies.table.objects[1:] == before.objects[1:]
    assert bodies.placements.origin[1:].tolist() == [[n, 2, 0] for n in range(100)]
    assert bodies["Part 7"].frame.origin.tolist() == [7, 2, 0]


@pytest.mark.parametrize("kind", ["camera", "empty", "mesh"])
def test_of_thousands_of_glyphs_most_are_dots_but_never_the_active_one(kind):
    asset = Asset("/missing.obj") if kind == "mesh" else None
    objects = [
        SceneObject(str(n), kind=kind, asset=asset, rest=Rest((n, 0, 0))) for n in range(4001)
    ]
    bodies = SceneDisplay(Scene(tuple(objects))).bodies(0.0)
    items = object_drawing.bodies(bodies, View(), np.ones(4001, bool), 7, np.zeros(4001), 1.0)
    (dots,) = (each.points[:, 0] for each in items if isinstance(each, Markers))
    lines = np.concatenate([each.ends for each in items if isinstance(each, Lines)])
    as_glyphs = np.setdiff1d(np.arange(4001), dots)
    assert 7 in as_glyphs and 300 < len(as_glyphs) < 2000 and len(items) < 20
    assert np.isin(as_glyphs, lines[..., 0].mean(axis=1).round()).all()
