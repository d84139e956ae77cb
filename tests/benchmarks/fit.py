"""`weldline fit` beside a search over SciPy's smoothing splines, both as whole processes.

Set WELDLINE_SHARED to include the TUM recording.
"""

import os
import sys
from pathlib import Path

import numpy as np
from inputs import smooth_move
from measuring import Process, Settings, race
from peers import WELDLINE
from tables import cost, figure, print_heading, print_row

from weldline.model import load

# Halves s from n times the tolerance squared until every sample is within the tolerance.
SEARCH = """
import sys, time
import numpy as np
from scipy.interpolate import make_splprep

def knots(t, values, tolerance):
    s = len(t) * tolerance**2
    while True:
        spline, _ = make_splprep(values.T, u=t, s=s)
        if np.linalg.norm(spline(t).T - values, axis=1).max() <= tolerance:
            return len(np.unique(spline.t))
        s /= 2

rows = np.loadtxt(sys.argv[1])
t, q = rows[:, 0] - rows[0, 0], rows[:, 4:] / np.linalg.norm(rows[:, 4:], axis=1, keepdims=True)
q[1:] *= np.cumprod(np.sign((q[1:] * q[:-1]).sum(axis=1)))[:, None]
print(knots(t, rows[:, 1:4], float(sys.argv[2])), "and", end=" ")
print(knots(t, q, np.radians(float(sys.argv[3])) / 2))
"""


def run(settings: Settings) -> None:
    columns = "Weldline", "Its keys", "SciPy", "Its knots", "Times as fast"
    print_heading("Fitting", "Input", "Tolerances", *columns)
    times, positions, rotations = smooth_move(10_000, fps=24)
    move = settings.folder / "move.txt"
    np.savetxt(move, np.column_stack([times, positions, np.roll(rotations, -1, axis=1)]), "%.9f")
    _compare("A smooth move, 10,000 samples", move, 0.001, 0.1, settings)
    if shared := os.environ.get("WELDLINE_SHARED"):
        recording = Path(shared, "samples/tum/freiburg1_xyz-groundtruth.txt")
        _compare("TUM RGB-D `freiburg1_xyz`, 3,000 samples", recording, 0.005, 1, settings)


def _compare(title: str, source: Path, distance: float, angle: float, settings: Settings) -> None:
    if not settings.wants(title):
        return
    output = settings.folder / "fit.weld"
    limits = "--tolerance", distance, "--angle-tolerance", angle
    fit = Process([*WELDLINE, "fit", source, output, "--from", "tum", *limits], settings)
    search = Process([sys.executable, "-c", SEARCH, source, distance, angle], settings)
    ours, theirs = race([fit, search], settings.rounds // 2)
    fitted = load(output).lead
    print_row(
        title,
        f"{1000 * distance:g} mm, {angle:g}°",
        cost(ours),
        f"{len(fitted.position)} and {len(fitted.rotation)}",
        cost(theirs),
        search.output.strip(),
        figure(theirs.seconds / ours.seconds),
    )
