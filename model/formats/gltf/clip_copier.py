"""Carries over the animation that Weldline has no tracks for: other clips, morphs and the like."""

from collections.abc import Iterator
from dataclasses import replace

from ...errors import within
from ...scene.channels import CHANNELS
from ...scene.source_node import SourceNode
from . import schema
from .builder import Builder, Json
from .clip_writer import ClipWriter
from .clips import clip_length, sampler_keys, spanning, track_target
from .copier import without
from .file import SHAPES
from .key_fitting import Request, fit_keys
from .keys import as_spline
from .pass_through import Model, PassThrough
from .players import Players
from .schema import entry
from .unrolled_track import UnrolledTrack

_POINTER = "KHR_animation_pointer"
_ALLOWANCE = 1e-4  # for weights and other fractions, where a loop or a cut needs new keys


def add_to_own_clip(kept: PassThrough, clip: ClipWriter) -> Json:
    """Add the unedited channels of each model's chosen clip. Returns that clip's extras."""
    extras: Json = {}
    for model in kept.models.values():
        for number in _chosen_clips(model):
            source, record = model.file.root.animations[number], model.json["animations"][number]
            extras = model.copied(without(record, "name", "channels", "samplers")) | extras
            for channel, raw in zip(source.channels, record["channels"], strict=True):
                if _is_edited(model, channel.target):
                    continue
                for target, link in _targets(kept, model, channel.target):
                    if link.clip == number:
                        with within(f"clip {number} of {model.file.path.name}"):
                            sampler = _timed_sampler(model, clip, link, channel.sampler)
                        clip.add_channel(_copied_channel(model, raw, target), sampler)
    return extras


def add_other_clips(kept: PassThrough, builder: Builder) -> None:
    """Copy each clip that no object holds, with its channels for the nodes that are written."""
    for model in kept.models.values():
        chosen = _chosen_clips(model)
        for number, source in enumerate(model.file.root.animations):
            record, channels, used = model.json["animations"][number], [], dict[int, int]()
            for channel, raw in zip(source.channels, record["channels"], strict=True):
                for target, link in _targets(kept, model, channel.target):
                    if number not in chosen or link.clip is None:
                        sampler = used.setdefault(channel.sampler, len(used))
                        channels.append(_copied_channel(model, raw, target) | {"sampler": sampler})
            if channels:
                _note_displaced(kept, model, channels, source.name)
                samplers = [model.copied(entry(record["samplers"], x, "sampler")) for x in used]
                own = model.copied(without(record, "channels", "samplers"))
                builder.add("animations", own | {"channels": channels, "samplers": samplers})


def _note_displaced(kept: PassThrough, model: Model, channels: list[Json], title: str) -> None:
    """Another clip's keys are copied as they are, so they know nothing of a pivot or a new up."""
    animated = {each["target"].get("node") for each in channels}
    for obj in (obj for copies in model.objects.values() for obj in copies):
        turned = obj.parent is None and kept.scene.up != "+y"
        if kept.nodes[obj.name] in animated and (turned or any(obj.pivot)):
            lost = "up axis" if turned else "pivot"
            kept.notes.append(f"The clip {title[:40]!r} moves {obj.name!r} without its {lost}.")
            return


def _chosen_clips(model: Model) -> list[int]:
    chosen = {obj.source.clip for copies in model.objects.values() for obj in copies if obj.source}
    return [number for number in range(len(model.file.root.animations)) if number in chosen]


def _is_edited(model: Model, target: schema.ChannelTarget) -> bool:
    """Whether an object holds a channel as a track, which Weldline then writes itself."""
    if (found := track_target(model.file.root, target)) is None:
        return False
    root, (channel, owner) = model.file.root, found
    if CHANNELS[channel].owner == "surface":
        shapes = (x for x, copies in model.objects.items() if copies[0].traits.shape)
        meshes = (root.meshes[mesh] for x in shapes if (mesh := root.nodes[x].mesh) is not None)
        return any(mesh.primitives[0].material == owner for mesh in meshes)
    return CHANNELS[channel].owner == "camera" or owner in model.objects


def _targets(
    kept: PassThrough, model: Model, target: schema.ChannelTarget
) -> Iterator[tuple[Json, SourceNode]]:
    """What a channel animates in the new file, each with the link that says how its clip plays."""
    pointer, node, path = target.extensions.pointer.pointer, target.node, target.path
    first = next((x[0].source for x in model.objects.values() if x and x[0].source), None)
    if node is not None and node in model.objects:
        for obj in model.objects[node]:
            place = kept.nodes[obj.name]
            if obj.source and (path != "weights" or "mesh" in kept.node(place)):
                yield {"node": place, "path": path}, obj.source
    elif node is not None:
        if first and (other := model.places.get(("nodes", node))) is not None:
            yield {"node": other, "path": path}, first
    elif first and pointer and (moved := model.pointer(pointer)):
        yield {"path": path, "extensions": {_POINTER: {"pointer": moved}}}, first


def _copied_channel(model: Model, raw: Json, target: Json) -> Json:
    own = model.copied(without(raw["target"], "node"))
    return model.copied(without(raw, "sampler", "target")) | {"target": own | target}


def _timed_sampler(model: Model, clip: ClipWriter, link: SourceNode, index: int) -> Json:
    """A sampler as it is, or with new keys if its clip is moved, stretched, looped or cut short."""
    file, number = model.file, link.clip or 0
    sampler = entry(file.root.animations[number].samplers, index, "sampler")
    length, output = clip_length(file, number), file.accessor(sampler.output)
    as_it_is = (link.start, link.stretch, link.loop) == (clip.start, 1, False)
    if (as_it_is and link.start + length <= clip.stop) or not length:
        return model.copied(model.json["animations"][number]["samplers"][index])
    per_key = file.accessor(sampler.input).count * (
        3 if sampler.interpolation == "CUBICSPLINE" else 1
    )
    width, columns = SHAPES.get(output.type, 1), max(output.count // per_key, 1)
    keys = spanning(sampler_keys(file, sampler, width, columns), length)
    times = link.start + link.stretch * keys.times
    track = as_spline(replace(keys, times=times, tangents=keys.tangents / link.stretch))
    unrolled = UnrolledTrack(
        replace(track, loop=link.loop), clip.start, clip.stop, -clip.start, hold_after=True
    )
    (fitted,) = fit_keys(Request(unrolled, _ALLOWANCE, Players()))
    return clip.sampler(fitted, fitted.rows.reshape(-1, width))
