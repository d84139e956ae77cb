"""Cuts, rigs and sound in the window."""

from itertools import count
from types import SimpleNamespace

import miniaudio
import numpy as np
import pytest
from PIL import Image

from weldline.editor.state.sound_clock import SoundClock
from weldline.editor.state.sound_player import Cue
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
    heard, block = [], Cue.samples
    monkeypatch.setattr(Cue, "samples", lambda *given: heard.append(block(*given)) or heard[-1])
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


def test_the_picture_waits_for_a_device_and_starts_with_its_first_sample(
    user, write_sound, tmp_path, monkeypatch
):
    streams, now = [], [0.0]
    device = SimpleNamespace(start=streams.append, close=lambda: None)
    monkeypatch.setattr(miniaudio, "PlaybackDevice", lambda **_: device)
    user.load(edits.set_sound(SCENE, write_sound(tmp_path / "a.wav", [0.0], 2)))
    player = user.workspace.sound_player
    player._sound_clock._wall = lambda: now[0]
    # Frames count as 16 ms, however slow this machine is.
    monkeypatch.setattr("weldline.editor.state.sound_player.perf_counter", count(0, 0.016).__next__)
    user.pick("Motion", "Sound", "Delay", "200 ms")
    user.keys("Space")
    now[0] += 0.5
    user.idle(50)
    assert user.clock.time == 0
    assert streams[0].send(RATE // 2) == player.audio.samples[: RATE // 2].tobytes()
    now[0] += 0.9  # The device has run dry after half a second.
    user.until(lambda: user.clock.time > 0)
    assert user.clock.time == pytest.approx(0.5 - 0.2 + 0.016, abs=0.002)


@pytest.mark.parametrize(("period", "periods"), [(0.04, 2), (0.01, 3), (0.02, 12)])
@pytest.mark.parametrize("speed", [0.999, 1.001])
def test_the_sounds_clock_tells_what_a_device_is_playing(period, periods, speed):
    """The device has a queue and a rate of its own. It starts late, asks late, and once stalls."""
    rng, step, now = np.random.default_rng(0), 0.002, 0.0
    clock, played, handed, errors = SoundClock(lambda: now), 0.0, 0.0, []
    start = clock.hand_over(0)
    for now in np.arange(0, 30, step).tolist():
        played = min(played + step * speed, handed)
        awake = now > 0.3 and not 20 < now < 20.6 and rng.random() < 0.4
        while awake and handed - played <= period * (periods - 1):
            assert clock.hand_over(period) == pytest.approx(start + handed)
            handed += period
        errors.append(clock.heard() - start - played)
    assert np.abs(errors).max() < 0.012


def test_the_sounds_clock_goes_on_without_a_device_that_has_died():
    now = 0.0
    clock = SoundClock(lambda: now)
    start, now = clock.hand_over(0.04), 5.0
    assert clock.heard() - start == pytest.approx(4)
    clock.let_go()
    now = 6.0
    assert clock.heard() - start == pytest.approx(5)


@pytest.mark.parametrize(("rate", "speed"), [(1, 1), (0.5, 1), (2, 0.5), (-1, 1)])
def test_a_cue_plays_on_round_a_lap_at_any_rate(rate, speed):
    ramp = np.arange(RATE * 3) // 5
    audio = Audio(np.column_stack([ramp, ramp]).astype(np.int16))
    cue = Cue(Sound("a", 0.25, speed), audio, 1.5, 100.0, rate, (1.0, 2.0))
    heard = np.vstack([cue.samples(99.3 + block / 48, 1000) for block in range(96)])[:, 0]
    times = 1 + (0.5 + (np.arange(96_000) / RATE - 0.7) * rate) % 1
    assert np.percentile(np.abs(heard - (times - 0.25) * speed * RATE / 5), 99.99) <= 1
