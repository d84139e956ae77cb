"""The active object's problems, as the timeline, the plots and the viewport mark them."""

import numpy as np
from numpy.typing import NDArray

from ...model import Problem, continuity
from ...model.analysis.problem import ProblemType
from ...model.curves.track import Track
from ...model.scene.channels import Channel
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


def key_classes(track: Track | None, problems: list[Problem]) -> NDArray[np.uint8]:
    """Each key's class, lowered where it has a problem that its track alone does not show."""
    classes = continuity(track).classes if track else np.empty(0, np.uint8)
    for each in problems:
        if each.key is not None and each.key < len(classes) and each.smoothness < classes[each.key]:
            classes = classes.copy()
            classes[each.key] = each.smoothness
    return classes


def spike_spans(problems: list[Problem]) -> list[tuple[float, float]]:
    """When each spike starts and ends."""
    return [each.span for each in problems if each.type == ProblemType.SPIKE]
