"""The options for reading a file, which every command and the editor take."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import get_args

from ...model import Scene
from ...model.errors import within
from ...model.formats import NATIVE, Format, Inputs, ReadOptions, all_formats, read
from ...model.formats.exchange import RowKind
from ...model.formats.tables import roles
from ...model.scene.authored import UpAxis
from .arguments import number
from .progress import working
from .terminal import print_notes


class FormatNames:
    """The choices of an option that names a format. Only printing them loads the plug-ins."""

    def __init__(self, ability: str) -> None:
        self._ability = ability

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in all_formats() if getattr(each, self._ability))

    def __contains__(self, name: object) -> bool:
        """The name is checked when the file is opened, where a broken plug-in can be named."""
        return True


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options, each stored under the name of its field in `ReadOptions`."""
    add = parser.add_argument_group("reading").add_argument
    add(
        "--from",
        dest="format",
        metavar="FORMAT",
        choices=FormatNames("readable"),
        help="the file's format: %(choices)s",
    )
    add("--clip", type=int, metavar="N", help="which animation of a glTF file, counted from 0")
    add("--loop", action="store_true", help="repeat that animation")
    add(
        "--topic",
        metavar="NAME",
        help="which topic of a ROS bag: /odom, /odom@map for its poses in the frame map, /tf for "
        "every frame, or /tf:base_link for one",
    )
    add(
        "--input-fps",
        type=number,
        metavar="N",
        help="the rate of a file with no times (default: 30, or 10 for KITTI)",
    )
    add("--up", type=_axis, choices=get_args(UpAxis), help="which way is up in the file")
    add(
        "--read-as",
        type=str.lower,
        choices=get_args(RowKind),
        help="join rows by a smooth path, or keep them as samples (default: by their content)",
    )
    add(
        "--columns",
        type=_columns,
        metavar="LIST",
        help=f"what each column holds, with commas between: {', '.join(roles.ROLES[1:])}, "
        "or _ to skip it",
    )
    for option, choices, meaning in (
        ("--length-unit", roles.LENGTH_UNITS, "of a table's positions"),
        ("--angle-unit", roles.ANGLE_UNITS, "of a table's Euler angles"),
        ("--time-unit", roles.TIME_UNITS, "of a table's times"),
        (
            "--euler-order",
            roles.ANGLE_ORDERS,
            "zyx, the default, is Rz Ry Rx; vector is axis times angle",
        ),
        ("--date-order", roles.DATE_ORDERS, "of the day, month and year in a table's dates"),
        ("--decimal", roles.DECIMAL_MARKS, "a table's decimal mark"),
    ):
        add(option, type=str.lower, choices=tuple(choices), help=meaning)
    add(
        "--allow",
        type=_folder,
        action="append",
        default=[],
        metavar="FOLDER",
        help="let meshes, textures and a sound from this folder, which is outside the file's own, "
        "reach the output; may be repeated",
    )


def read_options(options: argparse.Namespace) -> ReadOptions:
    """The reading options among a command's arguments."""
    given = {each.name: getattr(options, each.name) for each in fields(ReadOptions)}
    return replace(ReadOptions(**given), allow=tuple(options.allow))


def read_scene(options: argparse.Namespace, to_write: Format | None = None) -> Scene:
    """Read the command's FILE, print its notes, and record it as `options.inputs`.

    Given the format of OUT, it refuses an OUT that must not be replaced, before any long work.
    """
    with working("Reading"):
        loaded = read(options.file, read_options(options))
        with within(f"Cannot play {options.file}"):
            _ = loaded.scene.duration  # Timing is worked out on first use, and may be refused.
    options.inputs = Inputs()
    options.inputs.add(loaded.input)
    print_notes(loaded.notes)
    if to_write:
        with within(f"Cannot save {options.output}"):
            options.inputs.check_overwrite(loaded.scene, [options.output], to_write is NATIVE)
    return loaded.scene


def _folder(text: str) -> str:
    if not os.path.exists(text):  # noqa: PTH110 (Path takes "" for the working folder)
        raise argparse.ArgumentTypeError(f"there is no folder {text!r}")
    return text


def _axis(text: str) -> str:
    return text.strip().lower().rjust(2, "+")


def _columns(text: str) -> tuple[str, ...]:
    return tuple(word.strip(" _-").lower() for word in text.split(","))
