"""`weldline smooth`: the true motion of recordings, calm, and a repair of every jolt."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from ...model import Smoothness, differences, edits
from ...model.analysis.acceleration import acceleration_lines
from ...model.analysis.channel_motion import POSE_CHANNELS
from ...model.analysis.problem_search import count_repaired
from ...model.analysis.wording import difference_text
from ...model.edits.repair import RepairMethod
from ...model.edits.smoothing import denoise_and_calm, jolts_in
from ...model.errors import within
from ...model.formats import NATIVE, ReadOptions, read
from ..wording import UNMENDABLE, counted, denoising_lines, total_keys
from .arguments import add_objects_option, add_range_options, given_range, number
from .check import problem_lines
from .command import Command, output_format, write_scene
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--calm",
        type=number,
        metavar="SECONDS",
        help="also remove real shake that is quicker than this: 0.3 is handheld, 3 a crane",
    )
    add_range_options(parser)
    parser.add_argument("--level", action="store_true", help="level the horizon while calming")
    parser.add_argument(
        "--only", type=str.lower, choices=POSE_CHANNELS, help="change only this, and not the other"
    )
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
    chosen, names, only = output_format(options.output), options.names, options.only
    scene, wanted = read_scene(options, chosen), Smoothness.of(options.to)
    span = given_range(options, scene)
    with working("Smoothing"), within(f"Cannot smooth {options.file}"):
        done = denoise_and_calm(scene, options.calm, names, span, only, options.level)
        found = jolts_in(done.scene, wanted, names, only, span)
        smooth = edits.repair(done.scene, wanted, done.to_repair(found), options.method)
        left = jolts_in(smooth, wanted, names, only, span) if found else []
    with working("Measuring"):
        changes = [f"{each.name!r}: {difference_text(each)}" for each in differences(scene, smooth)]
        changes += acceleration_lines(scene, smooth)
    notes = write_scene(smooth, options)
    lines = denoising_lines(done)
    if options.calm:
        lines.append(f"Calmed what is quicker than {options.calm:g} s.")
    if found or not lines:
        repaired = counted(count_repaired(found, left), "problem")
        lines.append(f"Repaired {repaired} to {wanted.label}.")
    lines += changes
    if left:
        lines += ["", f"Left {counted(total_keys(left), 'problem')} from {UNMENDABLE}:"]
        lines += problem_lines(left)
    print_notes([*lines, *notes])
    if chosen.holds_only_samples:
        print_notes(
            [f"{chosen.name} holds only samples of the smooth motion. A .weld file has its keys."]
        )
    elif chosen is not NATIVE and chosen.readable and not left:
        kept = read(options.output, ReadOptions()).scene
        if lost := total_keys(jolts_in(kept, wanted, names, only, span)):
            fault = f"The keys of {chosen.name} cannot stay {wanted.label}"
            print_notes([f"{fault}: check will list {counted(lost, 'problem')}. A .weld file can."])
    return 0


COMMAND = Command(
    "smooth",
    "Remove a recording's noise, calm shake, and repair jolts.",
    "handheld.tum calm.tum --calm 0.5",
    _add_options,
    _run,
    "the file to write",
)
