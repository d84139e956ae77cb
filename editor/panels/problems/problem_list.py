"""The list of every jolt in the scene, and the way to their repair."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractItemView

from ....model import Problem, Scene, edits
from ....model.analysis.problem import ProblemType
from ....model.analysis.problem_search import repairable
from ....render.theme import THEME
from ...state.keying import visit
from ...state.selection import Selection
from ...state.verdicts import split_problems
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import Disclosure, TextList, advice_label, button, lay_out_column, side_by_side
from ...widgets.marks import mark_icon
from ...widgets.text import plain_tip, sentence
from ...wording import span_text, total_keys
from ..panel import Panel
from .repair_box import RepairBox

MOST_ROWS = 500  # more would slow every edit, and the worst come first
_ALL_FOLDED = "No jolts, but for some that are tiny or inside a model."
_NOISY = ProblemType.RECORDING, ProblemType.SHAKE
_ALL_CLEAR = "No jolts. Any jump, dead stop, shake or spike of acceleration will be listed here."


class Problems(Panel):
    """The list of problems, with the buttons that repair them or mark them as intended."""

    visited = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.proposal_changed)
        self.problems: list[Problem] = []
        self._listed: Scene | None = None
        self.list = TextList("Problems")
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.itemSelectionChanged.connect(self._rows_picked)
        self.list.itemClicked.connect(self._rows_picked)
        self._advice_label, self._fold = advice_label(), Disclosure()
        self._fold.setToolTip("Problems that are too small to see, or in a model's own animation")
        self._fold.toggled.connect(self.mark_stale)
        self._picked_for: Selection | None = None
        self._picked_in: Scene | None = None

        self._repair = button(
            "Repair", "Preview a repair of the selected problems", self.repair_selected
        )
        self._mark_button = button(
            "Intended",
            "These jolts are meant: leave them, and stop listing them",
            self._mark_intended,
        )
        self._repair_all = button(
            "Smooth All", "Preview a repair of every problem", self.repair_all
        )
        self._repair_all.setProperty("primary", True)
        self._bend_all = button(
            "Bend Clear", "Preview the least change that keeps every path clear", self.bend_all
        )
        self._bend_all.setProperty("primary", True)
        self._for_selected = side_by_side(self._repair, self._mark_button, stretched=(0, 1))
        self.repair_box = RepairBox(workspace)
        controls = (
            self.list,
            self._advice_label,
            self._fold,
            self._for_selected,
            self._bend_all,
            self._repair_all,
            self.repair_box,
        )
        layout = lay_out_column(self, *controls, margins=(4, 0, 4, 6), spacing=3)
        layout.setStretchFactor(self.list, 100)
        layout.setStretchFactor(self._advice_label, 1)

    def refresh(self) -> None:
        """List the scene's problems, and offer the buttons that apply to them."""
        with QSignalBlocker(self.list):
            self._show_problems()
            self._show_selection()
        # The rows of an earlier scene must not be repaired in this one.
        self.setEnabled(self.workspace.previewing or self._listed is self.workspace.scene)
        idle = bool(self.problems) and self.workspace.proposal is None
        # A preview's figures need the room.
        self.list.setVisible(bool(self.problems) and self.repair_box.isHidden())
        advice = _advice(self.workspace.checked_scene, self.problems)
        self._advice_label.setVisible(not self.problems or (idle and bool(advice)))
        self._advice_label.setText(advice or (_ALL_CLEAR if self._fold.isHidden() else _ALL_FOLDED))
        only_raw = all(each.type == ProblemType.RECORDING for each in self.problems)
        self._for_selected.setVisible(idle and not only_raw)
        self._repair.setEnabled(any(x.mendable or x.needed is not None for x in self._chosen()))
        self._mark_button.setEnabled(any(each.cause for each in self._chosen()))
        self._bend_all.setVisible(idle and any(x.needed is not None for x in self.problems))
        self._repair_all.setVisible(idle and not all(each.other for each in self.problems))
        self._repair_all.setEnabled(
            any(each.mendable or each.type in _NOISY for each in self.problems)
        )

    def repair_all(self) -> None:
        """Preview the true motion of every recording, and a repair of every other problem."""
        self.repair_box.propose(_unlocked, denoising=True)

    def bend_all(self) -> None:
        """Preview paths that are bent clear of all that they come too close to."""
        self.repair_box.propose_detours(None)

    def repair_selected(self) -> None:
        """Preview a repair of the selected rows, or else of the selected keys."""
        selection, chosen = self.workspace.selection, self._chosen() if self.isVisible() else []

        if close := [each for each in chosen if each.needed is not None]:
            self.repair_box.propose_detours(close)
            return

        def find(scene: Scene) -> list[Problem]:
            if chosen or not len(selection.keys):
                return [each for each in chosen if each.type != ProblemType.SPIKE]
            which, keys = selection.track_id, selection.keys
            found = repairable(scene, names=[which.name])
            return [part for each in found if (part := each.among(which, keys))]

        self.repair_box.propose(find)

    def _show_problems(self) -> None:
        scene = self.workspace.checked_scene
        listed, folded = split_problems(self.workspace)
        self._fold.setVisible(bool(folded))
        self._fold.setText(f"{total_keys(folded):,} folded away")
        problems = (listed + folded * self._fold.isChecked())[:MOST_ROWS]
        if scene is self._listed and problems == self.problems:
            return
        self._listed, self.problems = scene, problems
        self.list.show_texts([_text(problem) for problem in self.problems])
        for row, problem in enumerate(self.problems):
            item = self.list.item(row)
            item.setToolTip(plain_tip(f"{item.text()}\n{sentence(span_text(problem))}".strip()))
            item.setIcon(_icon(problem))

    def _show_selection(self) -> None:
        """Rows follow the selected keys, unless they were picked here for those very keys."""
        selection = self.workspace.selection
        if selection is self._picked_for and self._listed is self._picked_in:
            return
        for row, problem in enumerate(self.problems):
            own = problem.track == (selection.name, selection.channel) and problem.count == 1
            self.list.item(row).setSelected(own and problem.key in selection.keys)

    def _chosen(self) -> list[Problem]:
        return [self.problems[self.list.row(item)] for item in self.list.selectedItems()]

    def _rows_picked(self) -> None:
        item = self.list.currentItem()
        if item is not None and item.isSelected():
            problem = self.problems[self.list.row(item)]
            visit(self.workspace, problem.track, problem.key, problem.time)
            self.visited.emit()
        self._picked_for, self._picked_in = self.workspace.selection, self._listed
        self.mark_stale()

    def _mark_intended(self) -> None:
        causes = [each.cause for each in self._chosen() if each.cause]

        def mark(scene: Scene) -> Scene:
            for which, keys in causes:
                scene = edits.mark_intended(scene, which, keys)
            return scene

        self.workspace.apply("Mark as intended", mark)


