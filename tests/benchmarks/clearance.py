"""The search for what is too close, beside SciPy's `pdist` on every frame.

Each round starts from a new scene, and for a mesh from a new index. `pdist` is given the positions.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from measuring import Settings, call, race
from scipy.spatial.distance import pdist
from tables import duration, figure, print_heading, print_row, verdict

from weldline.model import Asset, Scene, SceneObject, Spline
from weldline.model.checking import clearance_problems
from weldline.model.clearance import obstacles

TARGET = 2.0  # seconds


def run(settings: Settings) -> None:
    print_heading("Clearance", "Case", "Stretches", "Time", "pdist", "Times as fast", "Result")
    scene = _swarm(20 if settings.quick else 200)
    if settings.wants(title := f"{len(scene.objects)} objects over 5 minutes"):
        frames = np.ascontiguousarray(scene.poses(np.arange(9001) / 30)[0].swapaxes(0, 1))
        works = (
            lambda: clearance_problems(replace(scene), separation=0.5),
            lambda: [np.flatnonzero(pdist(each) < 0.5) for each in frames],
        )
        ours, theirs = (
            x.seconds for x in race([call(x, settings) for x in works], settings.rounds)
        )
        cells = duration(ours), duration(theirs), figure(theirs / ours), verdict(ours <= TARGET)
        print_row(title, f"{len(works[0]()):,}", *cells)
    side = 100 if settings.quick else 708
    if settings.wants(title := f"One path against {2 * side**2:,} triangles"):
        with tempfile.TemporaryDirectory() as folder:
            scene = _terrain(side, Path(folder, "terrain.ply"))

            def check() -> list:
                obstacles._indexes.clear()
                return clearance_problems(replace(scene), clearance=0.5)

            (ours,) = (x.seconds for x in race([call(check, settings)], settings.rounds))
            print_row(title, f"{len(check()):,}", duration(ours), "", "", verdict(ours <= TARGET))


def _swarm(count: int) -> Scene:
    """Objects that each go to a random place in a cube of 30 m, every five seconds."""
    random, times = np.random.default_rng(0), np.linspace(0, 300, 61)
    paths = (Spline.through(times, random.uniform(0, 30, (61, 3))) for _ in range(count))
    return Scene([SceneObject(f"Drone {row}", path) for row, path in enumerate(paths)])


def _terrain(side: int, file: Path) -> Scene:
    """A path that skims over 50 m of hills for five minutes."""
    x, z = np.mgrid[0 : 50 : (side + 1) * 1j, 0 : 50 : (side + 1) * 1j].reshape(2, -1)
    corners = np.arange((side + 1) ** 2).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1, 1)
    faces = (corners + [(0, 1, side + 1), (1, side + 2, side + 1)]).reshape(-1, 3)
    vertices = np.column_stack([x, np.sin(x / 2) * np.cos(z / 3), z])
    trimesh.Trimesh(vertices, faces, process=False).export(file)
    points = np.random.default_rng(0).uniform((5, 0.8, 5), (45, 2.5, 45), (31, 3))
    drone = SceneObject("Drone", Spline.through(np.linspace(0, 300, 31), points))
    return Scene([drone, SceneObject("Terrain", kind="mesh", asset=Asset(str(file)))])
