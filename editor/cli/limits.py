"""The options that set limits, which `check` and `retime` share."""

import argparse
from math import radians

from ...model.timing.settings import LIMITED
from .reading import number

_UNITS = {False: "M", True: "DEG"}


def add_limit_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "limits, on magnitudes in the world; they replace the file's own"
    )
    for name, (turning, order) in LIMITED.items():
        unit = f"{_UNITS[turning]}/S{order if order > 1 else ''}"
        group.add_argument(f"--max-{name.replace('_', '-')}", type=number, metavar=unit)


def given_limits(options: argparse.Namespace) -> dict[str, float]:
    given = {name: getattr(options, f"max_{name}") for name in LIMITED}
    return {
        name: radians(most) if LIMITED[name][0] else most
        for name, most in given.items()
        if most is not None
    }
