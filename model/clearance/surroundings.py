"""Which objects of a scene must keep clear, what of, and by how much."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import numpy as np

from ..arrays import Array, number
from ..errors import WeldlineError
from ..evaluation.evaluator import Evaluator, evaluate
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..formats.assets import MeshLoader
from ..runtime.caching import cached_property
from ..scene.models import parts_of_models
from ..scene.objects import SceneObject
from .hulls import carrier_of, hulls_of
from .obstacles import Bounds, Obstacle, Origin, Surface, origins
from .search import ROUNDING, TOLERANCE
from .sweeps import grid_of, knots_of

FLOOR, VOLUME = "the floor", "the flight volume"


class Surroundings:
    """A scene's moving objects and its set.

    `separation` and `clearance` replace the radii: between two objects, and from everything else.
    """

    def __init__(
        self,
        scene: Scene,
        separation: float | None = None,
        clearance: float | None = None,
        evaluator: Evaluator | None = None,
    ) -> None:
        self.scene, self.evaluator = scene, evaluator or evaluate(scene)
        self.separation = _distance(separation, "the separation")
        self.clearance = _distance(clearance, "the clearance")
        start = self.evaluator.start
        self.span = start, max(self.evaluator.stop, start + 1e-6)
        self.unreadable: dict[str, str] = {}  # why, for each object of `surfaces` that is left out
        self._travels: dict[str, bool] = {}

    def travels(self, name: str) -> bool:
        """Whether an object's origin moves in the world."""
        if name not in self._travels:
            obj = self.evaluator[name]
            track = obj.authored.position
            moves = bool(track and np.ptp(track.values, axis=0).any())
            if not moves and obj.world_timelines:
                points = origins(obj, grid_of(obj, knots_of(obj, self.span)))
                moves = bool(np.ptp(points, axis=0).max() > ROUNDING)
            self._travels[name] = moves
        return self._travels[name]

    @cached_property
    def movers(self) -> list[str]:
        """The objects that travel, but for the parts of a travelling model and for mere groups."""
        scene, parts = self.scene, parts_of_models(self.scene)

        def is_part(obj: SceneObject) -> bool:
            rides = obj.traits.is_bare or not obj.animates("position")
            carriers = (each.name for each in scene.ancestry(obj.parent))
            return (
                obj.name in parts and rides and not obj.radius and any(map(self.travels, carriers))
            )

        def is_group(obj: SceneObject) -> bool:
            members = (x for x in scene.children(obj.name) if not x.traits.has_lens)
            return obj.traits.is_bare and any(not is_part(each) for each in members)

        return [
            each.name
            for each in scene
            if not each.is_reference and self.travels(each.name)
            if each.radius or not (is_part(each) or is_group(each))
        ]

    @cached_property
    def balls(self) -> list[str]:
        """The movers, and then those that hover: still cubes, and any with keys or a radius."""
        return self.movers + [
            each.name
            for each in self.scene
            if not self.travels(each.name)
            if each.radius or each.animates("position") or _is_token(each)
        ]

    @cached_property
    def surfaces(self) -> list[Surface]:
        """The set: all that has a shape and no radius, but for cubes that travel."""
        found, loader, grid_for = [], MeshLoader(), cache(self._grid)
        for each in self.scene:
            if not each.traits.has_surface or each.radius:
                continue
            if _is_token(each) and self.travels(each.name):
                continue
            try:
                geometry = loader.geometry(each.asset) if each.asset else each.traits.shape()  # type: ignore[misc]
            except WeldlineError as error:
                self.unreadable[each.name] = str(error)
                continue
            obj = self.evaluator[each.name]
            make = partial(Surface, obj, geometry, grid := grid_for(carrier_of(obj)))
            # A still surface holds little, so it is kept from one edit to the next.
            is_still = len(grid) == 1
            found.append(
                self.evaluator.derived("surface", obj.name, geometry, make) if is_still else make()
            )
        return found

    def _grid(self, obj: EvaluatedObject) -> Array:
        if not obj.world_timelines:
            return np.array(self.span[:1])
        return grid_of(obj, knots_of(obj, self.span, turning=True), turning=True)

    def narrowed(
        self, surfaces: Iterable[Surface], may_matter: Callable[[Surface], object]
    ) -> list[Surface]:
        """Some surfaces, without the parts of any model whose whole hull cannot matter."""
        hulls, matters = self._hulls, cache(may_matter)
        return [each for each in surfaces if each not in hulls or matters(hulls[each])]

    @cached_property
    def _hulls(self) -> dict[Surface, Surface]:
        return hulls_of(self.surfaces)

    @cached_property
    def bounds(self) -> list[Bounds]:
        """The floor and the flight volume, if the scene has them."""
        found, up = [], self.scene.up_vector
        if (floor := self.scene.floor) is not None:
            low, high = np.where(up > 0, floor, -np.inf), np.where(up < 0, -floor, np.inf)
            found.append(Bounds(FLOOR, low, high))
        if volume := self.scene.volume:
            found.append(Bounds(VOLUME, np.array(volume.low), np.array(volume.high)))
        return found

    def related(self, name: str, other: str) -> bool:
        """Whether two objects are one, or the one carries the other. They may then touch."""
        if self.scene[name].parent is self.scene[other].parent is None:
            return name == other
        pairs = (name, other), (other, name)
        return any(each.name == b for a, b in pairs for each in self.scene.ancestry(a))

    def share_of_separation(self, name: str) -> float:
        """What an object adds to the distance that it and another must keep."""
        return self.scene[name].radius if self.separation is None else self.separation / 2

    def clearance_of(self, name: str, bounds: bool = False) -> float:
        """How far an object must stay from the set, or within the floor and the volume."""
        if self.clearance is None:
            return self.scene[name].radius
        # A clearance of zero still forbids passing through a surface.
        return self.clearance if bounds else max(self.clearance, TOLERANCE)

    def obstacles_of(self, name: str) -> Iterator[tuple[Obstacle, float]]:
        """All that one object must keep away from, each with the distance to keep."""
        for other in self.balls:
            if not self.related(name, other):
                needed = self.share_of_separation(name) + self.share_of_separation(other)
                yield Origin(self.evaluator[other]), needed
        for surface in self.surfaces:
            if not self.related(name, surface.name):
                yield surface, self.clearance_of(name)
        for bounds in self.bounds:
            yield bounds, self.clearance_of(name, bounds=True)


def _is_token(obj: SceneObject) -> bool:
    """Whether its shape only marks where it is, as the cube does that any path is given."""
    return obj.traits.shape is not None and not obj.traits.stand_in


def _distance(value: float | None, what: str) -> float | None:
    if value is not None and (value := number(value, what)) < 0:
        raise WeldlineError(f"{what} cannot be less than zero, as {value:g} is")
    return value
