"""What keeps the window quick on large scenes must not change what it shows or does."""

import threading
import weakref
from dataclasses import replace

import numpy as np
import pytest

from weldline.editor.panels.panel import Panel
from weldline.editor.panels.tables.key_rows import KeyRows
from weldline.editor.widgets import job
from weldline.model import (
    Aim,
    Asset,
    Mode,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    TrackId,
    edits,
    quaternion,
)
from weldline.model.curves.handles import handles_of
from weldline.model.document import Document
from weldline.model.evaluation import evaluator
from weldline.model.scene.geometry import Geometry, Part
from weldline.render import drawers
from weldline.render.gl import progressive_renderer
from weldline.render.look import Look
from weldline.render.mesh_drafts import drafts_of, prepare_drafts
from weldline.render.mesh_pools import pool_small_meshes
from weldline.render.picking import welds_drawn
from weldline.render.scene_display import SceneDisplay
from weldline.render.theme import THEME

PATH = TrackId("Cube", "position")


def helix(keys):
    times = np.arange(keys) / 30
    angles = np.linspace(0, 12, keys)
    path = np.column_stack([8 * np.cos(angles), angles / 2, 8 * np.sin(angles)])
    return Scene((SceneObject("Cube", Spline.through(times, path)),))


def frames_in(user, milliseconds):
    frames = []
    connection = user.canvas.surface.frame_shown.connect(lambda: frames.append(1))
    user.idle(milliseconds)
    user.canvas.surface.disconnect(connection)
    return len(frames)


def test_a_long_path_shows_its_one_kink_and_the_selected_weld(user):
    user.load(edits.set_mode(helix(30_000), PATH, [17_777], "step"))
    gap = THEME.continuity[Smoothness.GAP]
    assert user.shows(gap, user.weld(17_778), tolerance=40)
    assert user.shows(gap, user.on_timeline(17_778 / 30, 0), 4, user.docks.timeline, 40)
    user.workspace.select("position", [9001])
    assert user.shows(THEME.accent, user.weld(9001) + np.array([8, 0]), tolerance=30)


def test_every_weld_of_a_long_path_can_be_taken_from_close_by(user):
    user.load(helix(30_000))
    view, place = user.canvas.view, user.path.values[20_003]
    assert len(welds_drawn(user.canvas.display, view, 0.0)) < 600
    user.canvas.set_view(replace(view, target=place, distance=0.08))
    user.click(user.weld(20_003))
    assert user.selected == [20_003]


def test_a_drag_on_a_long_path_leaves_the_same_picture_as_opening_the_result(user):
    user.load(helix(12_000))
    user.workspace.select("position", [5000])
    user.drag(user.weld(5000), user.weld(5000) + 40)
    user.until(lambda: not user.workspace.previewing)
    user.move((5, 5))
    display, dragged = user.canvas.display, user.pixels()
    user.canvas.display = replace(display, _paths={})
    assert np.abs(user.pixels() - dragged).max() <= 1
    assert np.flatnonzero((user.path.values != helix(12_000).lead.position.values).any(1)) == [5000]


@pytest.mark.parametrize("end", [None, 20.0])
def test_a_slow_timing_waits_for_the_release(user, end):
    scene = edits.set_timing(helix(300), "Cube", pace="constant", duration=None)
    user.load(replace(scene, end=end))
    start, times = user.weld(150), user.workspace.times_of("position")
    user.press(start)
    user.move(start + 60)
    assert user.weld(150) == pytest.approx(start + 60, abs=1)
    assert user.workspace.times_of("position") == pytest.approx(times)
    user.release(start + 60)
    assert user.scene.end == end
    fresh = Scene((replace(user.scene["Cube"]),))
    assert user.workspace.times_of("position") != pytest.approx(times)
    assert user.scene.pose("Cube", 4.0)[0] == pytest.approx(fresh.pose("Cube", 4.0)[0])


@pytest.mark.parametrize("end", [None, 20.0])
def test_no_panel_plans_a_slow_timing_during_a_drag(user, monkeypatch, end):
    scene = edits.set_timing(helix(300), "Cube", pace="constant", duration=None)
    camera = SceneObject("Camera", kind="camera", rest=Rest((0, 9, 30)), aim=Aim("Cube"))
    user.load(replace(edits.key_pose(scene, "Cube", 0).with_object(camera), end=end))
    start = user.weld(150)
    user.press(start)
    plans, plan = [], evaluator.with_timing
    monkeypatch.setattr(evaluator, "with_timing", lambda *args: plans.append(1) or plan(*args))
    user.move(start + 60)
    for panel in user.window.findChildren(Panel):
        panel.refresh()
    user.window.grab()
    assert user.workspace.evaluator.is_draft
    assert not plans
    user.release(start + 60)
    assert len(plans) == 1


