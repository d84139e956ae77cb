"""The active object's problems, as the timeline, the plots and the viewport mark them."""

from functools import partial

from ...model import Problem, Scene
from ...model.analysis.problem import ProblemType
from ...model.checking import clearance_problems
from ...model.evaluation.evaluator import evaluate
from ...model.scene.channels import Channel
from ...model.scene.models import parts_of_models
from .scene_problems import problems_in, sorted_problems
from .workspace import Workspace

Split = tuple[list[Problem], list[Problem]]


def marked_problems(workspace: Workspace, channel: Channel | None = None) -> list[Problem]:
    """Those of one channel or of all. There are none while a draft or a proposal is on show."""
    if workspace.shown_scene is not workspace.checked_scene:
        return []
    own = sorted_problems(workspace.checked_scene).by_object
    return [x for x in own.get(workspace.selection.name, []) if channel in (None, x.track.channel)]


def close_calls(workspace: Workspace) -> list[Problem]:
    """The problems with a closest pair, in what is on show.

    While that is a draft or a proposal, only the active object's are looked for, if that
    is quick.
    """
    scene, evaluator, name = (
        workspace.shown_scene,
        workspace.shown_evaluator,
        workspace.selection.name,
    )
    if scene is workspace.checked_scene:
        return sorted_problems(scene).close_calls
    names = [name] if name is not None and name in scene else []
    work = partial(clearance_problems, scene, names, evaluator=evaluator)
    search = partial(evaluator.cached, ("close calls", name), work)
    found = (workspace.budget.attempt("close calls", search) if names else None) or []
    return [each for each in found if each.closest is not None]


def spike_spans(problems: list[Problem]) -> list[tuple[float, float]]:
    """When each spike starts and ends."""
    return [each.span for each in problems if each.type == ProblemType.SPIKE]


def split_problems(workspace: Workspace) -> Split:
    """The scene's problems that the window lists, and those that it folds away.

    The latter are too small to see, or belong to a part of a model that is not selected.
    """
    scene, active = workspace.checked_scene, workspace.selection.name
    # Several panels ask at each step of a drag, and a crowded scene has thousands of problems.
    known = evaluate(scene).cached("split problems", dict[str | None, Split])
    if active not in known:
        known.clear()
        known[active] = _split(scene, active)
    return known[active]


def _split(scene: Scene, active: str | None) -> Split:
    listed, folded = list[Problem](), list[Problem]()
    if problems := problems_in(scene):
        inside = parts_of_models(scene).keys() - {active}
        for each, seen in zip(problems, sorted_problems(scene).seen, strict=True):
            (listed if seen and each.track.name not in inside else folded).append(each)
    return listed, folded
