import threading

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QLineEdit

from weldline.editor.panels.timeline.row_keys import row_holds
from weldline.editor.panels.timeline.rows import SUMMARY, Row
from weldline.editor.state import scene_problems
from weldline.model import Marker, Mode, Rest, Scene, SceneObject, Spline, Timing, edits
from weldline.model.scene.frames import timecode
from weldline.render.theme import THEME

HELD = Spline.through([0, 1, 2, 4], [(-3, 0, 0), (-3, 1, 0), (-3, 1, 0), (-3, 0, 2)])
LINE = Spline.through([1, 3], [(3, 0, 0), (3, 0, 2)])
SCENE = Scene(
    (
        SceneObject("A", HELD),
        SceneObject("B", LINE),
        SceneObject("C", rest=Rest((0, 3, 0))),
        SceneObject("D", LINE, parent="C", timing=Timing(start=2, duration=3)),
    ),
    markers=(Marker(3.51, "Hit"),),
)


@pytest.fixture
def sheet(user):
    user.load(SCENE)
    user.docks.timeline.setMinimumHeight(230)
    user.wait()
    return user.docks.timeline


def place(sheet, name, time=None):
    """A pixel on an object's row, or on the summary. With no time, it is on the row's name."""
    rows = sheet.rows
    top = rows.top_of([row.name for row in rows.rows].index(name)) if name else rows.summary_top
    return np.array([70 if time is None else sheet.axis.x_at(time), top + 9])


def spans(user):
    return [user.scene.played(name).span for name in "ABD"]


def test_rows_fold_and_sum_up_their_keys_and_holds(user, sheet):
    assert [row.channel or row.name for row in sheet.rows.rows] == [
        *("A", "position", "rotation", "B", "C")
    ]
    for name, time in (None, 3), ("A", 4), ("C", 5):
        assert user.shows(THEME.handle, place(sheet, name, time), 1, sheet)
    assert user.shows(THEME.faint, place(sheet, "A", 1.4) + (0, 3), 0, sheet)
    assert not user.shows(THEME.faint, place(sheet, "A", 2.6) + (0, 3), 0, sheet)
    assert not len(row_holds(user.workspace, SUMMARY))
    user.click((11, place(sheet, "C")[1]), on=sheet)
    assert sheet.rows.rows[-1] == Row("D", None, 1, folded=True)
    assert not user.shows(THEME.handle, place(sheet, "C", 5), 1, sheet)
    user.workspace.apply("Parent", lambda scene: edits.set_parent(scene, "A", "B"))
    assert Row("A", "position", 2) in sheet.rows.rows


@pytest.mark.parametrize("reverse", [False, True])
def test_a_pause_is_a_bar_where_the_object_stands_still(user, reverse):
    user.load(edits.set_timing(SCENE, "B", pauses=[(1.5, 1)], reverse=reverse))
    [(start, stop)] = row_holds(user.workspace, Row("B"))
    assert stop - start == pytest.approx(1)
    assert np.ptp(user.scene.pose("B", [start, stop])[0], axis=0) == pytest.approx(0, abs=1e-9)


def test_a_key_of_the_summary_moves_every_object_and_snaps_to_a_marker(user, sheet):
    user.drag(place(sheet, None, 1), place(sheet, None, 1.5), on=sheet)
    assert (user.scene["A"].position.times[1], user.scene["B"].position.times[0]) == (1.5, 1.5)
    user.drag(place(sheet, "B", 3), place(sheet, "B", 3.51) - (5, 0), on=sheet)
    assert user.scene["B"].position.times[1] == pytest.approx(3.51, abs=1e-12)
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.scene is SCENE


