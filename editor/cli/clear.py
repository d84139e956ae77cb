"""`weldline clear`: bends paths away from all that they come too close to."""

from argparse import ArgumentParser, Namespace

from ...model import WeldlineError, differences
from ...model.analysis.problem import ProblemType
from ...model.analysis.wording import difference_text
from ...model.checking import clearance_problems
from ...model.clearance.repair import bend_clear
from ...model.errors import within
from ..wording import counted
from .arguments import add_distance_options
from .check import problem_lines
from .command import Command, output_format, write_scene
from .progress import working
from .reading import read_scene
from .terminal import print_notes


def _add_options(parser: ArgumentParser) -> None:
    add_distance_options(parser)


def _run(options: Namespace) -> int:
    scene = read_scene(options, output_format(options.output))
    distances = {"separation": options.separation, "clearance": options.clearance}
    with working("Bending clear"), within(f"Cannot clear {options.file}"):
        found = clearance_problems(scene, **distances)
        if unread := [each for each in found if each.type == ProblemType.UNREADABLE]:
            raise WeldlineError(str(unread[0].other))
        bent, remaining = bend_clear(scene, **distances)
        changes = [f"{each.name!r}: {difference_text(each)}" for each in differences(scene, bent)]
    count = sum(each.type == ProblemType.TOO_CLOSE for each in found)
    lines = [
        f"Cleared {max(count - len(remaining), 0):,} of {counted(count, 'problem')}.",
        *changes,
    ]
    if remaining:
        lines += ["", "Found no way to clear:", *problem_lines(remaining)]
    print_notes([*lines, *write_scene(bent, options)])
    return int(bool(remaining))


COMMAND = Command(
    "clear",
    "Bend paths clear of each other and of the set. Exits with 1 if it cannot.",
    "swarm.weld clear.weld --separation 0.5 --clearance 0.3",
    _add_options,
    _run,
    "the file to write",
)
