"""The record that describes a command, and how a command writes its output."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...model import Scene
from ...model.errors import within
from ...model.formats import Format, Target, WriteOptions, encode
from ...model.formats.catalogue import format_to_write
from .progress import working
from .reading import add_reading_options


@dataclass(frozen=True)
class Command:
    """One `weldline NAME FILE ...`. Every command takes FILE and the reading options."""

    name: str
    summary: str
    example: str  # the arguments after its name
    add_options: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int]  # returns the exit status
    output: str = ""  # the help for OUT, if it takes one

    def parser(self) -> ArgumentParser:
        """The parser for the arguments after the command's name."""
        example = f"example:\n  weldline {self.name} {self.example}"
        parser = new_parser(f"weldline {self.name}", self.summary, example)
        parser.add_argument("file", type=Path, metavar="FILE", help="the file to read")
        if self.output:
            parser.add_argument("output", type=Path, metavar="OUT", help=self.output)
        self.add_options(parser)
        add_reading_options(parser)
        return parser


def new_parser(program: str, description: str, epilog: str) -> ArgumentParser:
    """A parser that keeps the epilog's lines, and accepts no abbreviated option."""
    layout = RawDescriptionHelpFormatter
    return ArgumentParser(
        program, None, description, epilog, formatter_class=layout, allow_abbrev=False
    )


def output_format(path: Path, name: str | None = None) -> Format:
    """The format to write. It is found before any work, so that a wrong suffix costs no time."""
    with within(f"Cannot save {path}"):
        return format_to_write(Target(Scene(), path, WriteOptions(name)))


def write_scene(
    scene: Scene, options: Namespace, how: WriteOptions | None = None
) -> tuple[str, ...]:
    """Write the command's OUT, and return the notes on what was written."""
    with working("Writing"):
        encoded = encode(scene, options.output, how or WriteOptions(), options.inputs)
        encoded.write()
    return encoded.notes
