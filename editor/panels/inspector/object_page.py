"""The active object at the playhead: where it is, its size, its colour and its pivot."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QSizePolicy, QToolButton

from ....model import Scene, SceneObject, TrackId, edits
from ....model.arrays import Array
from ....model.scene.channels import CHANNELS
from ....model.scene.objects import Channel
from ...state.keying import key_at_playhead
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import Choice, button, side_by_side, tab_only
from ...widgets.text import label, plain_tip
from ...widgets.units import METRES, Unit, unit_of
from .page import Page

_KEYER_WIDTH = 24
_UNKEYED = "A ◇ sets a key. Until its first one, a value holds for all time."


class ObjectPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        self._rows, self._keyers, self._lines = {}, {}, {}
        self._parent = self.form.add("Parent", Choice("Parent"))
        self._parent.activated.connect(self._set_parent)
        self._parents: list[str | None] = []
        for channel, traits in CHANNELS.items():
            if channel == "rotation":  # It has a page of its own.
                continue
            title, unit = traits.title, unit_of(channel)
            parts = traits.components if traits.width > 1 else ("",)
            self._rows[channel] = self.numbers(title, partial(self._set, channel), unit, parts)
            keyer = self._keyers[channel] = tab_only(QToolButton())
            keyer.setIcon(icon("rhombus-medium-outline"))
            keyer.setFixedWidth(_KEYER_WIDTH)
            keyer.setAccessibleName(f"Key {title.lower()}")
            keyer.clicked.connect(partial(self._toggle_key, channel))
            self._lines[channel] = self.form.add(title, side_by_side(self._rows[channel], keyer))
        self._picture = self.numbers(
            "Picture", self._set_picture, Unit(step=2, decimals=0), ("width", "height")
        )
        for field in self.form.add("Picture", self._picture).fields:
            field.trims_zeros = True
        self._file = self.form.add("File", label())
        self._file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._swatch = self.form.add(
            "", button("Choose Colour…", "It tints the object", self._choose_colour)
        )
        self._pivot = self.numbers("Pivot", self._set_pivot, METRES)
        self.form.add("Pivot", self._pivot).setContentsMargins(0, 0, _KEYER_WIDTH + 3, 0)
        self.form.add("", label(_UNKEYED, "quiet", wrap=True))

    def refresh(self) -> None:
        holder = self.workspace.active
        self.advise("" if holder else "Select an object in the scene list.")
        if holder is None:
            return
        self.heading.setText(holder.name)
        self.show_class(None)
        for channel, row in self._rows.items():
            self.form.offer(self._lines[channel], holder.has_channel(channel))
            row.show_values(self.workspace.evaluator[holder.name].keyed_value(channel, self.time))
            keyed = key_at_playhead(self.workspace, channel) is not None
            self._keyers[channel].setIcon(
                icon("rhombus-medium" if keyed else "rhombus-medium-outline")
            )
            self._keyers[channel].setToolTip(
                f"{'Delete the' if keyed else 'Set a'} {key_noun(channel)} here"
            )
        self._show_parent(holder)
        if self.form.offer(self._picture, holder.traits.has_lens):
            self._picture.show_values((holder.lens.width, holder.lens.height))
        self.form.offer(self._swatch, holder.has_channel("colour"))
        if self.form.offer(self._file, holder.asset) and holder.asset:
            lost = " (missing)" * self.workspace.has_lost(holder)
            self._file.setText(Path(holder.asset.path).name + lost)
            self._file.setToolTip(plain_tip(holder.asset.path, as_is=True))
        swatch = QPixmap(14, 14)
        swatch.fill(self._colour())
        self._swatch.setIcon(QIcon(swatch))
        self._pivot.show_values(holder.pivot)

    def _show_parent(self, holder: SceneObject) -> None:
        scene = self.workspace.scene
        own = {each.name for each in scene.family(holder.name)}
        parents = [None, *(each.name for each in scene if each.name not in own)]
        if parents != self._parents:
            self._parents = parents
            self._parent.clear()
            self._parent.addItems([name or "None" for name in parents])
        self._parent.setCurrentIndex(parents.index(holder.parent))
        self.form.offer(self._parent, len(parents) > 1)

    def _set_parent(self, index: int) -> None:
        self.workspace.clock.pause()
        edit = partial(
            edits.set_parent, name=self.name, parent=self._parents[index], time=self.time
        )
        self.workspace.apply("Set parent", edit)
        self.mark_stale()

    def _set_picture(self, scene: Scene, values: Array) -> Scene:
        return edits.set_lens(scene, self.name, width=values[0], height=values[1])

    def _colour(self) -> QColor:
        return QColor.fromRgbF(
            *self.workspace.scene[self.name].value("colour", self.key_time).clip(0, 1)
        )

    def _set(self, channel: Channel, scene: Scene, values: Array) -> Scene:
        values = scene[self.name].clamped(channel, values)
        return edits.set_channel(scene, TrackId(self.name, channel), self.time, values)

    def _toggle_key(self, channel: Channel) -> None:
        self.workspace.clock.pause()
        which, key = TrackId(self.name, channel), key_at_playhead(self.workspace, channel)
        if key is None:
            self.workspace.apply("Set key", partial(edits.key_channel, which=which, time=self.time))
        else:
            self.workspace.apply("Delete key", partial(edits.delete_keys, which=which, keys=[key]))

    def _choose_colour(self) -> None:
        self.workspace.clock.pause()
        colour = QColorDialog.getColor(self._colour(), self, "Colour")
        if colour.isValid():
            values = [round(part, 4) for part in (colour.redF(), colour.greenF(), colour.blueF())]
            which = TrackId(self.name, "colour")
            self.workspace.apply(
                "Set colour", partial(edits.set_channel, which=which, time=self.time, value=values)
            )

    def _set_pivot(self, scene: Scene, values: Array) -> Scene:
        return edits.set_pivot(scene, self.name, values)
