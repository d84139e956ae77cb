"""The table of kinds. Code asks a kind's record what it can do, and never compares its name.

To add a kind, add its record to `KINDS`. If it has a `shape`, that is all: it is then offered in
the window, drawn, picked, saved and exported. Otherwise give it a drawer in render/drawers.py.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import shapes
from .geometry import Geometry


@dataclass(frozen=True)
class KindTraits:
    """What all objects of one kind have in common."""

    menu_text: str  # its title, with & before the letter that picks it in a menu
    icon: str  # from the Material Design set
    has_lens: bool = False  # it can be looked through, and has a field of view
    needs_file: bool = False  # it shows the mesh or the points that its asset links
    is_scan: bool = False  # it shows Gaussian splats
    is_cloud: bool = False  # it shows bare points
    shape: Callable[[], Geometry] | None = None  # makes its built-in mesh, once
    stand_in: bool = False  # it blocks out the set, so a drag across it moves the view

    @property
    def title(self) -> str:
        """The name of a new object."""
        return self.menu_text.replace("&", "")

    @property
    def has_surface(self) -> bool:
        """Whether it has a size and a colour, and shows in a render."""
        return self.needs_file or self.shape is not None

    @property
    def is_flat(self) -> bool:
        """Whether its shape has no thickness. Such a floor or wall is never what a view frames."""
        return self.shape is not None and not np.ptp(self.shape().bounds, axis=0).all()

    @property
    def is_bare(self) -> bool:
        """Whether it has nothing but a pose."""
        return not (self.has_surface or self.has_lens)


# By the name in `SceneObject.kind`.
KINDS = {
    "cube": KindTraits("&Cube", "cube-outline", shape=shapes.unit_cube),
    "empty": KindTraits("&Empty", "axis-arrow"),
    "mesh": KindTraits("&Mesh", "pyramid", needs_file=True),
    "point_cloud": KindTraits("&Point cloud", "blur", needs_file=True, is_cloud=True),
    "splats": KindTraits("&Splats", "blur-radial", needs_file=True, is_scan=True),
    "camera": KindTraits("C&amera", "video-outline", has_lens=True),
    "plane": KindTraits("P&lane", "square-outline", shape=shapes.plane, stand_in=True),
    "box": KindTraits("&Box", "cube", shape=shapes.box, stand_in=True),
    "sphere": KindTraits("Sp&here", "sphere", shape=shapes.sphere, stand_in=True),
    "cylinder": KindTraits("C&ylinder", "cylinder", shape=shapes.cylinder, stand_in=True),
}
