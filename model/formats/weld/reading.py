"""From the text of a `.weld` file to a scene."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, repeat
from operator import attrgetter, is_not
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from ... import storage
from ...arrays import Array, numbers, set_or
from ...curves.blocks import BLOCK, blocks
from ...curves.columns import blank_column, is_blank
from ...curves.modes import ONE_VELOCITY, STORED_VELOCITY, USER_VELOCITY, Mode, Modes, among
from ...curves.spline import Spline
from ...curves.track import Track
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...rotation.spline import QuaternionSpline
from ...scene.capacity import MOST_KEYS, MOST_OBJECTS, check_size
from ...scene.channels import CHANNELS, Channel
from ...scene.cuts import Cut
from ...scene.flight_space import Volume
from ...scene.geodesy import GeoOrigin
from ...scene.geometry import Asset
from ...scene.markers import Marker, PlayRange
from ...scene.objects import SceneObject
from ...scene.sound import Sound
from ...scene.stamps import Stamps
from ..exchange import Source, Survey
from ..json_text import check_field_count, check_no_repeats, long_list, parsed, top_fields
from ..text import as_utf8
from . import long_text, schema
from .packing import unpacked, without_numbers

_LONGEST_AT_ONCE = 8 * 2**20  # bytes
_ANY_MODE = tuple(Mode)
_TWO_SIDED = tuple(each for each in USER_VELOCITY if each not in ONE_VELOCITY)


def recognises(source: Source) -> bool:
    """Whether a JSON file says that it is a scene, or has only a scene's fields."""
    fields = source.parsed_once(top_fields)
    named = bytes(fields.get("format", b"")) == msgspec.json.encode(schema.FORMAT)
    return named or {"objects"} <= fields.keys() <= set(schema.File.__struct_fields__)


def read(source: Source) -> Scene:
    """The scene in a file. Its links start from the real file, not from a symbolic link to it."""
    scene = decode(source.data, storage.real_folder(source.path))
    return scene.changed(up=source.options.up) if source.options.up and scene.up_is_guess else scene


def survey(source: Source) -> Survey:
    """Offers the up axis, if the file's is only a guess. Weldline says so in its first lines."""
    return Survey(source.options, ("up",) * (b'"up_is_guess": true' in source.data[:1024]))


def decode(data: bytes, folder: Path = Path()) -> Scene:
    """The scene in a file's bytes. The files that it links are found from `folder`."""
    text = as_utf8(data)
    if len(text) > long_text.SHORTEST:
        # Whatever is amiss, reading it all in the usual way says so best.
        with suppress(ValueError, RecursionError):
            short, tracks = long_text.condensed(text)
            if tracks:
                return _scene_of(_decode(short, tracks), text, folder)
    return _scene_of(_decode(text, {}), text, folder)


def _scene_of(file: schema.File, text: bytes, folder: Path) -> Scene:
    find = cache(partial(storage.linked, folder=folder))  # Thousands of parts share one file.
    place = file.geo_origin
    settings: dict[str, Any] = {"up": file.up.lower() or None, "fps": file.fps, "end": file.end}
    given = {name: value for name, value in settings.items() if value is not None}
    scene = Scene(
        tuple(_read_object(each, find) for each in file.objects),
        time_origin=file.time_origin,
        time_origin_remainder=file.time_origin_remainder,
        geo_origin=GeoOrigin(*msgspec.structs.astuple(place)) if place else None,
        up_is_guess=file.up_is_guess,
        clip_name=file.clip_name,
        cuts=tuple(Cut(each.time, each.camera) for each in file.cuts or ()),
        markers=tuple(Marker(each.time, each.name) for each in file.markers or ()),
        play_range=PlayRange(*msgspec.structs.astuple(file.play_range or schema.RangeRecord())),
        sound=_read_sound(file.sound, find) if file.sound else None,
        floor=file.floor,
        volume=Volume(file.volume.low, file.volume.high) if file.volume else None,
        **given,
    )
    if file.plans:
        from .plans import restore_plans  # Most files have none.

        restore_plans(scene, text, file.plans, file.checksum)
    return with_mesh_names(_leaning_as_in_version_1(scene)) if file.version == 1 else scene


def _leaning_as_in_version_1(scene: Scene) -> Scene:
    banked = {
        x.name: dataclasses.replace(x.aim, flat_peaks=True)
        for x in scene
        if x.aim and x.aim.banking
    }
    objects = (dataclasses.replace(x, aim=banked[x.name]) if x.name in banked else x for x in scene)
    return scene.with_objects(objects) if banked else scene


