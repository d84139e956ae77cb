"""Compare `weldline fit` with a search over SciPy's smoothing splines.

Run it as `python tests/benchmarks/fit.py`. Set WELDLINE_SHARED to include the TUM recording, and
give `--million` to time a million samples too.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, edits, load

RUNS = 5
WELDLINE = [sys.executable, "-c", "from weldline.editor.cli import main; raise SystemExit(main())"]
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
print(knots(t, rows[:, 1:4], float(sys.argv[2])), end=" ")
if len(sys.argv) > 3:
    print(knots(t, q, np.radians(float(sys.argv[3])) / 2), end="")
"""


def move(count):
    t = np.arange(count) / 24
    u, sin = t / 7, np.sin
    path = [
        5 * sin(0.31 * u) + sin(1.1 * u),
        4 * np.cos(0.23 * u) + 0.5 * sin(1.7 * u),
        2 + sin(0.5 * u),
    ]
    angles = [0.4 * u + 0.5 * sin(0.7 * u), 0.6 * sin(0.45 * u), 0.3 * sin(0.9 * u)]
    return t, np.transpose(path), Rotation.from_euler("ZYX", np.transpose(angles))


def timed(command):
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, result.stdout.strip()


def compare(source, output, distance, angle, runs):
    limits = ["--tolerance", distance, "--angle-tolerance", angle]
    commands = {
        "weldline fit": [*WELDLINE, "fit", source, output, "--from", "tum", *limits],
        "SciPy, both tracks": [sys.executable, "-c", SEARCH, source, distance, angle],
        "SciPy, path alone": [sys.executable, "-c", SEARCH, source, distance],
    }
    # In turns, so that a busy spell slows all of them.
    rounds = [[timed(command) for command in commands.values()] for _ in range(runs)]
    fitted = load(output).lead
    print(f"{source.name} at {distance} m and {angle} degrees, median of {runs}")
    for name, results in zip(commands, zip(*rounds, strict=True), strict=True):
        keys = results[0][1] or f"{len(fitted.position)} {len(fitted.rotation)}"
        print(f"  {name:<20}{np.median([each[0] for each in results]):6.2f} s   keys: {keys}")


def million():
    t, path, turns = move(1_000_000)
    spin = QuaternionSpline.through(t, turns.as_quat(scalar_first=True), "linear")
    scene = Scene([SceneObject("Move", Spline.through(t, path, "linear"), spin)])
    start = time.perf_counter()
    fitted = edits.fit(scene).lead
    seconds = time.perf_counter() - start
    print(
        f"A million samples: {seconds:.1f} s, keys: {len(fitted.position)} {len(fitted.rotation)}"
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "move.txt"), Path(folder, "fit.weld")
        t, path, turns = move(10_000)
        np.savetxt(source, np.column_stack([t, path, turns.as_quat()]), "%.9f")
        compare(source, output, "0.001", "0.1", RUNS)
        if shared := os.environ.get("WELDLINE_SHARED"):
            recording = Path(shared, "samples/tum/freiburg1_xyz-groundtruth.txt")
            compare(recording, output, "0.005", "1", 1)
    if "--million" in sys.argv:
        million()


if __name__ == "__main__":
    main()
