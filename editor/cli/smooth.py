"""`weldline smooth`: repair every jolt that can be repaired."""

import argparse
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ...model import Smoothness, edits
from ...model.analysis.difference import differences
from ...model.analysis.problems import count_repaired, repairable
from ...model.analysis.wording import difference_text
from ...model.formats import NATIVE, ReadOptions, read
from ..wording import UNMENDABLE, counted, total_keys
from .check import print_problems
from .command import Command, add_objects_option, keyed_format, write_scene
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUT", help="the file to write")
    parser.add_argument(
        "--to",
        type=str.lower,
        choices=("g1", "c1", "c2"),
        default="c2",
        help="the continuity to reach (default: c2)",
    )
    add_objects_option(parser)


def run(options: argparse.Namespace) -> int:
    chosen = keyed_format(options.output, "Smooth", "which are read back with a kink at each")
    scene, wanted = read_scene(options), Smoothness.of(options.to)
    with working("Repairing"):
        found = repairable(scene, wanted, options.names)
        smooth = edits.repair(scene, wanted, found)
        left, changes = repairable(smooth, wanted, options.names), list(differences(scene, smooth))
    notes = write_scene(smooth, options)
    mended = count_repaired(found, left)
    with redirect_stdout(sys.stderr):
        print(f"Repaired {counted(mended, 'problem')} to {wanted.label}.")
        for each in changes:
            print(f"{each.name!r}: {difference_text(each)}")
        if left:
            print(f"\nLeft {counted(total_keys(left), 'problem')} from {UNMENDABLE}:")
            print_problems(left)
    print_notes(notes)
    if chosen is not NATIVE and chosen.readable and not left:
        kept = read(options.output, ReadOptions()).scene
        if lost := total_keys(repairable(kept, wanted, options.names)):
            fault = f"The keys of {chosen.name} cannot stay {wanted.label}"
            print_notes([f"{fault}: check will list {counted(lost, 'problem')}. A .weld file can."])
    return 0


COMMAND = Command(
    "smooth",
    "Repair jolts, changing the motion as little as possible.",
    "move.weld smooth.weld --to c1",
    add_options,
    run,
)
