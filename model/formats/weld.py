"""The native file: versioned JSON with one key on each line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, repeat
from operator import attrgetter, is_not
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np
from msgspec.structs import replace

from .. import storage
from ..arrays import Array, is_set, numbers
from ..capacity import MOST_KEYS, MOST_OBJECTS
from ..curves.blocks import BLOCK, blocks
from ..curves.modes import ONE_VELOCITY, STORED_VELOCITY, USER_VELOCITY, Mode, Modes, among
from ..curves.spline import Spline
from ..curves.track import IN, OUT, Track
from ..errors import WeldlineError, within
from ..rotation.aiming import Aim
from ..rotation.spline import QuaternionSpline
from ..scene.geometry import Asset
from ..scene.lens import Lens
from ..scene.objects import CHANNELS, WIDTHS, Channel, Rest, SceneObject
from ..scene.scene import Scene
from ..timing.settings import Limits, Timing
from . import weld_schema as schema
from .exchange import Source, Target
from .json_text import as_utf8, check_field_count, check_no_repeats, parsed

_PLAIN_FIELDS = ("name", "kind", "parent", "pivot", "hidden", "locked")
_GROUPS: dict[str, tuple[type, type]] = {
    "rest": (Rest, schema.Resting),
    "lens": (Lens, schema.Camera),
    "timing": (Timing, schema.Timing),
    "limits": (Limits, schema.Limits),
    "aim": (Aim, schema.Aim),
}


def read(source: Source) -> Scene:
    return decode(source.data, source.path.parent)


def write(target: Target) -> bytes:
    scene, names = target.scene, target.options.names
    return encode(scene if names is None else scene.only(names), target.path.parent)


def decode(data: bytes, folder: Path = Path()) -> Scene:
    """The files that it names are found from `folder`."""
    file = _decode(data)
    settings: dict[str, Any] = {"up": file.up.lower() or None, "fps": file.fps, "end": file.end}
    given = {name: value for name, value in settings.items() if value is not None}
    return Scene(
        tuple(_read_object(each, folder) for each in file.objects),
        time_origin=file.time_origin,
        time_origin_remainder=file.time_origin_remainder,
        **given,
    )


def _decode(data: bytes) -> schema.File:
    check_field_count(data, "name", MOST_OBJECTS, "objects")
    check_field_count(data, "value", MOST_KEYS, "keys")
    text = as_utf8(data)
    try:
        file: schema.File = parsed(text, schema.File)
    except WeldlineError:
        # The wrong kind of file, or a newer one, is a better reason than its first odd field.
        _check_header(parsed(text, schema.Header | list[msgspec.Raw]))
        raise
    check_no_repeats(text, _parts(file))
    return file


def _parts(file: schema.File) -> Iterator[object]:
    """Long tracks come a block at a time, as all at once they would take the file's size again."""
    objects = []
    for record in file.objects:
        curves = {channel: getattr(record, channel) for channel in CHANNELS}
        for channel, curve in curves.items():
            if curve and len(curve.keys) > BLOCK:
                yield from (curve.keys[rows] for rows in blocks(len(curve.keys)))
                record = replace(record, **{channel: replace(curve, keys=[])})
        objects.append(record)
    yield replace(file, objects=objects)


def _check_header(header: object) -> None:
    if not isinstance(header, schema.Header) or header.format != schema.FORMAT:
        raise WeldlineError(f'it is not a Weldline file: it lacks "format": "{schema.FORMAT}"')
    if isinstance(header.version, int) and header.version not in range(1, schema.VERSION + 1):
        advice = "; it needs a newer Weldline" * (header.version > schema.VERSION)
        raise WeldlineError(f"its format version is {header.version}, not {schema.VERSION}{advice}")


