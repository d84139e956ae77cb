"""What the commands share: their record, the options for reading a file, and number parsing."""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...model import Scene, WeldlineError, load
from ...model.formats import FORMATS
from ..typed import parse_number


@dataclass(frozen=True)
class Command:
    name: str
    summary: str
    example: str
    add_options: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace], int]

    def parser(self) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(
            prog=f"weldline {self.name}",
            description=self.summary,
            epilog=f"example:\n  weldline {self.name} {self.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        # Before Python 3.13, argparse takes a number such as -1e-3 for an option.
        parser._negative_number_matcher = re.compile(r"-[.,]?\d")
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to read")
        self.add_options(parser)
        names = ", ".join(each.name for each in FORMATS)
        reading = parser.add_argument_group("reading")
        reading.add_argument(
            "--from", dest="source_format", metavar="FORMAT", help=f"ignore the suffix: {names}"
        )
        return parser


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import PackageNotFoundError, version  # Slow to import.

        try:
            print(f"weldline {version('weldline')}")
        except PackageNotFoundError:
            print("weldline (not installed)")
        parser.exit()


def read_scene(options: argparse.Namespace) -> Scene:
    return load(options.file, options.source_format)


def add_objects_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--object",
        action="append",
        dest="names",
        metavar="NAME",
        help="only this object; may be repeated (default: all)",
    )


def number(text: str) -> float:
    if "," in text:
        advice = "write decimals with a point, and put spaces between numbers"
        raise argparse.ArgumentTypeError(f"{text!r} could be one number or several: {advice}")
    try:
        return parse_number(text)
    except WeldlineError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_table(rows: list[list[str]]) -> None:
    """Names come from files, so characters that a terminal would obey are spelled out."""
    rows = [[cell if cell.isprintable() else repr(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
