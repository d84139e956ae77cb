"""The studio look and the options of a render, judged by the pixels in its files."""

import base64
import json
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import av
import numpy as np
import pytest
import trimesh
from PIL import Image
from pytest import approx

from weldline.model import Lens, Rest, Scene, SceneObject, Spline, load, save
from weldline.render import drawers

CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)], "<f4")
EYE = SceneObject("Eye", kind="camera", rest=Rest((0, 0, 5.5), field_of_view=(np.pi / 2,)))


def data_uri(data):
    return "data:;base64," + base64.b64encode(data).decode()


def paint(*colour, metallic=0, **more):
    finish = {"baseColorFactor": [*colour, 1][:4], "metallicFactor": metallic}
    return {"pbrMetallicRoughness": finish, **more}


def write_squares(materials, texels=((0, 0, 0, 0),), sampler=(), lens=(), turn=0):
    """Squares that fill a camera's view, the first in front. The texture spans the left half."""
    Image.fromarray(np.array([texels], np.uint8)).save(png := BytesIO(), "PNG")
    uvs = (CORNERS[:, :2] * (1, -1) + 1).astype("<f4")
    shape = {"bufferView": 0, "componentType": 5126, "count": 6}
    attributes, count = {"POSITION": 0, "TEXCOORD_0": 1}, len(materials)
    squares = [{"mesh": x, "translation": [0, 0, -0.01 * x]} for x in range(count)]
    rig = {"children": list(range(count + 1)), "rotation": [0, np.sin(turn), 0, np.cos(turn)]}
    view = {"yfov": 2 * np.arctan(1 / 4), "znear": 0.1} | dict(lens)
    root = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 120, "uri": data_uri(CORNERS.tobytes() + uvs.tobytes())}],
        "bufferViews": [{"buffer": 0, "byteLength": 120}],
        "accessors": [shape | {"type": "VEC3"}, shape | {"type": "VEC2", "byteOffset": 72}],
        "images": [{"uri": data_uri(png.getvalue())}],
        "samplers": [{"magFilter": 9728, **dict(sampler)}],
        "textures": [{"source": 0, "sampler": 0}],
        "materials": materials,
        "meshes": [
            {"primitives": [{"attributes": attributes, "material": x}]} for x in range(count)
        ],
        "cameras": [{"type": "perspective", "perspective": view}],
        "nodes": [*squares, {"camera": 0, "translation": [0, 0, 4]}, rig],
    }
    Path("a.gltf").write_text(json.dumps(root))


@pytest.fixture
def picture(weldline):
    def run(line):
        status, said = weldline(f"render {line.replace(' ', ' a.png ', 1)}")
        assert status == 0, said
        with Image.open("a.png") as opened:
            return np.asarray(opened).astype(int)

    return run


@pytest.fixture
def quarters(picture):
    """The colour and alpha in each quarter of the squares, from left to right."""

    def run(materials, options="", **how):
        write_squares(materials, **how)
        return picture(f"a.gltf --size 16x16 --background transparent {options}")[8, 2::4]

    return run


def test_white_is_white_from_any_side_and_colours_keep_their_hue(quarters):
    for material, turn in ((paint(1, 1, 1), 0), (paint(1, 1, 1), 1.2), ({}, 1.2)):
        assert quarters([material], turn=turn).min() >= 240
    red, green, blue, _ = quarters([paint(0.8, 0, 0)])[1]
    assert red > 225 and green == blue < 25
    grey, darker = (quarters([paint(0.3, 0.3, 0.3)], x)[1, :3] for x in ("", "--exposure -1"))
    assert np.ptp(grey) == 0 and (darker / grey) ** 2.2 == approx(0.5, abs=0.07)


@pytest.mark.parametrize("look", ["studio", "flat"])
def test_glass_is_blended_from_far_to_near_and_a_mask_cuts_out(quarters, look):
    glass = [paint(*x, 0.5, alphaMode="BLEND") for x in ((1, 0, 0), (0, 0, 1))]
    red, _, blue, alpha = quarters(glass, f"--look {look}")[1]
    assert (red / blue, alpha) == (approx(2, rel=0.15), approx(191, abs=1))
    leaf = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK"}
    texels = (0, 255, 0, 100), (0, 255, 0, 150)
    for wrap, shown in ((10497, [0, 1, 0, 1]), (33071, [0, 1, 1, 1]), (33648, [0, 1, 1, 0])):
        found = quarters([leaf], f"--look {look}", texels=texels, sampler={"wrapS": wrap})
        assert (found[:, 3] / 255).tolist() == shown


