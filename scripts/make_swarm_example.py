"""Makes the Swarm example: five drones whose plain routes are bent clear of the set."""

from pathlib import Path

import numpy as np

from weldline.model import Rest, Scene, SceneObject, Spline, Volume, bend_clear
from weldline.model.formats import weld

FOLDER = Path(__file__).parents[1] / "resources" / "examples"
PILLARS = (-3.0, -1.3), (-2.6, 1.5), (0.0, 0.2), (2.8, -1.6), (3.1, 1.2)
COLOURS = (1, 0.5, 0.4), (1, 0.8, 0.3), (0.5, 0.9, 0.5), (0.4, 0.8, 1), (0.8, 0.6, 1)


def swarm() -> Scene:
    """Each drone crosses the hall to another lane, so that the routes also cross each other."""
    lanes, objects = np.linspace(-2.4, 2.4, 5), []
    for row, (start, end) in enumerate(zip(lanes, lanes[[2, 4, 0, 1, 3]], strict=True)):
        points = (-6.5, 0.8, start), (6.5, 1.2 + 0.2 * row, end)
        path = Spline.through([0, 12], points, "rest")
        rest = Rest(scale=(0.3, 0.1, 0.3), colour=COLOURS[row])
        objects.append(SceneObject(f"Drone {row + 1}", path, kind="box", rest=rest, radius=0.25))
    for row, (x, z) in enumerate(PILLARS):
        rest = Rest((x, 1.5, z), scale=(0.8, 3, 0.8), colour=(0.6, 0.62, 0.66))
        objects.append(SceneObject(f"Pillar {row + 1}", kind="cylinder", rest=rest))
    scene, remaining = bend_clear(
        Scene(objects, floor=0, volume=Volume((-7.5, 0, -4), (7.5, 3, 4)))
    )
    assert not remaining
    return scene


if __name__ == "__main__":
    (FOLDER / "swarm.weld").write_bytes(weld.encode(swarm(), FOLDER))
