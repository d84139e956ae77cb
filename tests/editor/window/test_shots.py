"""Cuts, rigs and sound in the window."""

import miniaudio
import numpy as np
import pytest
from PIL import Image

from weldline.editor.state.sound_player import LATENCY, Cue, Mixer
from weldline.model import (
    Aim,
    Cut,
    Follow,
    Marker,
    Rest,
    Scene,
    SceneObject,
    Sound,
    Spline,
    edits,
)
from weldline.model.audio.decoding import RATE, Audio

SCENE = Scene(
    (
        SceneObject("Car", Spline.through([0, 2], [(0, 0, 0), (2, 0, 0)], "rest")),
        SceneObject("Wide", kind="camera", rest=Rest((0, 2, 12)), aim=Aim("Car")),
        SceneObject("Close", kind="camera", rest=Rest((3, 1, 2)), aim=Aim("Car")),
    )
)


def test_cuts_are_made_and_dragged_and_the_view_follows_them(user):
    user.load(edits.add_markers(SCENE, Marker(1.51)))
    timeline = user.docks.timeline
    user.go_to(1.0)
    user.keys("X")
    assert user.scene.cuts == (Cut(1.0, "Close"),)
    assert user.canvas.display.camera == "Close"
    user.keys("0", "Left")
    assert user.canvas.view.through == "Wide"
    assert user.canvas.view.eye == pytest.approx((0, 2, 12))
    user.drag(user.in_lane("Cuts", 1.0), user.in_lane("Cuts", 1.505), on=timeline)
    assert user.scene.cuts == (Cut(1.51, "Close"),)
    user.double_click(user.in_lane("Cuts", 1.8), on=timeline)
    assert user.scene.cuts[1] == Cut(1.8, "Wide")
    user.click(user.in_lane("Cuts", 1.8), "right", on=timeline)
    user.pick("Delete the Cut")
    assert user.canvas.view.through == "Close"


def test_the_dialogs_export_and_render_the_cuts(user, tmp_path):
    user.load(edits.add_cut(SCENE, 1.0, "Close"))
    choices = {"Format": "CSV table", "Objects": "The camera cuts"}
    user.through_dialog("Export…", choices, {}, "Export…", tmp_path / "a.csv")
    rows = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1)
    assert rows[[29, 30], 1:4] == pytest.approx(np.array([(0, 2, 12), (3, 1, 2)]))
    fields = {"Width": "32", "Height": "18", "Frame rate": "1"}
    user.through_dialog("Render", {"Format": "PNG sequence"}, fields, "Render…", tmp_path / "a.png")
    wide, close = (np.asarray(Image.open(tmp_path / f"a_000{n}.png")) for n in (0, 1))
    assert 4 * (wide != wide[0, 0]).sum() < (close != wide[0, 0]).sum()


def test_the_inspector_sets_up_a_rig(user):
    user.load(SCENE)
    user.workspace.select_object("Close")
    user.open_tab(user.docks.inspector, "Rig")
    user.choose("Follows", "Car")
    user.enter("Delay", "0.25")
    user.enter("Offset Z", "4")
    user.push("Handheld shake")
    user.enter("Sway", "2")
    user.open_tab(user.docks.inspector, "Aim")
    user.enter("In frame across", "-30")
    user.enter("Lag", "0.1")
    camera = user.scene["Close"]
    assert camera.follow == Follow("Car", 0.25, (0, 0, 4))
    assert camera.shake.angle == pytest.approx(np.radians(2))
    assert camera.aim == Aim("Car", place=(-0.3, 0), lag=0.1)
    user.workspace.select_object("Car")
    user.wait()
    user.choose("Nose", "+Y")
    assert (user.scene["Car"].forward, user.scene["Car"].top) == ("+y", "+z")


def test_a_dropped_sound_is_drawn_slid_marked_and_heard(user, write_sound, tmp_path, monkeypatch):
    heard, block = [], Mixer.block
    monkeypatch.setattr(Mixer, "block", lambda *given: heard.append(block(*given)) or heard[-1])
    user.load(SCENE)
    user.drop(write_sound(tmp_path / "a.wav", [0.5, 1.0], 1.5))
    timeline = user.docks.timeline
    user.drag(user.in_lane("Sound", 0.5), user.in_lane("Sound", 1.0), held="shift", on=timeline)
    assert user.scene.sound.start == 0.5
    user.click(user.in_lane("Sound", 1.0), on=timeline)
    user.until(lambda: any(each.any() for each in heard))
    user.click(user.in_lane("Sound", 0), "right", on=timeline)
    user.pick("Mark the Beats")
    assert user.scene.marker_times == pytest.approx([1, 1.5], abs=0.003)
    heard.clear()
    user.keys("Space")
    user.until(lambda: any(each.any() for each in heard))


def test_with_no_sound_device_the_scene_still_plays(user, write_sound, tmp_path, monkeypatch):
    def no_device(**_):
        raise miniaudio.MiniaudioError("failed to init device")

    monkeypatch.setattr(miniaudio, "PlaybackDevice", no_device)
    user.load(edits.set_sound(SCENE, write_sound(tmp_path / "a.wav", [0.5], 1)))
    user.keys("Space")
    assert "no sound device" in user.status
    user.until(lambda: user.clock.time > 0.1)


@pytest.mark.parametrize("speed", [1, 0.5])
def test_the_sound_keeps_within_a_frame_of_the_playhead(speed):
    """The sound is a ramp that tells the time. The device runs fast, unevenly, and once stalls."""
    ramp = np.linspace(0, 30_000, 3 * RATE).astype(np.int16)
    audio, mixer, rng = Audio(np.column_stack([ramp, ramp])), Mixer(), np.random.default_rng(0)
    errors = []
    for step in range(1500):
        now = step * 0.00999 + 0.2 * (step > 700)
        mixer.cue = Cue(Sound("a"), audio, now * speed % 3, now, speed, (0, 3))
        heard = mixer.block(480, now + rng.uniform(-0.004, 0.004))[0, 0] / 10_000
        errors.append((heard - (now + LATENCY) * speed + 1.5) % 3 - 1.5)
    assert np.abs(errors[:700]).max() < 1 / 30
    assert np.abs(errors[710:]).max() < 1 / 60
