"""The active object at the playhead: where it is, its size, its colour and its pivot."""

from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QToolButton

from ....model import Scene, TrackId, edits
from ....model.arrays import Array
from ....model.scene.objects import Channel
from ...selection import channel_title, key_noun
from ...style import icon
from ...widgets.form import button, side_by_side, tab_only
from ...widgets.numbers import METRES, PLAIN, Unit
from ...widgets.text import label
from ...workspace import Workspace
from .page import Page

_ROWS: dict[Channel, tuple[Unit, str]] = {
    "position": (METRES, "XYZ"),
    "scale": (PLAIN, "XYZ"),
    "colour": (Unit(step=0.005), "RGB"),
}


_UNKEYED = "Scale and colour hold for all time until their ◇ sets a first key."


class ObjectPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        self._rows, self._keyers = {}, {}
        for channel, (unit, parts) in _ROWS.items():
            title = channel_title(channel)
            self._rows[channel] = self.numbers(title, partial(self._set, channel), unit, parts)
            keyer = self._keyers[channel] = tab_only(QToolButton())
            keyer.setIcon(icon("rhombus-medium-outline"))
            keyer.setAccessibleName(f"Key {title.lower()}")
            keyer.clicked.connect(partial(self._toggle_key, channel))
            self.form.add(title, side_by_side(self._rows[channel], keyer))
        self._swatch = self.form.add(
            "", button("Choose Colour…", "It tints the object", self._choose_colour)
        )
        self._pivot = self.numbers("Pivot", self._set_pivot, METRES)
        self.form.add("Pivot", self._pivot).setContentsMargins(
            0, 0, keyer.sizeHint().width() + 3, 0
        )
        self._unkeyed = self.form.add("", label(_UNKEYED, "quiet", wrap=True))

    def refresh(self) -> None:
        holder = self.workspace.active
        self.advise("" if holder else "Select an object in the scene list.")
        if holder is None:
            return
        self.heading.setText(holder.name)
        self.show_class(None)
        for channel, row in self._rows.items():
            row.show_values(holder.value(channel, self.time))
            keyed = self._key_here(channel) is not None
            self._keyers[channel].setIcon(
                icon("rhombus-medium" if keyed else "rhombus-medium-outline")
            )
            self._keyers[channel].setToolTip(
                f"{'Delete the' if keyed else 'Set a'} {key_noun(channel)} here"
            )
        self.form.offer(self._unkeyed, holder.scale is None or holder.colour is None)
        swatch = QPixmap(14, 14)
        swatch.fill(self._colour())
        self._swatch.setIcon(QIcon(swatch))
        self._pivot.show_values(holder.pivot)

    def _key_here(self, channel: Channel) -> int | None:
        track = self.workspace.scene[self.name].track(channel)
        return track.key_at(self.time) if track else None

    def _colour(self) -> QColor:
        return QColor.fromRgbF(
            *self.workspace.scene[self.name].value("colour", self.time).clip(0, 1)
        )

    def _set(self, channel: Channel, scene: Scene, values: Array) -> Scene:
        values = values.clip(0, 1) if channel == "colour" else values
        return edits.set_at(scene, TrackId(self.name, channel), self.time, values)

    def _toggle_key(self, channel: Channel) -> None:
        self.workspace.clock.pause()
        which, key = TrackId(self.name, channel), self._key_here(channel)
        if key is None:
            self.workspace.apply("Set key", partial(edits.set_key, which=which, time=self.time))
        else:
            self.workspace.apply("Delete key", partial(edits.delete_keys, which=which, keys=[key]))

    def _choose_colour(self) -> None:
        self.workspace.clock.pause()
        colour = QColorDialog.getColor(self._colour(), self, "Colour")
        if colour.isValid():
            values = [round(part, 4) for part in (colour.redF(), colour.greenF(), colour.blueF())]
            which = TrackId(self.name, "colour")
            self.workspace.apply(
                "Set colour", partial(edits.set_at, which=which, time=self.time, value=values)
            )

    def _set_pivot(self, scene: Scene, values: Array) -> Scene:
        return edits.set_pivot(scene, self.name, values)
