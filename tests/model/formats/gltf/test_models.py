"""Default scenes, skins, clip names, and meshes that are found again by name."""

import json
import os

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.editor.files.reading import read_geometries
from weldline.model import WeldlineError, edits, load, save
from weldline.model.formats.assets import MeshLoader, load_geometry, posed_geometry
from weldline.model.scene.rig import BoundPart, Morphed, Rig
from weldline.render.picking import pick
from weldline.render.scene_display import SceneDisplay
from weldline.render.view import View

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], float)


def world_vertices(scene, time=0):
    (shown,) = (each for each in scene if each.asset)
    (part,) = posed_geometry(scene, shown.name, time).parts
    return scene.transform(shown.name, time).to_world(part.positions)


@pytest.mark.parametrize(("default", "names"), [({"scene": 1}, ["B", "A"]), ({}, ["A"])])
def test_only_the_default_scene_is_read(draft, default, names):
    nodes = [{"name": "A"}, {"name": "B", "children": [2]}, {"name": "A"}, {"name": "Stray"}]
    draft.root |= {"nodes": nodes, "scenes": [{"nodes": [0]}, {"nodes": [1]}], **default}
    draft.animate("translation", [0, 9], [(0, 0, 0), (1, 0, 0)], node=3)
    loaded = draft.read()
    assert ([each.name for each in loaded.scene], loaded.scene.duration) == (names, 0)
    assert f"not in the default scene ({4 - len(names)})" in loaded.notes[0]


def test_whole_numbers_may_be_written_with_a_point(draft):
    draft.mesh(TRIANGLE)
    draft.root["accessors"][0] |= {"componentType": 5126.0, "count": 3.0}
    assert world_vertices(draft.read().scene) == approx(TRIANGLE)


def skinned(draft, nodes, weights, inverse_binds):
    """Node 0 shows a triangle, and the last nodes are its joints."""
    count = len(inverse_binds)
    joints = draft.accessor([(0, count - 1, 0, 0)] * 3, "uint8")
    draft.root["nodes"] = nodes
    draft.mesh(TRIANGLE, {"JOINTS_0": joints, "WEIGHTS_0": draft.accessor(weights)})
    view = draft.view(np.array(inverse_binds, "<f4").mT.tobytes())
    matrices = draft.add("accessors", bufferView=view, count=count, type="MAT4", componentType=5126)
    joints = list(range(len(nodes)))[-count:]
    nodes[0]["skin"] = draft.add("skins", joints=joints, inverseBindMatrices=matrices)


def test_a_skin_in_centimetres_keeps_its_size(draft, export):
    nodes = [{}, {"scale": [0.01] * 3, "children": [0, 2]}, {}]
    skinned(draft, nodes, [(1, 0, 0, 0)] * 3, [np.diag([100, 100, 100, 1])])
    scene = draft.read().scene
    assert len(scene.objects) == 3
    assert world_vertices(scene) == approx(TRIANGLE)
    assert world_vertices(load(export(scene).path)) == approx(TRIANGLE)


def test_joints_alone_place_a_skinned_mesh(draft):
    turn = Rotation.from_rotvec((0.3, 1, -2))
    own = {"translation": [5, 6, 7], "rotation": turn.inv().as_quat().tolist(), "scale": [1, 2, 3]}
    hips = {"rotation": turn.as_quat().tolist(), "children": [3]}
    nodes = [own, {"translation": [0, 0, 1], "children": [2]}, hips, {"translation": [2, 0, 0]}]
    share = np.array([[0], [0.25], [1]])
    skinned(draft, nodes, np.hstack([1 - share, share, 0 * share, 0 * share]), [np.eye(4)] * 2)
    resting = turn.apply(TRIANGLE + share * (2, 0, 0)) + (0, 0, 1)
    assert world_vertices(draft.read().scene) == approx(resting)
    draft.animate("translation", [0, 1], [(5, 6, 7), (9, 9, 9)], node=0)
    draft.animate("translation", [0, 1], [(0, 0, 1), (0, 3, 1)], node=1)
    assert world_vertices(draft.read().scene, 1) == approx(resting + np.array([0, 3, 0]))


@pytest.mark.parametrize("hidden", [False, True])
def test_the_viewport_bends_a_skin_by_its_joints_even_if_they_are_hidden(draft, hidden):
    turn = Rotation.from_rotvec((0.3, 1, -2))
    own = {"translation": [5, 6, 7], "rotation": turn.inv().as_quat().tolist(), "scale": [1, 2, 3]}
    hips = {"rotation": turn.as_quat().tolist(), "scale": [2, 1, 1], "children": [2]}
    skinned(draft, [own, hips, {"translation": [2, 0, 0]}], [(0, 1, 0, 0)] * 3, [np.eye(4)] * 2)
    draft.animate("translation", [0, 1], [(0, 0, 1), (0, 3, 1)], node=1)
    scene = draft.read().scene.with_settings("node1", hidden=hidden)
    asset = scene["node0"].asset
    body = SceneDisplay(scene, geometries={asset: load_geometry(asset)}).bodies(1.0)["node0"]
    expected = turn.apply((TRIANGLE + np.array([2, 0, 0])) * (2, 1, 1)) + np.array([0, 3, 1])
    assert body.frame.to_world(body.geometry.parts[0].positions) == approx(expected, abs=1e-6)


