"""Meshes and point clouds. A scene only refers to them, by the file that they come from."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array
from ..errors import WeldlineError, check_types
from ..runtime.caching import cached_property
from .materials import Material
from .rig import Rig
from .splats import Splats

MOST_VERTICES = 30_000_000
_BOUNDS_SAMPLES = 50_000
_MATT = Material()


@dataclass(frozen=True)
class Asset:
    """A link to a mesh or a point cloud in another file."""

    path: str  # absolute; a saved scene holds it relative to itself
    mesh: int | None = None  # which of a glTF file's meshes, if it has no `mesh_name`
    mesh_name: str | None = None  # finds that mesh wherever it stands in the file

    def __post_init__(self) -> None:
        if not isinstance(self.path, str) or "\0" in self.path:
            raise WeldlineError(f"a mesh's file cannot be named {self.path!r}")
        check_types(self, "an asset", mesh=int | None, mesh_name=str | None)


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material, or points."""

    positions: Array
    triangles: NDArray[np.integer] | None = (
        None  # (triangles, 3), as uint32 once checked; None for points
    )
    normals: NDArray[np.float32] | None = None
    colours: NDArray[np.uint8] | None = None  # sRGB and alpha, for each vertex
    uvs: NDArray[np.floating] | None = None  # from the texture's top left corner, as in glTF
    texture: NDArray[np.uint8] | None = None  # (rows, columns, 4) in sRGB, top row first
    base_colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)  # sRGB and alpha; multiplies the rest
    material: Material = _MATT

    @cached_property
    def is_blended(self) -> bool:
        """Whether what is behind it shows through any of it, other than by a cut-out."""
        pictures = (each for each in (self.colours, self.texture) if each is not None)
        return self.material.cutoff is None and (
            self.base_colour[3] < 1 or any(each[..., 3].min() < 255 for each in pictures)
        )


@dataclass(frozen=True, eq=False)
class Geometry:
    """The triangles and points of one mesh or cloud, in its own space."""

    parts: tuple[Part, ...]
    splats: Splats | None = None  # for a scan, whose one part then holds their centres
    rig: Rig | None = field(default=None, kw_only=True)  # if so, the parts are at rest
    is_posed: bool = field(default=False, kw_only=True)  # by a rig, and so only for one moment

    @cached_property
    def is_cloud(self) -> bool:
        """Whether it has points alone."""
        return all(part.triangles is None for part in self.parts)

    def posed(self, joints: Array, weights: Array) -> "Geometry":
        """The mesh with its rig's morph weights set, and its joints placed in its own space."""
        assert self.rig is not None
        matrices, parts = joints @ self.rig.inverse_binds, []
        for part, bound in zip(self.parts, self.rig.parts, strict=True):
            positions, normals = bound.posed(matrices, weights)
            parts.append(replace(part, positions=positions, normals=normals))
            # A search of the texture for each frame would cost more than the pose.
            vars(parts[-1])["is_blended"] = part.is_blended
        return Geometry(tuple(parts), is_posed=True)

    @cached_property
    def bounds(self) -> Array:
        """The low and the high corner. A cloud's leave out its strays, which can lie far off."""
        corners = [
            np.percentile(part.positions[:: 1 + len(part.positions) // _BOUNDS_SAMPLES], (2, 98), 0)
            if part.triangles is None
            else np.transpose([(each.min(), each.max()) for each in part.positions.T])
            for part in self.parts
        ]
        return np.array([np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))])