def test_selected_objects_slide_and_stretch_together(user, sheet):
    user.click(place(sheet, "B"), on=sheet)
    user.click(place(sheet, "C"), held="shift", on=sheet)
    user.drag(place(sheet, "B", 1), place(sheet, "B", -0.1), place(sheet, "B", 0.5), on=sheet)
    assert np.allclose(spans(user), [(0, 4), (0.5, 2.5), (1.5, 4.5)])
    user.drag(place(sheet, "C", 4.5) + (12, 0), place(sheet, "C", 2.5) + (12, 0), on=sheet)
    assert np.allclose(spans(user), [(0, 4), (0.5, 1.5), (1, 2.5)])
    assert user.scene.markers == SCENE.markers
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.scene is SCENE


def test_a_box_takes_keys_of_several_objects(user, sheet):
    user.drag(place(sheet, "A", 2.6), place(sheet, "B", 4.3), on=sheet)
    user.keys("Del")
    assert [len(user.scene[name].position) for name in "ABD"] == [3, 1, 2]


def test_the_whole_scene_slides_and_stretches(user, sheet):
    user.click(place(sheet, None), on=sheet)
    user.drag(place(sheet, None, 5) + (12, 0), place(sheet, None, 2.5) + (12, 0), on=sheet)
    assert user.scene == edits.stretch_scene(SCENE, 0.5)
    user.keys("Ctrl+Z")
    user.drag(place(sheet, "B", 1), place(sheet, "B", 2), on=sheet)
    assert user.scene == edits.slide_scene(SCENE, 1)
    user.keys("Ctrl+Z")
    user.pick("Motion", "Stretch the Whole Scene")
    user.until(lambda: isinstance(QApplication.focusWidget(), QLineEdit))
    user.write("120")
    QApplication.activeModalWidget().accept_button.click()
    assert user.scene == edits.stretch_scene(SCENE, 1.2)


def test_markers_are_added_named_moved_and_deleted(user, sheet):
    user.go_to(1.5)
    user.keys("M", "M")
    user.until(lambda: isinstance(QApplication.focusWidget(), QLineEdit))
    user.write("<b>Go")
    QApplication.activeModalWidget().accept_button.click()
    user.activate()
    y = next(top for lane, top in sheet.rows.lanes if lane.title == "Markers") + 9
    user.drag((sheet.axis.x_at(1.5), y), (sheet.axis.x_at(4.5), y), on=sheet)
    assert user.scene.markers == (Marker(3.51, "Hit"), Marker(4.5, "<b>Go"))
    user.keys("Ctrl+Right", "Alt+Shift+M")
    assert (user.clock.time, user.scene.markers) == (3.51, (Marker(4.5, "<b>Go"),))


def test_the_ruler_counts_frames_or_timecode(user, sheet):
    pictures = [user.pixels(sheet)[:20].tobytes()]
    for unit in ("Frames", "Timecode"):
        user.click((30, 10), on=sheet)
        user.pick(unit)
        user.activate()
        pictures.append(user.pixels(sheet)[:20].tobytes())
    assert len(set(pictures)) == 3
    assert timecode(3723.5, 24) == "01:02:03:12"
    assert timecode(1800 / 29.97, 29.97) == "00:01:00:00"
    assert timecode(-0.5, 30) == "-00:00:00:15"


def test_many_rows_scroll_and_the_active_one_comes_into_sight(user):
    user.load(Scene(tuple(SceneObject(f"N{n}", LINE) for n in range(60))))
    sheet = user.docks.timeline
    user.workspace.select_object("N40")
    assert sheet.rows.row_at(sheet.height() - 5).name == "N40"
    user.wheel((50, sheet.height() - 5), -5, on=sheet)
    assert sheet.rows.row_at(sheet.height() - 5).name > "N40"


def test_keys_of_several_objects_are_copied_cut_and_repeated_in_step(user, sheet):
    def times():
        return [user.scene.played(name).key_times("position").tolist() for name in "AB"]

    user.drag(place(sheet, "A", 1.5) - (0, 4), place(sheet, "B", 4.3), on=sheet)
    user.keys("Ctrl+C")
    assert user.status == "Copied 3 welds of 2 objects"
    user.go_to(5)
    user.keys("Ctrl+V")
    assert times() == [[0, 1, 2, 4, 5, 7], [1, 3, 6]]
    user.keys("Ctrl+D")
    assert times() == [[0, 1, 2, 4, 5, 7, 9, 11], [1, 3, 6, 10]]
    user.keys("Ctrl+X")
    assert times() == [[0, 1, 2, 4, 5, 7], [1, 3, 6]]
    user.workspace.select_objects(["C", "B"])
    user.go_to(7)
    user.keys("Ctrl+V")
    assert times()[1] == [1, 3, 6, 7, 9] and user.scene["C"].position.times.tolist() == [8]


