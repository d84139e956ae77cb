from dataclasses import replace

import numpy as np
import pytest

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, WeldlineError, quaternion
from weldline.model.curves.bundle import bundle_up, member_of
from weldline.model.formats import WriteOptions, encode
from weldline.model.formats.gltf.key_fitting import Request, fit_keys
from weldline.model.formats.gltf.moments import end_to_end, places_among
from weldline.model.formats.gltf.players import players_of
from weldline.model.formats.gltf.unrolled_track import UnrolledTrack

MODES = (["auto"], ["auto", "step", "linear", "rest"], ["linear"], ["linear", "step"], ["natural"])


def random_tracks(rng, channel):
    """Enough of each mix of modes to be bundled. Some lie outside the clip, and some loop."""
    for modes in MODES:
        for number in range(8):
            count, loop = rng.integers(4, 8), modes == ["auto"] and number > 0
            times = rng.uniform(-2, 3) + rng.uniform(0.1, 0.6, count).cumsum()
            values = rng.normal(size=(count, 3))
            values[-1] = values[0]
            kind = QuaternionSpline if channel == "rotation" else Spline
            values = quaternion.from_turn(values) if channel == "rotation" else values
            yield kind.through(times, values, np.resize(modes, count).tolist(), loop)


@pytest.mark.parametrize("channel", ["position", "rotation"])
@pytest.mark.parametrize("players", ["on frames", "compact", "for Blender"])
def test_tracks_get_the_same_keys_together_as_alone(rng, channel, players):
    tracks, linear = list(random_tracks(rng, channel)), players == "for Blender"
    played = players_of(channel, linear, (30.0, 24.0) if players == "on frames" else ())

    def requests(tracks):
        for number, track in enumerate(tracks):
            unrolled = UnrolledTrack(track, 0.5, 3, -0.5, curve="LINEAR" if linear else None)
            yield Request(unrolled, 1e-3 * (1 + number % 3), played)

    alone = [fit_keys(each)[0] for each in requests(map(replace, tracks))]
    bundle_up(tracks)
    assert any(map(member_of, tracks)) and not all(map(member_of, tracks))
    for own, shared in zip(alone, fit_keys(*requests(tracks)), strict=True):
        assert shared.interpolation == own.interpolation
        # One rounding of a key moves the next round of respacing by some microseconds.
        np.testing.assert_allclose(shared.times, own.times, atol=1e-4)
        np.testing.assert_allclose(shared.rows, own.rows, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("side", ["left", "right"])
def test_many_moments_are_placed_as_numpy_does(rng, side):
    few = end_to_end([np.array([0.0, 3]), np.array([-1.0, 2, 9])])
    many = end_to_end([np.sort(rng.integers(-2, 11, 300)) * 1.0 for _ in range(3)])
    for moments in (many, many[::-1]):
        assert (places_among(few, moments, side) == few.searchsorted(moments, side)).all()


def test_an_error_names_its_own_track_among_many(tmp_path):
    calm = Spline.through([0, 1, 2], np.eye(3))
    wild = Spline.through([0, 1e-9, 2e-9], np.eye(3) * 1e30)
    scene = Scene([SceneObject(f"Cube {n}", wild if n == 4 else calm) for n in range(8)])
    with pytest.raises(WeldlineError, match="the position of 'Cube 4': it moves too fast"):
        encode(scene, tmp_path / "crowd.glb", WriteOptions())


def test_a_track_that_starts_a_rounding_after_a_frame_has_one_key_there():
    unrolled = UnrolledTrack(Spline.through([1e-15, 1, 2], np.eye(3)), 0, 2)
    (keys,) = fit_keys(Request(unrolled, 1e-3, players_of("position", False, (30.0,))))
    np.testing.assert_allclose(keys.times, np.arange(61) / 30, atol=1e-6)
