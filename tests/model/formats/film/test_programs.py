"""USD, FBX and the Blender script, played by Blender and ufbx where those are at hand."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import save

TIMES = np.arange(101) / 50
FRAMES = slice(None, None, 2)


def test_blender_plays_each_export_as_the_manual_imports_it(shoot, judge, errors, page, tmp_path):
    pytest.importorskip("pxr")
    for suffix in ("usdc", "fbx", "py"):
        save(shoot, tmp_path / f"move.{suffix}")
    recipes = page("recipes").blocks("python")
    usd, fbx = (next(x for x in recipes if f"move.{each}" in x) for each in ("usdc", "fbx"))
    results = judge("in_blender.py", usd, fbx, "import runpy; runpy.run_path('move.py')")
    for title, found, rows, most in zip(
        ("USD", "FBX", "Script"),
        results,
        (FRAMES, FRAMES, slice(None)),
        ((1e-4, 0.01), (1e-4, 0.01), (1e-3, 0.1)),
        strict=True,
    ):
        for each in shoot:
            worst = errors(shoot, each.name, TIMES[rows], found["matrices"][each.name][rows])
            print(f"{title}, {each.name}: {worst[0] * 1000:.3g} mm, {worst[1]:.3g}°")
            assert (worst < most).all(), (title, each.name)
        zoom = shoot["Eye"].field_of_view(TIMES[rows])[:, 0]
        assert found["views"]["Eye"][rows] == pytest.approx(zoom, abs=np.radians(most[1]))
        assert (found["fps"], found["sensors"]["Eye"]) == pytest.approx((25, 36))
    script = results[-1]
    assert script["cuts"] == [[0, "Eye"], [30, "Wide"]]
    assert {interpolation for interpolation, _ in script["keys"]} == {"BEZIER"}
    print(len(script["keys"]), "F-curve keys")


def test_ufbx_plays_an_fbx_with_no_flips_between_frames(shoot, judge, errors, tmp_path):
    save(shoot, tmp_path / "move.fbx")
    played, world = judge("in_ufbx.py", "move.fbx"), {None: np.eye(4)}
    to_y, to_x = Rotation.from_euler("x", -np.pi / 2), Rotation.from_euler("y", np.pi / 2)
    for each in shoot:
        rows, local = np.array(played[each.name]), np.tile(np.eye(4), (101, 1, 1))
        local[:, :3, :3] = Rotation.from_quat(rows[:, 3:7]).as_matrix() * rows[:, None, 7:]
        local[:, :3, 3] = rows[:, :3]
        matrices = world[each.name] = world[each.parent] @ local
        turns = to_y, to_x if each.kind == "camera" else None
        assert (
            errors(shoot, each.name, TIMES[FRAMES], matrices[FRAMES], *turns) < (1e-4, 0.01)
        ).all()
        assert errors(shoot, each.name, TIMES, matrices, *turns)[1] < 3