def _unlocked(scene: Scene) -> list[Problem]:
    """The problems of objects that may be edited, or all if there are none, to be refused."""
    found = repairable(scene)
    return [each for each in found if not scene[each.track.name].locked] or found


def _advice(scene: Scene, problems: list[Problem]) -> str:
    """What to do about the first of the problems that a repair would not really help."""
    if any(each.type == ProblemType.RECORDING for each in problems):
        return "Smooth All removes its noise, and leaves a few keys that you can edit."
    if any(each.type == ProblemType.SHAKE for each in problems):
        return "Smooth All removes shake. Motion > Calm removes slower wobble too."
    for each in (each for each in problems if not each.mendable):
        obj = scene[each.track.name]
        if obj.aim and obj.aim.follows_path and each.kind == "angular acceleration jump":
            return "An aim along a path is less smooth than the path. The mode min-jerk mends that."
        if each.type == ProblemType.SPIKE and obj.pace == "constant":
            return "At constant speed, round off tight bends, and ease in and out at rest welds."
        if each.type == ProblemType.SPIKE:
            return "A spike often comes of a key too soon after its neighbour. Give it more time."
    return ""


def _icon(problem: Problem) -> QIcon:
    if problem.other:
        viewed = problem.may_be_meant
        return icon("eye-off", THEME.former) if viewed else icon("arrow-collapse", THEME.error)
    if problem.type in _NOISY:
        return icon("waveform", THEME.acceleration)
    if problem.type == ProblemType.SPIKE:
        return icon("flash", THEME.acceleration)
    return icon("speedometer", THEME.error) if problem.limit else mark_icon(problem.smoothness)


def _text(problem: Problem) -> str:
    count = f"{problem.count:,} × " if problem.count > 1 else ""
    facts = problem.size_text, f"{problem.time:.2f} s", problem.track.name
    if problem.type == ProblemType.RECORDING:
        return f"Raw recording\n{problem.size_text} · {problem.track.name}"
    if problem.needed is not None:
        return f"Too close to {problem.other}\n{' · '.join(facts)}"
    return f"{sentence(count + problem.title)}\n{' · '.join(facts)}"
