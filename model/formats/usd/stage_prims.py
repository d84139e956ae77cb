"""What the readers and the writer of USD share: the walk over a stage, and Weldline's own marks."""

from collections.abc import Iterator
from typing import Any

from pxr import Usd, UsdGeom

from ...errors import WeldlineError
from ...scene.capacity import MOST_OBJECTS, TooLargeError

# USD has no cuts. They are listed in the layer's custom data, and a camera of its own plays them.
CUT_TIMES, CUT_CAMERAS, IS_CUT_CAMERA = "cutTimes", "cutCameras", "weldline:playsCuts"
# In a prim's custom data: the built-in shape that it is, that shape's colour, and a picture's size.
KIND, COLOUR, PICTURE_SIZE = "weldline:kind", "weldline:colour", "weldline:pictureSize"
# Focal lengths and apertures are in tenths of the stage's unit. This is those of a metre, in mm.
LENS_UNIT = 100.0
SOLIDS = ("Mesh", "Points", "Cube", "Sphere", "Cylinder")


def prims_of(stage: Any) -> Iterator[Any]:
    """Every prim, each before its children, with the contents of instances in their places."""
    walk = iter(stage.Traverse(Usd.TraverseInstanceProxies()))
    for count, prim in enumerate(walk):
        # Instances of instances multiply, so the count is not known beforehand.
        if count >= 2 * MOST_OBJECTS:
            raise TooLargeError(f"it has more prims than the limit of {2 * MOST_OBJECTS:,}")
        if prim.IsA(UsdGeom.PointInstancer):
            walk.PruneChildren()  # Its children are patterns, which are not shown where they are.
        yield prim


def metres_per_unit(stage: Any) -> float:
    """The stage's unit of length, which is a centimetre unless it says otherwise."""
    if not 1e-15 < (unit := float(UsdGeom.GetStageMetersPerUnit(stage))) < 1e18:
        raise WeldlineError(f"its metersPerUnit cannot be {unit:g}")
    return unit


def first_value(attribute: Any) -> Any:
    """An attribute's first sample, or else its default."""
    return attribute.Get(Usd.TimeCode.EarliestTime())
