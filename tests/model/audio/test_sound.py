"""The sound track: its file, its samples and its beats."""

import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Sound, Spline, WeldlineError, edits, load, save
from weldline.model.audio import decoding
from weldline.model.audio.beats import beat_times
from weldline.model.audio.decoding import RATE, Audio, load_audio

SCENE = Scene((SceneObject("Cube", Spline.through([0, 4], [(0, 0, 0), (1, 0, 0)], "rest")),))


def marked(file, start=0.0):
    return edits.mark_beats(edits.set_sound(SCENE, file, start)).marker_times


def test_a_sound_is_linked_relative_to_its_scene(write_sound, tmp_path):
    (folder := tmp_path / "old").mkdir()
    save(edits.set_sound(SCENE, write_sound(folder / "a.wav", [0.5], 1), 0.25), folder / "a.weld")
    moved = folder.rename(tmp_path / "new")
    assert load(moved / "a.weld").sound == Sound(str(moved / "a.wav"), 0.25)
    assert edits.add_scene(Scene(), load(moved / "a.weld")).sound.start == 0.25
    assert edits.end_with_sound(load(moved / "a.weld")).stop == pytest.approx(1.25, abs=1e-3)
    with pytest.raises(WeldlineError, match="links"):
        save(load(moved / "a.weld"), moved / "a.wav", "csv")


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), (b"", "not WAV"), (b"RIFF" * 99, "not WAV")]
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(WeldlineError, match=rf"a\.wav: .*{cause}"):
        edits.set_sound(SCENE, tmp_path / "a.wav")


def test_a_sound_past_the_limit_is_refused(write_sound, tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "LONGEST_SOUND", 1)
    with pytest.raises(WeldlineError, match="longer than the limit"):
        load_audio(str(write_sound(tmp_path / "a.wav", [], 2)))


def test_the_waveform_is_loud_only_at_the_hits(write_sound, tmp_path):
    peaks = load_audio(str(write_sound(tmp_path / "a.wav", [0.32], 1))).peaks(
        np.arange(-5, 16) / 10
    )
    assert np.flatnonzero(peaks > 0.1).tolist() == [8]


@pytest.mark.parametrize(
    "hits",
    [np.arange(0, 6, 0.5), np.arange(0.3, 6, 60 / 174), np.array([0.4, 1.0, 2.35, 2.8, 5.1])],
)
def test_lone_hits_are_the_beats(write_sound, tmp_path, hits):
    file = write_sound(tmp_path / "a.wav", hits, 6.2, noise=0.002)
    assert marked(file, 1.0) == pytest.approx(hits + 1, abs=0.003)


@pytest.mark.parametrize("tempo", [84, 100, 128, 150])
def test_the_beats_of_music_are_its_pulse(write_sound, tmp_path, tempo):
    beats = np.arange(0.5, 11.5, 60 / tempo)
    between = (beats[:-1, None] + np.arange(1, 4) * 15 / tempo).ravel()
    file = write_sound(tmp_path / "a.wav", beats, 12, ticks=between, noise=0.01)
    assert marked(file) == pytest.approx(beats, abs=0.01)


@pytest.mark.parametrize(
    ("tempo", "hats", "drift"),
    [(126, [2 / 3], 0), (104, [2 / 3], 0.04), (112, [0.5], 0.05), (170, [0.5], 0)],
)
def test_the_beats_of_a_band_are_not_its_louder_offbeats(tempo, hats, drift):
    """Pads change chord on every other beat, and a bass plays each, under louder cymbals."""
    rng, t = np.random.default_rng(tempo), np.arange(14 * RATE) / RATE
    beat = (t + drift * 2 * np.sin(t / 2)) * tempo / 60
    roots = 55 * 2 ** (rng.choice([0, 3, 5, 7, 10], 50).cumsum() % 12 / 12)
    root = roots[beat.astype(int) // 2]
    signal = sum(np.sin(2 * np.pi * root * each * t) for each in (4, 5, 6)) / 12
    signal += np.sin(2 * np.pi * root * t) * np.exp(-4 * (beat % 1)) / 3
    for place, loudness in [(0, 0.05), *((each, 0.08) for each in hats)]:
        signal += rng.normal(0, loudness, len(t)) * np.exp(-25 * ((beat - place) % 1))
    found = beat_times(Audio((np.column_stack([signal, signal]) * 30_000).astype(np.int16)))
    counts = np.interp(found, t, beat)
    assert np.abs(counts - counts.round()).max() < 0.05
    assert set(np.diff(counts.round())) in ({1}, {2}) and np.ptp(found) > 12


def test_silence_has_no_beats(write_sound, tmp_path):
    with pytest.raises(WeldlineError, match="no beats"):
        marked(write_sound(tmp_path / "a.wav", [], 2))


def test_cuts_rigs_and_beats_stay_in_step_when_the_scene_is_slowed(write_sound, tmp_path):
    cameras = (SceneObject(name, kind="camera") for name in "AB")
    scene = edits.follow(edits.add_objects(SCENE, *cameras), "A", "Cube", 0.5)
    scene = edits.set_sound(
        edits.set_shake(scene, "A"), write_sound(tmp_path / "a.wav", [1, 2], 3), 0.5
    )
    scene = edits.cut_on_markers(edits.mark_beats(scene))
    slower, times = edits.slide_scene(edits.stretch_scene(scene, 1.2), 1), np.linspace(0, 4.5, 20)
    assert [each.camera for each in slower.cuts] == ["A", "B", "A"]
    assert [each.time for each in slower.cuts] == pytest.approx([1, 2.8, 4], abs=0.003)
    assert edits.mark_beats(slower).marker_times == pytest.approx(slower.marker_times)
    assert np.hstack(slower.pose("A", 1 + 1.2 * times)) == pytest.approx(
        np.hstack(scene.pose("A", times))
    )
