"""One of a file's animations as tracks."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ...curves.columns import rising_times
from ...curves.track import Track
from ...errors import WeldlineError, within
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.channels import CHANNELS, Channel
from ..meshes.colours import linear_slope, to_srgb
from . import schema
from .file import CompressedError, GltfFile
from .keys import Keys, as_rotation, as_spline
from .schema import entry
from .unit_quaternions import with_unit_quaternions

# What a track drives: a channel, and the number of its node, camera or material.
Tracks = dict[tuple[Channel, int], Track]

_PATTERNS = {
    name: re.compile(traits.gltf_pointer.format(r"(\d{1,9})")) for name, traits in CHANNELS.items()
}


def clip_names(file: GltfFile) -> tuple[str, ...]:
    """The names of a file's animations. One that has none is called Clip N."""
    return tuple(each.name or f"Clip {i}" for i, each in enumerate(file.root.animations))


def read_clip(file: GltfFile, chosen: int | None, notes: list[str]) -> Tracks:
    """The tracks of the chosen animation, or of the first. Losses are added to `notes`."""
    names, index = clip_names(file), chosen or 0
    if chosen is None and not names:
        return {}
    if not 0 <= index < len(names):
        raise WeldlineError(f"there is no clip {index}; the file has {len(names)}, counted from 0")
    if len(names) > 1:
        others = [f"{i} {name[:40]!r}" for i, name in enumerate(names) if i != index]
        listed = ", ".join(others if len(others) <= 8 else [*others[:8], "…"])
        notes.append(f"Clip {index} {names[index][:40]!r} was read. Left out: clip {listed}.")
    with within(f"clip {index}"):
        return _tracks(file, file.root.animations[index], notes)


def _tracks(file: GltfFile, clip: schema.Animation, notes: list[str]) -> Tracks:
    wanted, left_out, count = {}, Counter[str](), 0
    for number, channel in enumerate(clip.channels):
        with within(f"channel {number}"):
            sampler = entry(clip.samplers, channel.sampler, "sampler")
            if (target := _target(file.root, channel.target)) is None:
                morph = channel.target.path == "weights"
                left_out["of morph weights" if morph else "that Weldline has no track for"] += 1
            elif target in wanted:
                left_out["that repeat an earlier one"] += 1
            else:
                wanted[target] = number, sampler
                count += file.accessor(sampler.input).count
    check_size(count, MOST_KEYS, "keys")
    tracks = {}
    for (name, owner), (number, sampler) in wanted.items():
        traits = CHANNELS[name]
        width = 4 if name == "colour" else traits.width  # glTF's colours have an alpha
        try:
            with within(f"channel {number}, {traits.gltf_pointer.format(owner)}"):
                tracks[name, owner] = as_track(name, _keys(file, sampler, width))
        except CompressedError:
            left_out["compressed with meshopt"] += 1
    notes.extend(f"Left out: channels {why} ({n})." for why, n in left_out.items())
    return tracks


def _target(root: schema.Root, target: schema.ChannelTarget) -> tuple[Channel, int] | None:
    pointer = target.extensions.pointer.pointer
    if target.node is not None:
        entry(root.nodes, target.node, "node")
        pointer = f"/nodes/{target.node}/{target.path}"
    for channel, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(pointer):
            owners = pointer.split("/")[1]
            entry(getattr(root, owners), int(match[1]), owners.removesuffix("s"))
            return channel, int(match[1])
    return None


def _keys(file: GltfFile, sampler: schema.Sampler, width: int) -> Keys:
    count, outputs = (file.accessor(each).count for each in (sampler.input, sampler.output))
    each = 3 if sampler.interpolation == "CUBICSPLINE" else 1
    if outputs != each * count:
        raise WeldlineError(
            f"{count:,} {sampler.interpolation} times need {each * count:,} values, not {outputs:,}"
        )
    times = rising_times(file.floats(sampler.input, 1)[:, 0])
    rows = file.floats(sampler.output, width).reshape(count, each, width)
    tangents = rows[:, ::2] if each == 3 else np.broadcast_to(0.0, (count, 2, width))
    return Keys(sampler.interpolation, times, rows[:, each // 2], tangents)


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
