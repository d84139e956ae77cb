from dataclasses import fields, replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from weldline.model import QuaternionSpline, Rest, Scene, SceneObject, Spline, quaternion
from weldline.render import framing, object_drawing, path_drawing
from weldline.render.draw_list import Cubes, Label, Lines, Markers, Space
from weldline.render.grid_and_legends import grid
from weldline.render.picking import Hit
from weldline.render.scene_display import Layers, SceneDisplay
from weldline.render.scene_drawing import scene_items
from weldline.render.theme import DARK, LIGHT, Shape, rgba, use_theme
from weldline.render.view import View

NO_LAYERS = Layers(**{each.name: False for each in fields(Layers)})


def of_type(kind, items):
    return [each for each in items if isinstance(each, kind)]


def path_of(track):
    return SceneDisplay(Scene((SceneObject("Cube", track),)), "Cube").active_path


def test_a_bare_picture_holds_the_visible_objects_where_they_are(scene, track, view):
    scene = scene.with_object(SceneObject("Unseen", hidden=True))
    items = scene_items(SceneDisplay(scene, "Cube"), view, 1.5, Hit(), bare=True)
    origins = np.vstack([each.placement.origin for each in of_type(Cubes, items)])
    assert origins == pytest.approx(np.array([(0, 4, -6), track(1.5)]))
    assert not of_type(Label | Markers, items)


@pytest.mark.parametrize("layer", ["grid", "path", "ghosts", "arrows", "construction", "comb"])
def test_each_layer_adds_to_the_picture(scene, view, layer):
    without, with_it = (
        scene_items(SceneDisplay(scene, "Cube", layers=layers), view, 1.5, Hit())
        for layers in (NO_LAYERS, replace(NO_LAYERS, **{layer: True}))
    )
    assert len(with_it) > len(without)


def test_playback_reuses_the_path_and_a_new_theme_draws_it_again(scene, view):
    display = SceneDisplay(scene, "Cube", layers=replace(NO_LAYERS, path=True))

    def path_line(time):
        lines = of_type(Lines, scene_items(display, view, time, Hit()))
        return max(lines, key=lambda each: len(each.ends))

    assert path_line(0.0) is path_line(2.0)
    assert path_line(0.0).colours.max(axis=0)[0] > 0.99  # the dark ramp ends in a pale yellow
    try:
        use_theme(LIGHT)
        assert path_line(0.0).colours.max(axis=0)[0] == pytest.approx(rgba(LIGHT.ramp[-1])[0], 0.01)
    finally:
        use_theme(DARK)


def test_the_line_is_coloured_by_speed_and_broken_at_a_jump():
    points = np.outer((0, 1, 5, 9, 10), (1, 0, 0))
    path = path_of(Spline.through(range(5), points, ["linear"] * 2 + ["step"] + ["linear"] * 2))
    line, jumps = path_drawing.line(path.trace, 1, 4.0)
    xs = line.ends[:, :, 0].mean(axis=1)
    assert np.allclose(line.colours[(xs > 0) & (xs < 1)], rgba(DARK.ramp[1]))
    assert np.allclose(line.colours[(xs > 1.01) & (xs < 4.99)], rgba(DARK.ramp[4]))
    assert np.ptp(line.ends[..., 0], axis=1).max() < 0.1
    assert np.ptp(jumps.ends[..., 0], axis=1).max() == pytest.approx(4)


def test_a_rough_weld_has_a_sharper_marker():
    points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (2, 1, 0)]
    path = path_of(Spline.through(range(4), points, "linear"))
    marks = path_drawing.weld_marks(path, np.array([1, 2]))
    assert list(marks.shapes) == [Shape.CIRCLE, Shape.TRIANGLE]


def test_the_comb_of_a_circle_points_straight_out():
    angles = np.linspace(0, 2 * np.pi, 25)
    points = 2 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]).round(12)
    teeth, _ = path_drawing.comb(path_of(Spline.through(angles, points, "min-jerk", loop=True)))
    roots, tips = teeth.ends.swapaxes(0, 1)
    assert tips == pytest.approx(roots * np.linalg.norm(tips[0]) / 2, abs=1e-3)
    assert np.linalg.norm(tips[0]) > 2.1


def test_the_construction_starts_at_the_control_points_and_ends_at_the_object(track):
    _, dots = path_drawing.construction(path_of(track), 1.3)
    assert KDTree(dots.points).query(track.control_points(1))[0].max() < 1e-12
    assert dots.points[-1] == pytest.approx(track(1.3))


@pytest.mark.parametrize(("distance", "step"), [(0.5, 0.1), (12, 1), (400, 100)])
def test_the_grid_lies_on_the_ground_at_round_distances(distance, step):
    (lines,) = grid(View(np.array([3.3, 7.7, 1.0]), distance, up=np.array([0.0, 0.0, 1.0])))
    assert lines.space == Space.SOLID and not lines.ends[..., 2].any()
    xs = np.unique(lines.ends[np.ptp(lines.ends[..., 0], axis=1) == 0, 0, 0])
    assert np.diff(xs) == pytest.approx(step)
    assert xs / step == pytest.approx((xs / step).round())


def test_framing_shows_the_whole_motion_and_little_else(carried, track, view, pinhole):
    (scene, to_world), times = carried, np.linspace(0, 3, 200)
    framed = view.framing(framing.scene_extent(SceneDisplay(scene), 0.0))
    shares = pinhole(framed, to_world(track(times), times)) / framed.size
    assert shares.min() > 0 and shares.max() < 1
    assert np.ptp(shares, axis=0).max() > 0.6


def test_framing_a_selection_centres_on_its_weld(scene, track, view):
    points = framing.selection_extent(SceneDisplay(scene, "Cube", np.array([2])), 0.0)
    assert points.mean(axis=0) == pytest.approx(track.values[2])


@pytest.mark.parametrize("mode", ["auto", "step"])
def test_ghosts_stand_where_the_object_does_at_its_keys(mode):
    times, turns = [0, 1, 3], quaternion.from_turn([(0, 0, 0), (0, 1, 0), (1, 1, 0)])
    path = Spline.through(times, [(0, 0, 0), (1, 2, 0), (4, 0, 1)], mode)
    spin = QuaternionSpline.through(times, turns, mode)
    arm = SceneObject("Arm", path, spin, rest=Rest(scale=(1, 2, 3)))
    cube = SceneObject("Cube", replace(path, loop=True), spin, parent="Arm", pivot=(0.5, 0, 0))
    display = SceneDisplay(Scene((arm, cube)), "Cube")
    (cubes,) = of_type(Cubes, object_drawing.ghosts(display, "Cube"))
    for row, time in enumerate(times):
        frame = display.body("Cube", time).frame
        assert cubes.placement[row].origin == pytest.approx(frame.origin)
        assert cubes.placement[row].matrix == pytest.approx(frame.matrix)