def _decode(text: bytes, taken_out: dict[tuple[str, ...], schema.Packed]) -> schema.File:
    check_field_count(text, "name", MOST_OBJECTS, "objects")
    check_field_count(text, "value", MOST_KEYS, "keys")
    try:
        file = _parsed(text)
    except WeldlineError:
        # The wrong kind of file, or a newer one, is a better reason than its first odd field.
        _check_header(parsed(text, schema.Header | list[msgspec.Raw]))
        raise
    check_no_repeats(text, _parts(file))
    curves = [x for each in file.objects for channel in CHANNELS if (x := getattr(each, channel))]
    for curve in (each for each in curves if each.packed):
        curve.packed = taken_out.pop(curve.packed.mode_names, curve.packed)
    counts = (len(curve.packed.modes if curve.packed else curve.keys) for curve in curves)
    check_size(sum(counts), MOST_KEYS, "keys")
    return file


def _parsed(text: bytes) -> schema.File:
    """One call for very many objects would keep the interpreter from the window."""
    if len(text) > _LONGEST_AT_ONCE:
        with suppress(
            LookupError, ValueError, RecursionError, msgspec.MsgspecError
        ):  # It is said best below.
            fields = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
            objects = long_list(fields["objects"], schema.Object, strict=True)
            rest = msgspec.json.encode(fields | {"objects": []})
            return replace(msgspec.json.decode(rest, type=schema.File), objects=objects)
    return parsed(text, schema.File)


def _parts(file: schema.File) -> Iterator[object]:
    """The parsed file in pieces. Encoding a long track whole would take the file's size again."""
    for record in file.objects:
        curves = {channel: getattr(record, channel) for channel in CHANNELS}
        for channel, curve in curves.items():
            if curve and (curve.packed or len(curve.keys) > BLOCK):
                yield from (curve.keys[rows] for rows in blocks(len(curve.keys)))
                emptied = curve.packed and without_numbers(curve.packed)
                record = replace(record, **{channel: replace(curve, keys=[], packed=emptied)})
        yield record
    yield replace(file, objects=[])


def _check_header(header: object) -> None:
    if not isinstance(header, schema.Header) or header.format != schema.FORMAT:
        raise WeldlineError(f'it is not a Weldline file: it lacks "format": "{schema.FORMAT}"')
    if isinstance(header.version, int) and header.version not in range(1, schema.VERSION + 1):
        advice = "; it needs a newer Weldline" if header.version > schema.VERSION else ""
        raise WeldlineError(f"its format version is {header.version}, not {schema.VERSION}{advice}")


def _read_sound(record: schema.SoundRecord, find: Callable[[str], str]) -> Sound:
    return Sound(find(record.file), record.start, record.speed)


def _read_object(record: schema.Object, find: Callable[[str], str]) -> SceneObject:
    tracks: dict[str, Any] = {}
    with within(f"object {record.name!r}"):
        for channel in CHANNELS:
            if curve := getattr(record, channel):
                with within(channel):
                    tracks[channel] = _read_track(channel, curve)
        for name, kind in schema.GROUPS.items():
            if (group := getattr(record, name)) is not None:
                tracks[name] = kind(**msgspec.structs.asdict(group))
        if record.stamps:
            with within("stamps"):
                tracks["stamps"] = Stamps(np.array(record.stamps))
        if source := tracks.get("source"):
            tracks["source"] = dataclasses.replace(source, path=find(source.path))
        asset = None
        if record.file:
            asset = Asset(find(record.file), record.mesh, record.mesh_name)
        elif record.mesh is not None or record.mesh_name is not None:
            raise WeldlineError('"mesh" and "mesh_name" pick from a "file", but it has none')
    plain = {name: getattr(record, name) for name in schema.PLAIN_FIELDS}
    return SceneObject(**plain, **tracks, asset=asset)


def _read_track(channel: Channel, curve: schema.Curve) -> Track:
    kind, width = QuaternionSpline if channel == "rotation" else Spline, CHANNELS[channel].width
    rows = _listed_rows(kind, width, curve.keys) if curve.keys else {}
    if curve.packed:
        rows = unpacked(curve.packed, kind, width, rows)
    if not rows:
        raise WeldlineError("a track needs at least one key")
    return kind(**rows, loop=curve.loop)


