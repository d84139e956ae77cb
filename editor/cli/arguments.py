"""Options that several commands share, and the readers of their values."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _MutuallyExclusiveGroup
from math import degrees, radians
from typing import get_args

from ...model import Scene, WeldlineError
from ...model.evaluation.stamps import scene_time
from ...model.formats.exchange import ExtraColumn
from ...model.rotation.euler import ORDERS
from ...model.timing.settings import LIMITED
from ..wording import parse_number


def number(text: str) -> float:
    """A finite number, or a fraction such as 30000/1001."""
    if "," in text:
        advice = "write decimals with a point, and put spaces between numbers"
        raise ArgumentTypeError(f"{text.strip()!r} could be one number or several: {advice}")
    try:
        return parse_number(text)
    except WeldlineError as error:
        raise ArgumentTypeError(str(error)) from None


def pixel_size(text: str) -> tuple[int, int]:
    """A width and a height, written as 1280x720."""
    sides = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text)
    if sides is None:
        raise ArgumentTypeError(f"{text!r} is not a size in pixels, such as 1280x720")
    return int(sides[1]), int(sides[2])


def add_objects_option(parser: ArgumentParser, default: str = "all") -> None:
    """Add `--object`, which is stored as the list `names`."""
    meaning = f"only this object; may be repeated (default: {default})"
    parser.add_argument("--object", action="append", dest="names", metavar="NAME", help=meaning)


def add_columns_options(parser: ArgumentParser) -> None:
    """Add `--extra-columns` and `--angle-order`."""
    parser.add_argument(
        "--extra-columns",
        type=_extra_columns,
        metavar="KINDS",
        help="further columns of a table: any of frame,euler,scale,lens",
    )
    parser.add_argument(
        "--angle-order",
        choices=ORDERS,
        metavar="ORDER",
        help="of the Euler angles that are written (default: zyx, or Rz Ry Rx; for chan, yxz)",
    )


def _extra_columns(text: str) -> tuple[str, ...]:
    kinds, known = tuple(text.lower().replace(",", " ").split()), get_args(ExtraColumn)
    if not kinds or set(kinds) - set(known):
        raise ArgumentTypeError(f"{text!r} is not a list of some of {','.join(known)}")
    return kinds


def add_distance_options(parser: ArgumentParser) -> None:
    """Add `--separation` and `--clearance`, which replace the objects' radii."""
    for option, meaning in (
        ("--separation", "between the origins of moving objects"),
        ("--clearance", "from a moving object's origin to the set, the floor and the volume"),
    ):
        meaning = f"the least distance {meaning} (default: by their radii)"
        parser.add_argument(option, type=number, metavar="METRES", help=meaning)


def add_range_options(parser: ArgumentParser) -> None:
    """Add `--range` and `--play-range`, which `given_range` reads."""
    add = parser.add_mutually_exclusive_group().add_argument
    meaning = "only the part between these times: seconds, or stamps on a recording's clock"
    add("--range", type=number, nargs=2, metavar=("FROM", "TO"), help=meaning)
    add("--play-range", action="store_true", help="only the play range that is saved in the file")


def add_times_option(group: _MutuallyExclusiveGroup) -> None:
    """Add `--times` to the other ways of choosing the times of rows."""
    meaning = "the times in this file's first column: seconds, or stamps on a recording's clock"
    group.add_argument("--times", metavar="FILE", help=meaning)


def given_range(options: Namespace, scene: Scene) -> tuple[float, float] | None:
    """The times of the scene to keep to, if any were asked for."""
    if options.range:
        return scene_time(scene, options.range[0]), scene_time(scene, options.range[1])
    return scene.play_span if options.play_range and scene.duration > 0 else None


def add_tolerance_options(
    parser: ArgumentParser, meaning: str, defaults: tuple[float, float]
) -> None:
    """Add `--tolerance` and `--angle-tolerance`, stored in metres and radians, or as None.

    `defaults`, in the same units, are only shown in the help.
    """
    parser.add_argument(
        "--tolerance",
        type=_tolerance,
        metavar="METRES",
        help=f"{meaning} (default: {defaults[0]:g})",
    )
    parser.add_argument(
        "--angle-tolerance",
        type=lambda text: radians(_tolerance(text)),
        metavar="DEGREES",
        help=f"the same for rotations (default: {degrees(defaults[1]):g})",
    )


def _tolerance(text: str) -> float:
    if (value := number(text)) <= 0:
        raise ArgumentTypeError("a tolerance must be more than zero")
    return value


def add_limit_options(parser: ArgumentParser) -> None:
    """Add `--max-speed` and the other limits."""
    title = "limits, on magnitudes in the world; they replace the file's own"
    group = parser.add_argument_group(title)
    for name, (turning, order) in LIMITED.items():
        unit = f"{'DEG' if turning else 'M'}/S{order if order > 1 else ''}"
        group.add_argument(f"--max-{name.replace('_', '-')}", type=number, metavar=unit)


def given_limits(options: Namespace) -> dict[str, float]:
    """The limits that were given, as keywords for `Limits`, with angles in radians."""
    return {
        name: radians(most) if turning else most
        for name, (turning, _) in LIMITED.items()
        if (most := getattr(options, f"max_{name}")) is not None
    }
