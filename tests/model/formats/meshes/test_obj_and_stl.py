"""OBJ and STL as other programs save them."""

import struct

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import WeldlineError
from weldline.model.formats.assets import load_geometry

FIRST, SECOND = [[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[0, 0, 5], [1, 0, 5], [0, 1, 5]]
TWO = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf {}\nv 0 0 5\nv 1 0 5\nv 0 1 5\nf {}\n"
PLAIN = TWO.format("1 2 3", "4 5 6")
FACET = (
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
)


@pytest.fixture
def parts(opened):
    return lambda text, name="a.obj": load_geometry(opened(text, name).scene.objects[0].asset).parts


def corners(part):
    return part.positions[part.triangles]


SPELLINGS = {
    "relative": TWO.format("-3 -2 -1", "-3 -2 -1"),
    "mixed corners": "vt 0 0\nvn 0 0 1\n" + TWO.format("1/1 2//1 3/1/1", "-3/-1/-1 5/ 6//"),
    "normals that are not there": TWO.format("1/1/1 2/2/2 3/3/3", "4/4/4 5/5/5 6/6/6"),
    "continued": "# from C:\\models\\\n" + TWO.format("1 \\\n2\\\n 3", "4 5 \\ \n6"),
    "comments": PLAIN.replace("\n", " # a note\n"),
    "tabs and indents": "  " + PLAIN.replace(" ", "\t ").replace("\n", " \n\t"),
    "weights": PLAIN.replace(" 0\n", " 0 1.0\n"),
    "decimal commas": PLAIN.replace("v 1", "v 1,0"),
    "groups and lines": "o a b\ng left arm\ns off\nvp 0.5\n" + PLAIN + "l 1 2\nf 1 2\n",
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r").rstrip(),
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "a comment in Shift JIS": ("# 三角、\n" + PLAIN).encode("shift_jis"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_two_triangles(parts, spelling):
    (part,) = parts(SPELLINGS[spelling])
    assert corners(part).tolist() == [FIRST, SECOND]


def test_relative_normals_count_back_from_their_own_line(parts):
    (part,) = parts("vn 0 0 1\n" + TWO.format("1//-1 2//-1 3//-1\nvn 1 0 0", "1//-1 5//-1 6//-1"))
    assert part.normals[part.triangles].tolist() == [[[0, 0, 1]] * 3, [[1, 0, 0]] * 3]


@pytest.mark.parametrize("bend", [0, 0.01])
def test_concave_faces_keep_their_area_and_their_side(parts, bend):
    rng = np.random.default_rng(1)
    letter_l = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
    frame = [(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)]
    dart, comb = [(0, 0), (2, 1), (0, 2), (1, 1)], [(0, 0), (1, 0), (2, 0), *letter_l[2:]]
    for outline, area in ((letter_l, 3), (frame, 8), (dart, 1), (comb, 3)):
        for start in range(len(outline)):
            turn, flat = Rotation.random(rng=rng), np.roll(outline, start, axis=0)
            points = turn.apply(np.column_stack([flat, bend * flat.prod(axis=1)]))
            text = "".join(f"v {x} {y} {z}\n" for x, y, z in points)
            (part,) = parts(text + "f " + " ".join(map(str, range(-len(flat), 0))))
            a, b, c = corners(part).swapaxes(0, 1)
            areas = np.cross(b - a, c - a) @ turn.apply((0, 0, 1)) / 2
            assert areas.min() > -1e-9
            assert areas.sum() == approx(area)


@pytest.mark.parametrize("line", ["a.mtl my b.mtl", '"a.mtl" "my b.mtl"', "a.mtl\nmtllib my b.mtl"])
def test_several_libraries_each_have_their_own_textures(parts, file_of, tmp_path, line):
    file_of("newmtl Material #1\r\n\tKd 1 0 0 # red\r\nnewmtl both\r\nKd 0.5\r\n", "a.mtl")
    maya = "newmtl blue sky\nKd 0 0 0\nmap_Kd -clamp on -s 2 2 1 -o 0.5 0 0 maps\\grün 2.png\n"
    file_of(f"newmtl both\nKd 0 1 0\n{maya}".encode("cp1252"), "my b.mtl")
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (1, 1), "blue").save(tmp_path / "maps" / "grün 2.png")
    faces = "".join(
        f"usemtl {name}\nf 1/1 2/1 3/1\n" for name in ("Material #1", "both", "blue sky")
    )
    plain, red, grey, blue = parts(f"mtllib {line}\nvt 0.25 0.25\n{PLAIN}{faces}")
    colours = [each.base_colour[:3] for each in (plain, red, grey, blue)]
    assert colours == [(1, 1, 1), (1, 0, 0), (0.5, 0.5, 0.5), (1, 1, 1)]
    assert blue.texture.tolist() == [[[0, 0, 255, 255]]]
    assert blue.uvs.tolist() == [[1, 0.5]] * 3


@pytest.mark.parametrize("full", ["1.0", "255"])
@pytest.mark.parametrize("face", ["", "f 1 2 3"])
def test_vertex_colours(parts, full, face):
    (part,) = parts(f"v 0 0 0 {full} 0 0\nv 1 0 0 0 {full} 0\nv 0 1 0\n{face}")
    assert part.colours.tolist() == [[255, 0, 0, 255], [0, 255, 0, 255], [255] * 4]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TWO.format("-4 -2 -1", "4 5 6"), "line 4: a face uses vertex -4"),
        (TWO.format("1 \\\n2 3", "4 five 6"), "line 9: 'five' is not a number"),
        ("v 0 0 0\nv 1 0\n", "line 2: a vertex needs three numbers, not 2"),
    ],
)
def test_a_fault_has_its_line(parts, text, cause):
    with pytest.raises(WeldlineError, match=cause):
        parts(text)


ROW = struct.pack("<12fH", 0, 0, 1, *np.ravel(FIRST), 0)


@pytest.mark.parametrize(
    "content",
    [
        f"solid a\n{FACET}endsolid a\nsolid b\n{FACET}endsolid".upper().replace("\n", "\r\n  "),
        f"solid\n{FACET * 2}endsolid\n".encode("utf-16"),
        b"solid part".ljust(80) + struct.pack("<I", 2) + ROW * 2,
        b"%PDF-".ljust(80) + struct.pack("<I", 2) + ROW * 2,
        bytes(80) + struct.pack("<I", 2) + ROW * 2 + b"\r\n",
        bytes(84) + ROW * 2,
    ],
    ids=["two solids", "UTF-16", "binary solid", "any header", "padded", "no count"],
)
def test_every_stl_gives_the_same_two_triangles(parts, content):
    (part,) = parts(content, "a.stl")
    assert corners(part).tolist() == [FIRST, FIRST]
