from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull, Delaunay
from scipy.spatial.transform import Rotation

from weldline.model import Asset, Follow, Rest, Scene, SceneObject
from weldline.model.scene.geometry import Geometry
from weldline.model.scene.geometry import Part as MeshPart
from weldline.render.gizmo import Grip, Tool
from weldline.render.picking import Hit, Part, pick, point_under, surface_under, welds_in_box
from weldline.render.scene_display import Layers, SceneDisplay


def test_a_weld_is_picked_within_ten_pixels(scene, track, view, pinhole):
    display = SceneDisplay(scene, "Cube", layers=Layers(handles=False))
    for weld in 1, 2, 3:
        pixel = pinhole(view, track.values[weld])
        assert pick(display, view, 0, pixel + (6, -7)) == Hit(Part.WELD, weld)
        assert pick(display, view, 0, pixel + (8, -7)).weld is None


def test_a_handle_is_picked_at_its_control_point(scene, track, view, pinhole):
    hit = pick(SceneDisplay(scene, "Cube"), view, 0, pinhole(view, track.control_points(2)[1]))
    assert (hit.part, hit.weld, hit.handle.segment, hit.handle.place) == (Part.HANDLE, 2, 2, 1)


def test_the_path_gives_the_time_under_the_pointer(carried, track, view, pinhole):
    scene, to_world = carried
    display, times = SceneDisplay(scene, "Cube", layers=Layers(handles=False)), [1.37, 2.6]
    for time, pixel in zip(times, pinhole(view, to_world(track(times), times)), strict=True):
        hit = pick(display, view, 0, pixel)
        assert (hit.part, hit.time) == (Part.PATH, pytest.approx(time, abs=1e-3))


def test_a_turned_and_stretched_cube_is_picked_within_its_outline(view, pinhole):
    turn, scale = Rotation.from_rotvec((0.4, 1.1, -0.7)), (4, 1, 2)
    rest = Rest((1, 0, 0), turn.as_quat(scalar_first=True), scale)
    display = SceneDisplay(Scene((SceneObject("Box", rest=rest),)))
    corners = turn.apply((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * scale) + (1, 0, 0)
    outline = pinhole(view, corners)
    pixels = np.random.default_rng(0).uniform(outline.min(0) - 9, outline.max(0) + 9, (200, 2))
    inside = Delaunay(outline[ConvexHull(outline).vertices]).find_simplex(pixels) >= 0
    assert [pick(display, view, 0, each).name == "Box" for each in pixels] == inside.tolist()
    assert 40 < inside.sum() < 160


@pytest.mark.parametrize(
    ("nearer", "wanted"), [({}, "Near"), ({"hidden": True}, "Far"), ({"locked": True}, "Far")]
)
def test_the_nearest_free_object_wins(view, nearer, wanted):
    near = SceneObject("Near", rest=Rest((view.target + view.eye) / 2), **nearer)
    display = SceneDisplay(Scene((SceneObject("Far", rest=Rest(view.target)), near)))
    assert pick(display, view, 0, np.array([400.0, 300.0])) == Hit(Part.OBJECT, name=wanted)


def test_the_active_object_is_a_ball_or_a_gizmo_by_the_tool(scene, track, view, pinhole):
    display = SceneDisplay(scene, "Cube", layers=Layers(path=False))
    centre = pinhole(view, track(1.5))
    ring = display.ball(view, 1.5).ring
    parts = [pick(display, view, 1.5, centre + (x, 0)).part for x in (0, ring, ring + 9)]
    assert parts == [Part.BALL, Part.RIM, Part.NOTHING]
    assert pick(display.changed(tool=Tool.MOVE), view, 1.5, centre) == Hit(Part.GIZMO, grip=Grip())


def test_nothing_of_a_locked_object_can_be_taken(scene, track, view, pinhole):
    locked = scene.with_object(replace(scene["Cube"], locked=True))
    assert pick(SceneDisplay(locked, "Cube"), view, 0, pinhole(view, track.values[2])) == Hit()


def test_a_box_holds_the_welds_inside_it_whichever_way_it_is_dragged(scene, track, view, pinhole):
    pixels = pinhole(view, track.values[[1, 2]])
    low, high, display = pixels.min(axis=0) - 1, pixels.max(axis=0) + 1, SceneDisplay(scene, "Cube")
    assert welds_in_box(display, view, low, high).tolist() == [1, 2]
    assert welds_in_box(display, view, high, low).tolist() == [1, 2]
    assert not len(welds_in_box(display, view, low + 2, high - 2))


def test_the_point_of_a_mesh_under_a_pixel_lies_on_its_surface(view, pinhole):
    corners, asset = np.array([(-3.0, 0, 0), (3, 1, 0), (0, 2, -4)]), Asset("/slope.obj")
    slope = SceneObject("Slope", kind="mesh", asset=asset, rest=Rest((0, 1, 0), scale=(2, 2, 2)))
    geometry = Geometry((MeshPart(corners, np.array([[0, 1, 2]])),))
    display = SceneDisplay(Scene((slope,)), geometries={asset: geometry})
    inside, outside = 2 * np.array([(0.2, 0.3, 0.5), (0.7, 0.5, -0.2)]) @ corners + (0, 1, 0)
    for find in surface_under, point_under:
        assert find(display, view, 0, pinhole(view, inside)) == pytest.approx(inside)
    assert surface_under(display, view, 0, pinhole(view, outside)) is None


def test_a_follower_of_something_still_has_no_path_to_pick(view):
    scene = Scene((SceneObject("Post"), SceneObject("Cube", follow=Follow("Post"))))
    assert pick(SceneDisplay(scene, "Cube"), view, 0.0, np.array([3.0, 3.0])).part == Part.NOTHING
