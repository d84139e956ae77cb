"""PLY as other programs save it."""

import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

from weldline.model import WeldlineError, load
from weldline.model.formats.assets import load_geometry

ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
XYZ = "property float x/property float y/property float z"
LETTER_L = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
VERTICES = [("3f", *each) for each in LETTER_L]


@pytest.fixture(params=[(name, end) for name in ORDERS for end in ("\n", "\r\n")], ids=repr)
def parts(request, file_of):
    """From a header with / between its lines, and rows that each begin with a struct layout."""
    name, end = request.param

    def read(header, rows):
        head = f"ply/format {name} 1.0/{header}/end_header/".replace("/", end).encode()
        packed = (struct.pack(ORDERS[name] + row[0], *row[1:]) for row in rows)
        typed = ((" ".join(map(str, row[1:])) + end).encode() for row in rows)
        file = file_of(head + b"".join(packed if ORDERS[name] else typed), "a.ply")
        return load_geometry(load(file).objects[0].asset).parts

    return read


def areas(part):
    a, b, c = part.positions[part.triangles].swapaxes(0, 1)
    return np.cross(b - a, c - a)[:, 2] / 2


def test_empty_and_extra_elements_leave_a_cloud(parts):
    header = (
        "obj_info from PCL/element range 2/property list uchar short cells"
        f"/element vertex 2/property uchar _/{XYZ}/property uchar _"
        "/element face 0/element camera 1/property int viewportx"
    )
    rows = [("B", 0), ("Bh", 1, 7), ("B3fB", 10, 0, 0, 0, 9), ("B3fB", 9, 1, 2, 3, 9), ("i", 5)]
    (part,) = parts(header, rows)
    assert (part.positions.tolist(), part.triangles) == ([[0, 0, 0], [1, 2, 3]], None)


def test_faces_may_differ_in_size_be_concave_and_have_colours(parts):
    colours = "/".join(f"property uint8 {each}" for each in ("red", "green", "blue"))
    faces = f"element face 2/property int flags/property list uint8 uint16 vertex_index/{colours}"
    rows = [("iB3H3B", 0, 3, 4, 5, 0, 0, 0, 1), ("iB6H3B", 0, 6, *range(6), 1, 0, 0)]
    (part,) = parts(f"element vertex 6/{XYZ}/{faces}", VERTICES + rows)
    colours = part.colours[part.triangles[:, 0], :3]
    assert np.abs(areas(part)) @ colours == pytest.approx([3, 0, 1])


def test_triangle_strips(parts):
    strips = "element tristrips 1/property list int int vertex_indices"
    rows = [("9i", 8, 5, 0, 4, 1, -1, 4, 1, 3)]
    (part,) = parts(f"element vertex 6/{XYZ}/{strips}", VERTICES + rows)
    assert areas(part).tolist() == [1, 0.5, 1]


def test_each_face_has_its_own_texture_and_coordinates(parts, tmp_path):
    for colour in ("red", "blue"):
        Image.new("RGB", (1, 1), colour).save(tmp_path / f"{colour} map.png")
    header = (
        f"comment TextureFile red map.png/comment TextureFile blue map.png/element vertex 6/{XYZ}"
        "/element face 2/property list uchar int vertex_indices"
        "/property list uchar float texcoord/property int texnumber"
    )
    rows = [("B3iB6fi", 3, 4, 5, n, 6, n, 0, 1, 0, 1, 1, n) for n in (1, 0)]
    red, blue = parts(header, VERTICES + rows)
    assert [each.texture[0, 0, 0] for each in (red, blue)] == [255, 0]
    assert red.uvs[red.triangles].tolist() == [[[0, 1], [1, 1], [1, 0]]]
    assert blue.positions[blue.triangles].tolist() == [[[0, 0, 0], [2, 0, 0], [1, 1, 0]]]


@pytest.mark.parametrize(
    ("kind", "code", "full"), [("uchar", "B", 255), ("ushort", "H", 65535), ("double", "d", 1)]
)
def test_colours_of_each_type_and_an_alpha_that_was_never_set(parts, kind, code, full):
    colours = "/".join(f"property {kind} {each}" for each in ("red", "green", "blue", "alpha"))
    (part,) = parts(f"element vertex 1/{colours}/{XYZ}", [(f"4{code}3f", full, 0, 0, 0, 1, 2, 3)])
    assert part.colours.tolist() == [[255, 0, 0, 255]]


def test_a_list_that_is_cut_short_is_refused(parts):
    faces = "element face 2/property list uchar int vertex_indices"
    with pytest.raises(WeldlineError, match="cut short, within its 2 face rows"):
        parts(f"element vertex 6/{XYZ}/{faces}", [*VERTICES, ("B3i", 3, 0, 1, 2), ("B2i", 4, 0, 1)])


@pytest.mark.parametrize("name", ["ply", "obj", "stl"])
def test_a_mesh_that_trimesh_wrote(tmp_path, name):
    (ball := trimesh.creation.icosphere(2)).export(file := tmp_path / f"ball.{name}")
    (part,) = load_geometry(load(file).objects[0].asset).parts
    assert part.positions[part.triangles] == pytest.approx(ball.triangles, abs=1e-6)
