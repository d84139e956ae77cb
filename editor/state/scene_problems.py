"""A scene's problems, found and sorted out once for all the panels."""

from typing import NamedTuple

from ...model import Problem, Scene, find_problems
from ...model.analysis.visibility import is_visible
from ...model.evaluation.evaluator import evaluate
from ...model.fitting.recordings import with_recordings_as_rows
from ...model.runtime.jobs import interruptible


class SortedProblems(NamedTuple):
    """What the panels ask about a scene's problems, of which a crowd has thousands."""

    by_object: dict[str | None, list[Problem]]
    seen: list[bool]  # for each problem, whether it is large enough to be seen
    close_calls: list[Problem]  # those with a closest pair


def problems_in(scene: Scene) -> list[Problem]:
    """Every problem of a scene, as the window lists them."""
    return evaluate(scene).cached(
        "problems", lambda: with_recordings_as_rows(scene, find_problems(scene))
    )


def sorted_problems(scene: Scene) -> SortedProblems:
    """Those problems, by what the panels ask of them."""

    def sort() -> SortedProblems:
        by_object, seen = dict[str | None, list[Problem]](), list[bool]()
        for each in interruptible(problems_in(scene)):
            by_object.setdefault(each.track.name, []).append(each)
            seen.append(is_visible(each, scene))
        pairs = [each for each in problems_in(scene) if each.closest is not None]
        return SortedProblems(by_object, seen, pairs)

    return evaluate(scene).cached("sorted problems", sort)
