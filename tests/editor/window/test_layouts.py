"""The three layouts, and what makes the window an animator's."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from weldline.editor.examples import example
from weldline.model import Scene, SceneObject, Spline
from weldline.render.theme import THEME


def test_layouts_are_a_click_apart_and_remembered(user):
    assert user.docks.plots.isVisible() and user.docks.tables.isVisible()
    user.window.resize(1920, 1080)
    user.wait()
    user.push("Animate")
    user.until(lambda: user.canvas.width() * user.canvas.height() >= 0.55 * 1920 * 1080)
    assert user.docks.timeline.height() > 170 and not user.docks.plots.isVisible()
    user.docks.inspector.close()
    user.push("Analyse")
    assert user.docks.plots.isVisible() and user.docks.inspector.isVisible()
    user.push("Animate")
    user.window.resize(1400, 800)
    user.window.close()
    user.finish()
    user.start()
    assert user.docks.layout == "Animate" and not user.docks.inspector.isVisible()


def test_the_camera_layout_shows_the_shot_and_one_key_clears_it(user):
    user.load(example("camera-move").scene)
    user.keys("Ctrl+3")
    shot = user.docks.shot
    user.go_to(2)
    assert shot.view.eye == pytest.approx(user.scene.pose(shot.view.through, 2)[0])
    assert not user.canvas.view.through and shot.x() > user.canvas.width()
    plain = user.pixels(shot)
    user.pick("View", "Safe Areas")
    assert (user.pixels(shot) != plain).any() and user.shows(THEME.camera, widget=shot)
    assert user.shows(THEME.continuity[-1])
    user.keys("O")
    assert not user.shows(THEME.camera, widget=shot, tolerance=4)
    assert not user.shows(THEME.continuity[-1], tolerance=4)


def test_pages_stay_where_they_are_put(user):
    user.click(user.weld(3))
    user.pick("Motion", "Timing", "Reverse")
    assert user.docks.inspector.pages["Transform"].isVisible()


def test_axis_views_are_orthographic_until_the_view_turns(user):
    user.keys("7")
    assert user.canvas.view.orthographic
    user.drag((30, 60), (60, 40), held="alt")
    assert not user.canvas.view.orthographic
    user.keys("5", "1", "9")
    assert user.canvas.view.orthographic


def test_a_lens_is_set_in_millimetres(user):
    user.keys("K")
    user.open_page("Lens")
    user.enter("Focal length", "50")
    user.choose("Aspect", "3:2 Photo")
    assert (user.read("Focal length"), user.read("Field of view")) == (50, 27)
    user.choose("Sensor", "APS-C")
    assert (user.read("Focal length"), user.read("Field of view")) == (50, 17.9)


def test_a_stand_in_stands_on_the_ground_whichever_way_is_up(user):
    user.load(Scene((SceneObject("Cube"),), up="+z"))
    user.pick("Object", "Add", "Cylinder")
    ends = user.scene.transform("Cylinder", 0).to_world(np.array([(0, -0.5, 0), (0, 0.5, 0)]))
    assert ends[:, 2] == pytest.approx([0, 1])


@pytest.mark.parametrize(
    ("words", "first"), [("keyframe", "Key the"), ("focal", "Lens"), ("qqq", None)]
)
def test_search_knows_synonyms_and_says_when_nothing_matches(user, words, first):
    user.keys("Ctrl+K")
    search = QApplication.activePopupWidget()
    user.write(words)
    titles = [search.list.topLevelItem(x).text(0) for x in range(search.list.topLevelItemCount())]
    assert any(x.startswith(first) for x in titles[:3]) if first else "qqq" in search.footer.text()
    search.close()


def test_a_preview_fills_the_table_and_enter_applies_it(user):
    user.pick("Path", "Presets", "Line")
    rows = user.docks.tables.welds.model
    user.until(lambda: len(rows.rows.track) == 2)
    assert len(user.path) > 2
    user.click((60, 60))
    user.keys("Return")
    assert len(user.path) == 2 and user.docks.inspector.pages["Transform"].isVisible()


def test_a_jolt_too_small_to_see_is_folded_away(user):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (2, 1e-4, 0)], "linear")
    user.load(Scene((SceneObject("Cube", path),)))
    assert not user.docks.problems.problems
    user.push("1 folded away")
    assert [each.kind for each in user.docks.problems.problems] == ["kink"]


def test_the_fox_arrives_as_one_folded_selected_framed_object(user, samples):
    user.drop(str(samples / "gltf" / "Fox" / "Fox.gltf"))
    user.until(lambda: "Fox" in user.scene)
    user.wait()
    scene_list = user.docks.scene_list
    assert user.workspace.selection.name == "Fox" and not scene_list.tree.rows["Fox"].isExpanded()
    assert not user.docks.problems.problems
    corners = user.canvas.view.project(user.canvas.display.bodies(0)["fox"].corners)
    assert (corners > 0).all() and (corners < user.canvas.view.size).all()

    user.workspace.select_object("Cube")
    user.click(corners.mean(axis=0))
    assert user.workspace.selection.name == "Fox"

    user.keys("Ctrl+F")
    user.write("hip")
    assert list(scene_list.tree.rows) == ["b_Hip_01"]
    user.keys("Return")
    assert user.workspace.selection.name == "b_Hip_01"
    assert user.find("Position X").text() == "0.000"
    user.keys("Ctrl+F", "Backspace")
    assert "Cube" in scene_list.tree.rows and scene_list.tree.rows["b_Hip_01"].parent()
    assert scene_list.tree.columnWidth(0) >= scene_list.tree.sizeHintForColumn(0)
