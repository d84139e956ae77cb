"""Chosen times for random waypoints, beside Retime to Limits and beside what no flight can beat.

That bound is the straight lines between the waypoints at the top speed, with no time to turn.
"""

from functools import partial

import numpy as np
from measuring import Settings, call, race
from tables import duration, print_heading, print_row, verdict

from weldline.model import Limits, Scene, SceneObject, Spline, edits

LIMITS = Limits(speed=1, acceleration=2, jerk=10)
SHARE, SECONDS = 0.9, 1.0  # the targets


def run(settings: Settings) -> None:
    print_heading("Chosen times", "Case", "Median share", "Bound", "Planned in", "Result")
    for side in (1, 2, 4):
        for count in (10, 30, 50):
            if settings.wants(title := f"{count} waypoints in a cube of {side} m"):
                random = np.random.default_rng([side, count])
                sets = random.uniform(0, side, (3 if settings.quick else 15, count, 3))
                share, bound = np.median(list(map(_shares, sets)), axis=0)
                plan = partial(edits.choose_times, _through(sets[0]), "Drone")
                (took,) = (x.seconds for x in race([call(plan, settings)], settings.rounds))
                result = verdict(share <= SHARE and took <= SECONDS)
                print_row(title, f"{share:.3f}", f"{bound:.3f}", duration(took), result)


def _through(points: np.ndarray) -> Scene:
    path = Spline.through(np.arange(len(points)), points)
    return Scene([SceneObject("Drone", path, limits=LIMITS)])


def _shares(points: np.ndarray) -> tuple[float, float]:
    scene = _through(points)
    along = edits.set_timing(scene, "Drone", pace="limits").duration
    straight = np.linalg.norm(np.diff(points, axis=0), axis=1).sum() / LIMITS.speed
    return edits.choose_times(scene, "Drone").duration / along, straight / along
