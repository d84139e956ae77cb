"""Which command to run. Qt is imported only when a window is wanted."""

import argparse
import gc
import sys
from pathlib import Path

from ...model.runtime.collector import uncollected
from . import check, convert, fit, info, plot, render, retime, sample, smooth
from .command import Command, ShowVersion
from .reading import add_reading_options, read_options

COMMANDS: tuple[Command, ...] = (
    info.COMMAND,
    sample.COMMAND,
    check.COMMAND,
    smooth.COMMAND,
    retime.COMMAND,
    fit.COMMAND,
    convert.COMMAND,
    render.COMMAND,
    plot.COMMAND,
)


def run(arguments: list[str]) -> int:
    for command in COMMANDS:
        if arguments[:1] == [command.name]:
            return command.run(command.parser().parse_args(arguments[1:]))
    parser = _editor_parser()
    options, extra = parser.parse_known_args(arguments)
    if extra and options.file and not options.file.suffix:
        names = ", ".join(command.name for command in COMMANDS)
        parser.error(f"there is no command {str(options.file)!r}; choose from {names}")
    options = parser.parse_args(arguments)
    if options.add_to_desktop:
        from ..desktop_entry import install_desktop_entry

        print("Wrote", *install_desktop_entry(), sep="\n  ", file=sys.stderr)
        return 0
    with uncollected():
        from ..requirements import create_application

        application = create_application()
        from ..application import run_editor

        gc.freeze()  # Modules hold no garbage, and searching them for it would stall frames.
    return run_editor(application, options.file, read_options(options))


def _editor_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {command.name:<9}{command.summary}" for command in COMMANDS)
    parser = argparse.ArgumentParser(
        prog="weldline",
        usage="weldline [FILE] [reading options]\n       weldline COMMAND FILE [options]",
        description="Edit the motion of objects and cameras, and see every jolt in it.",
        epilog=f"commands:\n{listing}\n\n`weldline COMMAND --help` says more about each."
        "\n\nexample:\n  weldline move.weld",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="open in the editor")
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    parser.add_argument(
        "--add-to-desktop",
        action="store_true",
        help="on Linux, add a menu entry that opens .weld files, and exit",
    )
    add_reading_options(parser)
    return parser
