"""What the inspector's pages share: a heading, a form, and the rows that every key has."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from ....model import Mode, Scene, Smoothness, TrackId, continuity, edits
from ....model.arrays import Array, Indices
from ....model.curves.track import Track
from ....model.scene.objects import Channel
from ...state.selection import NO_KEYS
from ...state.verdicts import key_classes, marked_problems
from ...state.workspace import Workspace
from ...widgets.form import Form, check_box, mode_choice, side_by_side
from ...widgets.marks import mark_icon
from ...widgets.text import label
from ...widgets.units import DEGREES, Unit, rate_of
from ..number_row import Numbers
from ..panel import Panel


class Page(Panel):
    def __init__(self, workspace: Workspace, *also_on: SignalInstance) -> None:
        super().__init__(workspace, *also_on)
        self.heading, self._mark, self._verdict = label(role="heading"), label(), label()
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading.setFixedHeight(20)
        self._advice, self._body = label(role="quiet", wrap=True), QWidget()
        self._top = side_by_side(self.heading, self._mark, self._verdict)
        self.form = Form(self._body)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(11, 4, 10, 6)
        layout.setSpacing(4)
        for widget in (self._top, self._body, self._advice):
            layout.addWidget(widget)
        layout.addStretch()

    @property
    def name(self) -> str:
        return self.workspace.selection.track_id.name

    @property
    def time(self) -> float:
        return self.workspace.clock.time

    @property
    def key_time(self) -> float:
        return self.workspace.key_time

    def numbers(
        self,
        title: str,
        edit: Callable[[Scene, Array], Scene],
        unit: Unit,
        parts: Sequence[str] = "XYZ",
    ) -> Numbers:
        return Numbers(self.workspace, title, edit, unit, parts or ("",))

    def advise(self, text: str) -> None:
        """Show what to do next in place of the form, or the form again if there is no text."""
        self._advice.setText(text)
        self._advice.setVisible(bool(text))
        self._top.setHidden(bool(text))
        self._body.setHidden(bool(text))

    def show_class(self, smoothness: Smoothness | None) -> None:
        self._verdict.setText("" if smoothness is None else smoothness.label)
        self._mark.setVisible(smoothness is not None)
        if smoothness is not None:
            self._mark.setPixmap(mark_icon(smoothness).pixmap(16))


class KeyPage(Page):
    """A page about some keys of one track."""

    CHANNEL: Channel
    UNIT: Unit
    keys: Indices = NO_KEYS

    @property
    def which(self) -> TrackId:
        return TrackId(self.name, self.CHANNEL)

    @property
    def key(self) -> int:
        return int(self.keys[0])

    def add_mode_row(self, modes: Sequence[Mode]) -> None:
        self._mode = self.form.add("Mode", mode_choice(modes))
        self._mode.textActivated.connect(self._set_mode)

    def add_jump_rows(self) -> None:
        self._jumps = self.form.add("Jumps", label(wrap=True))
        self._intended = check_box("Intended, so not a problem", self._set_intended)
        self.form.add("", self._intended)

    def show_keys(self, track: Track | None, keys: Indices) -> None:
        self.keys = keys
        classes = key_classes(track, marked_problems(self.workspace, self.CHANNEL))
        worst = Smoothness(classes[keys].min()) if track and len(keys) else None
        self.show_class(worst)
        if self.form.offer(self._mode, len(keys)) and track:
            modes = np.flatnonzero(np.bincount(track.modes[keys])).tolist()
            self._mode.setCurrentIndex(track.MODES.index(modes[0]) if len(modes) == 1 else -1)
            self._mode.setToolTip(Mode(modes[0]).summary if len(modes) == 1 else "")
        rough = worst is not None and worst < Smoothness.C2
        intended = bool(track and track.intended[keys].any())
        if self.form.offer(self._intended, rough or intended):
            self._intended.setChecked(intended)
        if self.form.offer(self._jumps, rough and len(keys) == 1) and track:
            self._jumps.setText(self._jump_text(track))

    def _jump_text(self, track: Track) -> str:
        measured = continuity(track)
        measured = measured.with_standstill_beyond(self.keys[measured.ends[self.keys]])
        jumps = (
            ("gap", measured.gaps, self.UNIT),
            ("direction", measured.kinks, DEGREES),
            ("velocity", measured.velocity_jumps, rate_of(self.UNIT, 1)),
            ("acceleration", measured.acceleration_jumps, rate_of(self.UNIT, 2)),
        )
        return ", ".join(
            f"{what}\N{NO-BREAK SPACE}{unit.text(sizes[self.key])}"
            for what, sizes, unit in jumps
            if sizes[self.key]
        )

    def _set_mode(self, mode: str) -> None:
        self.workspace.apply(
            "Set mode", partial(edits.set_mode, which=self.which, keys=self.keys, mode=mode)
        )

    def _set_intended(self, intended: bool) -> None:
        edit = partial(edits.mark_intended, which=self.which, keys=self.keys, intended=intended)
        self.workspace.apply("Mark as intended" if intended else "Mark as unintended", edit)
