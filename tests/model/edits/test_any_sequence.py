"""Whatever a user does in whatever order, the scene stays sound and survives saving."""

import os
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from weldline.model import Aim, TrackId, WeldlineError, edits, find_problems
from weldline.model.curves.handles import handles_of
from weldline.model.document.history import History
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
            track = scene.track(problem.track)
            if track.loop or 0 < problem.key < len(track) - 1:
                assert problem.smoothness >= measure.promises(track)[problem.key]


def scene_choices(scene, rng):
    """Edits of objects and their layers, with awkward arguments among the sound ones."""
    name, other = rng.choice([each.name for each in scene], 2).tolist()
    time, vector = round(rng.uniform(-0.5, 7), 1), rng.choice([0, 0, -1, 0.5, 2], 3)
    yield edits.duplicate, name
    yield edits.rename, name, rng.choice([other, "", "<b>"]).item()
    yield edits.set_parent, name, (other, None)[rng.integers(2)], time
    yield edits.set_aim, name, (Aim(), Aim(other), Aim(point=vector), None)[rng.integers(4)], time
    yield edits.scale_by, name, time, vector
    yield edits.move_by, name, time, vector
    yield edits.turn_by, name, time, vector
    yield edits.mirror, name, int(rng.integers(3))
    yield edits.add_pause, name, time, 0.5
    yield edits.scale_time, name, vector[0]
    yield partial(edits.set_limits, speed=vector[0]), name
    yield partial(edits.set_timing, pace=rng.choice(["keys", "constant", "limits"]).item()), name
    yield partial(edits.set_timing, reverse=True, ease_in=abs(vector[1])), name
    yield edits.paste_objects, edits.copy_object(scene, name)
    yield (edits.repair,)
    if len(scene.objects) > 1:
        yield edits.delete_object, name
    for channel, track in scene[name].tracks.items():
        which, keys = TrackId(name, channel), np.unique(rng.integers(len(track), size=2))
        yield edits.delete_keys, which, np.arange(len(track))
        yield edits.set_times, which, keys[:1], track.times[keys[-1:]]
        yield edits.shift_group, name, {channel: keys}, time - 3
        yield edits.scale_group, name, {channel: keys}, time, abs(vector[0])
        yield edits.duplicate_keys, which.name, {which.channel: keys}


@pytest.mark.filterwarnings("error")
def test_random_edits_of_whole_scenes_undo_to_the_start(make, rng):
    for _ in range(int(os.environ.get("EDIT_SEQUENCES", 12))):
        history = History(make.scene(fewest=1))
        saved = [weld.encode(history.scene)]
        for _ in range(15):
            options = list(scene_choices(history.scene, rng))
            edit, *arguments = options[rng.integers(len(options))]
            with suppress(WeldlineError):
                result = edit(history.scene, *arguments)  # Some say what they added, too.
                history.commit("Edit", result[0] if isinstance(result, tuple) else result)
            scene = history.scene
            saved[history.place :] = [weld.encode(scene)]
            assert weld.decode(saved[-1]) == scene, edit
            for each in scene:
                motion = scene.motion(each.name, np.linspace(scene.start, scene.stop, 9))
                assert np.isfinite(np.hstack([*motion.linear, *motion.angular])).all(), edit
        assert history.place > 3, "nearly every edit was refused"
        for before in saved[-2::-1]:
            history.undo()
            assert weld.encode(history.scene) == before
