"""No command destroys its input or its links, or passes on files from outside its folder."""

import json
import os
from pathlib import Path

import pytest
from PIL import Image

from weldline.model import Asset, SceneObject, edits, load, save

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
POSE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


def gltf(buffer="data.bin", texture="colour.png"):
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3}
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}
    paint = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [paint | {"normalTexture": {"index": 1}}],
            "textures": [{"source": 0}, {"source": 1}],
            "images": [{"uri": texture}, {"uri": "normal%20map.png"}],
            "accessors": [accessor | {"type": "VEC3"}, accessor | {"type": "VEC2"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": buffer}],
        }
    )


def with_mesh(scene, file, **fields):
    mesh = SceneObject("Mesh", kind="mesh", asset=Asset(str(Path(file).absolute())), **fields)
    return edits.add_objects(scene, mesh)


def every_file():
    return {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}


@pytest.fixture(autouse=True)
def files(scene, qapp, symlink, request):
    """Inputs of each kind in `in`, and private files in `other`."""
    frames = [{"file_path": f"images/{name}", "transform_matrix": POSE} for name in "ab"]
    texts = {
        "in/log.csv": "t,x,y,z,note\n0,0,0,0,1\n1,1,0,0,2\n2,1,1,0,3\n",
        "in/model.gltf": gltf(),
        "in/data.bin": "\0" * 36,
        "in/card.obj": f"mtllib card.mtl\n{TRIANGLE}",
        "in/card.mtl": "newmtl a\nmap_Kd f_0001.png\nmap_Bump -bm 2 normal map.png\n",
        "in/transforms.json": json.dumps({"frames": frames}),
        "in/sparse/0/images.txt": "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 1 0 0 1 b.png\n\n",
        "in/sparse/0/cameras.txt": "1 PINHOLE 8 6 5 5 4 3\n",
        "in/sparse/0/points3D.txt": "# no points\n",
        "in/poses.txt": "1 0 0 0 0 1 0 0 0 0 1 0\n" * 2,
        "in/times.txt": "0\n0.1\n",
        "in/texture.gltf": gltf(texture="../other/a.png"),
        "in/symbolic.gltf": gltf(texture="shortcut.png"),
        "in/buffer.gltf": gltf(buffer="../other/a.bin"),
        "in/library.obj": f"mtllib ../other/a.mtl\n{TRIANGLE}",
        "other/a.obj": TRIANGLE,
        "other/a.mtl": "newmtl a\nKd 1 0 0\n",
        "other/a.bin": "\0" * 36,
    }
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("in/images").mkdir()
    for name in ("colour", "normal map", "f_0001", "images/a", "images/b", "../other/a"):
        Image.new("RGB", (2, 2), "red").save(f"in/{name}.png")
    for name, mesh in {"card": "card.obj", "model": "model.gltf", "far": "../other/a.obj"}.items():
        save(with_mesh(scene, f"in/{mesh}"), f"in/{name}.weld")
    os.link("in/log.csv", "hard.csv")
    os.link("in/normal map.png", "normal.png")
    links = {
        "soft.csv": ("soft.csv", "in/log.csv"),
        "alias/": ("alias", "in"),
        "symbolic.gltf": ("in/shortcut.png", "../other/a.png"),
    }
    for word, link in links.items():  # Only the cases that name one are skipped without it.
        if word in request.node.name:
            symlink(*link)


@pytest.mark.parametrize(
    "line",
    [
        "convert in/log.csv in/log.csv --fps 1",
        "convert in/log.csv in/log.csv --to weld",
        "convert in/log.csv other/../alias/log.csv",
        "convert in/log.csv hard.csv",
        "convert in/log.csv soft.csv",
        "convert soft.csv in/log.csv",
        "convert move.weld move.weld --to csv",
        "retime in/log.csv in/log.csv --scale 2",
        "fit in/model.gltf in/model.gltf",
        "smooth in/model.weld in/model.gltf",
        "convert in/model.gltf in/data.bin --to glb",
        "convert in/model.weld in/data.bin --to csv --object Cube",
        "convert in/card.obj in/card.mtl --to weld",
        "convert in/transforms.json in/transforms.json --to nerfstudio",
        "convert in/sparse/0/images.txt in/sparse/0/cameras.txt --to tum",
        "convert in/sparse/0/images.txt in/sparse/0/points3D.txt --to tum",
        "convert in/poses.txt in/times.txt --to tum --input-fps 5",
        "render in/model.weld in/colour.png",
        "render in/model.gltf normal.png",
        "render in/card.weld in/f.png --fps 1",
        "render in/sparse/0/images.txt in/images/b.png",
        "plot in/card.weld normal.png",
        "plot in/transforms.json in/images/a.png",
    ],
)
def test_an_input_and_its_links_are_never_replaced(weldline, line):
    before = every_file()
    status, _, err = weldline(line)
    assert status == 2 and "choose another name" in err
    assert every_file() == before