@pytest.mark.parametrize("ending", ["release", "Esc"])
def test_steps_that_recompile_everything_come_late_and_the_last_one_counts(user, ending):
    user.load(scene := helix(12_000))
    user.keys("Ctrl+A")
    start = user.weld(11_999)
    user.press(start)
    user.move(start + 20)
    user.until(lambda: user.workspace.previewing)
    user.move(start + 50)
    if ending == "Esc":
        user.keys("Esc")
    user.release(start + 50)
    user.idle(200)
    assert not user.workspace.previewing and (user.scene is scene) == (ending == "Esc")
    assert user.weld(11_999) == pytest.approx(start + 50 * (ending != "Esc"), abs=1)


def test_a_long_edit_can_be_cancelled(user, monkeypatch):
    user.load(scene := helix(12_000))
    freed = threading.Event()
    monkeypatch.setattr(job, "_QUIET_SECONDS", 0.0)
    user.answer("Cancel")
    monkeypatch.setattr(job.QProgressDialog, "labelText", lambda _: "Working")
    done = user.workspace.apply("Wait", lambda _: freed.wait(10) and Scene())
    freed.set()
    assert not done and user.scene is scene and user.workspace.document.history.undo_label is None


def cloud():
    return "point_cloud", Part(np.random.default_rng(0).uniform(-3, 3, (200_000, 3)))


def hills(side=200):
    x, z = np.meshgrid(*[np.linspace(-3, 3, side + 1)] * 2)
    points = np.stack([x, 0.3 * np.sin(2 * x) * np.cos(3 * z) - 1, z], axis=-1).reshape(-1, 3)
    firsts = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1, 1)
    corners = firsts + np.array([(0, side + 1, 1), (1, side + 1, side + 2)])
    return "mesh", Part(points, corners.reshape(-1, 3))


def test_the_draft_of_a_large_mesh_covers_it_with_few_triangles():
    _, part = hills(400)

    def area(triangles):
        a, b, c = part.positions[triangles.T]
        return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2

    (draft,) = drafts_of(Geometry((part,))).values()
    assert 15_000 < len(draft) < 60_000 and area(draft) == pytest.approx(area(part.triangles), 0.05)
    assert not drafts_of(Geometry((hills(100)[1],)))
    assert not drafts_of(Geometry((part,), is_posed=True))


@pytest.mark.parametrize(("made", "budget"), [(cloud, 50_000), (hills, 8_000)])
def test_what_is_large_fills_in_and_then_nothing_is_painted(user, monkeypatch, made, budget):
    asset, (kind, part) = Asset("/large.ply"), made()
    scene = Scene((*user.scene.objects, SceneObject("Large", kind=kind, asset=asset)))
    renderer = user.canvas._renderer
    renderer._budget = budget
    user.workspace.open(Document(scene), {asset: Geometry((part,))})
    user.wait()
    user.until(lambda: not renderer.unfinished)
    user.wait()
    assert renderer.parts_done == 4 and frames_in(user, 400) == 0
    kept = user.pixels()
    monkeypatch.setattr(
        progressive_renderer.ProgressiveRenderer,
        "_draw_main",
        progressive_renderer.Renderer._draw_main,
    )
    # A point exactly between two pixels may fall either way, as a window's rows run downwards.
    assert (np.abs(user.pixels() - kept).max(axis=2) > 1).sum() < 100


def test_a_draft_keeps_its_light_while_the_mesh_fills_in(user):
    asset, renderer = Asset("/large.ply"), user.canvas._renderer
    renderer._budget = 4_000
    scene = Scene((SceneObject("Cube"), SceneObject("Large", kind="mesh", asset=asset)))
    user.workspace.open(Document(scene), {asset: Geometry((hills()[1],))})
    user.canvas.set_view(replace(user.canvas.view, yaw=0.3))
    lights = [user.pixels().mean() for _ in range(9)]
    assert renderer.parts_done == 7 and np.ptp(lights) < 0.02 * lights[0]


def test_a_pool_of_many_meshes_fills_in_to_the_picture_of_them_one_by_one(user, monkeypatch):
    rng, renderer = np.random.default_rng(0), user.canvas._renderer
    meshes = {Asset(f"/{n}.obj"): Geometry((hills(4 + n % 30)[1],)) for n in range(200)}
    pool = pool_small_meshes(meshes.values())
    assert 0 < sum(map(len, drafts_of(pool).values())) < pool.member_triangles.sum() / 3
    parts = (
        SceneObject(str(n), kind="mesh", asset=asset, rest=Rest(tuple(rng.uniform(-30, 30, 3))))
        for n, asset in enumerate(meshes)
    )
    renderer._budget = 30_000
    user.workspace.open(Document(Scene(tuple(parts))), meshes)
    draft = user.pixels()
    user.until(lambda: not renderer.unfinished)
    kept = user.pixels()
    assert renderer.parts_done == 3 and np.abs(draft - kept).mean() < 2
    monkeypatch.setattr(drawers, "pooled_among", lambda _: {})
    assert (np.abs(user.pixels() - kept).max(axis=2) > 3).mean() < 0.002


