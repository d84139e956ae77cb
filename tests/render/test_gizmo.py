import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.render.gizmo import SIZE, Gizmo, Grip, Tool
from weldline.render.view import View

CENTRE = np.array([2.0, 1.0, 0.0])
AXES = Rotation.from_rotvec((0.1, -0.2, 0.05)).as_matrix().T


@pytest.mark.parametrize("axis", range(3))
def test_an_arm_is_taken_where_it_is_drawn_and_follows_the_pointer(view, pinhole, axis):
    gizmo = Gizmo(Tool.MOVE, CENTRE, AXES, view)
    on_arm = CENTRE + 0.8 * SIZE * view.pixel_size(CENTRE) * AXES[axis]
    assert gizmo.grip_at(pinhole(view, on_arm)) == Grip(axis)
    moved = pinhole(view, CENTRE + 1.7 * AXES[axis]) - pinhole(view, CENTRE)
    assert gizmo.offset(Grip(axis), moved, False, None) == pytest.approx(1.7 * AXES[axis])
    assert gizmo.offset(Grip(axis), moved, True, None) == pytest.approx(1.5 * AXES[axis])
    assert gizmo.offset(Grip(axis), moved, True, -3.0) == pytest.approx(-3 * AXES[axis])


@pytest.mark.parametrize("axis", range(3))
def test_a_plane_keeps_the_point_under_the_pointer(view, pinhole, axis):
    wanted = (1.5, -2) @ np.delete(AXES, axis, axis=0)
    moved = pinhole(view, CENTRE + wanted) - pinhole(view, CENTRE)
    offset = Gizmo(Tool.MOVE, CENTRE, AXES, view).offset(Grip(axis, True), moved, False, None)
    assert offset == pytest.approx(wanted)


def test_what_is_seen_end_on_or_edge_on_cannot_be_taken():
    gizmo = Gizmo(Tool.MOVE, np.zeros(3), np.eye(3), View(yaw=0.0, pitch=0.0))
    assert set(gizmo.strokes()) == {Grip(0), Grip(1), Grip(2, plane=True)}
    assert gizmo.grip_at(np.array([403.0, 303.0])) == Grip()
    assert gizmo.grip_at(np.array([350.0, 350.0])) is None


@pytest.mark.parametrize("yaw", [0.0, np.pi], ids=["from the front", "from behind"])
def test_a_ring_turns_the_object_the_way_that_the_pointer_goes(pinhole, yaw):
    view = View(yaw=yaw, pitch=0.0)
    gizmo, swept = Gizmo(Tool.ROTATE, np.zeros(3), np.eye(3), view), 0.0
    turns = Rotation.from_rotvec(np.outer(np.radians(np.linspace(0, 400, 30)), (0, 0, 1)))
    pixels = pinhole(view, turns.apply((1, 0, 0)))
    for step in range(1, len(pixels)):
        swept = gizmo.swept(swept, pixels[step - 1], pixels[step])
    assert np.degrees(gizmo.turn(Grip(2), swept, False, None)) == pytest.approx([0, 0, 400])
    assert np.degrees(gizmo.turn(Grip(2), swept, True, None)) == pytest.approx([0, 0, 405])


def test_a_scale_is_the_ratio_of_the_pointers_distances(view, pinhole):
    gizmo, centre = Gizmo(Tool.SCALE, CENTRE, AXES, view), pinhole(view, CENTRE)
    press, pixel = centre + np.outer((1, 2.04), (30, -40))
    assert gizmo.factors(Grip(1), press, pixel, False, None) == pytest.approx([1, 2.04, 1])
    assert gizmo.factors(Grip(), press, pixel, True, None) == pytest.approx([2, 2, 2])
    larger, smaller = (gizmo.factors(Grip(), centre, centre + (x, 0), False, None) for x in (9, -9))
    assert larger[0] > 1 and larger * smaller == pytest.approx(1)
