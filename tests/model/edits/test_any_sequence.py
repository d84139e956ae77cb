"""Whatever a user does in whatever order, the scene stays sound and survives saving."""

import numpy as np
import pytest

from weldline.model import TrackId, WeldlineError, edits, find_problems
from weldline.model.curves.handles import handles_of
from weldline.model.formats import weld

REFUSALS = "already|only between|a step has no|cannot reach|at least two|has no .* keys"


def choices(scene, rng):
    """Every edit that suits the scene, with random arguments."""
    time, vector = round(rng.uniform(-0.5, 7), 1), rng.normal(size=3)
    which = TrackId("Cube", ("position", "rotation")[rng.integers(2)])
    yield edits.set_key, which, time
    yield edits.key_pose, "Cube", time
    yield edits.move_by, "Cube", time, vector
    yield edits.turn_by, "Cube", time, 3 * vector
    yield edits.turn_to, "Cube", time, rng.normal(size=4)
    yield edits.reset_pose, "Cube", time
    yield edits.stand_on_corner, "Cube", time
    yield edits.extend_path, "Cube", vector
    yield edits.set_pivot, "Cube", vector
    yield edits.set_duration, rng.uniform(1, 9)
    yield edits.set_frame_rate, 30000 / 1001
    if (track := scene["Cube"].track(which.channel)) is None:
        return
    key, keys = int(rng.integers(len(track))), rng.integers(len(track), size=2)
    yield edits.set_value, which, key, track.values[keys[0]]
    yield edits.set_times, which, [key], [time]
    yield edits.slide_keys, which, keys, vector[0]
    yield edits.delete_keys, which, keys
    for _ in range(3):
        yield edits.set_mode, which, keys, track.MODES[rng.integers(len(track.MODES))]
    yield edits.set_velocity, which, key, int(rng.integers(2)), vector
    yield edits.set_acceleration, which, key, (vector, None)[rng.integers(2)]
    yield edits.mark_intended, which, keys
    yield edits.close_loop, which
    yield edits.open_loop, which
    if len(track) < 2:
        return
    segment = int(rng.integers(len(track) - 1))
    if which.channel == "rotation":
        yield edits.set_turn, "Cube", segment, 4 * vector
        yield edits.add_turns, "Cube", segment, int(rng.integers(-2, 3))
        yield edits.flip_turn, "Cube", segment
        return
    yield edits.move_welds, "Cube", keys, vector
    yield edits.set_tcb, which, keys, rng.uniform(-1, 1, 3)
    for _ in range(2):
        yield edits.insert_weld, "Cube", time
        yield edits.set_degree, "Cube", segment, int(rng.integers(1, 9))
        if len(handles := handles_of(track, np.array([segment]))):
            yield edits.move_handle, "Cube", handles[rng.integers(len(handles))], vector


@pytest.mark.filterwarnings("error")
def test_random_edits(make, measure, rng):
    for _ in range(25):
        scene = make.scene(fewest=1)
        for _ in range(20):
            options = list(choices(scene, rng))
            edit, *arguments = options[rng.integers(len(options))]
            try:
                scene = edit(scene, *arguments)
            except WeldlineError as error:
                assert pytest.RaisesExc(match=REFUSALS).matches(error), error
            assert weld.decode(weld.encode(scene)) == scene, edit.__name__
        for track in scene["Cube"].tracks.values():
            measure.assert_promises_kept(track)
        for problem in find_problems(scene):
            assert problem.smoothness >= measure.promises(scene.track(problem.track))[problem.key]