def test_a_camera_sees_only_between_its_planes(quarters):
    lenses = {"znear": 4.1}, {"znear": 3.9, "zfar": 4.1}, {"zfar": 3.9}
    assert [quarters([{}], lens=each)[1, 3] for each in lenses] == [0, 255, 0]


def test_each_map_has_its_effect(quarters):
    use, grey = {"index": 0}, paint(0.3, 0.3, 0.3)
    # The key light is above and to the left.
    for tilts in (((38, 128, 218), (218, 128, 218)), ((128, 218, 218), (128, 38, 218))):
        towards, away = quarters([grey | {"normalTexture": use}], texels=tilts)[:2, 0]
        assert towards > away + 15
    texels = (255, 255, 255), (0, 0, 0)
    bare, occluded = quarters([grey | {"occlusionTexture": use}], texels=texels)[:2, 0]
    assert bare > occluded + 50
    lamp = paint(0, 0, 0, emissiveTexture=use, emissiveFactor=[0, 0.5, 0])
    assert quarters([lamp], texels=texels)[:2, 1] == approx([188, 20], abs=20)
    black = paint(0, 0, 0, metallic=1)
    black["pbrMetallicRoughness"]["metallicRoughnessTexture"] = use
    metal, plastic = quarters([black], "--exposure 3", texels=((0, 255, 255), (0, 255, 0)))[:2, 0]
    assert metal < 5 and plastic > 100


def test_the_shadow_falls_where_the_key_light_puts_it(picture):
    down = Rest((0, 20, 0), (np.sqrt(0.5), -np.sqrt(0.5), 0, 0))
    above = SceneObject("Eye", kind="camera", rest=down, lens=Lens(8, 8, projection="orthographic"))
    slab = SceneObject("Slab", kind="box", rest=Rest((0, 3, 0), scale=(1, 0.01, 1)))
    post = SceneObject("Post", kind="box", rest=Rest((-3, 1.5, 3), scale=(0.01, 2, 0.01)))
    save(Scene((above, slab, post)), "a.weld")
    shades = picture("a.weld --size 80x80 --background #ffffff --ground")[..., 0]
    rows, columns = np.nonzero(shades[:, 46:] < 200)
    assert len(rows) == approx(100, abs=15)
    assert (columns.mean() + 46.5, rows.mean() + 0.5) == approx((40 + 30 * 0.45 / 0.8, 25), abs=1)
    assert picture("a.weld --size 80x80 --background #ffffff")[:, 46:].min() == 255


def test_motion_blur_spreads_over_half_a_frame_and_keeps_the_area(picture):
    dash = Spline.through([0, 0.2], [(-18, 0, 0), (18, 0, 0)], "linear")
    save(
        Scene((EYE, SceneObject("Card", dash, kind="box", rest=Rest(scale=(1, 1, 0.01))))), "a.weld"
    )
    line = "a.weld --size 110x110 --at 0.1 --background transparent"
    sharp, blurred = (picture(line + each)[55] for each in ("", " --motion-blur"))
    assert (sharp[:, 3] > 0).sum() == approx(10, abs=2)
    assert np.flatnonzero(blurred[:, 3])[[0, -1]] == approx([35, 74], abs=1)
    assert blurred[:, 3].sum() == approx(sharp[:, 3].sum(), rel=0.03)
    assert blurred[55, :3] == approx(sharp[55, :3], abs=8)


def test_a_camera_gives_its_own_size_and_no_overlays_unless_asked(picture):
    save(
        Scene((SceneObject("Eye", kind="camera", rest=Rest((0, 1, 0)), lens=Lens(301, 100)),)),
        "a.weld",
    )
    plain = picture("a.weld --background #102030")
    assert plain.shape == (100, 301, 3) and (plain == (16, 32, 48)).all()
    assert (picture("a.weld --background #102030 --overlays") != plain).any()
    burnt = picture("a.weld --background #102030 --burn-in")
    assert (burnt[:70] == plain[:70]).all()
    assert burnt[76:, :100].max() > 200 and burnt[76:, -100:].max() > 200


def test_ten_seconds_last_ten_seconds(weldline):
    save(load("filmed.weld").changed(end=10), "a.weld")
    assert weldline("render a.weld a.mp4 --size 15x9 --look flat")[0] == 0
    with av.open("a.mp4") as video:
        assert (video.duration, video.streams.video[0].frames) == (10 * av.time_base, 300)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("a.mp4 --background transparent", "only PNG"),
        ("a.png --background teal", "neither transparent nor a colour"),
        ("a.png --exposure 99", "within 10 stops"),
    ],
)
def test_what_cannot_be_done_is_refused(weldline, options, cause):
    status, said = weldline(f"render filmed.weld {options}")
    assert status == 2 and cause in said


