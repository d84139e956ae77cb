"""What every panel shares: the open document, the edit under way, the selection and the clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Signal

from ..model import Asset, Scene, SceneObject, TrackId, WeldlineError, edits
from ..model.curves.keying import time_within
from ..model.document import Document
from ..model.edits.objects import check_locks
from ..model.history import Step
from ..model.scene.geometry import Geometry
from ..model.scene.objects import Channel
from .clock import Clock
from .rotation_forms import RotationForms
from .selection import NO_KEYS, Selection, key_noun

Edit = Callable[[Scene], Scene]
Flag = Literal["hidden", "locked"]
Geometries = dict[Asset, Geometry]


class Workspace(QObject):
    opened = Signal()
    scene_changed = Signal()  # also for each step of a preview
    settled = Signal()  # the history or the file has changed
    proposed = Signal()  # a proposal has come, changed or gone
    selection_changed = Signal()
    hinted = Signal(str)  # what the mouse would do
    told = Signal(str)
    refused = Signal(str)
    noted = Signal(str, list)  # a title, and sentences that should stay on show
    imported = Signal(list)  # the new objects' names

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.scene = document.scene
        self.proposal: Step | None = None
        self.clock = Clock(lambda: self.scene, self)
        self.open(document)

    def open(self, document: Document, geometries: Geometries | None = None) -> None:
        self.geometries = geometries or {}
        self.drop_proposal()
        self.document, self.scene = document, document.scene
        self.selection = Selection().carried(self.scene, self.scene)
        self.rotations = RotationForms(self.scene)
        self.clock.reset()
        for signal in (self.scene_changed, self.selection_changed, self.settled, self.opened):
            signal.emit()

    @property
    def active(self) -> SceneObject | None:
        return None if self.selection.name is None else self.scene[self.selection.name]

    def add_geometries(self, geometries: Geometries) -> None:
        self.geometries = {**self.geometries, **geometries}
        self.scene_changed.emit()

    def has_lost(self, holder: SceneObject) -> bool:
        return holder.asset is not None and holder.asset not in self.geometries

    @property
    def previewing(self) -> bool:
        return self.scene is not self.document.scene

    @property
    def shown(self) -> Scene:
        """What the viewport and the plots draw."""
        return self.proposal.scene if self.proposal else self.scene

    def propose(self, label: str, scene: Scene) -> None:
        """Show a change beside the scene, until it is accepted or any other edit drops it."""
        self.proposal = Step(label, scene)
        self.proposed.emit()

    def accept_proposal(self) -> None:
        if step := self.proposal:
            self.drop_proposal()
            self.apply(step.label, lambda _: step.scene)

    def drop_proposal(self) -> None:
        if self.proposal:
            self.proposal = None
            self.proposed.emit()

    def apply(self, label: str, edit: Edit) -> bool:
        """Make an edit as one undo step, or say why it cannot be made."""
        if done := self.preview(edit):
            self.commit(label)
        return done

    def preview(self, edit: Edit) -> bool:
        """Show an edit of the document's scene, in place of any earlier preview."""
        try:
            scene = edit(self.document.scene)
            check_locks(self.document.scene, scene)
        except WeldlineError as error:
            self.refused.emit(str(error))
            return False
        self._show(scene)
        return True

    def commit(self, label: str) -> None:
        self.document.history.commit(label, self.scene)
        self.settle()
        self.told.emit("")

    def settle(self) -> None:
        """Drop any preview, and show the document as it is."""
        self._show(self.document.scene)
        self.clock.follow_scene()
        self.settled.emit()

    @contextmanager
    def editing(self, label: str) -> Iterator[None]:
        """Previews made inside become one undo step, unless the block is abandoned."""
        try:
            yield
            self.commit(label)
        finally:
            self.settle()

    def switch(self, name: str, flag: Flag) -> None:
        was = getattr(self.scene[name], flag)
        edit, words = {
            "hidden": (edits.set_hidden, ("Hide", "Show")),
            "locked": (edits.set_locked, ("Lock", "Unlock")),
        }[flag]
        self.apply(words[was], lambda scene: edit(scene, name, not was))

    def set_euler_order(self, order: str) -> None:
        self.rotations.order = order
        self.settled.emit()

    def undo(self) -> None:
        self.document.history.undo()
        self.settle()

    def redo(self) -> None:
        self.document.history.redo()
        self.settle()

    def select(
        self, channel: Channel = "position", keys: ArrayLike = NO_KEYS, *, adding: bool = False
    ) -> None:
        """Select keys of the active object."""
        kept = self.selection.keys_of(channel) if adding else NO_KEYS
        chosen = np.union1d(kept, np.asarray(keys, np.intp))
        self._select(Selection(self.selection.name, channel, chosen))

    def toggle(self, channel: Channel, key: int) -> None:
        self.select(channel, np.setxor1d(self.selection.keys_of(channel), [key]))

    def add_key(self, which: TrackId, time: float) -> None:
        """Key a track as it is at a time, and select that key."""
        before = self.scene[which.name].track(which.channel)
        time = time_within(before, time) if before else time
        if not self.apply(
            f"Add {key_noun(which.channel)}", partial(edits.add_key, which=which, time=time)
        ):
            return
        self.select_at(which.channel, time)
        others = np.delete(self.scene.track(which).modes, self.selection.keys)
        if before and len(others) == len(before) and (others != before.modes).any():
            self.told.emit(
                "The motion is unchanged: the welds beside the new one now keep their handles"
            )

    def select_at(self, channel: Channel, time: float) -> None:
        track = self.active.track(channel) if self.active else None
        key = track.key_at(time) if track else None
        self.select(channel, NO_KEYS if key is None else [key])

    def select_object(self, name: str | None) -> None:
        self._select(Selection(name, whole=True))

    def visit(self, which: TrackId, key: int) -> None:
        """Select a key, and take the playhead to it."""
        self.clock.go_to(float(self.scene.track(which).times[key]))
        self.clock.keep_in_sight()
        self._select(Selection(*which, np.array([key])))

    def _select(self, selection: Selection) -> None:
        self.selection = selection
        self.selection_changed.emit()

    def _show(self, scene: Scene) -> None:
        if scene is self.scene:
            return
        self.drop_proposal()
        before = self.selection
        self.selection, self.scene = before.carried(self.scene, scene), scene
        self.scene_changed.emit()
        if self.selection is not before:
            self.selection_changed.emit()
