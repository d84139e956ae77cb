"""What the commands share: their record, common options and printing."""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...model import Scene, WeldlineError
from ...model.errors import within
from ...model.formats import Format, WriteOptions, encode
from ...model.formats.catalogue import format_to_write
from ...model.formats.exchange import Target
from .progress import working
from .reading import add_reading_options
from .terminal import printable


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
            allow_abbrev=False,
        )
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to read")
        self.add_options(parser)
        add_reading_options(parser)
        return parser


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import PackageNotFoundError, version  # Slow to import.

        try:
            print(f"weldline {version('weldline')}")
        except PackageNotFoundError:
            print("weldline (not installed)")
        parser.exit()


def output_format(path: Path, name: str | None = None) -> Format:
    """Asked before any work is done, so that a wrong suffix costs no time."""
    with within(f"Cannot save {path}"):
        return format_to_write(Target(Scene(), path, WriteOptions(name)))


def keyed_format(path: Path, verb: str, loss: str) -> Format:
    """For a command whose work a table of samples would undo."""
    chosen = output_format(path)
    if "fps" in chosen.write_options:
        raise WeldlineError(
            f"Cannot save {path}: {chosen.name} holds only samples, {loss}. "
            f"{verb} to a .weld file, then convert that"
        )
    return chosen


def write_scene(
    scene: Scene, options: argparse.Namespace, how: WriteOptions | None = None
) -> tuple[str, ...]:
    """Write the command's OUT, and return the notes on what was written."""
    with working("Writing"):
        encoded = encode(scene, options.output, how or WriteOptions(), options.inputs)
        encoded.write()
    return encoded.notes


def add_objects_option(parser: argparse.ArgumentParser, default: str = "all") -> None:
    parser.add_argument(
        "--object",
        action="append",
        dest="names",
        metavar="NAME",
        help=f"only this object; may be repeated (default: {default})",
    )


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2))


def print_table(rows: list[list[str]]) -> None:
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