def test_a_click_on_a_character_passes_over_the_bones_that_are_not_drawn(draft):
    bone = {"translation": [0.3, 0.3, 0.5]}
    skinned(draft, [{}, {"children": [0, 2]}, bone], [(1, 0, 0, 0)] * 3, [np.eye(4)])
    scene = draft.read().scene
    display = SceneDisplay(scene, geometries={(x := scene["node0"].asset): load_geometry(x)})
    assert display.bones_out_of_use[display.table.rows["node2"]]
    # The bone stands on the skin's corner, and its box lies in front of it.
    pixel = (view := View(size=(800, 600))).project(np.array([0.35, 0.35, 0.5]))
    assert pick(display, view, 0.0, pixel).name == "node0"


@pytest.mark.parametrize("joints", [0, 1, 6])
def test_no_posed_vertex_lies_beyond_the_reach_of_its_rig(rng, joints):
    def transforms():
        matrices = np.tile(np.eye(4), (joints, 1, 1))
        matrices[:, :3] = rng.normal(size=(joints, 3, 4))
        return matrices

    points, shares = rng.normal(3, 1, (40, 3)), rng.dirichlet((1, 1), 40)[:, : 2 * bool(joints)]
    shares[:3] = 0.0
    morphed = Morphed(points, {1: rng.normal(size=(40, 3)).astype(np.float32)})
    part = BoundPart(morphed, None, rng.integers(joints or 1, size=shares.shape), shares)
    rig = Rig((part,), tuple(range(joints)), transforms(), transforms(), np.zeros(2), {})
    for _ in range(20):
        pose, weights = transforms(), rng.normal(size=2)
        reached = np.abs(part.posed(pose @ rig.inverse_binds, weights)[0]).max(axis=0)
        assert (reached <= (reach := rig.reach(pose, weights)) + 1e-6).all()
        assert reach.max() < 4 * reached.max()


def test_a_clip_keeps_its_name_through_edits_and_a_weld_file(draft, export, tmp_path):
    for name in ("Idle", "Walk"):
        draft.add("animations", name=name, channels=[], samplers=[])
        draft.animate("translation", [0, 1, 2], TRIANGLE)
    save(edits.rename(draft.read(clip=1).scene, "node0", "Fox"), tmp_path / "a.weld")
    assert export(load(tmp_path / "a.weld")).root["animations"][0]["name"] == "Walk"


@pytest.fixture
def write_meshes(draft):
    """Each mesh is a triangle of its own size, and its node or itself may be named after that."""

    def write(sizes, named):
        draft.root |= {"nodes": [], "meshes": []}
        for size in sizes:
            bounds = {"min": [0, 0, 0], "max": [size, size, 0]}
            primitives = [{"attributes": {"POSITION": draft.accessor(TRIANGLE * size, **bounds)}}]
            names = {kind: f"size {size}" if kind in named else "" for kind in ("mesh", "node")}
            mesh = draft.add("meshes", primitives=primitives, name=names["mesh"])
            draft.add("nodes", mesh=mesh, name=names["node"])
        return draft.save()

    return write


def size_of(obj):
    return load_geometry(obj.asset).bounds.max()


@pytest.mark.parametrize("named", ["mesh", "node", "neither"])
def test_an_object_keeps_its_mesh_or_says_that_it_is_missing(write_meshes, tmp_path, named):
    save(load(write_meshes([1, 2, 3], named)), file := tmp_path / "a.weld")
    write_meshes([3, 1, 2], named)
    assert [size_of(each) for each in load(file)] == [1, 2, 3]
    other = write_meshes([2], named)
    first, second, _ = load(file)
    assert size_of(second) == 2
    with pytest.raises(WeldlineError, match=r"the mesh .* is missing"):
        size_of(first)
    assert load_geometry(MeshLoader().relinked(first.asset, str(other))).bounds.max() == 2


@pytest.mark.parametrize("damaged", [False, True])
def test_more_parts_of_one_file_need_no_more_calls_to_the_disk(
    write_meshes, tmp_path, monkeypatch, damaged
):
    def calls_for(count):
        scene, calls = load(file := write_meshes(range(1, count + 1), "mesh")), []
        if damaged:
            file.write_bytes(file.read_bytes()[:-9])
        with monkeypatch.context() as patch:
            stat = os.stat
            patch.setattr(os, "stat", lambda *a, **k: calls.append(a) or stat(*a, **k))
            geometries, faults = read_geometries(each.asset for each in scene)
            save(scene, tmp_path / f"{count}.glb", allow=[tmp_path])
        assert (len(geometries), len(faults)) == ((0, 1) if damaged else (count, 0))
        return len(calls)

    calls_for(2)  # It imports what is needed.
    assert calls_for(30) == calls_for(3)


@pytest.mark.parametrize(
    ("links", "sizes"),
    [
        ({"size 1": 0, "size 2": 1, "Copy": 1}, [1, 2, 2]),
        ({"size 1": 0, "size 2": 0}, [2, 2]),
    ],
    ids=["followed by their nodes", "renamed, so kept by index"],
)
def test_the_meshes_of_a_version_1_file_get_names(write_meshes, tmp_path, links, sizes):
    link = {"kind": "mesh", "file": write_meshes([2, 1], "mesh and node").name}
    objects = [{"name": name, "mesh": mesh, **link} for name, mesh in links.items()]
    file = tmp_path / "old.weld"
    file.write_text(json.dumps({"format": "weldline", "version": 1, "objects": objects}))
    scene = load(file)
    write_meshes([3, 1, 2], "mesh and node")
    assert [size_of(each) for each in scene] == sizes
