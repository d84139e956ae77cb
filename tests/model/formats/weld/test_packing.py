import json
from base64 import b64decode, b64encode

import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Spline, WeldlineError
from weldline.model.formats import weld
from weldline.model.formats.weld import packing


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
