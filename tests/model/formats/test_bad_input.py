"""Every kind of bad file in every format, through the API and through a command."""

import json
import re
import struct
import threading

import pytest

from weldline.editor.cli import main
from weldline.model import WeldlineError, load

NAN, INF, BILLIONS, DEEP = float("nan"), float("inf"), 4_000_000_000, 200_000
PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
NESTED = '{\n"a": ' + "[" * DEEP + "]" * DEEP + "}"
MATRIX = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
TEXTS = {
    "csv": "t,x,y,z,qw,qx,qy,qz\n0,0,0,0,1,0,0,0\n1,7,0,0,9,0,0,0\n2,0,0,0,1,0,0,0\n",
    "tum": "# poses\n0 0 0 0 0 0 0 1\n1 7 0 0 0 0 0 9\n2 0 0 0 0 0 0 1\n",
    "kitti": "1 0 0 0 0 1 0 0 0 0 1 0\n" * 2 + "9 0 0 7 0 9 0 0 0 0 9 0\n",
    "colmap": "1 1 0 0 0 0 0 0 1 a.png\n\n2 9 0 0 0 7 0 0 1 b.png\n\n",
    "obj": "v 0 0 0\nv 1 0 0\nv 7 1 0\nf 1 2 3\n",
    "stl": "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 7 0 0\nvertex 0 1 0\n"
    "endloop\nendfacet\nendsolid\n",
    "ply": "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n7 0 0\n0 1 0\n3 0 1 2\n",
}
TEXTS |= {"tsv": TEXTS["csv"].replace(",", "\t"), "euroc": "#" + TEXTS["csv"]}


def weld(time=1, value=(1, 0, 0, 0), **more):
    keys = [{"time": 0, "value": (1, 0, 0, 0)}, {"time": time, "value": value}]
    objects = [{"name": "A", "rotation": {"keys": keys}, **more}, {"name": "B", "parent": "A"}]
    return json.dumps({"format": "weldline", "version": 1, "objects": objects})


def gltf(time=1, value=(0, 0, 0, 1), count=2, children=(), output=1, extras=""):
    """As a GLB, which the reader takes under either name."""
    rows = {"bufferView": 0, "componentType": 5126, "count": count}
    channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
    root = {
        "asset": {"version": "2.0"},
        "nodes": [{"children": children}],
        "buffers": [{"byteLength": 40}],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "accessors": [rows | {"type": "SCALAR"}, rows | {"type": "VEC4", "byteOffset": 8}],
        "animations": [{"channels": [channel], "samplers": [{"input": 0, "output": output}]}],
    }
    text = f'{json.dumps(root)[:-1]}, "extras": {extras or 0}}}'.encode()
    head = struct.pack("<4sIII4s", b"glTF", 2, 68 + len(text), len(text), b"JSON")
    return head + text + struct.pack("<I4s10f", 40, b"BIN\0", 0, time, 0, 0, 0, 1, *value)


def camera(name, first=1):
    frames, field = {
        "nerfstudio": ("camera_path", "camera_to_world"),
        "transforms": ("frames", "transform_matrix"),
    }[name]
    return json.dumps(
        {frames: [{field: each, "fov": 50} for each in (MATRIX, [first, *MATRIX[1:]])]}
    )


def changed(name, old, new):
    assert old in TEXTS[name]
    return TEXTS[name].replace(old, new)


