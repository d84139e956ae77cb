"""`weldline sample`: poses in the world, as CSV."""

import argparse
import sys

import numpy as np

from ...model import WeldlineError
from ...model.errors import within
from ...model.formats.tables import rows
from .command import Command
from .progress import working
from .reading import number, read_scene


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
    with within(f"Cannot sample {options.file}"):
        chosen = scene.lead if options.object is None else scene[options.object]
        if chosen is None:
            raise WeldlineError("it has no objects")
        blocks = [np.array(options.at)] if options.at else rows.frame_times(scene, options.fps)
        print(",".join(rows.header(options.derivatives)))
        # Rows that reach the terminal are progress enough.
        with working("Sampling", hidden=sys.stdout.isatty()) as advance:
            for times in blocks:
                table = rows.sampled(scene, chosen.name, times, options.derivatives)
                sys.stdout.write(rows.lines(table).decode())
                advance(0 if options.at else (times[-1] - scene.start) / (scene.duration or 1))
    return 0


COMMAND = Command(
    "sample", "Print poses in the world as CSV.", "move.weld --fps 30 > move.csv", add_options, run
)
