"""The active object's parent, colour, file, clip and pivot."""

from pathlib import Path

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QSizePolicy

from ....model import SceneObject, TrackId, edits
from ....model.scene.channels import CHANNELS, TRANSFORM
from ...state.workspace import Workspace
from ...widgets.text import label, plain_tip
from ...widgets.units import METRES
from .channel_row import KEY_BUTTON_ROOM, ChannelRow
from .clip_row import ClipRow
from .flight_space_rows import FlightSpaceRows
from .page import Page


class ObjectPage(Page):
    """Sets an object's parent, its pivot, and the channels that have no page of their own."""

    ADVICE = "Select an object in the scene list."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        self._parent = self.form.choice("Parent")
        self._parent.activated.connect(self._set_parent)
        self._parents: list[str | None] = []
        self._rows = {
            channel: self.form.add(traits.title, ChannelRow(workspace, channel))
            for channel, traits in CHANNELS.items()
            if channel not in TRANSFORM and traits.owner != "camera"  # Those have other pages.
        }
        self._file = self.form.add("File", label())
        self._file.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._swatch = self.add_button("Choose Colour…", "It tints the object", self._choose_colour)
        self._clip = self.form.add("Clip", ClipRow(workspace))
        self._pivot = self.add_numbers("Pivot", self.setter(edits.set_pivot, "pivot"), METRES)
        self._pivot.setContentsMargins(0, 0, KEY_BUTTON_ROOM, 0)
        self._flight_space = FlightSpaceRows(self)

    def show_object(self, obj: SceneObject) -> None:
        """Show its values at the playhead, and only the rows that suit its kind."""
        self.heading.setText(obj.name)
        for channel, row in self._rows.items():
            if self.form.show_row(row, obj.has_channel(channel)):
                row.refresh()
        self._show_parent(obj)
        self.form.show_row(self._swatch, obj.has_channel("colour"))
        if self.form.show_row(self._file, obj.asset) and obj.asset:
            lost = " (missing)" if self.workspace.lacks_geometry(obj) else ""
            self._file.setText(Path(obj.asset.path).name + lost)
            self._file.setToolTip(plain_tip(obj.asset.path, as_is=True))
        self.form.show_row(self._clip, self._clip.refresh())
        swatch = QPixmap(14, 14)
        swatch.fill(self._colour())
        self._swatch.setIcon(QIcon(swatch))
        self._pivot.show_values(obj.pivot)
        self._flight_space.show_object(obj)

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

    def _colour(self) -> QColor:
        return QColor.fromRgbF(
            *self.workspace.scene[self.name].value("colour", self.key_time).clip(0, 1)
        )

    def _choose_colour(self) -> None:
        self.workspace.clock.pause()
        colour = QColorDialog.getColor(self._colour(), self, "Colour")
        if colour.isValid():
            values = [round(part, 4) for part in (colour.redF(), colour.greenF(), colour.blueF())]
            which = TrackId(self.name, "colour")
            self.apply("Set colour", edits.set_channel, which=which, time=self.time, value=values)