def test_meshes_that_are_read_together_share_one_draft(user):
    meshes = {Asset(f"/{n}.obj"): Geometry((hills(120)[1],)) for n in range(8)}
    rod = np.outer(np.arange(3000), (1e-3, 0, 0))  # Its draft has no triangles at all.
    meshes[Asset("/rod.obj")] = Geometry((Part(rod, np.arange(3000).reshape(-1, 3)),))
    prepare_drafts(meshes.values())
    drafted = sum(len(x) for each in meshes.values() for x in drafts_of(each).values())
    assert 60_000 < drafted < 100_000
    objects = (SceneObject(each.path, kind="mesh", asset=each) for each in meshes)
    user.workspace.open(Document(Scene(tuple(objects))), meshes)
    draft = user.pixels()
    assert user.canvas._renderer.unfinished
    user.until(lambda: not user.canvas._renderer.unfinished)
    assert np.abs(draft - user.pixels()).mean() < 2


def test_the_ground_beneath_many_objects_is_found_in_the_background(user):
    cubes = [SceneObject(str(n), rest=Rest((n, -3, 0))) for n in range(150)]
    user.workspace.open(Document(Scene((SceneObject("Eye", kind="camera"), *cubes))))
    user.canvas.update_display(look=Look(ground=True))
    user.canvas.look_through("Eye")

    def height():
        return user.canvas._lit(user.canvas.display, user.canvas.view).floor

    assert height() == 0
    user.until(lambda: height() == -3.5)
    user.workspace.apply("Lower", lambda x: x.with_object(x["9"].with_rest("position", (0, -5, 0))))
    user.until(lambda: height() == -5.5)


def test_a_scattered_selection_is_whole_in_the_table(user):
    user.load(helix(2000))
    user.workspace.select("position", np.arange(0, 2000, 2))
    user.wait()
    view = user.docks.tables.welds.view
    view.scrollToBottom()
    user.wait()
    assert user.shows(THEME.selection, widget=view, tolerance=0) and len(user.selected) == 1000


@pytest.mark.parametrize("loop", [False, True])
def test_the_rows_of_a_table_are_the_welds_and_all_their_handles(loop):
    random = np.random.default_rng(1)
    modes = [Mode(each) for each in random.choice(Spline.MODES, 90)]
    scene = Scene(
        (SceneObject("Cube", Spline.through(range(90), random.random((90, 3)), modes, loop)),)
    )
    for segment, degree in ((0, 1), (7, 6), (30, 1), (31, 2)):
        scene = edits.set_degree(
            edits.set_mode(scene, PATH, [segment], "auto"), "Cube", segment, degree
        )
    path = scene.track(PATH)
    rows, handles = (
        KeyRows(scene.played(PATH.name), PATH, path, True, None, None),
        handles_of(path, np.arange(89)),
    )
    listed = [(rows.handle(row), rows.owner(row)) for row in range(len(rows))]
    assert [each for each in listed if each[0]] == [
        (handles[row], handles.welds[row]) for row in range(len(handles))
    ]
    assert [weld for handle, weld in listed if not handle] == list(range(90))


def test_a_crowd_stands_where_each_of_its_objects_does():
    random, objects = np.random.default_rng(2), []
    for index in range(12):
        spin = QuaternionSpline.through([0, 1], quaternion.from_turn(random.normal(size=(2, 3))))
        rest = Rest(tuple(random.normal(size=3)), scale=tuple(random.uniform(-2, 2, 3)))
        parent, pivot = str(index // 2) if index > 1 else None, tuple(random.normal(size=3))
        objects.append(SceneObject(str(index), None, spin, parent=parent, rest=rest, pivot=pivot))
    instances = SceneDisplay(scene := Scene(tuple(objects))).bodies(0.4)
    for row, name in enumerate(instances):
        placed, frame = instances.placements[row], scene.transform(name, 0.4)
        assert placed.origin == pytest.approx(frame.origin)
        assert placed.matrix == pytest.approx(frame.matrix)
        assert (
            np.linalg.norm(instances[name].corners - frame.origin, axis=1).max()
            <= instances.radii[row]
        )


def test_a_crowd_that_was_dragged_is_freed_with_its_document(user):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 1, 0), (2, 0, 0)])
    user.load(Scene(tuple(SceneObject(str(n), path) for n in range(150))))
    with user.workspace.editing("Move"):
        user.workspace.preview(lambda scene: edits.move_welds(scene, "0", [1], (0, 1, 0)))
    user.until(lambda: user.workspace.checked_scene is user.scene)
    dragged = weakref.ref(user.scene)
    user.load(Scene((SceneObject("Cube"),)))
    user.until(lambda: dragged() is None)
