"""Each example shows what its lesson says."""

import numpy as np
import pytest

from weldline.editor.examples import EXAMPLES, example
from weldline.editor.style import RESOURCES
from weldline.model import continuity, edits, find_problems

ROUGH = {
    "ten-point-spline": {"Cube"},
    "continuity-classes": {"C0: a corner", "G1: a jump in speed", "C1: a jump in acceleration"},
    "slerp-and-smooth": {"Slerp"},
    "shaky-handheld": {"Camera"},
}


def test_every_file_is_in_the_menu():
    assert {each.stem for each in (RESOURCES / "examples").glob("*.weld")} == set(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_moves_and_jolts_only_where_it_means_to(name):
    scene = example(name).scene
    assert scene.lead.animated
    assert {each.track.name for each in find_problems(scene)} == ROUGH.get(name, set())


def test_the_classes_are_those_in_the_names():
    for each in example("continuity-classes").scene:
        assert each.name.startswith(continuity(each.position)[1].label)


def test_the_loop_turns_three_times():
    times = np.linspace(0, 6, 601)
    rates = np.linalg.norm(example("multi-turn-loop").scene.lead.rotation(times, 1), axis=1)
    assert np.trapezoid(rates, times) / (2 * np.pi) == pytest.approx(3.2, abs=0.2)


def test_the_chase_is_cut_on_the_beats_of_its_sound():
    scene = example("chase").scene
    assert edits.mark_beats(scene.changed(markers=())).markers == scene.markers
    assert [each.time for each in scene.cuts] == pytest.approx([0, 2, 4, 6], abs=0.01)
    assert scene.pose("Follower", 0.2)[0] == pytest.approx(scene.pose("Leader", 7.7)[0])


def test_the_lesson_is_shown(user):
    user.pick("Examples", "Camera Move")
    assert user.window.notes.isVisible() and "Press 0" in user.window.notes.text.text()
