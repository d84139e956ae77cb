import numpy as np
import pytest
from scipy.spatial import KDTree

from weldline.model import edits
from weldline.render.path_overview import MOST_WELDS, PathOverview, ringed_welds
from weldline.render.scene_display import SceneDisplay
from weldline.render.view import View

NONE = np.empty(0, np.intp)


def test_the_line_welds_and_handles_are_where_a_moving_parent_puts_them(carried, track):
    scene, to_world = carried
    path = SceneDisplay(scene, "Cube").active_path
    assert path.points == pytest.approx(to_world(track(path.trace.times), path.trace.times))
    assert path.welds == pytest.approx(to_world(track.values, track.times))
    handles = path.handles(NONE)
    places = zip(handles.segments, handles.places, strict=True)
    own = [track.control_points(segment)[place] for segment, place in places]
    assert len(own) > 4
    assert handles.positions == pytest.approx(to_world(own, track.times[handles.welds]))


def test_welds_and_frames_follow_a_timing(scene, track):
    path = SceneDisplay(edits.set_timing(scene, "Cube", duration=6, start=1), "Cube").active_path
    assert path.weld_times == pytest.approx([1, 3, 5, 7])
    assert path.frame_times == pytest.approx(np.arange(30, 211) / 30)
    assert path.at(np.array([2.0])) == pytest.approx(track([0.5]))


def test_only_the_path_that_an_edit_changes_is_sampled_again(scene):
    display = SceneDisplay(scene, "Cube")
    cube, post = display.path_of("Cube"), display.path_of("Post")
    moved = display.changed(scene=edits.move_welds(scene, "Cube", [1], np.array([0, 1, 0])))
    assert moved.path_of("Post") is post
    assert moved.path_of("Cube").welds - cube.welds == pytest.approx(
        np.outer((0, 1, 0, 0), (0, 1, 0))
    )


def test_a_long_path_is_exact_round_the_playhead_and_the_selection(long_scene):
    path = SceneDisplay(long_scene, "Cube").active_path
    keys = np.concatenate([each.keys for each in path.sections(10.0, np.array([4000]))])
    assert set(keys) >= {*range(970, 1030), *range(3970, 4030)}
    assert len(keys) < 200


def test_an_overview_marks_few_welds_and_never_loses_a_rough_one(long_scene):
    path = SceneDisplay(long_scene, "Cube").active_path
    view = View().framing(path.welds)
    marked = PathOverview(path, view.zoomed(6, np.array([400.0, 300.0]))).welds
    assert len(marked) <= MOST_WELDS
    assert 3211 in marked  # where the step lands
    rings = ringed_welds(path, np.arange(5000), view)
    assert {0, 4999} <= set(rings) and len(rings) < 500


def test_an_overview_from_close_by_is_exact(long_scene):
    path, track = SceneDisplay(long_scene, "Cube").active_path, long_scene["Cube"].position
    view = View(track(20.0), distance=0.3, orthographic=True)
    overview = PathOverview(path, view)
    assert overview.points == pytest.approx(track(overview.times))
    gaps, _ = KDTree(overview.points).query(track(np.linspace(19.99, 20.01, 99)))
    assert gaps.max() < 0.05 / 10  # a tenth of the way between two welds
