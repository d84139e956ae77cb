"""A channel is one record: nothing else needs to know its name."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from weldline.model import Lens, SceneObject
from weldline.model.scene.channels import CHANNELS

ROOT = Path(__file__).parents[3]
# Beside the table and the fields, these draw a lens, set one up, or convert one for a format.
# Code that must serve any channel, and so takes them all from the table.
FOR_ANY_CHANNEL = (
    "model/analysis",
    "model/document",
    "model/fitting",
    "model/formats/weld",
    "editor/cli",
    "editor/state",
    "editor/panels/graph_editor",
    "editor/panels/plots",
    "editor/panels/tables",
    "editor/panels/timeline",
)
TRIALS = {
    "focus": ("camera", "/cameras/{}/extras/focus", (5.0,)),
    "glow": ("surface", "/materials/{}/emissiveFactor", (0.0, 0.0, 0.0)),
    "wobble": ("object", "/nodes/{}/extras/wobble", (0.0, 0.0)),
}
SCRIPT = """
import numpy as np
from trial.model import Scene, SceneObject, Spline, TrackId, edits, load, save
from trial.model.analysis.difference import differences
from trial.model.formats import WriteOptions, encode

t = np.linspace(0, 2, 200)
for channel, kind, width in (("focus", "camera", 1), ("glow", "cube", 3), ("wobble", "empty", 2)):
    def error(a, b):
        return np.abs(a.played("A").jet(channel, t, 0, "right")[0] - b["A"].track(channel)(t)).max()

    wave = 0.5 + 0.4 * np.sin(np.outer(t, np.arange(2, 2 + width)))
    blank = Scene((SceneObject("A", kind=kind), SceneObject("B", kind=kind)))
    blank = edits.set_channel(blank, TrackId("B", channel), 0, [0.25] * width)
    dense = blank.with_track(TrackId("A", channel), Spline.through(t, wave, "linear"))
    scene = edits.fit(dense)
    assert len(scene["A"].track(channel)) < 20 and 0 < error(dense, scene) <= 0.001
    (change,) = differences(dense, scene)
    assert change.channel == channel and error(dense, scene) <= change.largest * 1.01

    save(scene, "a.weld")
    assert load("a.weld") == scene
    save(scene, "a.glb")
    assert error(scene, load("a.glb")) <= 0.001
    assert getattr(load("a.glb")["B"].rest, channel) == (0.25,) * width
    assert f"The {channel} of 'A' is lost" in str(encode(scene, "a.csv", WriteOptions()).notes)

    timed = edits.set_timing(scene, "A", ease_in=0.5, reverse=True)
    assert error(timed, edits.bake(timed, "A")) <= 0.001 < error(timed, scene)
"""


def add_channel(model, name, owner, pointer, default):
    """Follow the recipe at the top of channels.py."""

    def insert(file, before, text):
        source = (model / "scene" / file).read_text()
        assert source.count(before) == 1
        (model / "scene" / file).write_text(source.replace(before, text + before))

    record = (
        f"{name!r}: ChannelTraits(title={name.title()!r}, default={default}, owner={owner!r},"
        f" components={tuple('UVW'[: len(default)])}, gltf_pointer={pointer!r}, tolerance=0.001),"
    )
    insert("channels.py", '    "field_of_view": ChannelTraits(', f"    {record}\n")
    insert("channels.py", '"field_of_view"]', f"{name!r}, ")
    rest = f"    {name}: Numbers = CHANNELS[{name!r}].default\n"
    insert("objects.py", "    field_of_view: Numbers", rest)
    insert("objects.py", "    field_of_view: Spline", f"    {name}: Spline | None = None\n")


def test_a_channel_added_in_two_files_is_saved_fitted_baked_and_exported(tmp_path):
    model = shutil.copytree(ROOT / "model", tmp_path / "trial" / "model")
    for name, traits in TRIALS.items():
        add_channel(model, name, *traits)
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)


def test_code_for_any_channel_does_not_name_the_field_of_view():
    assert all((ROOT / folder).is_dir() for folder in FOR_ANY_CHANNEL)
    sources = (path for folder in FOR_ANY_CHANNEL for path in (ROOT / folder).rglob("*.py"))
    assert {path for path in sources if "field_of_view" in path.read_text()} == set()


def test_a_channel_applies_to_the_objects_that_it_can_affect():
    def beyond_the_transform(**fields):
        return [each for each in list(CHANNELS)[3:] if SceneObject("A", **fields).has_channel(each)]

    assert beyond_the_transform(kind="cube") == ["colour"]
    assert beyond_the_transform(kind="camera") == ["field_of_view"]
    assert not beyond_the_transform(kind="camera", lens=Lens(projection="orthographic"))
    assert not beyond_the_transform(kind="empty")


def test_only_a_round_lens_sees_half_a_turn_or_more():
    def widest(projection):
        camera = SceneObject("A", kind="camera", lens=Lens(projection=projection))
        return np.degrees(camera.clamped("field_of_view", np.array([9.0]))).round().item()

    assert (widest("perspective"), widest("fisheye")) == (179, 360)
