import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh
from PIL import Image

from weldline.model import Scene, SceneObject, WeldlineError, load, save
from weldline.model.formats import ReadOptions, assets, read, survey
from weldline.model.formats.assets import load_geometry
from weldline.model.scene.geometry import Asset

SQUARE = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
OBJ = """mtllib my paints.mtl
v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nvt 1 0\nvt 0 1
usemtl skin\nf 1/1 2/2 3/3\nusemtl red\nf 1 2 4 3
"""
MTL = "newmtl skin\nmap_Kd -s 1 1 1 my skin.PNG\nnewmtl red\nKd 1 0 0.5\nd 0.25\n"
FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet"
)
BINARY_STL = bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0)
COLOURS = "".join(f"property uchar {each}\n" for each in ("red", "green", "blue"))
FACES = "element face {}\nproperty list uchar int vertex_indices\n"


def ply(count, more, rows):
    axes = "".join(f"property double {axis}\n" for axis in "xyz")
    return f"ply\nformat ascii 1.0\nelement vertex {count}\n{axes}{more}end_header\n{rows}\n"


def parts(scene):
    return load_geometry(scene.objects[0].asset).parts


@pytest.fixture
def file(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return written


@pytest.fixture
def pixels(tmp_path, rng):
    values = rng.integers(0, 256, (3, 2, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    Image.fromarray(values).save(tmp_path / "my skin.PNG")
    return values


def test_obj_materials_survive_reading_and_an_export(file, pixels, export):
    file("my paints.mtl", MTL)
    scene = load(file("Model.OBJ", OBJ), up="+z")
    assert (scene.up, scene["Model"].kind) == ("+z", "mesh")
    for skin, red in (parts(scene), parts(load(export(scene).path))):
        assert np.array_equal(skin.texture, pixels)
        assert skin.uvs[skin.triangles[0]].tolist() == [[0, 1], [1, 1], [0, 0]]
        assert skin.base_colour == (1, 1, 1, 1)
        assert (red.texture, len(red.triangles)) == (None, 2)
        assert red.base_colour == pytest.approx((1, 0, 0.5, 0.25))


def test_what_cannot_be_had_is_a_note_and_is_never_embedded(file, export):
    assert "my paints.mtl' is missing" in read(file("a.obj", OBJ), ReadOptions()).notes[0]
    file("my paints.mtl", MTL)
    assert "my skin.PNG' is missing" in read(file("b.obj", OBJ), ReadOptions()).notes[0]
    file("my skin.PNG", "a private letter")
    loaded = read(file("c.obj", OBJ), ReadOptions())
    assert "not a picture" in loaded.notes[0]
    assert "images" not in export(loaded.scene).root


def test_a_texture_at_an_absolute_path_is_not_opened(file, pixels, tmp_path):
    file("my paints.mtl", f"newmtl skin\nmap_Kd {tmp_path / 'my skin.PNG'}\n")
    loaded = read(file("a.obj", OBJ), ReadOptions())
    assert "not a path relative" in loaded.notes[0]
    assert all(part.texture is None for part in parts(loaded.scene))


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(file, pixels, tmp_path, side):
    data = (tmp_path / "my skin.PNG").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    file("my skin.PNG", data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    file("my paints.mtl", MTL)
    with pytest.raises(WeldlineError, match="limit"):
        load(file("a.obj", OBJ))


@pytest.mark.parametrize("content", [f"solid a\n{FACET}\nendsolid a\n", BINARY_STL])
def test_stl(file, content):
    (part,) = parts(load(path := file("a.stl", content)))
    assert part.positions[part.triangles].tolist() == [[[0, 0, 0], [2, 0, 0], [0, 3, 0]]]
    assert survey(path, ReadOptions())[1].offered == ("up",)


@pytest.mark.parametrize("faces", ["", FACES.format(0)])
def test_a_far_cloud_keeps_its_colours_and_its_millimetres(file, export, faces):
    rows = "5400000.001 0 0 255 1 0\nnan nan nan 0 0 0\n5400000.002 1 0 0 128 7"
    scene = load(file("scan.ply", ply(3, COLOURS + faces, rows)))
    copy = load(export(scene).path)
    for obj, world in ((scene["scan"], scene), (copy.objects[1], copy)):
        (part,) = load_geometry(obj.asset).parts
        assert (obj.kind, part.triangles) == ("point_cloud", None)
        assert part.colours.tolist() == [[255, 1, 0, 255], [0, 128, 7, 255]]
        x = world.transform(obj.name, 0).to_world(part.positions)[:, 0]
        assert x == pytest.approx([5400000.001, 5400000.002], abs=1e-6)


def test_ply_faces_carry_their_own_colours(file):
    rows = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 255 0 0\n3 0 2 3 0 0 255"
    (part,) = parts(load(file("a.ply", ply(4, FACES.format(2) + COLOURS, rows))))
    assert part.colours[part.triangles][..., 0].tolist() == [[255] * 3, [0] * 3]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ply", ply(4_000_000_000, "", "0 0 0"), "more than the limit"),
        ("a.ply", ply(5, "", "0 0 0\n1 1 1"), "cut short"),
        ("a.ply", ply(1, FACES.format(1), "0 0 0\n3 0 0 9"), "uses vertex 9"),
        ("a.ply", "hello", "not valid PLY"),
        ("a.stl", BINARY_STL[:-9], "cut short"),
        ("a.stl", f"solid a\n{FACET}\nfacet normal", "cut short"),
        ("a.obj", "v 0 0 0\nv 1 nan 0\nv 0 1 0\nf 1 2 3", "finite"),
        ("a.obj", "v 0 0 0\nf 1 2 3", "line 2: a face uses vertex 2"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2", "fewer than three corners"),
        ("a.obj", "hello", "no faces or points"),
    ],
)
def test_bad_meshes_are_explained(file, name, content, cause):
    with pytest.raises(WeldlineError, match=f"{name}: .*{cause}"):
        load(file(name, content))


def test_a_file_is_parsed_once_until_it_changes_and_the_cache_is_bounded(file, monkeypatch):
    asset = Asset(str(file("a.obj", "v 0 0 0\n")))
    with ThreadPoolExecutor(4) as pool:
        (first,) = set(pool.map(load_geometry, [asset] * 8))
    file("a.obj", "v 0 0 0\nv 1 1 1\n")
    second = load_geometry(asset)
    assert [len(each.parts[0].positions) for each in (first, second)] == [1, 2]
    monkeypatch.setattr(assets, "MOST_CACHED_FILES", 1)
    load(file("b.stl", BINARY_STL))
    assert load_geometry(asset) is not second
    with pytest.raises(WeldlineError, match=r"a\.obj\.gone: the file is missing"):
        load_geometry(Asset(asset.path + ".gone"))


@pytest.mark.parametrize(
    ("mode", "triangles"),
    [(0, None), (4, [[0, 1, 2]]), (5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])],
)
def test_gltf_modes(draft, mode, triangles):
    draft.mesh(SQUARE, mode=mode)
    (part,) = parts(draft.read().scene)
    assert np.array_equal(part.triangles, triangles)


def test_gltf_strides_and_sparse_rows(draft):
    draft.mesh(SQUARE)
    view = draft.view(np.arange(16, dtype="<f4").tobytes(), byteStride=16)
    sparse = {
        "count": 1,
        "indices": {"bufferView": draft.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": draft.view(bytes(12))},
    }
    draft.root["accessors"][0] |= {"bufferView": view, "byteOffset": 4, "sparse": sparse}
    (part,) = parts(draft.read().scene)
    assert part.positions.tolist() == [[1, 2, 3], [5, 6, 7], [0, 0, 0], [13, 14, 15]]


def test_gltf_colours_become_srgb_and_the_texture_picks_its_coordinates(draft, pixels):
    attributes = {
        "COLOR_0": draft.accessor([(65535, 0, 32768)] * 4, "uint16", normalized=True),
        "TEXCOORD_0": draft.accessor([(0, 0)] * 4),
        "TEXCOORD_1": draft.accessor([(255, 51)] * 4, "uint8", normalized=True),
    }
    texture = draft.add("textures", source=draft.add("images", uri="my%20skin.PNG"))
    paint = {
        "baseColorFactor": (0.5, 1, 0, 0.3),
        "baseColorTexture": {"index": texture, "texCoord": 1},
    }
    draft.mesh(SQUARE, attributes, material=draft.add("materials", pbrMetallicRoughness=paint))
    (part,) = parts(draft.read().scene)
    assert part.colours[0].tolist() == [255, 0, 188, 255]
    assert part.base_colour == pytest.approx((188 / 255, 1, 0, 1), abs=0.003)
    assert part.uvs[0] == pytest.approx((1, 0.2))
    assert np.array_equal(part.texture, pixels)


def test_a_missing_decoder_names_its_install_command(draft, monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    draco = {"bufferView": draft.view(b"DRACO"), "attributes": {"POSITION": 0}}
    draft.mesh(np.zeros((4, 3)), extensions={"KHR_draco_mesh_compression": draco})
    with pytest.raises(WeldlineError, match="pip install DracoPy"):
        parts(draft.read().scene)


def test_draco(draft):
    encode = pytest.importorskip("DracoPy").encode
    packed = encode(np.array(SQUARE, float), np.array([(0, 1, 2), (1, 3, 2)]))
    draco = {"bufferView": draft.view(packed), "attributes": {"POSITION": 0}}
    draft.mesh(np.zeros((4, 3)), extensions={"KHR_draco_mesh_compression": draco})
    (part,) = parts(draft.read().scene)
    a, b, c = part.positions[part.triangles].swapaxes(0, 1)
    assert np.cross(b - a, c - a) == pytest.approx(np.array([(0, 0, 1)] * 2), abs=1e-3)


def test_billions_of_gltf_vertices_are_refused(draft):
    draft.mesh(SQUARE)
    draft.root["accessors"][0] = {"componentType": 5126, "type": "VEC3", "count": 3 * 10**9}
    with pytest.raises(WeldlineError, match="vertices are more than the limit"):
        load_geometry(Asset(str(draft.save()), 0))


def test_every_sample_mesh_loads_with_no_note(shared):
    suffixes = (".gltf", ".glb", ".obj", ".stl", ".ply")
    paths = [each for each in (shared / "samples").rglob("*") if each.suffix in suffixes]
    paths = [each for each in paths if ".compressed" not in each.name]  # Those are splats.
    assert paths
    for path in paths:
        assert all(load_geometry(each.asset).parts for each in load(path) if each.asset)
        assert assets.read_mesh_file(path).notes == []


def test_the_exported_cube_is_closed_and_faces_outward(tmp_path):
    save(Scene((SceneObject("Cube"),)), file := tmp_path / "cube.glb")
    mesh = trimesh.load_mesh(file)
    assert mesh.volume == pytest.approx(1) and mesh.area == pytest.approx(6)
