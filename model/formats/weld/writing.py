"""From a scene to the text of a `.weld` file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from ... import storage
from ...arrays import Array, Indices, is_set
from ...curves.blocks import blocks
from ...curves.modes import Mode
from ...curves.spline import Spline
from ...curves.track import IN, OUT, Track
from ...evaluation.scene import Scene
from ...rotation.spline import QuaternionSpline
from ...runtime.jobs import stop_if_cancelled
from ...scene.objects import SceneObject
from ...scene.sound import Sound
from ..exchange import Target
from . import schema
from .packing import longest_unpacked, packed

# The text of a track of up to this many keys is kept, as recovery writes a crowd after each edit.
_SHORT_TRACK = 50
_LABELS = [mode.label for mode in Mode]


def write(target: Target) -> bytes:
    """The bytes of a file. Its links start from the real file, not from a symbolic link to it."""
    scene, names = target.scene, target.options.names
    scene = scene if names is None else scene.only(names)
    text = encode(scene, storage.real_folder(target.path))
    if any(each.pace == "limits" for each in scene):
        from .plans import with_plans  # Most scenes have none.

        return with_plans(text, scene)
    return text


def encode(scene: Scene, folder: Path = Path()) -> bytes:
    """A scene as a file's bytes, with its links relative to `folder`."""
    link = cache(partial(storage.link_to, folder=folder))  # Thousands of parts share one file.
    play_range = schema.RangeRecord(**asdict(scene.play_range))
    longest = longest_unpacked(count for each in scene for count in each.key_counts)
    file = schema.File(
        format="weldline",
        version=schema.VERSION,
        up=scene.up,
        up_is_guess=scene.up_is_guess,
        fps=float(scene.fps),
        end=None if scene.end is None else float(scene.end),
        time_origin=float(scene.time_origin),
        time_origin_remainder=float(scene.time_origin_remainder),
        geo_origin=schema.GeoRecord(**asdict(scene.geo_origin)) if scene.geo_origin else None,
        clip_name=scene.clip_name,
        cuts=[schema.CutRecord(each.time, each.camera) for each in scene.cuts] or None,
        play_range=None if play_range == schema.RangeRecord() else play_range,
        markers=[schema.MarkerRecord(each.time, each.name) for each in scene.markers] or None,
        sound=_sound_record(scene.sound, link) if scene.sound else None,
        floor=scene.floor,
        volume=schema.VolumeRecord(**asdict(scene.volume)) if scene.volume else None,
        objects=[_object_record(each, link, longest) for each in scene],
    )
    return b"".join([*_json_pieces(file, b""), b"\n"])


def _sound_record(sound: Sound, link: Callable[[str], str]) -> schema.SoundRecord:
    return schema.SoundRecord(link(sound.path), sound.start, sound.speed)


def _object_record(each: SceneObject, link: Callable[[str], str], longest: int) -> schema.Object:
    """Tracks of more than `longest` keys are packed."""
    stop_if_cancelled()
    tracks: dict[str, Any] = {}
    for channel, track in each.tracks.items():
        packs, is_short = len(track) > longest, len(track) <= _SHORT_TRACK
        tracks[channel] = (
            track.cached(_track_text, packs) if is_short else _track_record(track, packs)
        )
    fields = {name: getattr(each, name) for name in schema.PLAIN_FIELDS}
    for name, record in schema.GROUP_RECORDS.items():
        if (group := getattr(each, name)) != getattr(SceneObject, name):
            fields[name] = record(**asdict(group))
    if each.stamps:
        fields["stamps"] = tuple(each.stamps.times.tolist())
    if each.source:
        fields["source"].path = link(each.source.path)
    if asset := each.asset:
        file = link(asset.path)
        fields |= {"file": file, "mesh": asset.mesh, "mesh_name": asset.mesh_name}
    return schema.Object(**fields, **tracks)


@dataclass(frozen=True)
class _ListedKeys:
    """Some keys of a track, which become records a block at a time as they are written."""

    track: Track
    keys: Indices


def _track_record(track: Track, packs: bool) -> schema.Curve | schema.RotationCurve:
    kind = schema.RotationCurve if isinstance(track, QuaternionSpline) else schema.Curve
    record, keys = (packs and packed(track)) or (None, np.arange(len(track)))
    return kind(loop=track.loop, packed=record, keys=cast(Any, _ListedKeys(track, keys)))


