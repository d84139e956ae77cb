from weldline.model import Scene, edits
from weldline.model.document.history import MOST_STEPS, History
from weldline.model.evaluation.evaluator import evaluate


def test_undo_and_redo_walk_the_steps_and_stop_at_the_ends():
    history = History(Scene(fps=1))
    history.commit("Two", Scene(fps=2))
    history.commit("Three", Scene(fps=3))
    seen = []
    for move in [history.undo] * 3 + [history.redo] * 3:
        move()
        seen.append((history.undo_label, history.scene.fps, history.redo_label))
    first, second, third = (None, 1, "Two"), ("Two", 2, "Three"), ("Three", 3, None)
    assert seen == [second, first, first, second, third, third]


def test_only_a_real_change_drops_what_could_be_redone(make):
    history = History(make.scene())
    history.commit("Rate", edits.set_frame_rate(history.scene, 24))
    history.undo()
    history.commit("Nothing", edits.move_welds(history.scene, "Cube", [0], (0, 0, 0)))
    assert (history.undo_label, history.redo_label) == (None, "Rate")
    history.commit("Move", edits.move_welds(history.scene, "Cube", [0], (1, 0, 0)))
    assert (history.undo_label, history.redo_label) == ("Move", None)


def test_the_oldest_steps_are_forgotten():
    history = History(Scene(fps=1))
    for fps in range(2, MOST_STEPS + 12):
        history.commit("Rate", Scene(fps=fps))
    while history.undo_label:
        history.undo()
    assert history.scene.fps == 11


def test_steps_share_what_did_not_change(make):
    scene = make.scene()
    moved = edits.move_welds(scene, "Cube", [0], (1, 0, 0))
    assert moved["Cube"].rotation is scene["Cube"].rotation
    assert moved["Cube"].position.times is scene["Cube"].position.times


def test_a_distant_step_stays_compiled_only_while_it_is_shown():
    first = Scene(fps=1)
    history, compiled = History(first), evaluate(first)
    for fps in range(2, 6):
        history.commit("Rate", Scene(fps=fps), shown=first)
    assert evaluate(first) is compiled
    history.commit("Rate", Scene(fps=9))
    assert evaluate(first) is not compiled
