"""The active object's problems, as the timeline, the plots and the viewport mark them."""

from ...model import Problem
from ...model.analysis.problem import ProblemType
from ...model.analysis.visibility import is_visible
from ...model.scene.channels import Channel
from ...model.scene.models import parts_of_models
from .scheduling import problems_in
from .workspace import Workspace


def marked_problems(workspace: Workspace, channel: Channel | None = None) -> list[Problem]:
    """Those of one channel or of all. There are none while a draft or a proposal is on show."""
    if workspace.shown_scene is not workspace.checked_scene:
        return []
    return [
        each
        for each in problems_in(workspace.checked_scene)
        if each.track.name == workspace.selection.name and channel in (None, each.track.channel)
    ]


def spike_spans(problems: list[Problem]) -> list[tuple[float, float]]:
    """When each spike starts and ends."""
    return [each.span for each in problems if each.type == ProblemType.SPIKE]


def split_problems(workspace: Workspace) -> tuple[list[Problem], list[Problem]]:
    """The scene's problems that the window lists, and those that it folds away.

    The latter are too small to see, or belong to a part of a model that is not selected.
    """
    scene = workspace.checked_scene
    listed, folded = list[Problem](), list[Problem]()
    if problems := problems_in(scene):
        inside = parts_of_models(scene).keys() - {workspace.selection.name}
        for each in problems:
            seen = each.track.name not in inside and is_visible(each, scene)
            (listed if seen else folded).append(each)
    return listed, folded
