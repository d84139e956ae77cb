"""`weldline convert`: from any format to any other."""

from argparse import ArgumentParser, Namespace

from ...model.formats import FORMATS, NATIVE, WriteOptions
from .arguments import (
    add_columns_options,
    add_objects_option,
    add_range_options,
    add_times_option,
    add_tolerance_options,
    given_range,
    number,
)
from .command import Command, output_format, write_scene
from .reading import FormatNames, read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--to",
        metavar="FORMAT",
        choices=FormatNames("writable"),
        help="the format, if not the suffix's: %(choices)s",
    )
    when = parser.add_mutually_exclusive_group()
    when.add_argument(
        "--fps",
        type=number,
        metavar="N",
        help="the rate of the samples (default: a recording's own stamps, else the scene's rate)",
    )
    add_times_option(when)
    add_range_options(parser)
    add_objects_option(parser, "all, or the first animated object where a format holds one")
    add(
        "--cuts",
        action="store_true",
        help="where a format holds one object, write a camera that follows the cuts",
    )
    add(
        "--dataparser",
        metavar="FILE",
        help="nerfstudio's dataparser_transforms.json, to write in the trained model's coordinates",
    )
    add(
        "--derivatives",
        action="store_true",
        default=None,
        help="add rates, in the world frame, to a CSV or TSV table",
    )
    add_columns_options(parser)
    add(
        "--gravity",
        type=number,
        metavar="M/S2",
        help=f"what an IMU feels at rest (default: {WriteOptions.gravity:g})",
    )
    add(
        "--sensor-offset",
        type=number,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="where an IMU sits, in metres along the object's own axes",
    )
    usual = WriteOptions.tolerance, WriteOptions.angle_tolerance
    add_tolerance_options(parser, "how far glTF or GLSL may stray", usual)
    add(
        "--for-blender",
        action="store_true",
        default=None,
        help="write glTF with many linear keys, which Blender plays right between frames too",
    )
    add(
        "--compact",
        action="store_true",
        default=None,
        help="write glTF with few keys, for three.js; Blender and Godot play those wrongly",
    )


def _run(options: Namespace) -> int:
    chosen, scene = output_format(options.output, options.to), read_scene(options)
    given = {
        name: value
        for name in dict.fromkeys(name for each in FORMATS for name in each.write_options)
        if (value := getattr(options, name, None)) is not None
    }
    if chosen is NATIVE and "fps" in given:
        scene = scene.changed(fps=given.pop("fps"))
    print_notes(
        f"--{name.replace('_', '-')} has no effect on {chosen.name}."
        for name in given
        if name not in chosen.write_options
    )
    names = tuple(options.names) if options.names else None
    given = {**chosen.defaults, **given}
    how = WriteOptions(
        chosen.name, names, range=given_range(options, scene), cuts=options.cuts, **given
    )
    print_notes(write_scene(scene, options, how))
    return 0


COMMAND = Command(
    "convert",
    "Write a file in another format.",
    "move.weld move.glb",
    _add_options,
    _run,
    "the file to write",
)
