"""One limit on objects and one on keys, whatever the format."""

from pathlib import Path

import pytest

from weldline.model import Scene, SceneObject, Spline, WeldlineError, load, save, storage
from weldline.model.formats import glsl
from weldline.model.formats.gltf import file as gltf_file
from weldline.model.formats.meshes import parts, stl
from weldline.model.formats.tables import grid
from weldline.model.scene import authored, capacity, frames, geometry

PATH = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (1, 1, 0)], "linear")
SCENE = Scene((SceneObject("A", PATH), SceneObject("B", PATH)))
OVER = capacity.MOST_OBJECTS + 1


@pytest.mark.parametrize("name", ["weld", "glb", "csv"])
@pytest.mark.parametrize(("limit", "most"), [("MOST_OBJECTS", 1), ("MOST_KEYS", 5)])
def test_every_format_is_held_to_the_limits_of_a_scene(tmp_path, monkeypatch, name, limit, most):
    save(SCENE, file := tmp_path / f"two.{name}", names=("A", "B"))
    monkeypatch.setattr(authored, limit, most)
    with pytest.raises(WeldlineError, match=f"two.{name}: .* more than the limit of {most}$"):
        load(file)


@pytest.mark.parametrize(
    ("name", "start", "item", "count"),
    [
        ("weld", "{", '"name":', OVER),
        ("nerfstudio", "{", '"camera_to_world":', capacity.MOST_CAMERA_FRAMES + 1),
        ("gltf", "", "{", gltf_file.MOST_RECORDS + 1),
        ("colmap", "#", "\n\n", capacity.MOST_CAMERA_FRAMES + 3),
        ("csv", "x,y,z\n", "0,0,0\n", capacity.MOST_ROWS + 1000),
    ],
)
def test_a_file_is_counted_before_it_is_parsed(tmp_path, name, start, item, count):
    (file := tmp_path / "large").write_text(start + item * count)
    with pytest.raises(capacity.TooLargeError):
        load(file, name)


def test_each_triangle_of_an_stl_counts_as_three_vertices(tmp_path, monkeypatch):
    monkeypatch.setattr(stl, "MOST_VERTICES", 11)
    (file := tmp_path / "large.stl").write_bytes(bytes(80) + b"\4\0\0\0" + bytes(200))
    with pytest.raises(WeldlineError, match="12 vertices"):
        load(file)


def test_nothing_is_saved_that_could_not_be_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "LARGEST_FILE", 100)
    with pytest.raises(WeldlineError, match="bytes are more than the limit"):
        save(SCENE, tmp_path / "large.weld")
    assert not [*tmp_path.iterdir()]


def test_the_manual_has_the_limits_that_the_code_has():
    page = (Path(__file__).parents[3] / "docs" / "limits.md").read_text(encoding="utf-8")
    for module in (capacity, gltf_file, frames, geometry, glsl, grid):
        for name in (each for each in vars(module) if each.startswith("MOST_")):
            assert f" {getattr(module, name):,}" in page, name
    assert f"{parts.MOST_TRIANGLES:,}" in page
