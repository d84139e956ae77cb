"""The active object at the playhead: where it is, its size, its colour and its pivot."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QSizePolicy

from ....model import Scene, SceneObject, TrackId, edits
from ....model.arrays import Array
from ....model.scene.channels import CHANNELS, Channel
from ...state.keying import key_at_playhead
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import side_by_side, tool_button
from ...widgets.text import label, plain_tip
from ...widgets.units import METRES, Unit, unit_of
from .page import Page

_UNKEYED = "A ◇ sets a key. Until its first one, a value holds for all time."


class ObjectPage(Page):
    """Sets an object's parent, pivot, picture size and its channels other than the rotation."""

    ADVICE = "Select an object in the scene list."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        self._rows, self._key_buttons, self._lines = {}, {}, {}
        self._parent = self.form.choice("Parent")
        self._parent.activated.connect(self._set_parent)
        self._parents: list[str | None] = []
        for channel, traits in CHANNELS.items():
            if channel == "rotation":  # It has a page of its own.
                continue
            title, unit = traits.title, unit_of(channel)
            parts = traits.components if traits.width > 1 else ("",)
            self._rows[channel] = self.numbers(title, partial(self._set, channel), unit, parts)
            key_button = tool_button(f"Key {title.lower()}", partial(self._toggle_key, channel))
            self._key_buttons[channel] = key_button
            self._lines[channel] = self.form.add(
                title, side_by_side(self._rows[channel], key_button)
            )
        self._picture = self.add_numbers(
            "Picture", self._set_picture, Unit(step=2, decimals=0), ("width", "height")
        )
        for field in self._picture.fields:
            field.trims_zeros = True
        self._file = self.form.add("File", label())
        self._file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._swatch = self.add_button("Choose Colour…", "It tints the object", self._choose_colour)
        self._pivot = self.add_numbers("Pivot", self._set_pivot, METRES)
        self._pivot.setContentsMargins(0, 0, key_button.width() + 3, 0)
        self.form.add("", label(_UNKEYED, "quiet", wrap=True))

    def show_object(self, obj: SceneObject) -> None:
        """Show its values at the playhead, and only the rows that suit its kind."""
        self.heading.setText(obj.name)
        for channel, row in self._rows.items():
            self.form.show_row(self._lines[channel], obj.has_channel(channel))
            row.show_values(self.workspace.evaluator[obj.name].keyed_value(channel, self.time))
            keyed = key_at_playhead(self.workspace, channel) is not None
            self._key_buttons[channel].setIcon(
                icon("rhombus-medium" if keyed else "rhombus-medium-outline")
            )
            self._key_buttons[channel].setToolTip(
                f"{'Delete the' if keyed else 'Set a'} {key_noun(channel)} here"
            )
        self._show_parent(obj)
        if self.form.show_row(self._picture, obj.traits.has_lens):
            self._picture.show_values((obj.lens.width, obj.lens.height))
        self.form.show_row(self._swatch, obj.has_channel("colour"))
        if self.form.show_row(self._file, obj.asset) and obj.asset:
            lost = " (missing)" if self.workspace.lacks_geometry(obj) else ""
            self._file.setText(Path(obj.asset.path).name + lost)
            self._file.setToolTip(plain_tip(obj.asset.path, as_is=True))
        swatch = QPixmap(14, 14)
        swatch.fill(self._colour())
        self._swatch.setIcon(QIcon(swatch))
        self._pivot.show_values(obj.pivot)

    def _show_parent(self, obj: SceneObject) -> None:
        others = self.workspace.scene.outside_family(obj.name)
        self._parents = parents = [None, *(each.name for each in others)]
        self._parent.offer([name or "None" for name in parents])
        self._parent.setCurrentIndex(parents.index(obj.parent))
        self.form.show_row(self._parent, others)

    def _set_parent(self, index: int) -> None:
        self.workspace.clock.pause()
        parent = self._parents[index]
        self.apply("Set parent", edits.set_parent, name=self.name, parent=parent, time=self.time)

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
            self.apply("Set key", edits.key_channel, which=which, time=self.time)
        else:
            self.apply("Delete key", edits.delete_keys, which=which, keys=[key])

    def _choose_colour(self) -> None:
        self.workspace.clock.pause()
        colour = QColorDialog.getColor(self._colour(), self, "Colour")
        if colour.isValid():
            values = [round(part, 4) for part in (colour.redF(), colour.greenF(), colour.blueF())]
            which = TrackId(self.name, "colour")
            self.apply("Set colour", edits.set_channel, which=which, time=self.time, value=values)

    def _set_pivot(self, scene: Scene, values: Array) -> Scene:
        return edits.set_pivot(scene, self.name, values)
