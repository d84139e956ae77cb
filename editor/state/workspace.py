"""What every panel shares: the open document, the edit under way, the selection and the clock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ...model import Asset, Scene, SceneObject, WeldlineError, edits
from ...model.arrays import Array, Indices
from ...model.curves.track import Track
from ...model.document import Document
from ...model.document.history import Step
from ...model.edits.loop_unrolling import plays_a_repeat
from ...model.edits.objects import check_locks
from ...model.edits.several_keys import Groups
from ...model.edits.several_objects import edit_each
from ...model.evaluation.evaluator import Evaluator, evaluate
from ...model.evaluation.sampling import EvaluatedObject
from ...model.scene.channels import Channel
from ...model.scene.geometry import Geometry
from ..widgets.job import BackgroundJobs, await_job, finish_job, run_job
from .budget import DragBudget
from .clock import Clock
from .late_check import LateCheck
from .rotation_forms import RotationForms
from .scene_problems import problems_in
from .scheduling import (
    are_many,
    drag_release,
    drag_step,
    is_crowded,
    late_drag_step,
    precompute,
    quick_evaluator,
    summed_up,
)
from .selection import NO_KEYS, Selection, sorted_union
from .sound_player import SoundPlayer

Result = TypeVar("Result")
Edit = Callable[[Scene], Scene]
Flag = Literal["hidden", "locked"]
Geometries = dict[Asset, Geometry]


class Workspace(QObject):
    """The open document and what the window shows of it.

    Beside the document's scene it holds at most one preview, of an edit under way, and one
    proposal, such as a repair that waits to be accepted.
    """

    opened = Signal()
    scene_changed = Signal()  # also for each step of a preview
    document_changed = Signal()  # the history or the file has changed
    proposal_changed = Signal()  # a proposal has come, changed or gone
    selection_changed = Signal()
    hint_changed = Signal(str)  # what the mouse would do
    status_message = Signal(str)
    refused = Signal(str)
    notice = Signal(str, list)  # a title, and sentences that should stay on show
    repair_wanted = Signal()
    imported = Signal(list)  # the new objects' names

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._window, self._late = window, BackgroundJobs(self)  # slow steps of a drag
        self._late.finished.connect(self._show_late_step)
        self._late.failed.connect(self.refused)
        self._check, self.budget = LateCheck(self), DragBudget()
        self._check.finished.connect(self.scene_changed)
        self._check.failed.connect(self.undo)
        self._check.failed.connect(self.refused)
        # The document's scene, or a preview of an edit to it. Ask the evaluator how it plays, and
        # not the scene: during a drag it may be a draft, which spares the slow planning.
        self.scene, self.evaluator = document.scene, evaluate(document.scene)
        self._late_edit: Edit | None = None  # the newest step of a drag, if it is shown late
        self.proposal: Step | None = None
        self._selections = WeakKeyDictionary[Step, Selection]()
        self.ripple_edit = False  # keys that move in time take the later ones along
        self.clock = Clock(lambda: self.shown_evaluator, lambda: self.scene.play_range, self)
        self.sound_player = SoundPlayer(self.clock, lambda: self.scene.sound, self)
        self.sound_player.failed.connect(self.refused)
        self.sound_player.went_silent.connect(self.status_message)
        self.scene_changed.connect(self.sound_player.follow_scene)
        self.opened.connect(partial(self.sound_player.follow_scene, reread=True))
        self.open(document)

    def open(self, document: Document, geometries: Geometries | None = None) -> None:
        """Replace the document, and start afresh with the selection and the clock."""
        self.geometries = geometries or {}
        self._stop_previewing()
        self._check.cancel()
        self.drop_proposal()
        self.document, self.scene = document, document.scene
        self.evaluator = evaluate(self.scene)
        self.selection = Selection().carried(self.scene, self.scene)
        self.rotations = RotationForms(self.scene)
        self.clock.reset()
        for signal in (
            self.scene_changed,
            self.selection_changed,
            self.document_changed,
            self.opened,
        ):
            signal.emit()

    @property
    def active(self) -> SceneObject | None:
        """The selected object."""
        return None if self.selection.name is None else self.scene[self.selection.name]

    @property
    def played(self) -> EvaluatedObject | None:
        """The selected object as it plays."""
        return None if self.selection.name is None else self.evaluator[self.selection.name]

    @property
    def key_time(self) -> float:
        """Where the playhead is among the active object's keys."""
        return self.played.key_time(self.clock.time) if self.played else self.clock.time

    def track(self, channel: Channel) -> Track | None:
        """The active object's keys of a channel, if it has any."""
        return self.active.track(channel) if self.active else None

    def times_of(self, channel: Channel) -> Array:
        """When the keys of one of the active object's tracks play."""
        return self.played.key_times(channel) if self.played else np.empty(0)

    def add_geometries(self, geometries: Geometries) -> None:
        """Take in meshes and clouds that were read for the scene's objects."""
        self.geometries = {**self.geometries, **geometries}
        self.scene_changed.emit()

    def lacks_geometry(self, obj: SceneObject) -> bool:
        """Whether an object links a file that could not be read."""
        return obj.asset is not None and obj.asset not in self.geometries

    @property
    def previewing(self) -> bool:
        """Whether an edit is on show that is not yet an undo step."""
        return self.scene is not self.document.scene

    @property
    def shown_scene(self) -> Scene:
        """The scene that the viewport and the plots draw: the proposal, if there is one."""
        return self.proposal.scene if self.proposal else self.scene

    @property
    def shown_evaluator(self) -> Evaluator:
        """How `shown_scene` plays."""
        return evaluate(self.proposal.scene) if self.proposal else self.evaluator

    @property
    def checked_scene(self) -> Scene:
        """The scene whose problems are listed. That is the preview, if it is quick to check."""
        if self._check.running and self._check.last_checked is not None:
            return self._check.last_checked
        if not self.previewing or self.evaluator.is_draft or is_crowded(self.scene):
            return self.document.scene
        found = self.budget.attempt("problems", partial(problems_in, self.scene))
        return self.document.scene if found is None else self.scene

    def propose(self, label: str, scene: Scene) -> None:
        """Show a change beside the scene, until it is accepted or any other edit drops it."""
        self.proposal = Step(label, scene)
        self.budget.given_up.clear()
        if self.selection.has_missing_keys(scene):
            self.set_selection(self.selection)
        self.clock.follow_scene()
        self.proposal_changed.emit()

    def accept_proposal(self) -> None:
        """Make the proposal an undo step."""
        if step := self.proposal:
            self.drop_proposal()
            self.apply(step.label, lambda _: step.scene)

    def drop_proposal(self) -> None:
        """Withdraw the proposal, if there is one."""
        if self.proposal:
            self.proposal = None
            self.clock.follow_scene()
            self.proposal_changed.emit()

    @property
    def active_name(self) -> str:
        """The name of the active object, for code that runs only while there is one."""
        return self.selection.track_id.name

    def apply(self, label: str, edit: Edit, check_later: bool = False) -> bool:
        """Make an edit as one undo step, or say why it cannot be made.

        It is made on another thread, since a small edit may take long to check.
        """
        before = self.document.scene

        def work() -> Scene:
            check_locks(before, edited := edit(before))
            return before if edited == before else precompute(edited, problems=not check_later)

        self._stop_previewing()
        try:
            scene = run_job(self._window, f"{label}…", work)
        except WeldlineError as error:
            self.drop_preview()
            self.refused.emit(str(error))
            return False
        if check_later and scene is not None and scene is not before:
            self._check.start(scene, self.checked_scene)
        self._keep(label, scene or before)
        return scene is not None

    def work_out(self, work: Callable[[], Result], objects: int | None = None) -> Result:
        """The result of work on so many objects, or on all. For many, a job does it."""
        is_long = are_many(self.scene.objects if objects is None else objects)
        return await_job(work) if is_long else work()

    @property
    def edits_many(self) -> bool:
        """Whether so many objects are selected that each step of a drag is shown late."""
        selection, scene = self.selection, self.document.scene
        if selection.whole_scene or not are_many(scene.objects):
            return are_many(scene.objects)
        names, with_children = selection.names, bool(selection.whole and selection.companions)
        return are_many(names) or (with_children and are_many(scene.families(names)))

    def preview(self, edit: Edit) -> bool:
        """Show an edit of the document's scene, in place of any earlier preview."""
        if self.edits_many:
            self._late_edit = edit
            self._late.submit(partial(late_drag_step, edit, self.document.scene, self.selection))
            return True
        try:
            scene = drag_step(edit, self.document.scene)
        except WeldlineError as error:
            self.refused.emit(str(error))
            return False
        if evaluator := quick_evaluator(self.document.scene, scene, self.budget):
            self._stop_previewing()
            self._show(scene, evaluator)
        else:
            self._late_edit = edit
            self._late.submit(partial(precompute, scene))
        return True

    def commit(self, label: str) -> bool:
        """Make the newest preview an undo step."""
        later = are_many(self.document.scene.objects) or "problems" in self.budget.given_up
        edit = self._late_edit or partial(drag_release, self.scene)
        return self.apply(label, edit, check_later=later)

    def _keep(self, label: str, scene: Scene) -> None:
        notice = _lap_notice(self.document.scene, scene, self.selection.name, self.clock.time)
        self.document.history.commit(label, scene, self.work_out, self._check.last_checked)
        self.drop_preview()
        self.status_message.emit(notice)

    def drop_preview(self) -> None:
        """Drop any preview, and show the document as it is."""
        self._stop_previewing()
        evaluate(scene := self.document.scene, previous=self.evaluator)
        if not self._check.awaits(scene):
            self._check.cancel()
            if scene is not self.scene:
                finish_job(self._window, "Working…", partial(precompute, scene))
        self.budget.given_up.clear()
        if evaluate(scene := self.document.scene) is not self.evaluator:
            carried = partial(self.selection.carried, self.scene, scene)
            selection = self._summed_up(scene, carried, self.selection)
            if scene is self.document.scene:  # Or else a check has failed meanwhile, and undone it.
                self._show(scene, selection=selection)
        self._note_selection()
        self.clock.follow_scene()
        self.document_changed.emit()

    @contextmanager
    def editing(self, label: str) -> Iterator[None]:
        """Previews made inside become one undo step, unless the block is abandoned."""
        try:
            yield
            self.commit(label)
        finally:
            self.drop_preview()

    def toggle_flag(self, name: str, flag: Flag) -> None:
        """Hide or show an object, or lock or unlock it, with the others if it is selected."""
        names = self.selection.names if self.selection.has_object(name) else [name]
        was = getattr(self.scene[name], flag)
        edit, words = {
            "hidden": (edits.set_hidden, ("Hide", "Show")),
            "locked": (edits.set_locked, ("Lock", "Unlock")),
        }[flag]
        self.apply(
            words[was], lambda scene: edit_each(scene, names, lambda s, x: edit(s, x, not was))
        )

    def set_euler_order(self, order: str) -> None:
        """Choose the order of the Euler angles that every panel shows."""
        self.rotations.order = order
        self.document_changed.emit()

    def undo(self) -> None:
        """Go back one step."""
        self.go_to_step(self.document.history.place - 1)

    def redo(self) -> None:
        """Go forward one step."""
        self.go_to_step(self.document.history.place + 1)

    def go_to_step(self, place: int) -> None:
        """Go to a step of the history, and select what was selected there."""
        self.document.history.go_to(place, self.work_out)
        selection = self._selections.get(self.document.history.step)
        self.drop_preview()
        self.set_selection(selection or self.selection)

    def select(
        self, channel: Channel = "position", keys: ArrayLike = NO_KEYS, *, adding: bool = False
    ) -> None:
        """Select keys of the active object."""
        kept = self.selection.keys_of(channel) if adding else NO_KEYS
        chosen = sorted_union(kept, keys)
        self.set_selection(Selection(self.selection.name, channel, chosen))

    def select_group(self, group: dict[Channel, Indices], lead: Channel = "position") -> None:
        """Select keys of several tracks. Panels that show just one take `lead`, or the first."""
        self.set_selection(self.selection.with_groups({self.selection.name or "": group}, lead))

    def toggle_key(self, channel: Channel, key: int) -> None:
        """Add a key to the selection, or take it out."""
        self.select(channel, np.setxor1d(self.selection.keys_of(channel), [key]))

    def select_object(self, name: str | None) -> None:
        """Select an object as a whole, or nothing."""
        self.set_selection(Selection(name, whole=True))

    def select_objects(self, names: Sequence[str]) -> None:
        """Select several objects as wholes. The last is the active one."""
        active = names[-1] if names else None
        companions: Groups = {name: {} for name in names if name != active}
        self.set_selection(Selection(active, whole=True, companions=companions))

    def toggle_object(self, name: str) -> None:
        """Add an object to the selection as the active one, or take it out, unless it is alone."""
        others = [each for each in self.selection.names if each != name]
        self.select_objects(
            others if others and self.selection.has_object(name) else [*others, name]
        )

    def set_selection(self, selection: Selection) -> None:
        """Replace the selection. Its keys are dropped if any of them does not exist."""
        scene, shown = self.scene, self.shown_scene

        def checked() -> Selection:
            # The views show a proposal and edits change the scene, so the keys must be in both.
            lacks = selection.has_missing_keys
            is_whole = not (lacks(scene) or (shown is not scene and lacks(shown)))
            return selection if is_whole else Selection(selection.name, selection.channel)

        valid = self._summed_up(scene, checked, selection)
        if self.scene is not scene or self.shown_scene is not shown:  # by a job, meanwhile
            self.set_selection(valid.carried(scene, self.scene))
            return
        self.selection = valid
        self._note_selection()
        self.selection_changed.emit()

    def _summed_up(self, scene: Scene, make: Callable[[], Selection], like: Selection) -> Selection:
        """Make a selection. If one like it is large, a job does that, and sums up its keys."""
        takes_families = like.whole_scene or (like.whole and like.companions)
        if not are_many(scene.objects if takes_families else like.companions):
            return make()
        return await_job(lambda: summed_up(scene, make()))

    def _note_selection(self) -> None:
        if not self.previewing:
            self._selections[self.document.history.step] = self.selection

    def _stop_previewing(self) -> None:
        self._late.cancel()
        self._late_edit = None

    def _show_late_step(self, scene: Scene) -> None:
        if not self._late.running:
            self._late_edit = None  # The release need not make it again.
        self._show(scene)

    def _show(
        self, scene: Scene, evaluator: Evaluator | None = None, selection: Selection | None = None
    ) -> None:
        evaluator = evaluator or evaluate(scene)
        if evaluator is self.evaluator:
            return
        self.drop_proposal()
        before, self.evaluator = self.selection, evaluator
        self.selection, self.scene = selection or before.carried(self.scene, scene), scene
        self.scene_changed.emit()
        if self.selection is not before:
            self.selection_changed.emit()


def _lap_notice(before: Scene, after: Scene, name: str | None, time: float) -> str:
    """What to say about an edit that has set a key in a later lap of a loop."""
    if name is None or name not in before or name not in after:
        return ""
    old, new = before[name], after[name]
    keyed = [each for each, track in new.tracks.items() if track.key_at(time) is not None]
    changed = [each for each in keyed if new.track(each) is not old.track(each)]
    if not changed or not plays_a_repeat(before.played(name), time, *changed):
        return ""
    baked = ", and the timing is baked" if old.timing and not new.timing else ""
    return f"Only this lap has changed: the laps of the loop are now keys{baked}"
