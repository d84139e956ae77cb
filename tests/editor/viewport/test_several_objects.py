import numpy as np
import pytest

from weldline.model import Rest, Scene, SceneObject

PLACES = {"A": (-3, 0, 0), "B": (3, 0, 0), "C": (0, 0, -4)}
SCENE = Scene(tuple(SceneObject(name, rest=Rest(place)) for name, place in PLACES.items()), end=2)


@pytest.fixture
def picked(user):
    """A and B are selected in the viewport, and B is active."""
    user.load(SCENE)
    user.click(pixel(user, "A"))
    user.click(pixel(user, "B"), held="shift")
    assert user.workspace.selection.names == ["A", "B"]
    return user


def pixel(user, name):
    return user.canvas.view.project(user.scene.pose(name, 0)[0])


def places(user):
    return user.scene.poses([0])[0][:, 0]


def use_gizmo(user, tool, *typed):
    user.keys(tool)
    gizmo = user.canvas.display.gizmo(user.canvas.view, 0)
    assert np.allclose(gizmo.centre, 0)
    centre = user.canvas.view.project(gizmo.centre)
    reaches = (centre + (x, 0) for x in range(150))
    start = next(each for each in reaches if user.canvas.pick(each.round()).grip is not None)
    user.press(start)
    user.move(start + (20, 5))
    user.keys(*typed)
    user.release(start + (20, 5))


@pytest.mark.parametrize(
    ("tool", "typed", "wanted"),
    [
        ("W", "Y2", [(-3, 2, 0), (3, 2, 0)]),
        ("E", "Y90", [(0, 0, 3), (0, 0, -3)]),
        ("R", "X2", [(-6, 0, 0), (6, 0, 0)]),
    ],
)
def test_a_gizmo_takes_them_as_one_body(picked, tool, typed, wanted):
    use_gizmo(picked, tool, *typed)
    assert np.allclose(places(picked), [*wanted, PLACES["C"]])
    picked.keys("Ctrl+Z")
    assert picked.scene is SCENE
    assert picked.workspace.selection.names == ["A", "B"]


def test_a_drag_on_one_of_them_takes_them_all(picked):
    start = pixel(picked, "A")
    picked.drag(start, start + (0, 30), button="middle")
    moved = places(picked) - list(PLACES.values())
    assert moved[0].any()
    assert np.allclose(moved, [moved[0], moved[0], (0, 0, 0)])
    start = pixel(picked, "A") + (8, 0)
    picked.drag(start, start + (15, 10))
    (a, b, _), turns = places(picked), picked.scene.poses([0])[1][:, 0]
    assert np.linalg.norm(a - b) == pytest.approx(6)
    assert np.allclose(turns[0], turns[1])
    assert abs(turns[0, 0]) < 0.999


def test_they_are_duplicated_parented_hidden_and_deleted_together(picked):
    picked.keys("Shift+D")
    copies = picked.workspace.selection.names
    assert [each.name for each in picked.scene][3:] == copies
    picked.keys("Ctrl+P", "H")
    assert picked.scene[copies[0]].parent == copies[1]
    assert np.allclose(places(picked)[3:], places(picked)[:2])
    assert [each.hidden for each in picked.scene] == [False] * 3 + [True] * 2
    picked.keys("Alt+Shift+P")
    assert picked.scene[copies[0]].parent is None
    picked.keys("Del")
    assert picked.scene == SCENE


def test_the_list_and_a_box_select_several(picked):
    listing = picked.docks.scene_list
    tree, items = listing.tree, listing.tree.rows
    picked.until(lambda: len(tree.selectedItems()) == 2)
    for name in "CA":
        picked.click(tree.visualItemRect(items[name]).center(), held="ctrl", on=tree.viewport())
    assert sorted(picked.workspace.selection.names) == ["B", "C"]
    picked.click(pixel(picked, "A"))
    assert picked.workspace.selection.names == ["A"]
    picked.drag((2, 2), np.array(picked.canvas.view.size) - 2, held="shift")
    assert picked.workspace.selection.names == ["B", "C", "A"]
    picked.keys("Ctrl+C", "Ctrl+V")
    assert (len(picked.scene.objects), len(picked.workspace.selection.names)) == (6, 3)