def test_the_dialog_offers_the_look(user, filmed, tmp_path):
    user.load(filmed)
    choices = {"Format": "PNG picture", "Background": "Transparent"}
    fields = {"Width": "32", "Height": "18", "Exposure": "-1"}
    user.through_dialog("Render", choices, fields, "Render…", tmp_path / "a")
    with Image.open(tmp_path / "a.png") as opened:
        assert opened.getextrema()[3] == (0, 255)


def test_the_inspector_chooses_and_loops_a_clip(user, shared):
    user.load(load(shared / "samples/gltf/Fox/Fox.gltf"))
    user.workspace.select_object("fox")
    user.open_page("Object")
    user.choose("Clip", "Walk")
    user.wait()
    user.push("Loop")
    user.wait()
    assert user.scene.duration == approx(17 / 24) and user.scene["b_Hip_01"].rotation.loop
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.scene.clip_name == "Survey"


@pytest.mark.parametrize("look", ["studio", "flat"])
def test_copies_of_a_mesh_look_as_they_do_one_by_one(picture, monkeypatch, look):
    rng, rig = (
        np.random.default_rng(0),
        SceneObject("Rig", kind="empty", rest=Rest(scale=(1, -1.3, 0.8))),
    )
    copies = (
        SceneObject(
            str(n),
            kind="cylinder",
            parent="Rig" if n % 2 else None,
            rest=Rest(
                *map(
                    tuple,
                    (
                        rng.uniform(-2, 2, 3),
                        rng.normal(size=4),
                        rng.uniform(-1, 1, 3),
                        rng.random(3),
                    ),
                )
            ),
        )
        for n in range(24)
    )
    save(Scene((EYE, rig, *copies)), "a.weld")
    line = f"a.weld --size 320x240 --look {look}"
    together = picture(line).astype(int)
    monkeypatch.setattr(drawers, "_FEWEST_COPIES", 100)
    assert (np.abs(picture(line) - together).max(axis=2) > 3).mean() < 0.001
    assert (together != together[0, 0]).any(axis=2).mean() > 0.03


@pytest.mark.parametrize("look", ["studio", "flat"])
def test_pooled_meshes_look_as_they_do_one_by_one(picture, monkeypatch, look):
    rng, model = np.random.default_rng(0), trimesh.Scene()
    texture = Image.fromarray(rng.integers(0, 256, (4, 4, 3), np.uint8))
    for n in range(70):
        mesh = trimesh.creation.icosphere(n % 2, 0.25).apply_translation(rng.uniform(-1, 1, 3))
        paint = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*rng.random(3), 1],
            baseColorTexture=None if n % 3 else texture,
            metallicFactor=rng.random(),
            roughnessFactor=rng.random(),
            emissiveFactor=rng.random(3) / 5,
        )
        mesh.visual = trimesh.visual.TextureVisuals(rng.random((len(mesh.vertices), 2)), paint)
        if n % 5 == 0:
            mesh.vertex_normals = mesh.vertices - mesh.centroid
        model.add_geometry(mesh, str(n), str(n))

    def share_one_picture(tree):
        tree["textures"] = [{"source": 0} for _ in tree["textures"]]

    model.export("parts.glb", tree_postprocessor=share_one_picture)
    rig = SceneObject("Rig", kind="empty", rest=Rest(scale=(1, -1.3, 0.8)))
    parts = [each for each in load("parts.glb") if each.asset]
    placed = []
    for n, part in enumerate(parts[2:] + parts[5:9] * 3):  # Some are unused, and some repeat.
        pose = rng.uniform(-2, 2, 3), rng.normal(size=4), rng.uniform(-2, 2, 3), rng.random(3)
        parent = "Rig" if n % 2 else None
        placed.append(replace(part, name=str(n), parent=parent, rest=Rest(*map(tuple, pose))))
    save(Scene((EYE, rig, *placed)), "a.weld")
    line, pools = f"a.weld --size 320x240 --look {look}", []
    among = drawers.pooled_among
    monkeypatch.setattr(drawers, "pooled_among", lambda x: pools.append(among(x)) or pools[-1])
    together = picture(line).astype(int)
    assert [len(rows) for rows, _ in pools[0].values()] == [len(placed)]
    assert (together != together[0, 0]).any(axis=2).mean() > 0.05
    monkeypatch.setattr(drawers, "pooled_among", lambda _: {})
    assert (np.abs(picture(line) - together).max(axis=2) > 3).mean() < 0.001