def _read_object(record: schema.Object, folder: Path) -> SceneObject:
    tracks: dict[str, Any] = {}
    with within(f"object {record.name!r}"):
        for channel in CHANNELS:
            if curve := getattr(record, channel):
                with within(channel):
                    tracks[channel] = _read_track(channel, curve.keys, curve.loop)
        for name, (kind, _) in _GROUPS.items():
            if (group := getattr(record, name)) is not None:
                tracks[name] = kind(**msgspec.structs.asdict(group))
        if record.mesh is not None and not record.file:
            raise WeldlineError('"mesh" is an index into a "file", but it has none')
        asset = Asset(storage.linked(record.file, folder), record.mesh) if record.file else None
    plain = {name: getattr(record, name) for name in _PLAIN_FIELDS}
    return SceneObject(**plain, **tracks, asset=asset)


def _read_track(channel: Channel, keys: Sequence[Any], loop: bool) -> Track:
    if not keys:
        raise WeldlineError("a track needs at least one key")
    kind = QuaternionSpline if channel == "rotation" else Spline
    width = min(WIDTHS[channel], 3)
    modes = kind.modes_from([key.mode or "auto" for key in keys], len(keys))
    shared = _column(keys, "velocity", width, modes, *STORED_VELOCITY)
    two_sided = set(USER_VELOCITY) - set(ONE_VELOCITY)
    sides = [_column(keys, f"velocity_{side}", width, modes, *two_sided) for side in ("in", "out")]
    columns: dict[str, Any] = {
        "velocities": np.stack([np.where(np.isnan(side), shared, side) for side in sides], axis=1),
        "accelerations": _column(keys, "acceleration", width, modes, Mode.C2),
        "intended": [key.intended for key in keys],
    }
    if kind is Spline:
        columns["tcb"] = np.nan_to_num(_column(keys, "tcb", 3, modes, Mode.CATMULL_ROM))
        columns["straight"] = [key.straight for key in keys]
        columns["inner"] = _inner_points(keys, width)
    else:
        columns["stretches"] = np.nan_to_num(_column(keys, "stretch", 2, modes, Mode.NORMALISED))
        columns["windings"] = np.nan_to_num(_column(keys, "turn", 3, modes, *Mode))
    values = _column(keys, "value", WIDTHS[channel], modes, *Mode)
    return kind(np.array([key.time for key in keys]), values, modes, loop=loop, **columns)


def _column(keys: Sequence[Any], field: str, width: int, modes: Modes, *used_by: Mode) -> Array:
    """One field of every key, with NaN where it is absent."""
    entries = list(map(attrgetter(field), keys))
    given = [entry for entry in entries if entry is not None]
    if not given:
        return np.broadcast_to(np.nan, (len(keys), width))
    rows = np.flatnonzero(np.fromiter(map(is_not, entries, repeat(None)), bool, len(keys)))
    for row in rows[~among(modes[rows], *used_by)][:1]:
        raise WeldlineError(f"key {row}: mode {Mode(modes[row]).label!r} has no {field}")
    for row in rows[np.fromiter(map(len, given), np.intp, len(given)) != width][:1]:
        raise WeldlineError(f"key {row}: {field} needs {width} numbers, not {len(entries[row])}")
    flat = np.fromiter(chain.from_iterable(given), float, width * len(given))
    column = np.full((len(keys), width), np.nan)
    column[rows] = numbers(flat.reshape(-1, width), field)
    return column


def _inner_points(keys: Sequence[schema.Weld], width: int) -> Array:
    given = {row: key.inner for row, key in enumerate(keys) if key.inner}
    most = max(map(len, given.values()), default=0)
    Spline.check_size(len(keys), most)
    table = np.full((len(keys), most, width), np.nan)
    for row, points in given.items():
        if any(len(point) != width for point in points):
            raise WeldlineError(f"key {row}: each inner point needs {width} numbers")
        table[row, : len(points)] = numbers(points, f"key {row}: inner points")
    return table


def encode(scene: Scene, folder: Path = Path()) -> bytes:
    file = schema.File(
        format="weldline",
        version=schema.VERSION,
        up=scene.up,
        fps=float(scene.fps),
        end=None if scene.end is None else float(scene.end),
        time_origin=float(scene.time_origin),
        time_origin_remainder=float(scene.time_origin_remainder),
        objects=[_object_record(each, folder) for each in scene],
    )
    return b"".join([*_laid_out(file, b""), b"\n"])


