"""Motion without a window: splines, rotations, scenes, edits, analysis and files."""

from importlib import import_module
from typing import TYPE_CHECKING

from .analysis.continuity import Continuity, Smoothness, continuity
from .analysis.difference import Difference, differences
from .analysis.problem import Problem
from .analysis.problem_search import find_problems
from .curves.handles import Handle
from .curves.modes import Mode
from .curves.spline import Spline
from .errors import WeldlineError, WeldlineWarning
from .evaluation.scene import Scene
from .formats import choose_clip, load, save
from .rotation import euler, quaternion
from .rotation.look_at import Aim
from .rotation.spline import QuaternionSpline
from .scene.constraints import Follow, Shake
from .scene.cuts import Cut
from .scene.geodesy import GeoOrigin
from .scene.geometry import Asset
from .scene.lens import Lens
from .scene.markers import Marker, PlayRange
from .scene.objects import Rest, SceneObject, TrackId
from .scene.sound import Sound
from .scene.source_node import SourceNode
from .timing.settings import Limits, Pause, Timing

if TYPE_CHECKING:
    from . import edits
else:

    def __getattr__(name: str) -> object:
        """Import the edits on first use, as a program that only reads and plays needs none."""
        if name != "edits":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(".edits", __name__)


__all__ = [
    "Aim",
    "Asset",
    "Continuity",
    "Cut",
    "Difference",
    "Follow",
    "GeoOrigin",
    "Handle",
    "Lens",
    "Limits",
    "Marker",
    "Mode",
    "Pause",
    "PlayRange",
    "Problem",
    "QuaternionSpline",
    "Rest",
    "Scene",
    "SceneObject",
    "Shake",
    "Smoothness",
    "Sound",
    "SourceNode",
    "Spline",
    "Timing",
    "TrackId",
    "WeldlineError",
    "WeldlineWarning",
    "choose_clip",
    "continuity",
    "differences",
    "edits",
    "euler",
    "find_problems",
    "load",
    "quaternion",
    "save",
]
