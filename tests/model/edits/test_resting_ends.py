"""Paths and turns that are made by edits start and end at rest, and stop nowhere between."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Spline, TrackId, edits, find_problems

PATH = TrackId("A", "position")
EMPTY = Scene((SceneObject("A", kind="camera"),), end=20)


def moving(track):
    return (np.linalg.norm(track(track.times, 1), axis=1) > 1e-9).tolist()


@pytest.fixture
def drawn():
    scene = EMPTY
    for place in (2, 0, 1), (3, 0, 4), (6, 0, 5):
        scene = edits.extend_path(scene, "A", place)
    return scene


def test_keys_in_any_order_rest_at_the_two_ends_only(rng, yaw):
    scene = EMPTY
    for count, time in enumerate(rng.permutation(7) + 1.0, start=1):
        scene = edits.key_view(scene, "A", time, np.array([time, time**2, 0]), yaw([9 * time])[0])
        for track in scene["A"].tracks.values() if count > 1 else ():
            assert moving(track) == [False, *[True] * (count - 2), False]
        assert not find_problems(scene)


def test_deleting_or_pasting_an_end_hands_the_rest_on(drawn):
    assert moving(edits.delete_keys(drawn, PATH, [0]).track(PATH)) == [False, True, False]
    pasted = edits.paste_keys(drawn, "A", edits.copy_keys(drawn, "A", {"position": [1]}), 9)
    assert moving(pasted.track(PATH)) == [False, True, True, True, False]


def test_a_stop_on_the_way_stays(drawn):
    longer = edits.extend_path(edits.set_mode(drawn, PATH, [2], "rest"), "A", (7, 0, 9))
    assert moving(longer.track(PATH)) == [False, True, False, True, False]


def test_a_loop_runs_through_its_seam_until_it_is_opened(drawn):
    loop = edits.close_loop(replace(drawn, end=None), PATH)
    assert all(moving(loop.track(PATH)))
    assert moving(edits.open_loop(loop, PATH).track(PATH)) == [False, True, True, True, False]


def test_a_stroke_is_followed_from_rest_to_rest():
    along = np.linspace(0, 5, 200)
    scene = edits.draw_path(EMPTY, "A", np.column_stack([along, 0 * along, np.sin(along)]), 0.01)
    x, _, z = scene.pose("A", np.linspace(0, 20, 300))[0].T
    assert np.abs(z - np.sin(x)).max() < 0.02
    assert not find_problems(replace(scene, end=30))


def test_a_spline_made_in_a_script_keeps_its_moving_ends():
    assert all(moving(Spline.through(range(3), np.outer(range(3), (1, 0, 0)), "auto")))
