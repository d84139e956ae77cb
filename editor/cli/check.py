"""`weldline check`: every jolt, with an exit status for build scripts."""

import argparse
from contextlib import suppress
from math import isfinite
from typing import Any

from ...model import Limits, Problem, Smoothness, find_problems
from ..wording import counted, span_text, total_keys
from .command import Command, add_objects_option, print_json, print_table
from .limits import add_limit_options, given_limits
from .progress import working
from .reading import read_scene


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--require",
        type=str.lower,
        choices=("c0", "g1", "c1", "c2"),
        default="c2",
        help="the continuity that every weld must have (default: c2)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON for programs to read")
    add_objects_option(parser)
    add_limit_options(parser)


def run(options: argparse.Namespace) -> int:
    scene, require = read_scene(options), Smoothness.of(options.require)
    with working("Checking"):
        problems = find_problems(scene, require, options.names, Limits(**given_limits(options)))
    # The verdict stands even if nobody reads the list to its end.
    with suppress(BrokenPipeError):
        _report(problems, require, options.json)
    return 1 if problems else 0


def _report(problems: list[Problem], require: Smoothness, as_json: bool) -> None:
    if as_json:
        records = [_record(each) for each in problems]
        print_json({"require": require.name.lower(), "problems": records})
    elif problems:
        print_problems(problems)
        goal = (
            require.label if any(each.limit is None for each in problems) else "within its limits"
        )
        print(f"\n{counted(total_keys(problems), 'problem')}: the motion is not {goal}.")
    else:
        print(f"No problems: the motion is {require.label}.")


def print_problems(problems: list[Problem]) -> None:
    rows = [["Time", "Object", "Problem", "Size", ""]]
    for each in problems:
        rows.append(
            [f"{each.time:.3f} s", each.track.name, each.kind, each.size_text, span_text(each)]
        )
    print_table(rows)


def _record(problem: Problem) -> dict[str, Any]:
    size, unit = problem.reading
    first, last = problem.span
    return {
        "time": problem.time,
        "object": problem.track.name,
        "track": problem.track.channel,
        "key": problem.key,
        "kind": problem.kind,
        "class": problem.smoothness.label,
        "size": size if isfinite(size) else None,
        "unit": unit.strip().replace("°", "deg").replace("²", "^2"),
        "count": problem.count,
        "from": first,
        "to": last,
    }


COMMAND = Command(
    "check",
    "List every jolt, worst first. Exits with 1 if there is one.",
    "move.weld --require c1",
    add_options,
    run,
)
