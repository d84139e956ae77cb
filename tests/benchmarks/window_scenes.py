"""The seeded scenes that the window is measured with."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from weldline.editor.examples import example
from weldline.model import Asset, QuaternionSpline, Scene, SceneObject, Spline, edits, quaternion
from weldline.model.scene.geometry import Geometry, Part


def long_track(keys: int, mode: str = "auto", noise: float = 0.0) -> Scene:
    """A key a frame, on a path that crosses itself all over the picture."""
    t = np.arange(keys) / 30
    path = np.c_[
        5 * np.sin(0.3137 * t) + np.sin(1.1 * t), 2 + np.sin(0.5 * t), 4 * np.cos(0.2291 * t)
    ]
    path += np.random.default_rng(0).normal(0, noise, path.shape)
    spin = QuaternionSpline.through(t, quaternion.from_turn(path / 3), mode)
    return Scene((SceneObject("Cube", Spline.through(t, path, mode), spin),))


def limited(keys: int, mode: str = "auto", noise: float = 0.0) -> Scene:
    scene = edits.set_limits(long_track(keys, mode, noise), "Cube", speed=2.0, acceleration=3.0)
    return edits.set_timing(scene, "Cube", pace="limits")


def crowd(count: int) -> Scene:
    random, times, objects = np.random.default_rng(0), np.linspace(0, 10, 6), []
    for index in range(count):
        home = random.uniform(-1, 1, 3) * (1, 0.3, 1) * count**0.5
        path = Spline.through(times, home + random.normal(0, 1.5, (6, 3)))
        spin = QuaternionSpline.through(times, quaternion.from_turn(random.normal(0, 1, (6, 3))))
        objects.append(SceneObject(f"Cube {index + 1}", path, spin))
    return Scene(tuple(objects))


def cloud(points: int) -> tuple[Scene, dict[Asset, Geometry]]:
    """The opening example over a landscape that moves too, so that no picture can be reused."""
    random, asset = np.random.default_rng(0), Asset("/landscape.ply")
    x, z = random.uniform(-8, 8, (2, points))
    y = 0.6 * np.sin(x) * np.cos(0.7 * z) - 0.7
    colours = np.c_[150 + 70 * y, 190 + 40 * y, 130 + 12 * x, np.full(points, 255)].astype(np.uint8)
    scene = example().scene
    drift = Spline.through([0, scene.stop], [(0, 0, 0), (1, 0, 0)])
    land = SceneObject("Landscape", drift, kind="point_cloud", asset=asset)
    geometry = Geometry((Part(np.c_[x, y, z], colours=colours),))
    return replace(scene, objects=(*scene.objects, land)), {asset: geometry}


def splat_file(folder: Path, count: int) -> Path:
    """A PLY file of flat splats on rolling ground, with harmonics of degree 3."""
    random = np.random.default_rng(0)
    groups = {"f_dc": 3, "f_rest": 45, "scale": 3, "rot": 4}
    names = [*"xyz", "opacity", *(f"{x}_{n}" for x, size in groups.items() for n in range(size))]
    rows = random.standard_normal((count, len(names)), np.float32)
    rows[:, 1] = 0.2 * np.sin(3 * rows[:, 0]) * np.cos(2 * rows[:, 2])
    rows[:, 7:52] *= 0.05
    rows[:, 52:55] = 0.6 * rows[:, 52:55] + (-5, -5, -7)
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {name}\n" for name in names) + "end_header\n"
    with (folder / "scan.ply").open("wb") as file:
        file.write(header.encode())
        rows.tofile(file)
    return folder / "scan.ply"
