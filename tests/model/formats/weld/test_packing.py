import json
from base64 import b64decode, b64encode
from pathlib import Path

import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Spline, WeldlineError
from weldline.model.formats import weld
from weldline.model.formats.weld import long_text, packing, reading


@pytest.fixture(autouse=True)
def pack_short_tracks(monkeypatch):
    monkeypatch.setattr(packing, "MOST_UNPACKED", 2)


def marked_path():
    path = Spline.through(np.arange(6) / 3, np.arange(18).reshape(6, 3), ["step", "auto"] * 3)
    return Scene([SceneObject("A", path.updated([4], intended=True))])


def test_packed_scenes_load_back_exactly(make):
    saved = [(scene, weld.encode(scene)) for scene in (make.scene(fewest=1) for _ in range(20))]
    assert any(b'"packed"' in data for _, data in saved)
    assert all(weld.decode(data) == scene for scene, data in saved)


@pytest.mark.parametrize(
    ("lengths", "expected"),
    [((4, 6), ""), ((11,), "0"), ((3, 9, 4), "1"), ((4, 2, 4, 4), "023"), ((1,) * 12, "")],
)
def test_the_longest_tracks_are_packed_until_few_keys_are_text(monkeypatch, lengths, expected):
    monkeypatch.setattr(packing, "MOST_UNPACKED", 10)
    paths = (Spline.through(range(count), np.zeros((count, 3))) for count in lengths)
    scene = Scene([SceneObject(str(number), path) for number, path in enumerate(paths)])
    data = weld.encode(scene)
    records = json.loads(data)["objects"]
    assert "".join(x["name"] for x in records if "packed" in x["position"]) == expected
    assert weld.decode(data) == scene


def test_the_bytes_are_as_the_manual_says():
    data = weld.encode(scene := marked_path())
    track = json.loads(data)["objects"][0]["position"]
    times, values, modes = (b64decode(track["packed"][x]) for x in ("times", "values", "modes"))
    assert np.frombuffer(times, "<f8").tolist() == [n / 3 for n in range(6)]
    assert np.frombuffer(values, "<f8").tolist() == list(range(18))
    assert [track["packed"]["mode_names"][each] for each in modes] == ["step", "auto"] * 3
    assert [(key["time"], key["intended"]) for key in track["keys"]] == [(4 / 3, True)]
    assert weld.decode(data) == scene


@pytest.mark.parametrize(
    ("field", "damaged", "cause"),
    [
        ("times", bytes(47), "48 bytes of times, not 47"),
        ("times", bytes(48), "times must rise"),
        ("times", np.arange(6.0).tobytes(), "no packed key has its time"),
        ("values", np.full(18, np.nan).tobytes(), "must be finite"),
        ("modes", bytes([2] * 6), "mode 2, which has no name"),
        ("modes", b"", "0 packed keys"),
    ],
    ids=range(6),
)
def test_damage_is_refused_by_its_cause(field, damaged, cause):
    file = json.loads(weld.encode(marked_path()))
    file["objects"][0]["position"]["packed"][field] = b64encode(damaged).decode()
    with pytest.raises(WeldlineError, match=cause):
        weld.decode(json.dumps(file).encode())


def test_handles_are_packed_too(rng):
    path = Spline.hermite(np.arange(6.0), rng.normal(size=(6, 3)), rng.normal(size=(6, 3)))
    scene = Scene([SceneObject("A", path.updated([2], intended=True))])
    track = json.loads(data := weld.encode(scene))["objects"][0]["position"]
    assert b64decode(track["packed"]["velocities"]) == path.velocities.astype("<f8").tobytes()
    assert len(track["keys"]) == 1
    assert weld.decode(data) == scene


@pytest.fixture
def in_chunks(monkeypatch):
    """Has every track saved as text, and read a few lines at a time."""
    monkeypatch.setattr(packing, "MOST_UNPACKED", 1000)
    monkeypatch.setattr(long_text, "SHORTEST", 100)
    monkeypatch.setattr(long_text, "_CHUNK", 150)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_long_text_loads_back_exactly(in_chunks, make, ending):
    for scene in [marked_path(), *(make.scene(fewest=5) for _ in range(10))]:
        text = weld.encode(scene).replace(b"\n", ending)
        short, tracks = long_text.condensed(text)
        assert bool(tracks) == any(len(x) > 1 for obj in scene for x in obj.tracks.values())
        assert reading._scene_of(reading._decode(short, tracks), text, Path()) == scene


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"time": 1.0,', b'"time": 1.0, "time": 1.0,', '"time" is given twice'),
        (b'"time": 1.0,', b'"time": 1.0, "tim": 1,', "unknown field `tim`"),
        (b'"time": 1.0,', b'"time": 0.5,', "times must rise"),
        (b"[9.0, 10.0, 11.0]", b"[9.0, 10.0]", "key 3: value needs 3 numbers"),
        (b"[9.0, 10.0, 11.0]", b"[9.0, 10.0, 11.0", "line 14"),
        (b'"auto"}\n', b'"auto"},\n', "line 17"),
    ],
    ids=range(6),
)
def test_faults_in_long_text_are_refused_by_their_place(in_chunks, old, new, cause):
    text = weld.encode(marked_path())
    with pytest.raises(WeldlineError, match=cause):
        weld.decode(text.replace(old, new))