@dataclass(frozen=True, slots=True)
class _Text:
    """A part of the file that is already written."""

    # Only a join of plain bytes leaves the interpreter to other threads. A subclass would not.
    data: bytes


def _track_text(track: Track, packs: bool) -> _Text:
    """A track as it stands in the file, within an object of the list of objects."""
    return _Text(b"".join(_json_pieces(_track_record(track, packs), 3 * b"  ")))


def _key_records(track: Track, rows: Indices) -> list[schema.Key]:
    modes = [_LABELS[mode] for mode in track.modes[rows].tolist()]
    fields = [track.times[rows].tolist(), track.values[rows].tolist(), modes]
    if len(track.filled_rows()) == len(fields):
        return list(map(schema.Key, *fields))
    arriving, leaving = track.velocities[rows, IN], track.velocities[rows, OUT]
    shared, accelerations = (arriving == leaving).all(axis=1), track.accelerations[rows]
    fields += [
        _rows_or_none(leaving, shared),
        _rows_or_none(arriving, is_set(arriving) & ~shared),
        _rows_or_none(leaving, is_set(leaving) & ~shared),
        _rows_or_none(accelerations, is_set(accelerations)),
        track.intended[rows].tolist(),
        _rows_or_none(track.eases[rows], track.eases[rows] > 0),
        _rows_or_none(track.weights[rows], (track.weights[rows] != 1).any(axis=1)),
    ]
    if isinstance(track, QuaternionSpline):
        own = track.stretches[rows], track.windings[rows]
        return list(
            map(schema.RotationKey, *fields, *(_rows_or_none(x, x.any(axis=1)) for x in own))
        )
    assert isinstance(track, Spline)
    counts, tcb = is_set(track.inner[rows]).sum(axis=1), track.tcb[rows]
    padded = _rows_or_none(track.inner[rows], counts > 0)
    inner = [
        points and points[:count] for points, count in zip(padded, counts.tolist(), strict=True)
    ]
    fields += [_rows_or_none(tcb, tcb.any(axis=1)), track.straight[rows].tolist(), inner]
    return list(map(schema.Weld, *fields))


def _rows_or_none(column: Array, present: Any) -> list[Any]:
    """A column's rows as lists where `present` is set, and None elsewhere."""
    if present.all():
        return column.tolist()
    entries: list[Any] = [None] * len(column)
    for row, entry in zip(np.flatnonzero(present).tolist(), column[present].tolist(), strict=True):
        entries[row] = entry
    return entries


_fields_of = cache(msgspec.structs.fields)  # It reads the annotations anew at each call.


def _json_pieces(node: Any, indent: bytes) -> Iterator[bytes]:
    """JSON with each key and each vector on a line of its own, so that edits diff well."""
    inner = indent + b"  "
    entries: list[Iterable[bytes]]
    if isinstance(node, msgspec.Struct):
        stop_if_cancelled()
        fields = zip(_fields_of(type(node)), msgspec.structs.astuple(node), strict=True)
        entries = [
            chain([b'"%s": ' % field.name.encode()], _json_pieces(value, inner))
            for field, value in fields
            if value != field.default
        ]
    elif isinstance(node, _ListedKeys):
        runs = (node.keys[block] for block in blocks(len(node.keys)))
        entries = [[_key_lines(_key_records(node.track, rows), inner)] for rows in runs]
    elif isinstance(node, list):
        entries = [_json_pieces(item, inner) for item in node]
    else:
        written = isinstance(node, _Text)
        yield node.data if written else msgspec.json.format(msgspec.json.encode(node), indent=0)
        return
    opening, closing = (b"{", b"}") if isinstance(node, msgspec.Struct) else (b"[", b"]")
    yield opening
    for place, entry in enumerate(entries):
        yield (b",\n" if place else b"\n") + inner
        yield from entry
    yield b"\n" + indent + closing if entries else closing


def _key_lines(keys: list[schema.Key], indent: bytes) -> bytes:
    # Keys hold no free text, so their punctuation can be spaced out all at once.
    text = msgspec.json.Encoder().encode_lines(keys).replace(b",", b", ").replace(b":", b": ")
    return text[:-1].replace(b"\n", b",\n" + indent)
