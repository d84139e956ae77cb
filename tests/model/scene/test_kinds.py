"""A kind is one record: nothing else in the source compares its name."""

import re
from functools import cache
from pathlib import Path

import numpy as np
from pytest import approx

from weldline.model import Scene, SceneObject, load, save
from weldline.model.edits.centres import box_corners
from weldline.model.scene.geometry import Geometry, Part
from weldline.model.scene.kinds import KINDS, KindTraits
from weldline.render.draw_list import Solid
from weldline.render.picking import Hit
from weldline.render.scene_display import SceneDisplay
from weldline.render.scene_drawing import scene_items
from weldline.render.view import View

ROOT = Path(__file__).parents[3]


def test_no_code_compares_the_name_of_a_kind():
    comparison = re.compile(rf"kinds?\b\W*(==|!=|in) \(?\"({'|'.join(KINDS)})\"")
    files = [
        file for layer in ("model", "render", "editor") for file in (ROOT / layer).rglob("*.py")
    ]
    assert comparison.search('obj.kind in ("cube", "mesh")')
    assert [
        file.name for file in files if comparison.search(file.read_text(encoding="utf-8"))
    ] == []


def test_a_record_with_a_shape_is_drawn_framed_saved_and_exported(monkeypatch, tmp_path):
    @cache
    def wedge():
        return Geometry((Part(2 * np.eye(3), np.array([[0, 1, 2]], np.uint32)),))

    monkeypatch.setitem(KINDS, "wedge", KindTraits("&Wedge", "triangle", shape=wedge))
    scene = Scene((SceneObject("A", kind="wedge"),))
    (drawn,) = scene_items(SceneDisplay(scene), View(), 0, Hit(), bare=True)
    assert isinstance(drawn, Solid) and drawn.geometry is wedge()
    assert box_corners(scene, scene, 0, {}).max(axis=0) == approx([2, 2, 2])
    for name in ("a.weld", "a.glb"):
        save(scene, tmp_path / name)
        assert load(tmp_path / name).objects == scene.objects
