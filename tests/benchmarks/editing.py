"""Move one key of a long path, and work out again all that the window shows of it."""

import itertools

import numpy as np
from inputs import NAME, random_keys, scene_of
from measuring import Runner, Settings, call, race
from tables import RIVALRY, print_heading, print_rivalry

from weldline.model import Scene, edits, find_problems
from weldline.model.analysis.trace import Trace
from weldline.render.route import Route

PLOT_SAMPLES = 720  # as in the window's plots
MOVES = 5


def run(settings: Settings) -> None:
    print_heading("Editing", *RIVALRY)
    for keys in (100, 10_000, 100_000):
        work = f"Move one key of {keys:,} and refresh the path, plots and problems"
        if settings.wants(work):
            (ours,) = race([_mover(scene_of(*random_keys(keys)), settings)], settings.rounds)
            print_rivalry(work, ours, "Blender", None, 5 if keys == 10_000 else None)


def _mover(scene: Scene, settings: Settings) -> Runner:
    """As in a drag, each move starts from the scene as it was shown at the press."""
    _refresh(scene)
    steps, weld = itertools.count(1), np.array([len(scene[NAME].position) // 2])

    def moves() -> None:
        for step in itertools.islice(steps, MOVES):
            _refresh(edits.move_welds(scene, NAME, weld, [0.0, 0.01 * step, 0.0]))

    return call(moves, settings, MOVES)


def _refresh(scene: Scene) -> object:
    route = Route(scene, NAME)
    plots = Trace(scene.pivot_lineage(NAME), scene.start, scene.stop, PLOT_SAMPLES, 2)
    signals = [signal(order) for signal in (plots.linear, plots.angular) for order in (1, 2)]
    return route.points, route.welds, signals, find_problems(scene)
