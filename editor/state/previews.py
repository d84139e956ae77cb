"""Keeps a drag quick, however much work each of its steps would be."""

from collections.abc import Callable

from ...model import Scene
from ...model.evaluation.evaluator import Evaluator, evaluate
from .scheduling import is_slow_to_plan, recompiles


def drag_step(edit: Callable[[Scene], Scene], before: Scene) -> Scene:
    """Apply one step of a drag. In a slow scene, a set duration grows only at the release."""
    # How far the laps of a loop are turned into keys depends on the duration.
    loops = any(track.loop for obj in before for track in obj.tracks.values())
    if before.end is None or loops or not any(map(is_slow_to_plan, before)):
        return edit(before)
    edited = edit(endless := before.changed(end=None))
    return before if edited is endless else edited.changed(end=edited.end or before.end)


def quick_evaluator(before: Scene, edited: Scene) -> Evaluator | None:
    """How a step of a drag plays, or None if that cannot be known at once.

    A slow timing or aim stays as it was until the release, unless it is what is being edited.
    """
    slow = [obj.name for obj in edited if is_slow_to_plan(obj)] if edited is not before else []
    for name in slow:
        old, new = before.by_name.get(name), edited[name]
        if not old or (old.timing, old.limits, old.aim) != (new.timing, new.limits, new.aim):
            return None
    if recompiles(before, edited):
        return None
    previous = evaluate(before)
    return Evaluator(edited, previous, draft=slow) if slow else evaluate(edited, previous)