def test_smooth_and_intended_take_the_keys_of_every_selected_object(user, sheet):
    user.click(place(sheet, None, 1), on=sheet)
    user.pick("Edit", "Mode", "Corner")
    user.pick("Edit", "Intended")
    assert user.scene["A"].position.intended[1] and user.scene["B"].position.intended[0]
    user.pick("Edit", "Mode", "Smooth")
    assert user.scene["A"].position.modes[1] == user.scene["B"].position.modes[0] == Mode.LEVEL


def test_lanes_take_their_height_from_the_viewport_and_not_from_the_plots(user):
    timeline, height = user.docks.timeline, user.docks.plots.height()
    cameras = (SceneObject(name, kind="camera") for name in "EF")
    user.load(edits.add_objects(SCENE, *cameras))
    user.wait()
    assert len(timeline.rows.lanes) == 2 and user.docks.plots.height() >= height
    assert timeline.rows.top_of(0) == timeline.rows.body_top
    assert timeline.rows.top_of(3) <= timeline.height()


def test_a_preview_shows_its_keys_and_they_cannot_be_taken(user, sheet):
    proposed = SCENE.with_settings("B", position=Spline.through([0.5, 2.5, 4.5], np.eye(3)))
    user.workspace.propose("Fit", proposed.with_object(SceneObject("New", LINE)))
    user.wait()
    for name, time in (None, 4.5), ("B", 2.5), ("New", 3):
        assert user.shows(THEME.handle, place(sheet, name, time), 1, sheet)
    assert not user.shows(THEME.handle, place(sheet, "B", 3), 1, sheet)
    user.drag(place(sheet, "B", 2.5), place(sheet, "New", 3.2), on=sheet)
    user.click(place(sheet, "New"), on=sheet)
    assert user.scene is SCENE and user.workspace.proposal and not user.workspace.selection.groups
    user.workspace.drop_proposal()
    assert user.shows(THEME.handle, place(sheet, "B", 3), 1, sheet)


@pytest.mark.parametrize("ending", ["release", "Esc"])
def test_a_crowds_keys_are_moved_and_checked_on_another_thread(user, monkeypatch, ending):
    user.load(crowd := Scene(tuple(SceneObject(f"Drone {n}", HELD) for n in range(120))))
    sheet, ready, threads = user.docks.timeline, threading.Event(), set()

    def held_up(work):
        def call(*given, **named):
            threads.add(threading.current_thread())
            return ready.wait(60) and work(*given, **named)

        return call

    monkeypatch.setattr(edits, "shift_groups", held_up(edits.shift_groups))
    monkeypatch.setattr(scene_problems, "find_problems", held_up(scene_problems.find_problems))
    user.press(place(sheet, None, 2), on=sheet)
    user.move(goal := place(sheet, None, 3), on=sheet)
    assert user.scene is crowd and user.shows(THEME.accent, goal + (7, 0), 1, sheet, 40)
    ready.set()
    user.until(lambda: user.workspace.previewing)
    user.move(goal := place(sheet, None, 3.5), on=sheet)
    if ending == "Esc":
        user.keys("Esc")
    user.release(goal, on=sheet)
    user.until(lambda: user.workspace.checked_scene is user.scene)
    assert {each.position.times[2] for each in user.scene} == {2 if ending == "Esc" else 3.5}
    assert threading.main_thread() not in threads
    user.until(lambda: not user.shows(THEME.accent, goal + (7, 0), 0, sheet, 40))
