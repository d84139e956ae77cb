"""One of a file's animations as tracks."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ...curves.columns import rising_times
from ...curves.track import IN, OUT, Track
from ...errors import WeldlineError, within
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.channels import CHANNELS, Channel
from ..meshes.colours import linear_slope, to_srgb
from . import schema
from .file import GltfFile
from .keys import Keys, as_rotation, as_spline
from .schema import entry
from .unit_quaternions import with_unit_quaternions

# What a track drives: a channel, and the number of its node, camera or material.
Tracks = dict[tuple[Channel, int], Track]

_PATTERNS = {
    name: re.compile(traits.gltf_pointer.format(r"(\d{1,9})")) for name, traits in CHANNELS.items()
}
_WEIGHTS = re.compile(r"/nodes/(\d{1,9})/weights")


def clip_names(file: GltfFile) -> tuple[str, ...]:
    """The names of a file's animations. One that has none is called Clip N."""
    return tuple(each.name or f"Clip {i}" for i, each in enumerate(file.root.animations))


def read_clip(file: GltfFile, chosen: int | None, loop: bool, notes: list[str]) -> Tracks:
    """The tracks of the chosen animation, or of the first. Losses are added to `notes`."""
    names, index = clip_names(file), chosen or 0
    if chosen is None and not names:
        return {}
    if not 0 <= index < len(names):
        raise WeldlineError(f"there is no clip {index}; the file has {len(names)}, counted from 0")
    if len(names) > 1:
        others = [f"{i} {name[:40]!r}" for i, name in enumerate(names) if i != index]
        listed = ", ".join(others if len(others) <= 8 else [*others[:8], "…"])
        notes.append(f"Clip {index} {names[index][:40]!r} was read. It also has clip {listed}.")
    with within(f"clip {index}"):
        return _tracks(file, index, loop, notes)


def clip_length(file: GltfFile, index: int) -> float:
    """The seconds from zero to the last key of a clip."""
    if index not in file.clip_lengths:
        inputs = {sampler.input for sampler in file.root.animations[index].samplers}
        file.clip_lengths[index] = max([0.0, *(float(file.floats(x, 1).max()) for x in inputs)])
    return file.clip_lengths[index]


def _tracks(file: GltfFile, index: int, loop: bool, notes: list[str]) -> Tracks:
    clip, wanted, left_out, count = file.root.animations[index], {}, Counter[str](), 0
    for number, channel in enumerate(clip.channels):
        with within(f"channel {number}"):
            sampler = entry(clip.samplers, channel.sampler, "sampler")
            if (target := track_target(file.root, channel.target)) in wanted:
                left_out["Left out: channels that repeat an earlier one"] += 1
            elif target is not None:
                wanted[target] = number, sampler
                count += file.accessor(sampler.input).count
            elif morphed_node(file.root, channel.target) is None:
                left_out["Not shown: channels that Weldline has no track for"] += 1
    check_size(count, MOST_KEYS, "keys")
    tracks = {}
    for (name, owner), (number, sampler) in wanted.items():
        traits = CHANNELS[name]
        width = 4 if name == "colour" else traits.width  # glTF's colours have an alpha
        with within(f"channel {number}, {traits.gltf_pointer.format(owner)}"):
            keys = sampler_keys(file, sampler, width)
            if loop and len(keys) > 1:
                track = as_track(name, spanning(keys, clip_length(file, index)))
                tracks[name, owner] = replace(track, loop=True)
            else:
                tracks[name, owner] = as_track(name, keys)
    notes.extend(f"{what} ({n})." for what, n in left_out.items())
    return tracks


def _pointer(root: schema.Root, target: schema.ChannelTarget) -> str:
    if target.node is None:
        return target.extensions.pointer.pointer
    entry(root.nodes, target.node, "node")
    return f"/nodes/{target.node}/{target.path}"


def track_target(root: schema.Root, target: schema.ChannelTarget) -> tuple[Channel, int] | None:
    """The channel that a target stands for, if any, and the number of its owner."""
    pointer = _pointer(root, target)
    for channel, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(pointer):
            owners = pointer.split("/")[1]
            entry(getattr(root, owners), int(match[1]), owners.removesuffix("s"))
            return channel, int(match[1])
    return None


def morphed_node(root: schema.Root, target: schema.ChannelTarget) -> int | None:
    """The node whose morph weights a target stands for, if it does."""
    by_path = f"/nodes/{target.node}/{target.path}"
    match = _WEIGHTS.fullmatch(target.extensions.pointer.pointer or by_path)
    return int(match[1]) if match and int(match[1]) < len(root.nodes) else None


def sampler_keys(file: GltfFile, sampler: schema.Sampler, width: int, columns: int = 1) -> Keys:
    """A sampler's keys. Each value is `columns` of its output's rows, which are `width` wide."""
    count, outputs = (file.accessor(each).count for each in (sampler.input, sampler.output))
    each = 3 if sampler.interpolation == "CUBICSPLINE" else 1
    if outputs != (needed := each * count * columns):
        raise WeldlineError(
            f"{count:,} {sampler.interpolation} times need {needed:,} values, not {outputs:,}"
        )
    times = rising_times(file.floats(sampler.input, 1)[:, 0])
    rows = file.floats(sampler.output, width).reshape(count, each, -1)
    tangents = rows[:, ::2] if each == 3 else np.broadcast_to(0.0, (count, 2, rows.shape[2]))
    return Keys(sampler.interpolation, times, rows[:, each // 2], tangents)


def spanning(keys: Keys, length: float) -> Keys:
    """Keys with holds added from zero and up to `length`, so that a clip's tracks loop in step."""
    before, after = int(keys.times[0] > 0), int(keys.times[-1] < length)
    tangents = keys.tangents.copy()
    tangents[0, IN] = tangents[-1, OUT] = 0
    return Keys(
        keys.interpolation,
        np.concatenate([[0.0] * before, keys.times, [length] * after]),
        np.pad(keys.values, ((before, after), (0, 0)), "edge"),
        np.pad(tangents, ((before, after), (0, 0), (0, 0))),
    )


def as_track(channel: Channel, keys: Keys) -> Track:
    """The track that a sampler's keys stand for. Its quaternions have w last, as in the file."""
    if channel == "colour":
        values = to_srgb(keys.values[:, :3])
        tangents = keys.tangents[..., :3] / linear_slope(values)[:, None]
        return as_spline(replace(keys, values=values, tangents=tangents))
    if channel != "rotation":
        return as_spline(keys)
    keys = replace(keys, values=np.roll(keys.values, 1, axis=-1))
    if keys.interpolation == "CUBICSPLINE":
        keys = with_unit_quaternions(replace(keys, tangents=np.roll(keys.tangents, 1, axis=-1)))
    return as_rotation(keys)
