from functools import partial

import numpy as np
import pytest

from weldline.editor.panels import scene_tree
from weldline.editor.panels.scene_tree import EYE, LOCK, NAME
from weldline.model import Lens, Scene, SceneObject, edits
from weldline.render.theme import THEME


def click_in_list(user, name, column=NAME):
    panel = user.docks.scene_list
    index = panel.tree.indexFromItem(panel.tree.rows[name], column)
    user.click(panel.tree.visualRect(index).center(), on=panel.tree.viewport())


def test_add_rename_duplicate_and_delete(user):
    user.keys("Shift+A")
    user.pick("Camera")
    user.activate()
    user.keys("F2")
    user.write("<b>A & B</b>")
    user.keys("Return", "Shift+D")
    assert [each.name for each in user.scene] == ["Cube", "<b>A & B</b>", "<b>A & B</b>.001"]
    click_in_list(user, "Cube")
    user.keys("Del")
    assert [each.kind for each in user.scene] == ["camera", "camera"]


def test_a_hidden_object_is_not_drawn(user):
    assert user.shows(THEME.continuity[-1])
    click_in_list(user, "Cube", EYE)
    assert not user.shows(THEME.continuity[-1])


def test_a_locked_object_cannot_be_changed(user):
    click_in_list(user, "Cube", LOCK)
    locked = user.scene
    user.drag(user.weld(3), user.weld(3) + 20)
    user.go_to(1.0)
    user.keys("I")
    assert user.scene is locked
    assert "locked" in user.status


def test_parenting_makes_no_jump_and_the_child_then_rides_along(user):
    user.pick("Object", "Add", "Empty")
    user.go_to(2.0)
    before = user.scene.pose("Empty", 2.0)
    user.open_tab(user.docks.inspector, "Object")
    user.choose("Parent", "Cube")
    assert all(map(np.allclose, before, user.scene.pose("Empty", 2.0)))
    plot = user.docks.plots.plots[0]
    assert np.allclose(plot.signal.values, user.scene.motion("Empty", plot.times).linear[1])
    assert plot.signal.sizes.max() > 1


@pytest.mark.parametrize(("looks", "ahead"), [("-z", -1), ("+z", 1)])
def test_a_frustum_opens_the_way_that_its_camera_looks(user, looks, ahead):
    user.load(Scene((SceneObject("Camera", kind="camera", lens=Lens(looks=looks)),)))
    user.keys("7")
    _, columns = np.nonzero((np.abs(user.pixels() - (245, 217, 138)).max(axis=2) < 25).T)
    # Seen from above, +Z is down the picture.
    assert np.sign(columns.mean() - user.canvas.view.project(np.zeros(3))[1]) == ahead


def test_the_field_of_view_is_animated_and_widens_the_frustum(user):
    user.load(Scene((SceneObject("Camera", kind="camera"),), end=4))
    user.open_page("Lens")
    user.push("Key field of view")
    narrow = user.pixels()
    user.go_to(2.0)
    user.enter("Field of view", "90")
    assert np.allclose(user.scene["Camera"].field_of_view([0, 2]), [[0.8], [np.pi / 2]])
    assert (user.pixels() != narrow).any()


def test_selecting_a_long_name_leaves_the_switches_in_sight(user):
    user.load(Scene((SceneObject("A"), SceneObject("A very long name " * 6))))
    user.workspace.select_object(user.scene.objects[1].name)
    user.wait()
    bar = user.docks.scene_list.tree.horizontalScrollBar()
    assert bar.maximum() > 0 and bar.value() == 0


def tree_as_listed(row):
    children = map(row.child, range(row.childCount()))
    return [(each.text(NAME), each.toolTip(EYE), tree_as_listed(each)) for each in children]


def tree_of(scene, name=None):
    children = (each for each in scene if each.parent == name)
    return [(x.name, "Show" if x.hidden else "Hide", tree_of(scene, x.name)) for x in children]


@pytest.mark.parametrize("at_once", [3, 600])
def test_the_rows_follow_any_edits_and_the_selection(user, monkeypatch, at_once):
    monkeypatch.setattr(scene_tree, "_ROWS_AT_ONCE", at_once)
    rng, tree = np.random.default_rng(at_once), user.docks.scene_list.tree
    user.load(
        Scene(
            tuple(SceneObject(f"N{n}", parent=f"N{n // 3}" if n > 2 else None) for n in range(24))
        )
    )
    for step in range(40):
        name, other = map(str, rng.choice(list(user.scene.by_name), 2, replace=False))
        choices = (
            partial(edits.set_parents, names=[name], parent=other),
            partial(edits.set_parents, names=[name], parent=None),
            partial(edits.set_hidden, name=name, hidden=not user.scene[name].hidden),
            partial(edits.rename, name=name, new_name=f"R{step}"),
            partial(edits.duplicate, name=name),
            lambda scene: scene.with_objects(scene.objects[::-1]),
            partial(
                edits.delete_object if len(user.scene.objects) > 24 else edits.duplicate, name=name
            ),
        )
        user.workspace.apply("Edit", choices[rng.integers(len(choices))])
        if step % 5 == 4:
            user.workspace.undo()
        names = [each for each in user.scene.by_name if rng.random() < 0.6] or [
            user.scene.lead.name
        ]
        user.workspace.select_objects(names)
        user.until(lambda: user.docks.scene_list._marked == user.workspace.selection.names)
        user.until(lambda: tree_as_listed(tree.invisibleRootItem()) == tree_of(user.scene))
        user.wait()
        assert sorted(tree.selected_names) == sorted(names)


def test_a_folded_row_stays_folded_through_edits_and_a_search(user):
    user.load(Scene((SceneObject("Arm"), SceneObject("Hand", parent="Arm"), SceneObject("Ball"))))
    rows = user.docks.scene_list.tree.rows
    rows["Arm"].setExpanded(False)
    click_in_list(user, "Ball", LOCK)
    user.keys("Ctrl+F")
    user.write("h")
    assert list(rows) == ["Hand"]
    user.keys("Backspace")
    assert len(rows) == 3 and not rows["Arm"].isExpanded()