def cases():
    """The format, the fault, the file, and the place and cause that the message must give."""
    cameras, tables = ("nerfstudio", "transforms"), ("csv", "tsv", "tum", "euroc")
    texts = {"weld": weld(), "gltf": '{"asset": {"version": "2.0"}}'}
    texts |= {name: camera(name) for name in cameras}
    for name in (*texts, "glb", *TEXTS):
        yield name, "empty", b"", "the file is empty"
        yield name, "a picture", PICTURE, "it is a PNG picture"
    for name, text in texts.items():
        yield name, "cut short", text[:-5], "line 1: its JSON is cut short"
        yield name, "a table", TEXTS["csv"], "line 1: JSON is malformed.*t,x,y,z"
        yield name, "nested", NESTED, "line 2: its JSON is nested too deeply"
    yield None, "nested", NESTED, "line 2: its JSON is nested too deeply"
    for name in TEXTS:
        yield name, "nested", NESTED, "no rows|line 1|not (valid )?(STL|PLY)|no faces"
    for name in (*tables, "kitti", "colmap", "obj", "stl", "ply"):
        place = {"stl": "line 5", "ply": "vertices"}.get(name, "line 3")
        for stray in ("nan", "inf"):
            yield name, stray, changed(name, "7", stray), f"{place}.*(NaN|finite)"
        cut = TEXTS[name][: TEXTS[name].index("7") + 3]
        yield name, "cut short", cut, "line 3.* (values|numbers)|cut short"
    for name in (*tables, "kitti", "colmap"):
        yield name, "zero", changed(name, "9", "0"), "line 3: .* not a rotation"
    for name in tables:
        stuck = re.sub(r"(?m)^\d", "1", TEXTS[name])
        yield name, "one time", stuck, "line 3: .* cannot be ordered"

    for stray in (NAN, INF):
        yield "weld", stray, weld(value=(stray, 0, 0, 0)), "line 1: .*(NaN|Infinity)"
        for name in cameras:
            yield name, stray, camera(name, stray), "line 1: .*(NaN|Infinity)"
    for name in cameras:
        yield name, "zero", camera(name, 0), r"\[1\]: the matrix is not a rotation"
    yield "nerfstudio", "backwards", '{"seconds": -1}', r"> 0.*\$\.seconds"

    yield "weld", "zero", weld(value=(0, 0, 0, 0)), r"'A': rotation: a zero quaternion \(index 1"
    yield "weld", "tiny", weld(value=(1e-160, 0, 0, 0)), "'A': rotation: a zero quaternion"
    yield "weld", "backwards", weld(time=-1), "'A': rotation: times must rise"
    yield "weld", "parents", weld(parent="B"), "'[AB]' is its own ancestor"
    yield "weld", "aims", weld(aim={"target": "B"}), "'A' cannot look at something that moves with"
    yield "weld", "no parent", weld(parent="C"), "parent of 'A', 'C', does not exist"
    yield "weld", "index", weld(file="a.glb", mesh=-1), r">= 0.*objects\[0\]\.mesh"
    yield "weld", "index alone", weld(mesh=1), "'A': .*mesh.* it has none"
    yield "weld", "null", weld(file="a\0.obj"), "'A': a mesh's file cannot be named"
    yield "weld", "unknown", weld(**{"\x1b[2J": 1}), r"unknown field.*objects\[0\]"
    twice = weld().replace('"time": 1', '"value": [0, 1, 0, 0], "time": 1')
    yield "weld", "twice", twice, '"value" is given twice where "time" is'
    newer = weld(new=1).replace('"version": 1', '"version": 3')
    yield "weld", "newer", newer, "version is 3.*needs a newer Weldline"

    for name in ("gltf", "glb"):
        track = "clip 0: channel 0, /nodes/0/rotation: "
        for stray in (NAN, INF):
            yield name, stray, gltf(value=(stray, 0, 0, 1)), track + "accessor 1: .*finite"
        yield name, "zero", gltf(value=(0, 0, 0, 0)), track + "a zero quaternion"
        yield name, "backwards", gltf(time=-1), track + "times must rise"
        yield name, "parents", gltf(children=[0]), "'node0' is its own ancestor"
        yield name, "child", gltf(children=[5]), "node 0: there is no child node 5"
        yield name, "index", gltf(output=5), track + "there is no accessor 5"
        yield name, "billions", gltf(count=BILLIONS), "clip 0: 4,000,000,000 keys .* limit"
    yield "glb", "cut short", gltf()[:-5], "cut short, at"
    yield "glb", "nested", gltf(extras=NESTED), "line 2: its JSON is nested too deeply"

    for corner in (4, 0, -4, BILLIONS):
        yield "obj", corner, changed("obj", "2 3", f"2 {corner}"), f"line 4: .*vertex {corner}"
    yield "ply", "index", changed("ply", "1 2\n", "1 3\n"), "face 0 uses vertex 3, but there are 3"
    yield "ply", "corners", changed("ply", "3 0 1", f"{BILLIONS} 0 1"), "cut short, within.* face"
    for element in ("vertex 3", "face 1"):
        many = changed("ply", element, f"{element[:-1]}{BILLIONS}")
        yield "ply", f"billions {element}", many, "4,000,000,000 .* limit"
    yield "stl", "billions", struct.pack("<80xI50x", BILLIONS), "cut short.*4,000,000,000 triangles"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [pytest.param(name, *rest, id=f"{name}, {fault}") for name, fault, *rest in cases()],
)
def test_a_bad_file_is_refused_in_words(tmp_path, capsys, name, content, message):
    file, output = tmp_path / f"bad.{name or 'json'}", tmp_path / "kept.weld"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    output.write_text("old")
    with pytest.raises(WeldlineError, match=f"^Cannot open {re.escape(str(file))}: .*({message})"):
        load(file, name)
    assert main(["convert", str(file), str(output), *["--from", name] * bool(name)]) == 2
    printed = capsys.readouterr()
    assert printed.err.startswith(f"weldline: Cannot open {file}: ")
    assert printed.err.removesuffix("\n").isprintable()
    assert (printed.out, output.read_text(), len([*tmp_path.iterdir()])) == ("", "old", 2)


def test_a_stamp_may_have_any_exponent(tmp_path):
    (file := tmp_path / "a.tum").write_text(f"-1 0 0 0 0 0 0 1\n0e{'9' * 20} 0 0 0 0 0 0 1\n")
    assert load(file).duration == 1


def test_the_files_are_sound_before_they_are_damaged(tmp_path):
    sound = {name: camera(name) for name in ("nerfstudio", "transforms")} | {"weld": weld()}
    for name, data in {
        "glb": gltf(),
        **{k: v.encode() for k, v in (sound | TEXTS).items()},
    }.items():
        (file := tmp_path / f"sound.{name}").write_bytes(data)
        assert load(file, name).objects


@pytest.mark.parametrize("name", [None, "weld", "gltf", "nerfstudio", "transforms"])
@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_nesting_fits_the_small_stack_of_a_worker(tmp_path, name, opening):
    (file := tmp_path / "deep.json").write_text('{"a":' + opening * DEEP)
    refusals = []

    def work():
        with pytest.raises(WeldlineError, match="nested too deeply") as refusal:
            load(file, name)
        refusals.append(refusal)

    usual = threading.stack_size(2**21)
    try:
        (worker := threading.Thread(target=work)).start()
    finally:
        threading.stack_size(usual)
    worker.join()
    assert refusals
