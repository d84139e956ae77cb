"""Skybrush shows: a ZIP archive with a table of times, positions and colours for each drone.

Times are whole milliseconds, and colours are linear, from 0 to 255.
"""

import re
import unicodedata
import zipfile
import zlib
from io import BytesIO
from pathlib import PurePosixPath

import numpy as np

from ...analysis.difference import worst_differences
from ...arrays import Array
from ...curves.bundle import bundle_up
from ...curves.modes import WeldMode
from ...curves.spline import Spline, is_polyline
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...runtime.jobs import report_progress
from ...scene.capacity import MOST_KEYS, MOST_OBJECTS, check_size
from ...scene.frames import frames_within
from ...scene.objects import SceneObject
from ..exchange import Routine, Source, Target
from ..export_report import worst_pose_error
from ..export_selection import default_object
from ..meshes.colours import to_linear, to_srgb
from ..text import counted, decoded
from .axes import turn_to_z_up
from .number_rows import number_rows

USUAL_FPS, _HIGHEST_FPS = 4.0, 1000.0
_HEADER = b"Time [msec],x [m],y [m],z [m],Red,Green,Blue\n"
_LAYOUT = "a Skybrush table has a time, x, y and z, and perhaps red, green and blue"
_MOST_UNPACKED = 2**28  # bytes


def read(source: Source) -> Scene:
    """Read a show, with an object for each drone."""
    drones = []
    mode: WeldMode = "linear" if source.options.is_recording() else "auto"
    for done, (name, data) in enumerate((tables := _tables(source.data)).items()):
        report_progress(done / len(tables))
        lines = decoded(data).strip().splitlines() or [""]
        if not re.match(r'(?i)"?time[ _]\[?msec', lines[0]):
            raise WeldlineError("it is a ZIP archive, and not a Skybrush show; unpack it first")
        with within(f"{name[:80]}.csv"):
            table = number_rows(lines, (4, 7), _LAYOUT)
            times, colour = table[:, 0] / 1000, None
            if table.shape[1] > 4:
                colour = Spline.through(times, to_srgb(table[:, 4:].clip(0, 255) / 255), "linear")
            drones.append(
                SceneObject(name, Spline.through(times, table[:, 1:4], mode), colour=colour)
            )
    return Scene(tuple(drones), up=source.options.up or "+z")


def _tables(data: bytes) -> dict[str, bytes]:
    """Each table in an archive, by the name of its drone."""
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        paths = ((PurePosixPath(each.filename), each) for each in archive.infolist())
        # macOS adds a hidden file for each one that it packs.
        members = [(p.stem, x) for p, x in paths if re.fullmatch(r"(?is)[^.].*\.csv", p.name)]
        check_size(len(members), MOST_OBJECTS, "drones")
        check_size(sum(each.file_size for _, each in members), _MOST_UNPACKED, "unpacked bytes")
        tables = {name: archive.open(each).read(each.file_size) for name, each in members}
    except WeldlineError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        raise WeldlineError("its ZIP archive is cut short, damaged or encrypted") from None
    if not tables or len(tables) < len(members):
        raise WeldlineError(
            "a Skybrush show has one CSV table for each drone, each with its own name"
        )
    return tables


def write(target: Target) -> bytes:
    """The named objects, or all that move but for cameras and empties that carry others."""
    scene, axes, buffer = target.scene, turn_to_z_up(target), BytesIO()
    names = list(dict.fromkeys(target.options.names or _drones(scene)))
    if (fps := target.options.fps) and fps > _HIGHEST_FPS:
        raise WeldlineError("its times are whole milliseconds, so the rate may be at most 1,000")
    frames = frames_within(0, scene.duration, fps or USUAL_FPS)
    check_size(len(frames) * len(names) * 2, MOST_KEYS, "keys")
    flown, taken = list[SceneObject](), set[str]()
    bundle_up(track for obj in scene for track in obj.tracks.values())
    with zipfile.ZipFile(buffer, "w") as archive:
        for done, name in enumerate(names):
            report_progress(done / len(names))
            stamps = _stamps(scene, name, fps)
            times = scene.start + stamps / 1000
            positions = scene.pose(name, times)[0]
            colours = to_linear(scene.played(name).jet("colour", times, 0)[0].clip(0, 1))
            table = np.empty((len(times), 7), object)
            table[:, 1:4], table[:, 4:] = (
                positions @ axes.T + 0.0,
                (255 * colours).round().astype(int),
            )
            table[:, 0] = stamps.astype(int)
            text = "".join(",".join(map(str, row)) + "\n" for row in table.tolist())
            # A member with no date of its own, so that equal scenes give equal files.
            member = zipfile.ZipInfo(_file_name(name, taken))
            archive.writestr(member, _HEADER + text.encode(), zipfile.ZIP_DEFLATED)
            flown.append(SceneObject(name, Spline.through(times, positions, "linear")))
    found = worst_differences(scene, Scene(tuple(flown)), {name: ["position"] for name in names})
    error = worst_pose_error(found)[0]
    report = f"straight lines between their rows are within {round(1000 * error, 6):.3g} mm"
    target.notes.append(Routine(f"{counted(len(names), 'drone')}, with no rotation; {report}."))
    return buffer.getvalue()


def _drones(scene: Scene) -> list[str]:
    names = [
        each.name
        for each in scene.shown
        if scene.played(each.name).world_timelines
        and not each.traits.has_lens
        and (each.traits.has_surface or each.asset or not scene.children(each.name))
    ]
    return names or [default_object(scene).name]


def _stamps(scene: Scene, name: str, fps: float | None) -> Array:
    """Milliseconds from the scene's start. By default, a show that was read keeps its own."""
    obj = scene.played(name)
    tracks = obj.authored.tracks.values()
    plain = not (obj.layered or obj.carried) and all(is_polyline(x) and not x.loop for x in tracks)
    if fps is None and plain and tracks and not any(each.holds.any() for each in tracks):
        times = np.concatenate([each.times for each in tracks]) - scene.start
    else:
        times = np.arange(scene.duration * (fps or USUAL_FPS)) / (fps or USUAL_FPS)
    last = np.ceil(1000 * scene.duration - 1e-6)
    return np.union1d((1000 * times).round().clip(0, last), [0, last])


def _file_name(name: str, taken: set[str]) -> str:
    """A safe name in ASCII that no earlier drone has, in any letter case."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = unique = re.sub(r"[^\w .()+-]", "_", plain).strip(". ")[:200] or "Drone"
    number = 1
    while unique.lower() in taken:
        unique = f"{stem} {(number := number + 1)}"
    taken.add(unique.lower())
    return f"{unique}.csv"
