"""`weldline info`: what a file holds."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from ...model import Scene, SceneObject, TrackId
from ...model.analysis.channel_motion import POSE_CHANNELS
from ...model.analysis.joints import joints_of
from ...model.analysis.spikes import SpikeSearch
from ...model.curves.arc_length import total_length
from ...model.evaluation.stamps import UNIX_TIMES, origin_of
from ...model.runtime.garbage import collection_paused
from ...model.scene.channels import CHANNELS
from ..wording import counted
from .arguments import add_objects_option
from .command import Command
from .reading import read_scene
from .terminal import print_json, table_lines


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON for programs to read")
    add_objects_option(parser)


@collection_paused()
def _run(options: Namespace) -> int:
    """Print the scene's length, rate, up axis and clock, and a row for each object."""
    scene = read_scene(options)
    objects = [scene[name] for name in options.names] if options.names else scene.objects
    if options.json:
        timing = {"duration": scene.duration, "start": scene.start, "fps": scene.fps}
        timing["time_origin"] = scene.time_origin
        place = {"geo_origin": asdict(scene.geo_origin)} if scene.geo_origin else {}
        records = [_record(each) for each in objects]
        print_json({**timing, **place, "up": scene.up, "objects": records})
        return 0
    print(f"{scene.duration:g} s at {scene.fps:g} fps, {scene.up.upper()} up")
    if origin := origin_of(scene):
        print(f"Time 0 is {origin.normalize():f} s on the recording's clock{_date_of(origin)}")
    if scene.geo_origin:
        print(f"The origin is at {scene.geo_origin}")
    if scene.cuts:
        print(f"{counted(len(scene.cuts), 'camera cut')}, from {scene.cuts[0].time:g} s on")
    if scene.sound:
        print(f"The sound {Path(scene.sound.path).name!r} starts at {scene.sound.start:g} s")
    headings = ["Object", "Kind", "Parent", "Position", "Rotation", "Length"]
    search = SpikeSearch(scene, (TrackId(obj.name, c) for obj in objects for c in POSE_CHANNELS))
    print("", *table_lines([headings, *(_row(scene, each, search) for each in objects)]), sep="\n")
    return 0


def _date_of(origin: Decimal) -> str:
    """Stamps from 2001 to 2100 are surely Unix time. Others count from some device's start."""
    if not UNIX_TIMES[0] < origin < UNIX_TIMES[1]:
        return ""
    return f", which is {datetime.fromtimestamp(int(origin), UTC):%Y-%m-%d %H:%M:%S} UTC"


def _record(each: SceneObject) -> dict[str, Any]:
    counts = {f"{channel}_keys": len(each.track(channel) or ()) for channel in CHANNELS}
    return {"name": each.name, "kind": each.kind, "parent": each.parent, **counts}


def _track_text(scene: Scene, which: TrackId, search: SpikeSearch) -> str:
    """The number of a track's keys, and how smoothly it plays."""
    track, joints = scene[which.name].track(which.channel), joints_of(scene, which)
    facts = [counted(len(track), "key")] if track else []
    if joints:
        count = len(search.spikes(which))
        remark = f" with {counted(count, 'spike')}" if count else ""
        facts.append(joints.worst.label + remark)
    if track and track.loop:
        facts.append("loop")
    return ", ".join(facts) or "-"


def _row(scene: Scene, each: SceneObject, search: SpikeSearch) -> list[str]:
    tracks = [_track_text(scene, TrackId(each.name, channel), search) for channel in POSE_CHANNELS]
    length = f"{total_length(each.position):.4g} m" if each.position else "-"
    return [each.name, each.kind, each.parent or "-", *tracks, length]


COMMAND = Command("info", "Say what a file holds.", "move.weld --json", _add_options, _run)
