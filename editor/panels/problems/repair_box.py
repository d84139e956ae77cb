"""The preview of a repair: how far it would move the motion, with Apply and Cancel."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ....model import Problem, Scene, Smoothness, edits
from ....model.analysis.acceleration import acceleration_lines
from ....model.analysis.difference import differences, worst_by_channel
from ....model.analysis.problem_search import count_repaired, repairable
from ....model.analysis.wording import difference_text
from ....model.edits.repair import RepairMethod
from ....model.edits.smoothing import Denoised, denoise
from ...state.scene_problems import problems_in
from ...state.scheduling import precompute
from ...state.workspace import Workspace
from ...widgets.form import Choice, button, lay_out_column, side_by_side
from ...widgets.job import run_job
from ...widgets.screen import Scroller
from ...widgets.text import label, sentence
from ...wording import UNMENDABLE, denoising_lines, total_keys

_GOALS = {
    "C2: acceleration": Smoothness.C2,
    "C1: velocity": Smoothness.C1,
    "G1: direction": Smoothness.G1,
}
_METHODS: dict[str, RepairMethod] = {"Least Change": "least-change", "Gentlest": "gentlest"}


def _repaired(
    scene: Scene, start: Denoised, goal: Smoothness, problems: list[Problem], method: RepairMethod
) -> tuple[Scene, list[str], int]:
    """The repaired scene, sentences on how it differs, and how many problems have gone."""
    repaired = precompute(edits.repair(start.scene, goal, start.to_repair(problems), method))
    names = {each.track.name for each in problems}
    count = count_repaired(*(repairable(each, goal, names) for each in (start.scene, repaired)))
    changes = worst_by_channel(differences(scene, repaired)).values()
    lines = denoising_lines(start) + [f"{sentence(difference_text(each))}." for each in changes]
    changed = names if start.scene is scene else None
    return repaired, lines + acceleration_lines(scene, repaired, changed), count


def _bent(scene: Scene, problems: list[Problem] | None) -> tuple[Scene, str, list[str]]:
    """The scene with its detours, a heading, and sentences on what changes and what cannot."""
    from ....model.clearance.repair import bend_clear  # It loads every reader of meshes.

    bent, remaining = bend_clear(scene, problems)
    total = sum(each.needed is not None for each in problems or problems_in(scene))
    lines = [
        f"Found no way to keep {x.track.name} clear of {x.other} at {x.time:.2f} s."
        for x in remaining
    ]
    changes = worst_by_channel(differences(scene, precompute(bent))).values()
    lines += [f"{sentence(difference_text(each))}." for each in changes]
    heading = f"Bend {max(total - len(remaining), 0):,} of {total:,} clear"
    return bent, heading, lines + acceleration_lines(scene, bent)


def _searched(
    scene: Scene, find: Callable[[Scene], list[Problem]], denoising: bool
) -> tuple[Denoised, list[Problem]]:
    """The scene that the repair starts from, and the problems in it."""
    start = denoise(scene, [each.name for each in scene if denoising and not each.locked])
    return start, find(start.scene)


class RepairBox(QWidget):
    """The controls that show while a repair is previewed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._problems: list[Problem] = []
        self._start = Denoised(Scene(), {}, [])
        self._heading = label(role="heading", wrap=True)
        self.outcome = label(role="quiet", wrap=True)
        scroller = Scroller()
        scroller.setWidget(self.outcome)
        self.outcome.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._goal = Choice("Repair to", list(_GOALS))
        self._goal.activated.connect(self._preview)
        self._method = Choice("Repair method", list(_METHODS))
        self._method.setToolTip("Stay nearest to the old motion, or accelerate least")
        self._method.activated.connect(self._preview)
        self._apply = button("Apply", "Keep the repair  (Enter)", workspace.accept_proposal)
        self._apply.setProperty("primary", True)
        cancel = button("Cancel", "Leave the motion as it was  (Esc)", workspace.drop_proposal)
        buttons = side_by_side(self._apply, cancel, stretched=(0, 1))
        rows = self._heading, self._goal, self._method, scroller, buttons
        lay_out_column(self, *rows, margins=(5, 4, 5, 0), spacing=5)
        workspace.proposal_changed.connect(self._show_while_proposed)
        self.hide()

    def propose(self, find: Callable[[Scene], list[Problem]], denoising: bool = False) -> None:
        """Find some problems in the background, and preview their repair.

        With `denoising`, recordings first become their estimates, and shake is removed.
        """
        scene = self._workspace.scene
        found = run_job(self, "Looking for jolts…", partial(_searched, scene, find, denoising))
        if found is None:
            return
        self._start, self._problems = found
        if self._problems or self._start.scene is not scene:
            self._preview()
        else:
            self._workspace.status_message.emit("There is no jolt to repair")

    def propose_detours(self, problems: list[Problem] | None) -> None:
        """Preview paths that are bent clear of these problems, or of all that are too close."""
        work = partial(_bent, self._workspace.scene, problems)
        if (result := run_job(self, "Bending clear…", work)) is None:
            return
        bent, heading, lines = result
        self._heading.setText(heading)
        self._goal.hide()
        self._method.hide()
        self.outcome.setText("\n".join(lines))
        self._apply.setEnabled(bent is not self._workspace.scene)
        self._workspace.propose("Bend clear", bent)

    def _preview(self) -> None:
        scene, goal = self._workspace.scene, _GOALS[self._goal.currentText()]
        method = _METHODS[self._method.currentText()]
        work = partial(_repaired, scene, self._start, goal, self._problems, method)
        result = run_job(self, "Repairing…", work)
        if result is None:
            return
        repaired, lines, count = result
        # Mending one problem can mend those that it causes too.
        total = max(total_keys(self._problems), count)
        failing = total_keys(each for each in self._problems if each.smoothness < goal)
        if failing > count:
            lines.append(f"{failing - count:,} from {UNMENDABLE} will stay.")
        self._heading.setText(f"Repair {count:,} of {total:,} to" if total else "Remove the noise")
        for choice in self._goal, self._method:
            choice.setVisible(bool(total))
        self.outcome.setText("\n".join(lines) or f"All are {goal.label} already.")
        self._apply.setEnabled(count > 0 or self._start.scene is not scene)
        self._workspace.propose("Repair", repaired)

    def _show_while_proposed(self) -> None:
        proposal = self._workspace.proposal
        self.setVisible(proposal is not None and proposal.label in ("Repair", "Bend clear"))
