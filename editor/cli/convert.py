"""`weldline convert`: from any format to any other."""

import argparse
from math import radians
from pathlib import Path

from ...model.formats import NATIVE, WriteOptions
from .command import Command, add_objects_option, output_format, write_scene
from .reading import FormatNames, number, read_scene
from .terminal import print_notes


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("output", type=Path, metavar="OUT", help="the file to write")
    add(
        "--to",
        metavar="FORMAT",
        choices=FormatNames("writable"),
        help="the format, if not the suffix's: %(choices)s",
    )
    add(
        "--fps",
        type=number,
        metavar="N",
        help="the rate of the samples (default: a recording's own stamps, else the scene's rate)",
    )
    add_objects_option(parser, "all, or the first animated object where a format holds one")
    add("--derivatives", action="store_true", default=None, help="add rates to a CSV or TSV table")
    add(
        "--tolerance",
        type=_positive,
        metavar="METRES",
        help="how far glTF or GLSL may stray (default: 0.0001)",
    )
    add(
        "--angle-tolerance",
        type=lambda text: radians(_positive(text)),
        metavar="DEGREES",
        help="how far its rotations may stray (default: 0.01)",
    )
    add(
        "--for-blender",
        action="store_true",
        default=None,
        help="write glTF with many linear keys, as Blender does not play its cubic ones right",
    )


def _positive(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError("a tolerance must be more than zero")
    return value


def run(options: argparse.Namespace) -> int:
    chosen, scene = output_format(options.output, options.to), read_scene(options)
    given = {
        name: value
        for name in ("fps", "derivatives", "tolerance", "angle_tolerance", "for_blender")
        if (value := getattr(options, name)) is not None
    }
    if chosen is NATIVE and "fps" in given:
        scene = scene.changed(fps=given.pop("fps"))
    print_notes(
        f"--{name.replace('_', '-')} has no effect on {chosen.name}."
        for name in given
        if name not in chosen.write_options
    )
    names = tuple(options.names) if options.names else None
    notes = write_scene(scene, options, WriteOptions(chosen.name, names, **given))
    print_notes(notes)
    return 0


COMMAND = Command(
    "convert", "Write a file in another format.", "move.weld move.glb", add_options, run
)
