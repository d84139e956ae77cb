"""`weldline fit`: few smooth keys from many samples."""

from argparse import ArgumentParser, Namespace

from ...model import WeldlineError, edits
from ...model.edits.fit import ANGLE_TOLERANCE, TOLERANCE
from ...model.fitting.error_budget import Tolerance
from ...model.fitting.report import fit_report
from ...model.formats import NATIVE
from ...model.runtime.jobs import report_progress
from ..wording import fit_notes, fit_table, noise_notes
from .arguments import add_objects_option, add_tolerance_options
from .command import Command, output_format, write_scene
from .progress import working
from .reading import read_scene
from .terminal import print_notes, table_lines


def _add_options(parser: ArgumentParser) -> None:
    meaning = "how far the fit may be from the motion, or its samples"
    add_tolerance_options(parser, meaning, (TOLERANCE, ANGLE_TOLERANCE))
    add_objects_option(parser)


def _run(options: Namespace) -> int:
    chosen = output_format(options.output)
    if chosen.holds_only_samples:
        loss = f"{chosen.name} holds only samples, so the keys would be lost"
        raise WeldlineError(
            f"Cannot save {options.output}: {loss}. Fit to a .weld file, then convert that"
        )
    scene = read_scene(options, chosen)
    tolerances = options.tolerance, options.angle_tolerance
    with working("Fitting"):
        fitted = edits.fit(scene, options.names, *tolerances, report_progress)
    with working("Measuring"):
        report = fit_report(scene, fitted, options.names)
    notes = write_scene(fitted, options)
    lines = table_lines(fit_table(report)) if report.channels else ["There are no keys to fit."]
    lines += fit_notes(report)
    if not any(tolerances):
        lines += noise_notes(report, Tolerance(TOLERANCE, ANGLE_TOLERANCE))
    if chosen is not NATIVE:
        lines.append(f"These figures are the fit's; {chosen.name} adds keys and errors of its own.")
    print_notes([*lines, *notes])
    return 0


COMMAND = Command(
    "fit",
    "Turn a recording or a baked animation into few smooth keys.",
    "flight.csv flight.weld --tolerance 0.005",
    _add_options,
    _run,
    "the file to write",
)
