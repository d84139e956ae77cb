"""`weldline sample`: poses in the world, as CSV."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ...model import Scene, WeldlineError
from ...model.arrays import Array
from ...model.errors import within
from ...model.evaluation.scene import excerpt
from ...model.evaluation.stamps import scene_time
from ...model.formats.tables import rows
from ...model.formats.tables.cells import name_cells
from ...model.formats.tables.extra_columns import ExtraColumns
from ...model.formats.tables.up_mark import with_up_mark
from ...model.runtime.jobs import report_progress
from .arguments import (
    add_columns_options,
    add_objects_option,
    add_range_options,
    add_times_option,
    given_range,
    number,
)
from .command import Command
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    when = parser.add_mutually_exclusive_group(required=True)
    when.add_argument("--fps", type=number, metavar="N", help="every frame, at this rate")
    when.add_argument(
        "--at",
        type=number,
        nargs="+",
        action="extend",
        metavar="T",
        help="these times: seconds into the scene, or stamps on a recording's clock",
    )
    add_times_option(when)
    parser.add_argument(
        "--derivatives",
        action="store_true",
        help="add velocity and acceleration, linear and angular, in the world frame",
    )
    add_columns_options(parser)
    add_range_options(parser)
    add_objects_option(parser, "the first animated object that is not hidden")
    parser.add_argument("--cuts", action="store_true", help="one camera that follows the cuts")


def _run(options: Namespace) -> int:
    """Print the rows of each object in turn. With several, a last column holds their names."""
    scene = read_scene(options)
    with within(f"Cannot sample {options.file}"):
        if options.cuts:
            from ...model.formats.cut_sequence import cut_sequence  # Most runs need no fitting.

            if options.names:
                raise WeldlineError("give either --cuts or --object, not both")
            scene = cut_sequence(scene)
        if part := given_range(options, scene):
            if options.at:
                raise WeldlineError("--at names its own times, so it takes no range")
            scene = excerpt(scene, *part)
        names = _names(scene, options.names)
        wanted = options.extra_columns or ()
        extra = ExtraColumns(scene, names, wanted, options.fps, options.angle_order)
        header, endings = [*rows.header(options.derivatives), *extra.header], ["\n"]
        if len(names) > 1:
            header, endings = [*header, "object"], [f",{cell}\n" for cell in name_cells(names)]
        asked, stamps = _asked_times(scene, options)
        schedules = [[asked] if stamps else rows.frame_times(scene, options.fps) for _ in names]
        if options.derivatives:
            with working("Estimating"):
                notes = rows.estimate_notes(scene, names)
            print_notes(notes)
        print(",".join(header))
        unmarked = scene.up != "+y"  # A table is read as +Y up unless it says otherwise.
        # Rows that reach the terminal are progress enough.
        with working("Sampling", hidden=sys.stdout.isatty()):
            for done, (name, blocks) in enumerate(zip(names, schedules, strict=True)):
                for times in blocks:
                    table = extra.added_to(
                        rows.sampled(scene, name, times, options.derivatives), name
                    )
                    text = rows.lines(table, ",", stamps or None).decode()
                    text, unmarked = with_up_mark(text, scene.up) if unmarked else text, False
                    sys.stdout.write(text.replace("\n", endings[done]))
                    share = 0 if stamps else (times[-1] - scene.start) / (scene.duration or 1)
                    report_progress((done + share) / len(names))
    return 0


def _asked_times(scene: Scene, options: Namespace) -> tuple[Array, Sequence[float | Decimal]]:
    """The times of `--at` or `--times`: as seconds into the scene, and as they were given."""
    if options.times is None:
        return np.array([scene_time(scene, time) for time in options.at or ()]), options.at or ()
    from ...model.formats.tables.time_list import time_list  # Most runs read no table.

    notes: list[str] = []
    given = time_list(scene, options.times, notes)
    print_notes(notes)
    return given.times, given.stamps()


def _names(scene: Scene, given: list[str] | None) -> list[str]:
    if given:
        return [scene[name].name for name in dict.fromkeys(given)]
    if scene.lead is None:
        raise WeldlineError(
            "every object is hidden; name one" if scene.objects else "it has no objects"
        )
    if len(scene.objects) > 1:
        print_notes([f"Sampled {scene.lead.name!r}. Choose other objects with --object."])
    return [scene.lead.name]


COMMAND = Command(
    "sample",
    "Print poses in the world as CSV.",
    "move.weld --fps 30 > move.csv",
    _add_options,
    _run,
)
