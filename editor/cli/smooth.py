"""`weldline smooth`: repair every jolt that can be repaired."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from ...model import Smoothness, differences, edits
from ...model.analysis.acceleration import acceleration_lines
from ...model.analysis.problem_search import count_repaired, repairable
from ...model.analysis.wording import difference_text
from ...model.edits.repair import RepairMethod
from ...model.formats import NATIVE, ReadOptions, read
from ..wording import UNMENDABLE, counted, total_keys
from .arguments import add_objects_option
from .check import problem_lines
from .command import Command, keyed_format, write_scene
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--to",
        type=str.lower,
        choices=("g1", "c1", "c2"),
        default="c2",
        help="the continuity to reach (default: c2)",
    )
    parser.add_argument(
        "--method",
        type=str.lower,
        choices=get_args(RepairMethod),
        default="least-change",
        help="repair with the least change, or with the least acceleration (default: least-change)",
    )
    add_objects_option(parser)


def _run(options: Namespace) -> int:
    chosen = keyed_format(options.output, "Smooth", "which are read back with a kink at each")
    scene, wanted = read_scene(options, chosen), Smoothness.of(options.to)
    with working("Repairing"):
        found = repairable(scene, wanted, options.names)
        smooth = edits.repair(scene, wanted, found, options.method)
        accelerations = acceleration_lines(scene, smooth)
        left, changes = repairable(smooth, wanted, options.names), list(differences(scene, smooth))
    notes = write_scene(smooth, options)
    lines = [f"Repaired {counted(count_repaired(found, left), 'problem')} to {wanted.label}."]
    lines += [f"{each.name!r}: {difference_text(each)}" for each in changes]
    lines += accelerations
    if left:
        lines += ["", f"Left {counted(total_keys(left), 'problem')} from {UNMENDABLE}:"]
        lines += problem_lines(left)
    print_notes([*lines, *notes])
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
    _add_options,
    _run,
    "the file to write",
)
