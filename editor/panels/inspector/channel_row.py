"""A channel's numbers at the playhead, beside the button that keys it."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from ....model import Scene, TrackId, edits
from ....model.arrays import Array
from ....model.scene.channels import CHANNELS, Channel
from ...state.keying import key_at_playhead
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import icon
from ...widgets.form import tool_button
from ...widgets.units import unit_of
from ..number_row import NumberRow

KEY_BUTTON_ROOM = 27  # pixels that a row with no such button leaves, so that the fields line up
UNKEYED = "A ◇ sets a key. Until its first one, a value holds for all time."


class ChannelRow(QWidget):
    """Edits one channel of the active object, in its own numbers unless others are given."""

    def __init__(
        self, workspace: Workspace, channel: Channel, numbers: NumberRow | None = None
    ) -> None:
        super().__init__()
        traits = CHANNELS[channel]
        parts = traits.components if traits.width > 1 else ("",)
        self._workspace, self._channel = workspace, channel
        self.numbers = numbers or NumberRow(
            workspace, traits.title, self._set, unit_of(channel), parts
        )
        self._keyed: bool | None = None
        self._key = tool_button(f"Key {traits.title.lower()}", self._toggle_key)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        layout.addWidget(self.numbers, 1)
        layout.addWidget(self._key)

    def refresh(self, values: Array | None = None) -> None:
        """Show some values, by default the channel's own, and whether it has a key here."""
        workspace, channel = self._workspace, self._channel
        if values is None:
            played = workspace.evaluator[workspace.active_name]
            values = played.keyed_value(channel, workspace.clock.time)
        self.numbers.show_values(values)
        keyed = key_at_playhead(workspace, channel) is not None
        if keyed == self._keyed:
            return  # Setting an icon would lay out the page again.
        self._keyed = keyed
        self._key.setIcon(icon("rhombus" if keyed else "rhombus-outline"))
        self._key.setToolTip(f"{'Delete the' if keyed else 'Set a'} {key_noun(channel)} here")

    @property
    def _track(self) -> TrackId:
        return TrackId(self._workspace.active_name, self._channel)

    def _set(self, scene: Scene, values: Array) -> Scene:
        values = scene[self._track.name].clamped(self._channel, values)
        return edits.set_channel(scene, self._track, self._workspace.clock.time, values)

    def _toggle_key(self) -> None:
        workspace, which = self._workspace, self._track
        workspace.clock.pause()
        if (key := key_at_playhead(workspace, self._channel)) is None:
            time = workspace.clock.time
            workspace.apply("Set key", partial(edits.key_channel, which=which, time=time))
        else:
            workspace.apply("Delete key", partial(edits.delete_keys, which=which, keys=[key]))
