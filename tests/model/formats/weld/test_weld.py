import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from weldline.model import Mode, Scene, SceneObject, Spline, WeldlineError, edits, load, save
from weldline.model.curves.blocks import BLOCK
from weldline.model.formats import weld

# Never write this file again: it stands for those that people have saved.
VERSION_1 = Path(__file__).with_name("version-1.weld")
# This one grows with version 2, and has every field.
VERSION_2 = VERSION_1.with_name("version-2.weld")
TEXT = VERSION_2.read_text(encoding="utf-8")


def test_a_version_1_file_means_what_it_says(measure):
    scene = load(VERSION_1)
    assert (scene.up, scene.fps, scene.duration, scene.time_origin) == (
        "+z",
        29.97,
        14,
        1.7e9 + 0.25,
    )
    assert scene.pose("Cube", 0)[0] == approx([1, 2, 3])
    path, spin = scene["Cube"].position, scene["Cube"].rotation
    assert path.control_points(0)[1:4] == approx(np.array([(0.75, 0, 0), (1, 0, 1), (1.75, 0, 0)]))
    assert path([1, 3, 4], 1, "left") == approx(np.array([(1, 0, 0)] * 3))
    assert path([1, 3, 5.2], 1) == approx(np.array([(0, 1, 0), (2, 0, 0), (0, 0, 2)]))
    assert path(2, 2) == approx([0, 0, 2])
    assert np.flatnonzero(path.intended).tolist() == [1]
    assert measure.angles(spin([0.25, 7.25]), (1, 0, 0, 1)).max() < 1e-12
    assert spin([3, 4], 1) == approx(np.array([(1, 0, 0), (0, 0, 1)]))
    assert scene["Cube"].value("colour", 1) == approx([0.75, 0, 0.25])


def test_a_version_1_file_plays_as_it_did(measure):
    recorded = np.loadtxt(VERSION_1.with_suffix(".poses.csv"), delimiter=",")
    for name, rows in zip(("Cube", "Camera"), np.split(recorded, 2), strict=True):
        positions, quaternions = load(VERSION_1).pose(name, rows[:, 0])
        assert positions == approx(rows[:, 1:4], abs=1e-8)
        assert measure.angles(quaternions, rows[:, 4:]).max() < 1e-8


def test_the_version_2_file_uses_every_field_and_mode():
    records = [
        each
        for each in [*vars(weld.schema).values(), *weld.schema.GROUP_RECORDS.values()]
        if hasattr(each, "__struct_fields__")
    ]
    names = {name for each in records for name in each.__struct_fields__}
    # Only a very long track is saved packed or with plans, so those have tests of their own.
    names -= {"plans", "checksum", "packed", *weld.schema.Packed.__struct_fields__}
    assert names | {mode.label for mode in Mode} <= set(re.findall(r'"([\w-]+)"', TEXT))


def test_saving_what_was_read_gives_the_same_text():
    assert weld.encode(load(VERSION_2), VERSION_2.parent).decode() == TEXT


def test_saving_a_version_1_file_changes_only_its_version_and_keeps_its_lean():
    saved = json.loads(weld.encode(load(VERSION_1), VERSION_1.parent))
    assert [x["aim"].pop("flat_peaks") for x in saved["objects"] if "banking" in x.get("aim", ())]
    assert saved == json.loads(VERSION_1.read_bytes()) | {"version": 2}


def test_links_start_from_the_real_file_behind_a_symbolic_link(tmp_path, symlink):
    (real := tmp_path / "deep" / "project").mkdir(parents=True)
    (real / "a.obj").write_text("v 0 0 0")
    save(scene := load(real / "a.obj"), real / "a.weld")
    link = symlink(tmp_path / "link.weld", real / "a.weld")
    assert load(link) == scene
    save(scene, link)
    assert link.is_symlink()
    assert json.loads(link.read_bytes())["objects"][0]["file"] == "a.obj"


def test_random_scenes_come_back_exactly(make, tmp_path):
    for _ in range(50):
        scene = make.scene(fewest=1)
        assert weld.decode(weld.encode(scene)) == scene
    awkward = Spline.through([-1e9, 0.1 + 0.2], [(5e-324, -1e30, 1 / 3)] * 2)
    scene = Scene((SceneObject('a "b", c:\\\n動', awkward),), fps=30000 / 1001)
    save(scene, tmp_path / "LOUD.WELD")
    assert load(str(tmp_path / "LOUD.WELD")) == scene
    assert weld.decode(weld.encode(Scene())) == Scene()


def test_moving_a_weld_changes_one_line():
    moved = edits.move_welds(load(VERSION_2), "Cube", [6], (1, 0, 0))
    lines = zip(
        weld.encode(moved, VERSION_1.parent).decode().splitlines(), TEXT.splitlines(), strict=True
    )
    assert sum(new != old for new, old in lines) == 1


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        json.dumps(json.loads(TEXT), sort_keys=True).encode(),
        re.sub(r"\.0\b", "", TEXT).encode(),
    ],
    ids=["byte order mark", "UTF-16", "CRLF", "reordered", "whole numbers"],
)
def test_other_spellings_read_alike(data):
    assert weld.decode(data, VERSION_1.parent) == load(VERSION_2)


