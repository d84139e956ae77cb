"""A file that cannot be used is named for what it is, whatever it is called."""

import gzip
import io
import sqlite3
import wave
import zipfile
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from weldline.model import Asset, Scene, SceneObject, WeldlineError, load, save
from weldline.model.formats.assets import load_geometry


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def sound(stream):
    with wave.open(stream, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(200))


def archive(member):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as file:
            file.writestr(member, "text")

    return written(write)


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table topics (id)")
        return connection.serialize()


FILES = {
    "a WAV sound file": written(sound),
    "an SQLite database": database(),
    "a PX4 ULog": b"ULog\x01\x12\x35\x01" + bytes(8),
    "a JPEG picture": written(lambda file: Image.new("RGB", (2, 2)).save(file, "JPEG")),
    "a BMP picture": written(lambda file: Image.new("RGB", (2, 2)).save(file, "BMP")),
    "a NumPy array": written(lambda file: np.save(file, np.eye(4))),
    "an archive of NumPy arrays": written(lambda file: np.savez(file, np.eye(4))),
    "a workbook.*save the table as CSV": archive("[Content_Types].xml"),
    "a ZIP archive": archive("drone 1.csv"),
    "compressed with gzip": gzip.compress(b"t,x,y,z"),
}


@pytest.mark.parametrize("what", FILES)
def test_it_is_named_under_any_suffix_and_as_a_linked_mesh(file_of, what):
    for suffix in ("", ".bin", ".csv", ".txt", ".json", ".weld", ".glb", ".obj", ".stl", ".ply"):
        file = file_of(FILES[what], f"a{suffix}")
        with pytest.raises(WeldlineError, match=f": it is {what}"):
            load(file)
        with pytest.raises(WeldlineError, match=f": it is {what}"):
            load_geometry(Asset(str(file)))


def test_a_binary_colmap_model_says_which_part_to_open(file_of):
    with pytest.raises(WeldlineError, match=r"binary COLMAP model.*images.bin"):
        load(file_of(bytes([1, *[0] * 80]), "cameras.bin"))


def test_a_model_under_the_wrong_suffix_opens_unless_a_format_is_named(tmp_path):
    save(Scene((SceneObject("Cube"),)), file := tmp_path / "a.obj", "glb")
    assert "Cube" in load(file)
    with pytest.raises(WeldlineError, match="its format is glb, not csv"):
        load(file, "csv")
