import numpy as np
import pytest

from weldline.model import (
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    Timing,
    TrackId,
    continuity,
    edits,
)
from weldline.model.edits import presets
from weldline.render.theme import THEME


@pytest.fixture
def problems(user):
    user.pick("Examples", "Ten-Point")
    return user.docks.problems


def click_row(user, problems, row, held=""):
    place = problems.list.visualItemRect(problems.list.item(row)).center()
    user.click(place, held=held, on=problems.list.viewport())


def rows(problems):
    return [problems.list.item(row).text() for row in range(problems.list.count())]


def test_the_worst_comes_first_with_its_size_and_time(problems):
    assert rows(problems) == [
        "Acceleration jump\n31.2 m/s² · 2.00 s · Cube",
        "Acceleration jump\n24.7 m/s² · 1.00 s · Cube",
    ]


def test_a_click_shows_the_weld_even_if_it_was_out_of_sight(user, problems):
    user.wheel((20, 20), 25)
    user.wheel(user.on_timeline(0.1), 10, on=user.docks.timeline)
    click_row(user, problems, 0)
    assert (user.selected, user.clock.time) == ([2], 2)
    assert user.shows(THEME.continuity[Smoothness.C1], user.weld(2))
    start, stop = user.docks.plots.plots[2].graph.box.viewRange()[0]
    assert start < 2 < stop


def test_a_repair_is_previewed_and_is_one_undo_step(user, problems):
    rough, plot = user.scene, user.docks.plots.plots[2]
    user.keys("Shift+S")
    assert user.scene is rough
    assert "104 mm" in problems.repair_box.outcome.text()
    assert user.shows(THEME.former)
    assert user.shows(THEME.former, widget=plot.graph, tolerance=40)
    assert not len(plot.signal.breaks)
    user.push("Apply")
    assert continuity(user.path).worst == Smoothness.C2
    assert not user.shows(THEME.former)
    user.keys("Ctrl+Z")
    assert user.scene is rough


def test_escape_or_another_edit_drops_the_preview(user, problems):
    user.keys("Shift+S", "Esc")
    assert not problems.repair_box.isVisible()
    user.keys("Shift+S")
    user.drag(user.weld(3), user.weld(3) + 20)
    user.keys("Return")
    assert len(rows(problems)) == 2


@pytest.mark.parametrize(("picked", "left"), [([1], [2]), ([0, 1], [])])
def test_only_the_selected_problems_are_repaired(user, problems, picked, left):
    for row in picked:
        click_row(user, problems, row, held="ctrl")
    user.push("Repair")
    user.keys("Return")
    assert [each.key for each in problems.problems] == left


def test_a_corner_can_be_repaired_to_g1_or_marked_as_intended(user):
    points = [(0, 0, 0), (4, 0, 0), (5, 1, 0), (9, 0, 3)]
    user.load(Scene((SceneObject("Cube", Spline.through(range(4), points, "corner")),)))
    problems = user.docks.problems
    user.click(user.weld(1))
    user.push("Intended")
    assert [each.key for each in problems.problems] == [2]
    user.keys("Shift+S")
    user.choose("Repair to", "G1: direction")
    user.push("Apply")
    assert continuity(user.path).classes[1:3].tolist() == [Smoothness.C0, Smoothness.G1]


def test_a_recording_is_one_row_and_part_of_it_can_be_repaired(user):
    times = np.arange(3000) / 30
    points = np.column_stack([np.cos(times), np.sin(times), times / 20])
    user.load(Scene((SceneObject("Cube", Spline.through(times, points, "linear")),)))
    assert [text.split("\n")[0] for text in rows(user.docks.problems)] == ["Raw recording"]
    user.click(user.on_timeline(10.5, 0), on=user.docks.timeline)
    user.keys("S", "Return")
    assert len(user.docks.problems.problems[0].keys) == 2997


@pytest.mark.parametrize("timing", [None, Timing("constant")])
def test_a_dead_stop_is_marked_and_the_button_eases_it(user, timing):
    dash = Spline.through([0, 1], [(0, 0, 0), (5, 0, 0)], "linear")
    user.load(Scene((SceneObject("Cube", dash, timing=timing),), end=3))
    problems, summary = user.docks.problems, user.window.status.summary
    assert rows(problems) == ["Dead stop\n5 m/s · 1.00 s · Cube"]
    assert summary.text().startswith("path C0  ·  1 problem")
    assert user.shows(THEME.continuity[Smoothness.C0], widget=user.docks.timeline)
    click_row(user, problems, 0)
    user.push("Repair")
    user.push("Apply")
    assert not rows(problems) and summary.text().startswith("path C2  ·  5 m")


def test_a_spike_shows_everywhere_until_it_is_marked_as_intended(user):
    orbit = presets.orbit(Scene((SceneObject("Cube"),)), "Cube", (0, 0, 0), 3, 5)
    user.load(edits.set_key(orbit, TrackId("Cube", "position"), 1.5, (0, 3, -3)))
    problems, summary = user.docks.problems, user.window.status.summary
    assert rows(problems) == ["Spike\n280 m/s² · 1.30 s · Cube"]
    assert summary.text().startswith("1 spike") and "C2" not in summary.text()
    assert [bool(plot.graph.marks.spikes) for plot in user.docks.plots.plots] == [True, False] * 2
    band = user.on_timeline(1.375, 0) - (0, 6)
    marked = user.pixels(user.docks.timeline)[int(band[1]), int(band[0])].tolist()
    click_row(user, problems, 0)
    user.push("Intended")
    user.go_to(4)
    assert not rows(problems) and summary.text().startswith("path C2")
    assert user.pixels(user.docks.timeline)[int(band[1]), int(band[0])].tolist() != marked


def test_the_plots_show_the_origin_as_it_swings_round_a_pivot(user):
    still = Scene((SceneObject("Cube"),))
    user.load(presets.turntable(still, "Cube", 1, middle=(2, 0, 0)))
    assert user.docks.plots.plots[0].signal.sizes == pytest.approx(4 * np.pi)


def test_the_table_and_the_inspector_give_a_dead_stop_its_class_and_can_excuse_it(user):
    dash = Spline.through([0, 1], [(0, 0, 0), (5, 0, 0)], "linear")
    user.load(Scene((SceneObject("Cube", dash),), end=3))
    click_row(user, user.docks.problems, 0)
    assert user.docks.tables.welds.model.rows.smoothness(1) == Smoothness.C0
    user.open_page("Weld")
    for listed in (0, 1):
        user.push("Intended, so not a problem")
        assert len(user.docks.problems.problems) == listed


def test_a_repair_can_be_the_gentlest(user, problems):
    rough = user.scene
    user.keys("Shift+S")
    least = problems.repair_box.outcome.text()
    user.choose("Repair method", "Gentlest")
    assert "Acceleration: peak" in least != problems.repair_box.outcome.text()
    user.push("Apply")
    assert user.scene == edits.repair(rough, method="gentlest")


def test_a_weld_that_stops_dead_is_not_shown_as_smooth(user):
    dash = Spline.through([0, 1, 2], [(0, 0, 0), (2, 0, 1), (4, 0, 0)])
    user.load(Scene((SceneObject("Cube", dash),), end=4))
    user.move(user.weld(2))
    assert "C0, dead stop" in user.status
    assert not user.shows(THEME.continuity[Smoothness.C2], user.weld(2))