def changed(old, new):
    assert old in TEXT
    return TEXT.replace(old, new, 1).encode()


def test_an_aligned_weld_keeps_its_promise_whatever_the_file_says(measure):
    scene = weld.decode(changed('out": [2.0, 0.0, 0.0]', 'out": [0.0, 2.0, 0.0]'))
    measure.assert_promises_kept(scene["Cube"].position)


def line_of(text):
    """The sample gains lines with each new field, so they are counted."""
    return TEXT[: TEXT.index(text)].count("\n") + 1


BAD_FILES = {
    "the file is empty": b" \n",
    "cut short": TEXT[:900].encode(),
    "not text": b"\x89\r\n\x1a\n\xff",
    "line 1: .*t,x,y,z": b"t,x,y,z\n0,0,0,0\n",
    "not a Weldline file": b'{"asset": {"version": "2.0"}}',
    "it is not a Weldline file": b"[1, 2, 3]",
    "is not a Weldline file": b'{"version": "1.4", "format": 7}',
    "nested too deeply": b'{"a": ' + b"[" * 1_000_000,
    "version is 3.*newer Weldline": changed('"version": 2', '"version": 3, "timing": []'),
    "missing required field `version`": changed('"version": 2,', ""),
    f"line {line_of('[0.0, 0.0, 0.0]')}: .*NaN": changed("[0.0, 0.0, 0.0]", "[0.0, NaN, 0.0]"),
    f"line {line_of('29.97')}: .*29,97": changed("29.97", "29,97"),
    "out of range.*fps": changed("29.97", "1e999"),
    "'Cube': position: value must be finite": changed("[0.0, 0.0, 0.0]", "[0.0, 1e300, 0.0]"),
    r"'Cube': rotation: a zero quaternion \(index 2": changed("0.8, 0.6", "0, 0"),
    "position: times must rise, but 2 is followed by 0.5": changed('"time": 3.0', '"time": 0.5'),
    "its own ancestor": changed('"kind": "empty"', '"parent": "Cube"'),
    "'Hook', does not exist": changed('"parent": "Crâne"', '"parent": "Hook"'),
    "two objects are named 'Cube'": changed("Crâne", "Cube"),
    r"unknown field `speed`.*objects\[1\].position.keys\[0\]": changed('"velocity"', '"speed"'),
    "no mode 'bouncy'": changed('"natural"', '"bouncy"'),
    "key 0: mode 'auto' has no velocity": changed('"c1"', '"auto"'),
    "key 1: value needs 3 numbers, not 2": changed("[2.0, 0.0, 0.0]", "[2.0, 0.0]"),
    "each inner point needs 3": changed("[[0.0, 0.0, 1.0]]", "[[1.0]]"),
    "degree may be at most": changed("[[0.0, 0.0, 1.0]]", str([[0, 0, 1]] * 300)),
    "at least one key": changed('{"time": 0.0, "value": [0.9], "mode": "auto"}', ""),
    "frame rate": changed("29.97", "0"),
    "up must be one of": changed('"+z"', '"sky"'),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cause):
    (tmp_path / "bad.weld").write_bytes(BAD_FILES[cause])
    with pytest.raises(WeldlineError, match=rf"^Cannot open .*bad\.weld: .*{cause}"):
        load(tmp_path / "bad.weld")


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def test_a_damaged_file_is_refused_or_plays(rng):
    strays, played = [None, True, "", "step", [], {}, [[]], 0, -1, 1e-300, 1e29, -1e29], 0
    for _ in range(600):
        tree = json.loads(TEXT)
        everywhere = list(places(tree))
        node, key = everywhere[rng.integers(len(everywhere))]
        node[key] = strays[rng.integers(len(strays))]
        try:
            scene = weld.decode(json.dumps(tree).encode())
        except WeldlineError:
            continue
        motion = scene.motion(scene.lead.name, np.linspace(0, 12, 25), order=3)
        assert all(np.isfinite(part).all() for part in motion.linear + motion.angular)
        played += 1
    assert played > 50


def test_the_suffix_picks_the_format_unless_one_is_named(tmp_path):
    scene = replace(Scene(), fps=24)
    with pytest.raises(WeldlineError, match=r"move\.txt: its suffix.*\.weld"):
        save(scene, tmp_path / "move.txt")
    save(scene, tmp_path / "move.txt", "weld")
    assert load(tmp_path / "move.txt", "weld") == scene
    with pytest.raises(WeldlineError, match="'fbx' is not one of weld"):
        load(tmp_path / "move.txt", "fbx")
    with pytest.raises(WeldlineError, match=r"gone\.weld: no such file"):
        load(tmp_path / "gone.weld")


def test_a_long_track_has_one_key_on_each_line_throughout():
    count = BLOCK + 5
    path = Spline.through(np.arange(count), np.random.default_rng(0).normal(size=(count, 3)))
    scene = Scene([SceneObject("Cube", path)])
    data = weld.encode(scene)
    assert weld.decode(data) == scene
    assert sum(line.startswith(b'          {"time": ') for line in data.splitlines()) == count
    with pytest.raises(WeldlineError, match='"time" is given twice'):
        weld.decode(data.replace(b'{"time": %d.0' % BLOCK, b'{"time": 1, "time": %d' % BLOCK))
