"""`weldline info`: what a file holds."""

import argparse
from typing import Any

from ...model import Scene, SceneObject, TrackId
from ...model.analysis.joints import joints_of
from ...model.analysis.problems import CHECKED
from ...model.analysis.spikes import spikes
from ...model.curves.arc_length import travelled
from ...model.scene.objects import CHANNELS
from ..wording import counted
from .command import Command, add_objects_option, print_json, print_table
from .reading import read_scene


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON for programs to read")
    add_objects_option(parser)


def run(options: argparse.Namespace) -> int:
    scene = read_scene(options)
    objects = [scene[name] for name in options.names] if options.names else scene.objects
    if options.json:
        timing = {"duration": scene.duration, "start": scene.start, "fps": scene.fps}
        print_json({**timing, "up": scene.up, "objects": [_record(each) for each in objects]})
        return 0
    print(f"{scene.duration:g} s at {scene.fps:g} fps, {scene.up.upper()} up\n")
    print_table(
        [
            ["Object", "Kind", "Parent", "Position", "Rotation", "Length"],
            *(_row(scene, each) for each in objects),
        ]
    )
    return 0


def _record(each: SceneObject) -> dict[str, Any]:
    counts = {f"{channel}_keys": len(each.track(channel) or ()) for channel in CHANNELS}
    return {"name": each.name, "kind": each.kind, "parent": each.parent, **counts}


def _track_text(scene: Scene, which: TrackId) -> str:
    """Its keys, and how smoothly it plays."""
    track, joints = scene[which.name].track(which.channel), joints_of(scene, which)
    facts = [counted(len(track), "key")] if track else []
    if joints:
        count = len(spikes(scene, which))
        facts.append(joints.worst.label + f" with {counted(count, 'spike')}" * bool(count))
    return ", ".join(facts + ["loop"] * bool(track and track.loop)) or "-"


def _row(scene: Scene, each: SceneObject) -> list[str]:
    tracks = [_track_text(scene, TrackId(each.name, channel)) for channel in CHECKED]
    length = f"{travelled(each.position):.4g} m" if each.position else "-"
    return [each.name, each.kind, each.parent or "-", *tracks, length]


COMMAND = Command("info", "Say what a file holds.", "move.weld --json", add_options, run)
