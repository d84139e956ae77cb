"""A scene's tracks as the channels of one clip."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import within
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.objects import Channel, SceneObject, TrackId
from ..exchange import Target
from .builder import Builder, Json
from .clips import POINTERS
from .keying import POSE, Keying
from .keys import Keys
from .players import players_of
from .reel import Conversion, Reel


class ClipWriter:
    """Adds channels to a clip that covers the target's scene, and starts at zero."""

    def __init__(self, builder: Builder, target: Target, keying: Keying) -> None:
        self._builder, self._keying = builder, keying
        self.start, self.stop = target.scene.start, target.scene.stop
        self.key_count, self._for_blender = 0, target.options.for_blender
        self._channels: list[Json] = []
        self._samplers: list[Json] = []
        self._inputs: dict[bytes, int] = {}
        # A clip lasts to its last key. Many players count only those of poses.
        moving = [
            (
                channel not in POSE,
                not track.loop and track.times[-1] < self.stop,
                each.name,
                channel,
            )
            for each in keying.scene
            for channel, track in each.tracks.items()
            if len(track) > 1
            and (channel in POSE or (channel == "field_of_view" and each.traits.has_lens))
        ]
        self._longest = min(moving, key=lambda row: row[:2])[2:] if moving else None
        # The scene can start before anything moves, as with early keys under a later timing.
        self._leads_in = self.start < keying.scene.start

    def keys(self, holder: SceneObject, channel: Channel, convert: Conversion) -> Keys | None:
        """None for a channel that never changes."""
        track = holder.track(channel)
        if track is None or len(track) < 2:
            return None
        which = TrackId(holder.name, channel)
        with within(f"the {channel.replace('_', ' ')} of {holder.name!r}"):
            reel = Reel(
                track,
                self.start,
                self.stop,
                -self.start,
                convert,
                curve="LINEAR" if self._for_blender else None,
                to_the_end=which == self._longest,
                from_the_start=which == self._longest and self._leads_in,
            )
            return self._keying.keys(which, reel, players_of(channel, self._for_blender))

    def at_start(self, holder: SceneObject, channel: Channel, convert: Conversion) -> Array:
        return convert(holder.jet(channel, np.array([self.start]), 0, "right"))[0][0]

    def add(self, channel: Channel, owner: int, keys: Keys | None) -> None:
        """Let keys drive a node, or for a field of view or a colour, a camera or a material."""
        if keys is None:
            return
        self.key_count += len(keys)
        check_size(self.key_count, MOST_KEYS, "keys")
        pointer = POINTERS[channel].format(owner)
        target: Json = {"node": owner, "path": pointer.rpartition("/")[2]}
        if channel not in POSE:
            self._builder.uses(extension := "KHR_animation_pointer")
            target = {"path": "pointer", "extensions": {extension: {"pointer": pointer}}}
        if (times := keys.times.tobytes()) not in self._inputs:
            self._inputs[times] = self._builder.accessor(keys.times, bounded=True)
        rows = np.roll(keys.rows, -1, axis=1) if channel == "rotation" else keys.rows
        self._channels.append({"sampler": len(self._samplers), "target": target})
        self._samplers.append(
            {
                "input": self._inputs[times],
                "output": self._builder.accessor(rows),
                "interpolation": keys.interpolation,
            }
        )

    def add_tint(self, material: int, colour: Array, tint: Keys | None) -> None:
        """A material's factor is its own colour and alpha times the tint."""
        if tint is not None:
            values = np.pad(tint.values, ((0, 0), (0, 1)), constant_values=1) * colour
            tangents = np.pad(tint.tangents, ((0, 0), (0, 0), (0, 1))) * colour
            self.add("colour", material, replace(tint, values=values, tangents=tangents))

    @property
    def suits_blender(self) -> bool:
        """Even its lines go astray, in a turn, a zoom or before a jump."""
        return self._for_blender or all(each["interpolation"] == "STEP" for each in self._samplers)

    def finish(self, name: str) -> None:
        if self._channels:
            clip = {"name": name, "channels": self._channels, "samplers": self._samplers}
            self._builder.add("animations", clip)
