"""GPX tracks and routes, as metres east, north and up from their first point."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from io import BytesIO
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..analysis.channel_motion import POSE_CHANNELS
from ..arrays import numbers
from ..errors import WeldlineError, within
from ..evaluation.scene import Scene
from ..evaluation.stamps import with_origin
from ..runtime.jobs import stop_if_cancelled
from ..scene.capacity import MOST_OBJECTS, MOST_ROWS, check_size
from ..scene.geodesy import GeoOrigin
from ..scene.names import unique_names
from .exchange import Routine, Source, Survey, Target
from .export_report import loss_notes
from .export_selection import single_object
from .tables import poses
from .tables.geographic import origin_note
from .tables.poses import Poses
from .tables.sampled_motion import with_stamps
from .text import counted, shown

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_UNTIMED_RATE = 1.0  # points a second, as most receivers give
_MOST_NOTES = 10


class Point(NamedTuple):
    """A place in degrees and metres. The height is NaN if it is not given."""

    latitude: float
    longitude: float
    height: float
    microseconds: int | None  # since 1970


def read(source: Source) -> Scene:
    """An object for each track and route. With neither, the waypoints are joined in order."""
    lines = _lines(source)
    names = unique_names(name or source.object_name for name, _ in lines)
    stamps = [p.microseconds for _, line in lines for p in line if p.microseconds is not None]
    start, notes = min(stamps, default=0), list[str]()
    origin, objects, rates = None, [], []
    for name, (_, points) in zip(names, lines, strict=True):
        own_notes: list[str] = []
        with within(shown(name)):
            found, timed = _poses(points, start, source, own_notes)
            assert found.positions is not None
            origin = origin or GeoOrigin(*found.positions[0])
            found = replace(found, positions=origin.to_local(found.positions))
        objects.append(found.as_object(name, source.options.is_recording(timed)))
        rates.append(poses.rate_of(found.times) if timed else poses.USUAL_FPS)
        notes += [f"{shown(name)}: {note}" for note in own_notes] if names[1:] else own_notes
    source.notes.extend([*notes[:_MOST_NOTES], origin_note(origin)])
    scene = Scene(tuple(objects), up="+z", fps=max(rates), geo_origin=origin)
    return with_origin(scene, Decimal(start).scaleb(-6))


def survey(source: Source) -> Survey:
    """The points may be kept as a recording, or joined by a smooth path."""
    return Survey(source.options, ("read_as",))


def _lines(source: Source) -> list[tuple[str, list[Point]]]:
    """The name and points of each track and route that has any."""
    lines, points, waypoints, count = [], list[Point](), list[Point](), 0
    try:
        for _, element in ElementTree.iterparse(BytesIO(source.data.lstrip())):
            tag = element.tag.rpartition("}")[2]
            if tag in ("trkpt", "rtept", "wpt"):
                stop_if_cancelled()
                check_size(count := count + 1, MOST_ROWS, "points")
                (waypoints if tag == "wpt" else points).append(_point(element, count))
                element.clear()
            elif tag in ("trk", "rte") and points:
                lines.append(((element.findtext("{*}name") or "").strip(), points))
                check_size(len(lines), MOST_OBJECTS, "tracks")
                points = []
    except WeldlineError:
        raise
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise WeldlineError(f"it is not valid XML: {error}") from None
    if lines and waypoints:
        source.notes.append(f"Left out {counted(len(waypoints), 'waypoint')} beside the tracks.")
    if not (lines or waypoints):
        raise WeldlineError("it has no track, route or waypoint")
    return lines or [("", waypoints)]


def _point(element: ElementTree.Element, number: int) -> Point:
    parts = {each.tag.rpartition("}")[2]: (each.text or "").strip() for each in element}
    try:
        latitude, longitude = float(element.attrib["lat"]), float(element.attrib["lon"])
        height, stamp = float(parts.get("ele") or "nan"), None
        if time := parts.get("time"):
            moment = datetime.fromisoformat(time)
            stamp = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MICROSECOND
    except KeyError as error:
        raise WeldlineError(f"point {number:,} has no {error}") from None
    except ValueError as error:
        raise WeldlineError(f"point {number:,}: {str(error)[:100]}") from None
    return Point(latitude, longitude, height, stamp)


def _poses(points: list[Point], start: int, source: Source, notes: list[str]) -> tuple[Poses, bool]:
    """Latitude, longitude and height in order of time, and whether the file gave the times."""
    stamps = {n: p.microseconds for n, p in enumerate(points) if p.microseconds is not None}
    if timed := len(set(stamps.values())) > 1 or len(stamps) == len(points) == 1:
        rows, times = np.array(list(stamps)), (np.array(list(stamps.values())) - start) / 1e6
        if len(rows) < len(points):
            notes.append(f"Left out {counted(len(points) - len(rows), 'point')} with no time.")
    else:
        rate, rows = poses.input_fps(source.options, _UNTIMED_RATE), np.arange(len(points))
        times = rows / rate
        notes.append(f"The points have no times, so they play at {rate:g} a second.")
    places = np.array([points[row][:3] for row in rows])
    known = ~np.isnan(places[:, 2])
    places[:, 2] = np.interp(rows, rows[known], places[known, 2]) if known.any() else 0.0
    if known.any() and not known.all():
        notes.append(f"Interpolated the height of {counted(int((~known).sum()), 'point')}.")
    found = Poses(rows, times, numbers(places, "the points"), None)
    found = poses.in_order(found, lambda row: f"point {row + 1}", notes)
    if timed:
        poses.remark_on(found, notes)
    return found, timed


def write(target: Target) -> bytes:
    """One object's path as a track. The scene must know where on the Earth it lies."""
    if (origin := target.scene.geo_origin) is None:
        raise WeldlineError(
            "the scene has no place on the Earth; open or import a GPX file, or a table of "
            "latitudes and longitudes, to give it one"
        )
    motion = replace(with_stamps(target, single_object(target)), up="+z")
    positions = motion.poses()[0]
    # Ten decimals of a degree are a hundredth of a millimetre.
    places = origin.to_geodetic(positions)
    places = np.column_stack([places[:, :2].round(10), places[:, 2].round(5)])
    try:
        moments = [_EPOCH + round(each, -3) // 1000 * _MICROSECOND for each in motion.nanoseconds()]
    except OverflowError:
        raise WeldlineError("its times lie beyond the year 9999") from None
    name = ElementTree.Element("name")
    name.text = "".join(filter(str.isprintable, motion.name))
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<gpx version="1.1" creator="Weldline" xmlns="http://www.topografix.com/GPX/1/1">',
        f"<trk>{ElementTree.tostring(name, 'unicode')}<trkseg>",
        *(
            f'<trkpt lat="{latitude:.10f}" lon="{longitude:.10f}"><ele>{height:.5f}</ele>'
            f"<time>{moment.isoformat().replace('+00:00', 'Z')}</time></trkpt>"
            for (latitude, longitude, height), moment in zip(places.tolist(), moments, strict=True)
        ),
        "</trkseg></trk></gpx>\n",
    ]
    error = np.linalg.norm(origin.to_local(places) - positions, axis=1).max() * 1000
    target.notes.extend(loss_notes(target.scene, {motion.name: POSE_CHANNELS[:1]}))
    wrote = f"Wrote {counted(len(places), 'point')} of {motion.name!r}"
    target.notes.append(Routine(f"{wrote}. The worst error at them is {error:.2g} mm."))
    return "\n".join(lines).encode()
