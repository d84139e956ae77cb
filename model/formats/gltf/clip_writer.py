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
from .scene_keys import SceneKeys, track_title
from .unrolled_track import Conversion, UnrolledTrack

_POINTER_EXTENSION = "KHR_animation_pointer"
# glTF's field of view lies strictly between none and half a turn.
_NARROWEST, _WIDEST = 1e-6, np.pi - 1e-6
# Near black, an error in linear light is this many times as large in sRGB.
_SRGB_GAIN = 12.92
_W_LAST = np.array([1, 2, 3, 0])  # the order of a quaternion in the file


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
        self._animated: list[tuple[TrackId, int]] = []  # each track, and what it animates
        self._spanning = self._track_to_span_the_clip()

    def write(
        self,
        obj: SceneObject,
        channel: Channel,
        owners: list[int],
        convert: Conversion = list,
        offset: Array | float = 0.0,
    ) -> None:
        """Set a channel's property on some nodes, cameras or materials, for `animate` to animate.

        Tracks that have the very same `convert` are fitted together. `offset` is added after it.
        """
        convert, track = _CONVERSIONS.get(channel, convert), obj.track(channel)
        first = np.array(getattr(obj.rest, channel))
        if track and len(track) > 1:
            self._ask_for_keys(which := TrackId(obj.name, channel), convert, offset)
            self._animated += [(which, owner) for owner in owners]
        # The other clips of a model count on its resting pose.
        if track and not (len(track) > 1 and obj.source and channel in TRANSFORM):
            first = track.values[0] if track.times[0] == self.start else track(self.start)
        first = convert([first[None]])[0][0] + offset
        for owner in owners:
            value = first
            if channel == "colour":
                value = self._builder.base_colours[owner] * np.append(first, 1)
            if channel not in TRANSFORM or tuple(value.tolist()) != CHANNELS[channel].default:
                value = value[_W_LAST].clip(-1, 1) if channel == "rotation" else value
                pointer = CHANNELS[channel].gltf_pointer.format(owner)
                self._builder.set(pointer, value.squeeze().tolist())

    def animate(self) -> None:
        """Add the keys of all that was written to the clip."""
        written = self._keys.written
        for which, owner in self._animated:
            channel, keys = which.channel, written[which]
            if channel == "colour":
                keys = _tinted(self._builder.base_colours[owner], keys)
            pointer = CHANNELS[channel].gltf_pointer.format(owner)
            target: Json = {"node": owner, "path": pointer.rpartition("/")[2]}
            if channel not in TRANSFORM:
                self._builder.uses(_POINTER_EXTENSION)
                extensions = {_POINTER_EXTENSION: {"pointer": pointer}}
                target = {"path": "pointer", "extensions": extensions}
            rows = keys.rows.take(_W_LAST, axis=1) if channel == "rotation" else keys.rows
            self.add_channel({"target": target}, self.sampler(keys, rows))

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

    def _ask_for_keys(self, which: TrackId, convert: Conversion, offset: Array | float) -> None:
        with within(track_title(which)):
            unrolled = UnrolledTrack(
                self._keys.scene.track(which),
                self.start,
                self.stop,
                -self.start,
                convert,
                curve="LINEAR" if self._for_blender else None,
                # The scene starts before anything moves if early keys are timed to start later.
                hold_before=which == self._spanning and self.start < self._keys.scene.start,
                hold_after=which == self._spanning,
                offset=offset,
            )
        share = 1 / _SRGB_GAIN if which.channel == "colour" else 1.0
        rates = self._rates.limited if self._keys.bears_limits(which) else self._rates.free
        self._keys.ask(which, unrolled, players_of(which.channel, self._for_blender, rates), share)


def _tinted(base_colour: Array, tints: Keys) -> Keys:
    """The keys of a material's factor: its own colour and alpha, times the tint."""
    values = np.pad(tints.values, ((0, 0), (0, 1)), constant_values=1) * base_colour
    tangents = np.pad(tints.tangents, ((0, 0), (0, 0), (0, 1))) * base_colour
    return replace(tints, values=values, tangents=tangents)
