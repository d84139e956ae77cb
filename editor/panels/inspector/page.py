"""What the inspector's pages share: a heading, a form, and the rows that every key has."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from typing import Any

import numpy as np
from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QWidget

from ....model import Mode, Scene, SceneObject, Smoothness, TrackId, continuity, edits
from ....model.analysis.problem import key_classes
from ....model.arrays import Array, Indices
from ....model.curves.track import Track
from ....model.scene.channels import Channel
from ...state.selection import NO_KEYS
from ...state.verdicts import marked_problems
from ...state.workspace import Workspace
from ...widgets.form import Form, ModeChoice, button, check_box, lay_out_column, side_by_side
from ...widgets.marks import mark_icon
from ...widgets.text import label
from ...widgets.units import DEGREES, Unit, rate_of
from ..number_row import NumberRow, ValuesEdit
from ..panel import Panel


class Page(Panel):
    """A heading over a form about the active object."""

    ADVICE: str  # shown in place of the form when there is nothing for it to show

    def __init__(self, workspace: Workspace, *also_on: SignalInstance) -> None:
        super().__init__(workspace, *also_on)
        self.heading, self._mark, self._verdict = label(role="heading"), label(), label()
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.heading.setFixedHeight(20)
        self._advice, self._body = label(self.ADVICE, "quiet", wrap=True), QWidget()
        self._top = side_by_side(self.heading, self._mark, self._verdict)
        self.form = Form(self._body)
        rows = self._top, self._body, self._advice
        lay_out_column(self, *rows, margins=(11, 4, 10, 6), spacing=4).addStretch()

    def refresh(self) -> None:
        """Show the form for the active object, or else advice on what to do first."""
        obj = self.workspace.active
        shown = obj is not None and self.applies_to(obj)
        self._advice.setVisible(not shown)
        self._top.setVisible(shown)
        self._body.setVisible(shown)
        if obj and shown:
            self.show_object(obj)

    def applies_to(self, obj: SceneObject) -> bool:
        """Whether the page has anything to show for an object."""
        return True

    def show_object(self, obj: SceneObject) -> None:
        """Fill in the heading and the form."""
        raise NotImplementedError

    def apply(self, title: str, edit: Callable[..., Scene], **arguments: Any) -> None:
        """Make an edit as one undo step. If it is refused, the controls go back as they were."""
        self.workspace.apply(title, partial(edit, **arguments))
        self.mark_stale()

    def edit_active(self, title: str, edit: Callable[..., Scene], **arguments: Any) -> bool:
        """Apply `edit(scene, name, **arguments)` to the active object."""
        done = self.workspace.apply(title, partial(edit, name=self.name, **arguments))
        self.mark_stale()
        return done

    def setter(self, edit: Callable[..., Scene], keyword: str, least: float = -inf) -> ValuesEdit:
        """What a row does to pass its number, or its numbers, to an edit of the active object."""
        return lambda scene, values: edit(
            scene, self.name, **{keyword: values.clip(least).squeeze().tolist()}
        )

    @property
    def name(self) -> str:
        """The active object's name."""
        return self.workspace.active_name

    @property
    def time(self) -> float:
        """The playhead's time in the scene."""
        return self.workspace.clock.time

    @property
    def key_time(self) -> float:
        """The time of the active object's keys that plays at the playhead."""
        return self.workspace.key_time

    def numbers(
        self, title: str, edit: ValuesEdit, unit: Unit, parts: Sequence[str] = "XYZ"
    ) -> NumberRow:
        """Number fields that edit the scene, one for each part, or one in all for no parts."""
        return NumberRow(self.workspace, title, edit, unit, parts or ("",))

    def add_numbers(
        self, title: str, edit: ValuesEdit, unit: Unit, parts: Sequence[str] = "XYZ"
    ) -> NumberRow:
        """Add a row of number fields to the form, with its title as the caption."""
        return self.form.add(title, self.numbers(title, edit, unit, parts))

    def add_button(self, text: str, tip: str, clicked: Callable[[], object]) -> QPushButton:
        """Add a button to the form, in a row with no caption."""
        return self.form.add("", button(text, tip, clicked))

    def show_class(self, smoothness: Smoothness | None) -> None:
        """Show a continuity class beside the heading, or none."""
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
        """The track that the page edits."""
        return TrackId(self.name, self.CHANNEL)

    @property
    def key(self) -> int:
        """The first of the keys on show."""
        return int(self.keys[0])

    def add_key_heading(self) -> QLabel:
        """Add a heading for the keys' rows, and show their class there and not at the top."""
        title = label(role="heading")
        self._key_heading = side_by_side(title, self._mark, self._verdict)
        self._key_heading.setContentsMargins(0, 6, 0, 2)
        self.form.addRow(self._key_heading)
        return title

    def add_mode_row(self, modes: Sequence[Mode]) -> None:
        """Add the rows that choose the keys' mode and their ease."""
        self._mode = self.form.add("Mode", ModeChoice(modes))
        self._mode.activated.connect(self._set_mode)
        self._ease = self.add_numbers("Ease", self._set_ease, Unit("%", 0.5, 0), "")
        self._ease.setToolTip(
            "How much it slows here: 100% comes to rest. The path keeps its shape"
        )

    def add_jump_rows(self) -> None:
        """Add the rows that give a key's jumps, and mark it as intended."""
        self._jumps = self.form.add("Jumps", label(wrap=True))
        self._intended = check_box("Intended, so not a problem", self._set_intended)
        self.form.add("", self._intended)

    def show_keys(self, track: Track | None, keys: Indices) -> None:
        """Make these the keys on show, and give their class, mode and jumps."""
        self.keys = keys
        classes = key_classes(track, marked_problems(self.workspace, self.CHANNEL))
        worst = Smoothness(classes[keys].min()) if track and len(keys) else None
        self.show_class(worst)
        if self.form.show_row(self._mode, len(keys)) and track:
            modes = np.flatnonzero(np.bincount(track.modes[keys])).tolist()
            self._mode.show_mode(Mode(modes[0]) if len(modes) == 1 else None)
        moving = track and len(track) > 1 and (track.modes[keys] != Mode.REST).any()
        if self.form.show_row(self._ease, moving) and track:
            self._ease.show_values(100 * track.eases[keys].max())
        rough = worst is not None and worst < Smoothness.C2
        intended = bool(track and track.intended[keys].any())
        if self.form.show_row(self._intended, rough or intended):
            self._intended.setChecked(intended)
        if self.form.show_row(self._jumps, rough and len(keys) == 1) and track:
            self._jumps.setText(self._jump_text(track))

    def _jump_text(self, track: Track) -> str:
        measured = continuity(track).with_standstill_beyond(True)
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

    def _set_mode(self) -> None:
        mode = self._mode.mode
        self.apply("Set mode", edits.set_mode, which=self.which, keys=self.keys, mode=mode)

    def _set_ease(self, scene: Scene, values: Array) -> Scene:
        return edits.ease(scene, self.name, self.keys, values[0].clip(0, 100) / 100, self.CHANNEL)

    def _set_intended(self, intended: bool) -> None:
        title = "Mark as intended" if intended else "Mark as unintended"
        self.apply(title, edits.mark_intended, which=self.which, keys=self.keys, intended=intended)
