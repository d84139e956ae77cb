"""A scene's tracks as the channels of one clip."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import within
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.objects import Channel, SceneObject
from ...scene.scene import Scene
from ..exchange import WriteOptions
from .allowances import allowances
from .builder import Builder, Json
from .clips import POINTERS
from .fitting import fitted
from .keys import Keys
from .players import players_of
from .reel import Conversion, Reel

POSE: tuple[Channel, ...] = ("position", "rotation", "scale")
_ZOOM = ("field_of_view", "camera")
# Cubics that only just hold a tolerance can accelerate far harder than the curve that they follow.
_UNDER_A_LIMIT = 0.01


class ClipWriter:
    def __init__(
        self, builder: Builder, scene: Scene, options: WriteOptions, start: float, stop: float
    ) -> None:
        self._builder, self.start, self.stop = builder, start, stop
        self.allowances = allowances(scene, options)
        self.key_count, self._for_blender = 0, options.for_blender
        self._channels: list[Json] = []
        self._samplers: list[Json] = []
        self._inputs: dict[bytes, int] = {}
        # A clip lasts to its last key. Many players count only those of poses.
        moving = [
            (channel not in POSE, not track.loop and track.times[-1] < stop, each.name, channel)
            for each in scene
            for channel, track in each.tracks.items()
            if len(track) > 1 and (channel in POSE or (channel, each.kind) == _ZOOM)
        ]
        self._longest = min(moving, key=lambda row: row[:2])[2:] if moving else None

    def keys(self, holder: SceneObject, channel: Channel, convert: Conversion) -> Keys | None:
        """None for a channel that never changes."""
        track = holder.track(channel)
        if track is None or len(track) < 2:
            return None
        longest, cubics = (holder.name, channel) == self._longest, not self._for_blender
        with within(f"the {channel.replace('_', ' ')} of {holder.name!r}"):
            reel = Reel(track, self.start, self.stop, -self.start, convert, longest, cubics)
            limits = holder.limits
            limit = {"position": limits.acceleration, "rotation": limits.turn_acceleration}
            closer = _UNDER_A_LIMIT if cubics and limit.get(channel) else 1.0
            allowance = closer * self.allowances[holder.name][channel]
            return fitted(reel, allowance, players_of(channel, self._for_blender))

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
