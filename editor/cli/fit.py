"""`weldline fit`: few smooth keys from many samples."""

import argparse
import sys
from contextlib import redirect_stdout
from math import degrees, radians
from pathlib import Path

from ...model import WeldlineError, edits
from ...model.edits.fit import ANGLE_TOLERANCE, TOLERANCE
from ...model.fitting.report import fit_report
from ...model.formats import NATIVE
from ..wording import fit_notes, fit_table
from .command import Command, add_objects_option, keyed_format, print_table, write_scene
from .progress import working
from .reading import number, read_scene
from .terminal import print_notes


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", type=Path, metavar="OUT", help="the file to write")
    parser.add_argument(
        "--tolerance",
        type=number,
        default=TOLERANCE,
        metavar="METRES",
        help="how far the fit may be from the motion, or its samples (default: %(default)g)",
    )
    parser.add_argument(
        "--angle-tolerance",
        type=number,
        default=degrees(ANGLE_TOLERANCE),
        metavar="DEGREES",
        help="the same for rotations (default: %(default)g)",
    )
    add_objects_option(parser)


def run(options: argparse.Namespace) -> int:
    chosen = keyed_format(options.output, "Fit", "so the keys would be lost")
    if min(options.tolerance, options.angle_tolerance) <= 0:
        raise WeldlineError("a tolerance must be more than zero")
    scene, angle = read_scene(options), radians(options.angle_tolerance)
    with working("Fitting") as advance:
        fitted = edits.fit(scene, options.names, options.tolerance, angle, advance)
    with working("Measuring"):
        report = fit_report(scene, fitted, options.names)
    notes = write_scene(fitted, options)
    with redirect_stdout(sys.stderr):
        if report.channels:
            print_table(fit_table(report))
        else:
            print("There are no keys to fit.")
    print_notes(fit_notes(report))
    if chosen is not NATIVE:
        print_notes(
            [f"These figures are the fit's; {chosen.name} adds keys and errors of its own."]
        )
    print_notes(notes)
    return 0


COMMAND = Command(
    "fit",
    "Turn a recording or a baked animation into few smooth keys.",
    "flight.csv flight.weld --tolerance 0.005",
    add_options,
    run,
)
