"""`weldline check`: every jolt, with an exit status for build scripts."""

from argparse import ArgumentParser, Namespace
from math import isfinite
from typing import Any

from ...model import Limits, Problem, Smoothness, find_problems
from ...model.analysis.problem import ProblemType
from ...model.fitting.recordings import with_recordings_as_rows
from ..wording import problems_text, span_text
from .arguments import add_distance_options, add_limit_options, add_objects_option, given_limits
from .command import Command
from .progress import working
from .reading import read_scene
from .terminal import is_closed_pipe, print_json, table_lines


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--require",
        type=str.lower,
        choices=("c0", "g1", "c1", "c2"),
        default="c2",
        help="the continuity that every weld must have (default: c2)",
    )
    parser.add_argument(
        "--strict", action="store_true", help="fail on spikes and on a camera's view too"
    )
    add_distance_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON for programs to read")
    add_objects_option(parser)
    add_limit_options(parser)


def _run(options: Namespace) -> int:
    scene, require = read_scene(options), Smoothness.of(options.require)
    with working("Checking"):
        limits = Limits(**given_limits(options))
        problems = find_problems(
            scene,
            require,
            options.names,
            limits,
            separation=options.separation,
            clearance=options.clearance,
        )
    listed = problems if options.json else with_recordings_as_rows(scene, problems)
    try:
        _report(listed, require, options.json)
    except OSError as error:
        # The verdict stands even if nobody reads the list to its end.
        if not is_closed_pipe(error):
            raise
    return int(any(options.strict or not each.may_be_meant for each in problems))


def _report(problems: list[Problem], require: Smoothness, as_json: bool) -> None:
    if as_json:
        records = [_record(each) for each in problems]
        print_json({"require": require.name.lower(), "problems": records})
    elif problems:
        print(*problem_lines(problems), sep="\n")
        print(f"\n{problems_text(problems)}: {_verdict(problems, require)}.")
    else:
        print(f"No problems: the motion is {require.label}.")


def _verdict(problems: list[Problem], require: Smoothness) -> str:
    if any(each.other and not each.may_be_meant for each in problems):
        return "the motion is not clear"
    if any(each.type == ProblemType.RECORDING for each in problems):
        return f"the motion is not {require.label}. `weldline smooth` mends a recording"
    if any(each.limit is None and each.smoothness < Smoothness.C2 for each in problems):
        return f"the motion is not {require.label}"
    if any(each.type == ProblemType.SHAKE for each in problems):
        return "the motion shakes, which `weldline smooth` removes"
    if any(each.limit for each in problems):
        return "the motion is not within its limits"
    if any(each.other for each in problems):
        return "a camera's view may be meant, so it fails only with --strict"
    return "a brief acceleration may be meant, so it fails only with --strict"


def problem_lines(problems: list[Problem]) -> list[str]:
    """The lines of a table with a row for each problem."""
    rows = [
        [f"{each.time:.3f} s", each.track.name, each.title, each.size_text, span_text(each)]
        for each in problems
    ]
    return table_lines([["Time", "Object", "Problem", "Size", ""], *rows])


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
    } | ({"with": problem.other, "needed": problem.needed} if problem.other else {})


COMMAND = Command(
    "check",
    "List jolts, spikes and what is too close, worst first. Exits with 1 if there is a problem.",
    "move.weld --require c1",
    _add_options,
    _run,
)
