"""Move one key of a long path, and work out again all that the window shows of it."""

import itertools

import numpy as np
from inputs import NAME, random_keys, scene_of
from measuring import Runner, Settings, call, race
from peers import bpy, bpy_python
from tables import RIVALRY, print_heading, print_rivalry

from weldline.model import Scene, edits, find_problems
from weldline.model.analysis.trace import Trace
from weldline.model.evaluation.evaluator import evaluate
from weldline.render.motion_path import MotionPath

PLOT_SAMPLES = 720  # as in the window's plots
MOVES = 5


def run(settings: Settings) -> None:
    python = bpy_python()
    print_heading("Editing", *RIVALRY)
    for count in (100, 10_000, 100_000):
        work = f"Move one key of {count:,} and refresh the path, plots and problems"
        if not settings.wants(work):
            continue
        keys = random_keys(count)
        runners = [_mover(scene_of(*keys), settings)]
        with bpy(python, settings) as blender:
            if blender:
                np.save(path := settings.folder / "keys.npy", np.column_stack(keys))
                blender.ask("animate", str(path))
                runners.append(blender.runner("move_key"))
            # A round of a few milliseconds is easily upset, so there are more of those.
            ours, *theirs = race(runners, settings.rounds * (8 if count <= 100 else 1))
        peer, target = "bpy: key and motion path", {100: 1, 10_000: 5}.get(count)
        print_rivalry(work, ours, peer, *theirs or [None], target)


def _mover(scene: Scene, settings: Settings) -> Runner:
    """As in a drag, each move starts from the scene as it was shown at the press."""
    _refresh(scene)
    steps, weld = itertools.cycle(range(1, 31)), np.array([len(scene[NAME].position) // 2])

    def moves() -> None:
        for step in itertools.islice(steps, MOVES):
            _refresh(edits.move_welds(scene, NAME, weld, [0.0, 0.01 * step, 0.0]))

    return call(moves, settings, MOVES)


def _refresh(scene: Scene) -> object:
    motion_path = MotionPath(evaluate(scene), NAME)
    plots = Trace(scene.played(NAME), scene.start, scene.stop, PLOT_SAMPLES, 2)
    signals = [signal(order) for signal in (plots.linear, plots.angular) for order in (1, 2)]
    return motion_path.points, motion_path.welds, signals, find_problems(scene)