def _listed_rows(kind: type[Track], width: int, keys: Sequence[Any]) -> dict[str, Any]:
    """The columns of some key records, less those that none of them fills."""
    modes = kind.modes_from([key.mode or "auto" for key in keys], len(keys))
    rate_width, column = min(width, 3), partial(_column, keys, modes)
    rows: dict[str, Any] = {"times": np.array([key.time for key in keys]), "modes": modes}
    rows["values"] = column("value", width, _ANY_MODE)
    shared = column("velocity", rate_width, STORED_VELOCITY)
    sides = [column(f"velocity_{side}", rate_width, _TWO_SIDED) for side in ("in", "out")]
    if not all(map(is_blank, [shared, *sides])):
        rows["velocities"] = np.stack([set_or(side, shared) for side in sides], axis=1)
    rows["accelerations"] = column("acceleration", rate_width, (Mode.C2,))
    rows["weights"] = column("weights", 2, USER_VELOCITY, blank=1.0)
    plain = {"intended": "intended", "eases": "ease"}
    if kind is Spline:
        plain["straight"] = "straight"
        rows["tcb"] = column("tcb", 3, (Mode.CATMULL_ROM,), blank=0.0)
        if any(map(attrgetter("inner"), keys)):
            rows["inner"] = _inner_points(keys, rate_width)
    else:
        rows["stretches"] = column("stretch", 2, (Mode.NORMALISED,), blank=0.0)
        rows["windings"] = column("turn", 3, _ANY_MODE, blank=0.0)
    rows = {name: each for name, each in rows.items() if not is_blank(each)}
    for name, field in plain.items():
        if any(map(attrgetter(field), keys)):
            rows[name] = [getattr(key, field) or False for key in keys]
    return rows


def _column(
    keys: Sequence[Any],
    modes: Modes,
    field: str,
    width: int,
    used_by: tuple[Mode, ...],
    blank: float = np.nan,
) -> Array:
    """One field of every key, with `blank` where it is absent. Only modes `used_by` may have it."""
    entries = list(map(attrgetter(field), keys))
    if (absent := entries.count(None)) == len(keys):
        return blank_column(blank, (len(keys), width))
    given, rows = entries, np.arange(len(keys))
    if absent:
        given = [entry for entry in entries if entry is not None]
        rows = rows[np.fromiter(map(is_not, entries, repeat(None)), bool, len(keys))]
    if used_by is not _ANY_MODE and len(unused := rows[~among(modes[rows], *used_by)]):
        row = unused[0]
        raise WeldlineError(f"key {row}: mode {Mode(modes[row]).label!r} has no {field}")
    if set(map(len, given)) != {width}:
        row = next(row for row in rows if len(entries[row]) != width)
        raise WeldlineError(f"key {row}: {field} needs {width} numbers, not {len(entries[row])}")
    flat = np.fromiter(chain.from_iterable(given), float, width * len(given))
    filled = numbers(flat.reshape(-1, width), field)
    if not absent:
        return filled
    column = np.full((len(keys), width), blank)
    column[rows] = filled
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


def with_mesh_names(scene: Scene) -> Scene:
    """Give a name to each mesh that is linked by its index alone, if its file can be read."""
    users, named = dict[str, list[SceneObject]](), dict[Asset, Asset]()
    for each in scene:
        if each.asset and each.asset.mesh is not None and each.asset.mesh_name is None:
            users.setdefault(each.asset.path, []).append(each)
    for path, objects in users.items():
        with suppress(WeldlineError, OSError):
            if Path(path).is_file():
                named |= _named(Path(path), objects)
    if not named:
        return scene
    from ...edits.objects import replace_assets  # The edits are slow to import.

    return replace_assets(scene, named)


def _named(path: Path, objects: list[SceneObject]) -> dict[Asset, Asset]:
    from ..gltf.file import GltfFile  # Most scenes link no glTF file.
    from ..gltf.mesh_table import MeshTable, node_alias

    table = MeshTable(GltfFile(storage.read_bytes(path), path).root)
    # Objects are named after their nodes, which shows where each mesh has moved since the save.
    # Unless that pairs old and new places one to one, objects were renamed, and the indices hold.
    pairs = {(each.asset, table.by_name.get(node_alias(each.name))) for each in objects}
    moves = {(asset, place) for asset, place in pairs if place is not None}
    moved = dict(moves) if len(dict(moves)) == len({new for _, new in moves}) == len(moves) else {}
    places = {asset: moved.get(asset, asset.mesh or 0) for asset, _ in pairs if asset}
    return {old: Asset(old.path, place, table.name(place)) for old, place in places.items()}
