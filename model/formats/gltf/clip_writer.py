"""A scene's channels as the properties of a glTF file, and as the one clip that animates them."""

from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...errors import within
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.channels import CHANNELS, TRANSFORM, Channel
from ...scene.objects import SceneObject, TrackId
from ..exchange import Target
from ..meshes.colours import linear_slope, to_linear
from .builder import Builder, Json
from .keys import Keys
from .players import KeyRates, players_of
from .scene_keys import SceneKeys
from .unrolled_track import Conversion, UnrolledTrack

_POINTER_EXTENSION = "KHR_animation_pointer"
# glTF's field of view lies strictly between none and half a turn.
_NARROWEST, _WIDEST = 1e-6, np.pi - 1e-6
# Near black, an error in linear light is this many times as large in sRGB.
_SRGB_GAIN = 12.92


def _in_linear_light(jet: list[Array]) -> list[Array]:
    slope = linear_slope(jet[0]) * (jet[0] == jet[0].clip(0, 1))
    return [to_linear(jet[0]), *(rate * slope for rate in jet[1:])]


def _within_half_a_turn(jet: list[Array]) -> list[Array]:
    value = jet[0].clip(_NARROWEST, _WIDEST)
    return [value, *(rate * (value == jet[0]) for rate in jet[1:])]


# For the channels whose numbers glTF does not take as they are.
_CONVERSIONS: dict[Channel, Conversion] = {
    "colour": _in_linear_light,
    "field_of_view": _within_half_a_turn,
}


class ClipWriter:
    """Writes channels into a clip that covers the target's scene, and starts at zero."""

    def __init__(self, builder: Builder, target: Target, keys: SceneKeys, rates: KeyRates) -> None:
        self._builder, self._keys, self._rates = builder, keys, rates
        self.start, self.stop = target.scene.start, target.scene.stop
        self.key_count, self._for_blender = 0, target.options.for_blender
        self._channels: list[Json] = []
        self._samplers: list[Json] = []
        self._inputs: dict[bytes, int] = {}  # the accessor of each array of times
        self._spanning = self._track_to_span_the_clip()

    def write(
        self, obj: SceneObject, channel: Channel, owners: list[int], convert: Conversion = list
    ) -> None:
        """Set a channel's property on some nodes, cameras or materials, and animate it there."""
        convert = _CONVERSIONS.get(channel, convert)
        first = convert(obj.jet(channel, np.array([self.start]), 0, "right"))[0][0]
        fitted = self._fitted(obj, channel, convert)
        if fitted is not None and obj.source and channel in TRANSFORM:
            # The model's other clips count on its resting pose.
            first = convert([np.array([getattr(obj.rest, channel)])])[0][0]
        for owner in owners:
            pointer, value, keys = CHANNELS[channel].gltf_pointer.format(owner), first, fitted
            if channel == "colour":
                value, keys = _tinted(self._builder.base_colours[owner], first, fitted)
            if channel not in TRANSFORM or (value != CHANNELS[channel].default).any():
                value = np.roll(value, -1).clip(-1, 1) if channel == "rotation" else value
                self._builder.set(pointer, value.squeeze().tolist())
            if keys is not None:
                self._animate(channel, owner, pointer, keys)

    def sampler(self, keys: Keys, rows: Array) -> Json:
        """Store some keys, whose output is `rows`."""
        self.key_count += len(keys)
        check_size(self.key_count, MOST_KEYS, "keys")
        if (times := keys.times.tobytes()) not in self._inputs:
            self._inputs[times] = self._builder.accessor(keys.times, bounded=True)
        stored = {"input": self._inputs[times], "output": self._builder.accessor(rows)}
        return stored | {"interpolation": keys.interpolation}

    def add_channel(self, channel: Json, sampler: Json) -> None:
        """Add a channel to the clip, with a sampler of its own."""
        self._channels.append({"sampler": len(self._samplers), **channel})
        self._samplers.append({"interpolation": "LINEAR", **sampler})

    def finish(self, name: str, extras: Json) -> None:
        """Add the clip to the file, unless nothing moves."""
        if self._channels:
            clip = {"name": name, "channels": self._channels, "samplers": self._samplers}
            self._builder.add("animations", clip | extras)

    def _track_to_span_the_clip(self) -> TrackId | None:
        """The track that gets holds at its ends, since a clip lasts only to its last key.

        Many players count only the keys of nodes, and a track that lasts anyway needs no hold.
        """
        ranks = {}
        for which in self._keys.allowances:
            obj, track = self._keys.scene[which.name], self._keys.scene.track(which)
            # A hidden object has no materials to animate.
            if obj.has_channel(which.channel) and CHANNELS[which.channel].owner != "surface":
                ends_early = not track.loop and track.times[-1] < self.stop
                ranks[which] = which.channel not in TRANSFORM, ends_early
        return min(ranks, key=ranks.__getitem__, default=None)

    def _fitted(self, obj: SceneObject, channel: Channel, convert: Conversion) -> Keys | None:
        which, track = TrackId(obj.name, channel), obj.track(channel)
        if track is None or len(track) < 2:
            return None
        with within(f"the {CHANNELS[channel].title.lower()} of {obj.name!r}"):
            unrolled = UnrolledTrack(
                track,
                self.start,
                self.stop,
                -self.start,
                convert,
                curve="LINEAR" if self._for_blender else None,
                # The scene starts before anything moves if early keys are timed to start later.
                hold_before=which == self._spanning and self.start < self._keys.scene.start,
                hold_after=which == self._spanning,
            )
            share = 1 / _SRGB_GAIN if channel == "colour" else 1.0
            rates = self._rates.limited if self._keys.bears_limits(which) else self._rates.free
            players = players_of(channel, self._for_blender, rates)
            return self._keys.fit(which, unrolled, players, share)

    def _animate(self, channel: Channel, owner: int, pointer: str, keys: Keys) -> None:
        target: Json = {"node": owner, "path": pointer.rpartition("/")[2]}
        if channel not in TRANSFORM:
            self._builder.uses(_POINTER_EXTENSION)
            target = {"path": "pointer", "extensions": {_POINTER_EXTENSION: {"pointer": pointer}}}
        rows = np.roll(keys.rows, -1, axis=1) if channel == "rotation" else keys.rows
        self.add_channel({"target": target}, self.sampler(keys, rows))


def _tinted(base_colour: Array, tint: Array, keys: Keys | None) -> tuple[Array, Keys | None]:
    """A material's factor and its keys: its own colour and alpha, times the tint."""
    if keys is not None:
        values = np.pad(keys.values, ((0, 0), (0, 1)), constant_values=1) * base_colour
        tangents = np.pad(keys.tangents, ((0, 0), (0, 0), (0, 1))) * base_colour
        keys = replace(keys, values=values, tangents=tangents)
    return base_colour * np.append(tint, 1), keys
