"""Opening a file fetches nothing, and an export passes on only meshes and pictures."""

import json
import os
import socket
import sys
from contextlib import suppress

import pytest

from weldline.model import Asset, Scene, SceneObject, WeldlineError, load, save

SECRET = b"a private key, which is no mesh!" * 4
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
CLOUD = (
    "element vertex 1\nproperty float x\nproperty float y\nproperty float z\nend_header\n0 0 0\n"
)


def gltf(buffer, image):
    primitive = {"attributes": {"POSITION": 0}, "material": 0}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [primitive]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
            "textures": [{"source": 0}],
            "images": [{"uri": image}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": buffer}],
        }
    )


@pytest.fixture
def folder(tmp_path, monkeypatch):
    def connect(*_, **__):
        pytest.fail("the network was used")

    monkeypatch.setattr(socket.socket, "connect", connect)
    monkeypatch.setattr(socket, "getaddrinfo", connect)
    (inner := tmp_path / "inner").mkdir()
    for file in (tmp_path / "secret.bin", inner / "secret"):
        file.write_bytes(SECRET)
    (inner / "zeros.bin").write_bytes(bytes(36))
    if hasattr(os, "mkfifo"):
        os.mkfifo(inner / "pipe.bin")
    return inner


@pytest.mark.parametrize(
    "link",
    [
        "http://host.invalid/a.bin",
        "file://{}/secret.bin",
        "{}/secret.bin",
        "../secret.bin",
        "..%2Fsecret.bin",
        "..\\secret.bin",
        "secret",
        "pipe.bin",
    ],
)
def test_a_link_brings_no_other_file_into_an_export(folder, link):
    link = link.format(folder.parent)
    (folder / "a.mtl").write_text(f"newmtl a\nmap_Kd {link}\n")
    files = {
        "buffer.gltf": gltf(link, "a.png"),
        "image.gltf": gltf("zeros.bin", link),
        "library.obj": f"mtllib {link}\n{TRIANGLE}",
        "texture.obj": f"mtllib a.mtl\n{TRIANGLE}",
        "texture.ply": f"ply\nformat ascii 1.0\ncomment TextureFile {link}\n{CLOUD}",
    }
    scenes = [Scene((SceneObject("A", kind="mesh", asset=Asset(str(folder / link))),))]
    for name, text in files.items():
        (folder / name).write_text(text)
        with suppress(WeldlineError):
            scenes.append(load(folder / name))
    assert len(scenes) == len(files), "only the buffer stops its file"
    for scene in scenes:
        save(scene, folder / "out.glb", allow=folder.parent)
        assert SECRET[:12] not in (folder / "out.glb").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name must be Unicode")
def test_a_file_whose_name_is_not_unicode_opens(tmp_path):
    (table := tmp_path / os.fsdecode(b"caf\xe9.csv")).write_text("x,y,z\n0,0,0\n")
    save(load(table), tmp_path / "a.weld")
    table.with_suffix(".obj").write_text(TRIANGLE)
    with pytest.raises(WeldlineError, match=r"caf.* is not valid Unicode"):
        save(load(table.with_suffix(".obj")), tmp_path / "a.weld")
