"""Which command to run. Qt is imported only when a window is wanted."""

import re
from argparse import ArgumentParser
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from ...model.runtime.garbage import collection_paused
from .command import Command, new_parser
from .reading import add_reading_options, read_options
from .terminal import print_notes

# Each is the name of a module here. Only the one that runs is imported.
COMMANDS = (
    "info",
    "sample",
    "check",
    "smooth",
    "clear",
    "retime",
    "fit",
    "convert",
    "render",
    "plot",
)
# Negative numbers, except the plain ones such as -1 and -0.5, which argparse accepts as they are.
_NEGATIVE = re.compile(r"-(?!\d*\.?\d+$)[.,]?\d[-+\d.,/eE]*")


def run(arguments: list[str]) -> int:
    """Run the command that the first argument names, or else the editor."""
    arguments = _with_negatives_marked(arguments)
    if arguments and arguments[0] in COMMANDS:
        command = command_named(arguments[0])
        return command.run(command.parser().parse_args(arguments[1:]))
    parser = _editor_parser(with_help=bool({"-h", "--help"} & set(arguments)))
    options, extra = parser.parse_known_args(arguments)
    if extra and options.file and not options.file.suffix:
        names = ", ".join(COMMANDS)
        parser.error(f"there is no command {str(options.file)!r}; choose from {names}")
    options = parser.parse_args(arguments)
    if options.version:
        print("weldline", _version())
        return 0
    if options.add_to_desktop:
        from ..desktop_entry import install_desktop_entry

        print_notes(["Wrote", *(f"  {each}" for each in install_desktop_entry())])
        return 0
    from ..requirements import create_application

    with collection_paused():  # until the editor takes charge of it
        application = create_application()  # It explains a missing Qt, so it comes before the rest.
        from ..application import run_editor

        return run_editor(application, options.file, read_options(options))


def command_named(name: str) -> Command:
    """One of `COMMANDS`."""
    return import_module(f".{name}", __package__).COMMAND


def _with_negatives_marked(arguments: list[str]) -> list[str]:
    """Argparse takes values such as `-y`, `-1e-3` and `-1/3` for options.

    With a space in front it does not, and the readers of axes and numbers ignore the space.
    """
    return [
        f" {each}" if _NEGATIVE.fullmatch(each) or (before == "--up" and len(each) == 2) else each
        for before, each in pairwise(["", *arguments])
    ]


def _version() -> str:
    from importlib.metadata import PackageNotFoundError, version  # Slow to import.

    try:
        return version("weldline")
    except PackageNotFoundError:
        return "(not installed)"


def _editor_parser(with_help: bool) -> ArgumentParser:
    listed = COMMANDS if with_help else ()  # A summary takes the import of its whole command.
    listing = "\n".join(f"  {name:<9}{command_named(name).summary}" for name in listed)
    parser = new_parser(
        "weldline",
        "Edit the motion of objects and cameras, and see every jolt in it.",
        f"commands:\n{listing}\n\n`weldline COMMAND --help` says more about each."
        "\n\nexample:\n  weldline move.weld",
    )
    parser.usage = "weldline [FILE] [reading options]\n       weldline COMMAND FILE [options]"
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="open in the editor")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.add_argument(
        "--add-to-desktop",
        action="store_true",
        help="on Linux, add a menu entry that opens .weld files, and exit",
    )
    add_reading_options(parser)
    return parser
