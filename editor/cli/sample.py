"""`weldline sample`: poses in the world, as CSV."""

import argparse
import sys
from collections.abc import Iterator

import msgspec
import numpy as np

from ...model import Scene, WeldlineError
from ...model.arrays import Array
from ...model.curves.piecewise import BLOCK
from ...model.scene.frames import frames_between
from .command import Command, number, read_scene

POSE = "t,x,y,z,qw,qx,qy,qz"
DERIVATIVES = "vx,vy,vz,ax,ay,az,wx,wy,wz,alphax,alphay,alphaz"


def add_options(parser: argparse.ArgumentParser) -> None:
    when = parser.add_mutually_exclusive_group(required=True)
    when.add_argument("--fps", type=number, metavar="N", help="every frame, at this rate")
    when.add_argument(
        "--at", type=number, nargs="+", action="extend", metavar="T", help="these times, in seconds"
    )
    parser.add_argument(
        "--derivatives",
        action="store_true",
        help="add velocity and acceleration, linear and angular",
    )
    parser.add_argument("--object", metavar="NAME", help="default: the first animated object")


def run(options: argparse.Namespace) -> int:
    scene = read_scene(options)
    chosen = scene.lead if options.object is None else scene[options.object]
    if chosen is None:
        raise WeldlineError(f"{options.file} has no objects to sample")
    blocks = [np.array(options.at)] if options.at else _frame_times(scene, options.fps)
    print(f"{POSE},{DERIVATIVES}" if options.derivatives else POSE)
    for times in blocks:
        motion = scene.motion(chosen.name, times, order=2 * options.derivatives)
        linear, angular = motion.linear, motion.angular
        table = np.column_stack([times, linear[0], angular[0], *linear[1:], *angular[1:]]) + 0.0
        # A JSON encoder writes the shortest exact digits many times faster than Python does.
        lines = msgspec.json.Encoder().encode_lines(table.tolist())
        sys.stdout.write(lines.translate(None, b"[]").decode())
    return 0


def _frame_times(scene: Scene, fps: float) -> Iterator[Array]:
    frames = frames_between(scene.start, scene.stop, fps)
    return (np.array(frames[first : first + BLOCK]) / fps for first in range(0, len(frames), BLOCK))


COMMAND = Command(
    "sample", "Print poses in the world as CSV.", "move.weld --fps 30 > move.csv", add_options, run
)