def _object_record(each: SceneObject, folder: Path) -> schema.Object:
    tracks: dict[str, Any] = {name: _track_record(track) for name, track in each.tracks.items()}
    fields = {name: getattr(each, name) for name in _PLAIN_FIELDS}
    for name, (_, record) in _GROUPS.items():
        if (group := getattr(each, name)) != getattr(SceneObject, name):
            fields[name] = record(**asdict(group))
    if each.asset:
        fields |= {"file": storage.link_to(each.asset.path, folder), "mesh": each.asset.mesh}
    return schema.Object(**fields, **tracks)


def _track_record(track: Track) -> schema.Curve | schema.RotationCurve:
    """The track stands in for its keys, which become records a block at a time."""
    kind = schema.RotationCurve if isinstance(track, QuaternionSpline) else schema.Curve
    return kind(loop=track.loop, keys=cast(Any, track))


def _key_records(track: Track, rows: slice) -> list[schema.Key]:
    arriving, leaving = track.velocities[rows, IN], track.velocities[rows, OUT]
    shared, accelerations = (arriving == leaving).all(axis=1), track.accelerations[rows]
    labels = [mode.label for mode in Mode]
    fields = [
        track.times[rows].tolist(),
        track.values[rows].tolist(),
        [labels[mode] for mode in track.modes[rows].tolist()],
        _where(leaving, shared),
        _where(arriving, is_set(arriving) & ~shared),
        _where(leaving, is_set(leaving) & ~shared),
        _where(accelerations, is_set(accelerations)),
        track.intended[rows].tolist(),
    ]
    if isinstance(track, QuaternionSpline):
        own = track.stretches[rows], track.windings[rows]
        return list(map(schema.RotationKey, *fields, *(_where(x, x.any(axis=1)) for x in own)))
    assert isinstance(track, Spline)
    counts, tcb = is_set(track.inner[rows]).sum(axis=1), track.tcb[rows]
    padded = _where(track.inner[rows], counts > 0)
    inner = [
        points and points[:count] for points, count in zip(padded, counts.tolist(), strict=True)
    ]
    fields += [_where(tcb, tcb.any(axis=1)), track.straight[rows].tolist(), inner]
    return list(map(schema.Weld, *fields))


def _where(column: Array, present: Any) -> list[Any]:
    if present.all():
        return column.tolist()
    entries: list[Any] = [None] * len(column)
    for row, entry in zip(np.flatnonzero(present).tolist(), column[present].tolist(), strict=True):
        entries[row] = entry
    return entries


def _laid_out(node: Any, indent: bytes) -> Iterator[bytes]:
    """JSON with each key and each vector on a line of its own, so that edits diff well."""
    inner = indent + b"  "
    entries: list[Iterable[bytes]]
    if isinstance(node, msgspec.Struct):
        fields = zip(msgspec.structs.fields(node), msgspec.structs.astuple(node), strict=True)
        entries = [
            chain([b'"%s": ' % field.name.encode()], _laid_out(value, inner))
            for field, value in fields
            if value != field.default
        ]
    elif isinstance(node, Track):
        entries = [[_key_lines(_key_records(node, rows), inner)] for rows in blocks(len(node))]
    elif isinstance(node, list):
        entries = [_laid_out(item, inner) for item in node]
    else:
        yield msgspec.json.format(msgspec.json.encode(node), indent=0)
        return
    opening, closing = (b"{", b"}") if isinstance(node, msgspec.Struct) else (b"[", b"]")
    yield opening
    for place, entry in enumerate(entries):
        yield (b",\n" if place else b"\n") + inner
        yield from entry
    yield (b"\n" + indent) * bool(entries) + closing


def _key_lines(keys: list[schema.Key], indent: bytes) -> bytes:
    # Keys hold no free text, so their punctuation can be spaced out all at once.
    text = msgspec.json.Encoder().encode_lines(keys).replace(b",", b", ").replace(b":", b": ")
    return text[:-1].replace(b"\n", b",\n" + indent)