@pytest.mark.parametrize(
    ("statement", "encoding"), [("mtllib", "utf-16"), ("mtllib \\\n", "utf-8")]
)
def test_links_are_found_however_an_obj_file_is_written(weldline, statement, encoding):
    Path("in/card.obj").write_text(f"{statement} card.mtl\n{TRIANGLE}", encoding)
    assert "card.obj links" in weldline("convert in/card.obj in/f_0001.png --to csv").err


def test_another_output_is_replaced_with_no_backup(weldline):
    assert weldline("convert in/log.csv move.weld").status == 0
    assert [each.name for each in load("move.weld")] == ["log"]
    assert not list(Path().glob("*.bak"))


@pytest.mark.parametrize("command", ["fit", "smooth", "convert", "retime --scale 2"])
def test_a_scene_written_over_itself_keeps_a_backup(weldline, command):
    before = Path("move.weld").read_bytes()
    assert weldline(f"{command} move.weld ./move.weld").status == 0
    assert Path("move.weld.bak").read_bytes() == before


def test_a_backup_never_follows_a_symbolic_link(weldline, symlink):
    symlink("move.weld.bak", "other/a.obj")
    assert weldline("fit move.weld move.weld").status == 0
    assert Path("other/a.obj").read_text() == TRIANGLE


def test_a_scene_stays_if_its_backup_cannot_be_written(weldline):
    Path("move.weld.bak").mkdir()
    before = every_file()
    assert "could not be kept" in weldline("fit move.weld move.weld").err
    assert every_file() == before


@pytest.mark.parametrize(
    ("line", "outside"),
    [
        ("convert in/texture.gltf out.glb", "a.png"),
        ("convert in/symbolic.gltf out.gltf", "a.png"),
        ("convert in/buffer.gltf out.csv", "a.bin"),
        ("convert in/library.obj out.glb", "a.mtl"),
        ("fit in/far.weld out.glb", "a.obj"),
        ("render in/far.weld out.png --size 8x8", "a.obj"),
        # From there, a second command would find these files inside its input's folder.
        ("convert in/far.weld out.weld", "a.obj"),
        ("convert in/texture.gltf out.weld", "a.png"),
    ],
)
def test_outside_files_need_to_be_allowed(weldline, line, outside):
    folder = Path("other").resolve()
    status, _, err = weldline(f"{line} --allow in/images")
    assert status == 2 and str(folder / outside) in err and f"--allow {folder}" in err
    assert not list(Path().glob("out.*"))
    assert weldline(f"{line} --allow other --allow in/images").status == 0


@pytest.mark.parametrize(
    "line",
    [
        "info in/far.weld --allow other",
        "convert in/far.weld out.csv",
        "convert in/far.weld in/copy.weld",
        "convert in/far.weld out.glb --object Cube",
        "convert in/hidden.weld out.glb",
        "convert alias/card.weld out.glb",
        "convert in/model.gltf out.weld",
    ],
)
def test_no_permission_is_needed_where_nothing_outside_is_passed_on(weldline, scene, line):
    save(with_mesh(scene, "other/a.obj", hidden=True), "in/hidden.weld")
    assert weldline(line).status == 0


def test_a_folder_is_not_allowed_by_the_start_of_its_name(weldline):
    Path("oth").mkdir()
    assert weldline("convert in/far.weld out.glb --allow oth").status == 2


@pytest.mark.parametrize("line", ["fit move.weld out.weld --to 1", "info move.weld --js", "--vers"])
def test_options_are_never_abbreviated(weldline, line):
    status, _, err = weldline(line)
    assert status == 2 and "unrecognized arguments" in err
