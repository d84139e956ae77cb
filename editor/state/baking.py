"""Baking an object in the window, with a report of how far that moved the motion."""

from ...model import Scene, differences, edits
from ...model.analysis.wording import summary_text
from .workspace import Workspace


def bake(workspace: Workspace, name: str) -> None:
    """Bake as one undo step, and say in the status line what was baked and how closely."""
    report = ""

    def edit(scene: Scene) -> Scene:
        nonlocal report
        baked = edits.bake(scene, name)
        names = " and ".join(repr(each.name) for each in baked if each is not scene[each.name])
        change = summary_text(differences(scene, baked))
        report = f"Baked {names}. The motion " + (
            f"differs by {change}" if change else "is the same"
        )
        return baked

    if workspace.apply("Bake", edit):
        workspace.status_message.emit(report)
