"""Motion without a window: splines, rotations, scenes, edits, analysis and files."""

from importlib import import_module
from typing import TYPE_CHECKING

from .analysis.continuity import Continuity, Smoothness, SmoothnessName, continuity
from .analysis.difference import Difference, Skipped, TimeMap, differences
from .analysis.problem import Problem, ProblemType
from .arguments import check_exports
from .arrays import Array, Flags, Indices, QuaternionLike, RotationLike
from .checking import find_problems
from .curves.columns import Column
from .curves.handles import Handle
from .curves.jets import Jet
from .curves.key_table import KeyTable
from .curves.knots import Knots, Side
from .curves.least_snap import SnapRuns
from .curves.modes import Mode, Modes, RotationMode, WeldMode
from .curves.monotone_curve import MonotoneCurve
from .curves.patch import Patch
from .curves.piecewise import Piecewise
from .curves.sampling_grids import Timeline
from .curves.segments import Segments
from .curves.spline import Spline
from .curves.track import Derivatives, Track
from .errors import WeldlineError, WeldlineWarning
from .evaluation.bare_tracks import SceneOrSpline
from .evaluation.sampling import Constraint, EvaluatedObject, Motion, Sampler
from .evaluation.scene import Scene
from .evaluation.timed_object import Readings, Span
from .evaluation.transform import Transform
from .formats import choose_clip, load, save
from .formats.exchange import ColumnRole, ExtraColumn, RowKind
from .formats.keywords import (
    FileName,
    FormatName,
    LoadKeywords,
    ReadFormat,
    SaveKeywords,
    WriteFormat,
)
from .rotation import euler, quaternion
from .rotation.euler import EulerOrder
from .rotation.look_at import Aim, Twist
from .rotation.spline import QuaternionSpline, RateFrame
from .scene.authored import UpAxis
from .scene.capture import Capture
from .scene.changes import LensChanges, LimitChanges, PaceChanges, ShakeChanges, TimingChanges
from .scene.channels import Channel, Numbers
from .scene.constraints import Axis, Follow, Shake
from .scene.cuts import Cut
from .scene.flight_space import Volume
from .scene.geodesy import GeoOrigin
from .scene.geometry import Asset, Geometry, Part
from .scene.kinds import KindTraits
from .scene.lens import Lens, Looks, Projection
from .scene.markers import Marker, PlayRange
from .scene.materials import MapRole, Material, Sampling, TextureMap, Wrap
from .scene.objects import Rest, SceneObject, TrackId
from .scene.rig import BoundPart, Morphed, Rig
from .scene.sound import Sound
from .scene.source_node import NodeKey, SourceNode
from .scene.splats import Floats, Splats
from .scene.stamps import Stamps
from .timing.arc_length_path import ArcLengthPath
from .timing.monotone_blend import Blend, MonotoneBlends
from .timing.settings import Limit, Limits, Pace, Pause, SpeedPoint, Timing
from .timing.time_warp import TimeWarp
from .timing.track_clock import TrackClock

if TYPE_CHECKING:
    from . import edits
    from .clearance.repair import Bent, bend_clear

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """Find the edits and the version on first use, as each takes a while."""
        if name == "__version__":
            return import_module("importlib.metadata").version("weldline")
        if name in ("Bent", "bend_clear"):
            return getattr(import_module(".clearance.repair", __name__), name)
        if name != "edits":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return import_module(".edits", __name__)


__all__ = [
    "Aim",
    "Asset",
    "Bent",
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
    "Volume",
    "WeldlineError",
    "WeldlineWarning",
    "bend_clear",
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
# The further types that public signatures name, for programs to use in their annotations.
__all__ += [
    "ArcLengthPath",
    "Array",
    "Axis",
    "Blend",
    "BoundPart",
    "Capture",
    "Channel",
    "Column",
    "ColumnRole",
    "Constraint",
    "Derivatives",
    "EulerOrder",
    "EvaluatedObject",
    "ExtraColumn",
    "FileName",
    "Flags",
    "Floats",
    "FormatName",
    "Geometry",
    "Indices",
    "Jet",
    "KeyTable",
    "KindTraits",
    "Knots",
    "LensChanges",
    "Limit",
    "LimitChanges",
    "LoadKeywords",
    "Looks",
    "MapRole",
    "Material",
    "Modes",
    "MonotoneBlends",
    "MonotoneCurve",
    "Morphed",
    "Motion",
    "NodeKey",
    "Numbers",
    "Pace",
    "PaceChanges",
    "Part",
    "Patch",
    "Piecewise",
    "ProblemType",
    "Projection",
    "QuaternionLike",
    "RateFrame",
    "ReadFormat",
    "Readings",
    "Rig",
    "RotationLike",
    "RotationMode",
    "RowKind",
    "Sampler",
    "Sampling",
    "SaveKeywords",
    "SceneOrSpline",
    "Segments",
    "ShakeChanges",
    "Side",
    "Skipped",
    "SmoothnessName",
    "SnapRuns",
    "Span",
    "SpeedPoint",
    "Splats",
    "Stamps",
    "TextureMap",
    "TimeMap",
    "TimeWarp",
    "Timeline",
    "TimingChanges",
    "Track",
    "TrackClock",
    "Transform",
    "Twist",
    "UpAxis",
    "WeldMode",
    "Wrap",
    "WriteFormat",
]

# One pose is too quick for a wrapper, and the warnings of files must point to their caller's line.
_CHECK_THEMSELVES = (
    *("Scene.pose", "AuthoredScene.__getitem__"),
    *("Track.__call__", "Spline.__call__", "QuaternionSpline.__call__"),
    *("load", "save"),
)
check_exports(__name__, but=_CHECK_THEMSELVES)
