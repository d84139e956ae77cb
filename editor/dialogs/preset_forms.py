"""What each preset asks for, and the numbers that it starts with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import tau
from typing import Any, Literal

from ...model import Scene, SceneObject
from ...model.edits import presets
from ...model.edits.preset_defaults import PresetDefaults

RowKind = Literal["point", "length", "angle", "time", "count", "share", "flag", "look"]
LOOKS = {"unchanged": "Unchanged", "centre": "At the centre", "path": "Along the path"}
_USUAL_HOLD, _USUAL_PUSH = 1.0, 3.0  # seconds


@dataclass(frozen=True)
class Row:
    """How the dialog asks for one argument of a preset."""

    caption: str
    kind: RowKind
    tip: str


# By the name of the argument.
ROWS = {
    "subject": Row("Subject", "point", "The place that it moves towards or away from"),
    "start": Row("Start", "point", "Where it sets off"),
    "end": Row("End", "point", "Where it arrives"),
    "centre": Row("Centre", "point", "The place that it goes round"),
    "radius": Row("Radius", "length", "Its level distance from the centre"),
    "length": Row("Length", "length", "From one tip to the other"),
    "width": Row("Width", "length", "Across each lobe"),
    "gap": Row("Gap", "length", "The height between the two passes, where they cross"),
    "rise": Row("Rise", "length", "How far it climbs over all its turns"),
    "turns": Row("Turns", "count", "How often it goes round"),
    "height": Row("Height", "length", "How far above the centre it starts"),
    "angle": Row("Start angle", "angle", "How far round the up axis it starts"),
    "sweep": Row("Sweep", "angle", "How far round it goes. A steady 360° loops"),
    "closer": Row(
        "Closer by", "share", "Of its distance from the subject. Below zero, it pulls out"
    ),
    "begin": Row("Start time", "time", "It holds still until then"),
    "distance": Row("End distance", "length", "How far from the subject the camera ends"),
    "field_of_view": Row("Field of view", "angle", "The vertical one, at the start"),
    "duration": Row("Duration", "time", "How long the move takes"),
    "look": Row("Look", "look", "An aim takes the place of its rotation keys"),
    "clockwise": Row("Clockwise", "flag", "As seen from above"),
    "eased": Row("Ease in and out", "flag", "Start and end at rest"),
    "keep_path": Row("Keep its path", "flag", "Turn while it travels, and not on the spot"),
}


@dataclass(frozen=True)
class Preset:
    """A ready-made motion: its edit, and a function that gives the edit's first arguments."""

    title: str  # with its accelerator
    tip: str
    edit: Callable[..., Scene]
    # Arguments that have no row are passed on as they are.
    arguments: Callable[[PresetDefaults, SceneObject, float], dict[str, Any]]
    # It has little or no path to show, so its preview plays.
    plays: bool = field(default=False, kw_only=True)

    @property
    def name(self) -> str:
        """The title without its accelerator."""
        return self.title.replace("&", "")


def _circling(sizes: PresetDefaults, obj: SceneObject) -> dict[str, Any]:
    look = "centre" if obj.traits.has_lens else "unchanged"
    return {"centre": sizes.centre, "height": sizes.height, "angle": sizes.angle, "look": look}


def _line(sizes: PresetDefaults, *_: object) -> dict[str, Any]:
    return {"start": sizes.place, "end": sizes.ahead, "look": "unchanged", "eased": True}


def _coil(sizes: PresetDefaults, obj: SceneObject) -> dict[str, Any]:
    return {**_circling(sizes, obj), "radius": sizes.radius, "clockwise": False}


def _orbit(sizes: PresetDefaults, obj: SceneObject, _: float) -> dict[str, Any]:
    return {**_coil(sizes, obj), "sweep": tau, "eased": False}


def _push_in(sizes: PresetDefaults, _: SceneObject, time: float) -> dict[str, Any]:
    begin = time if time > sizes.path_end else sizes.path_end + _USUAL_HOLD * bool(sizes.path_end)
    return {
        "subject": sizes.subject,
        "closer": sizes.closer,
        "begin": begin,
        "duration": _USUAL_PUSH,
    }


def _helix(sizes: PresetDefaults, obj: SceneObject, _: float) -> dict[str, Any]:
    return {**_coil(sizes, obj), "rise": sizes.radius, "turns": 2.0, "eased": True}


def _eight(sizes: PresetDefaults, obj: SceneObject, _: float) -> dict[str, Any]:
    shape = {"length": 2 * sizes.radius, "width": sizes.radius, "gap": 0.0}
    # A camera that crosses over its centre would have to swing round to keep it in sight.
    look = "path" if obj.traits.has_lens else "unchanged"
    return {**_circling(sizes, obj), **shape, "look": look}


def _turntable(sizes: PresetDefaults, obj: SceneObject, time: float) -> dict[str, Any]:
    travels = {"keep_path": False} if obj.animates("position") else {}
    return {"middle": sizes.middle, "time": time, "clockwise": False, **travels}


def _dolly_zoom(sizes: PresetDefaults, *_: object) -> dict[str, Any]:
    lens = {"distance": sizes.far, "field_of_view": sizes.field_of_view}
    return {"subject": sizes.subject, "start": sizes.place, **lens, "eased": True}


PRESETS = {
    "line": Preset("&Line", "A straight move", presets.line, _line),
    "orbit": Preset("&Orbit", "A circle or an arc round a centre", presets.orbit, _orbit),
    "push_in": Preset(
        "&Push In",
        "Hold, then ease towards the subject. The motion so far stays",
        presets.push_in,
        _push_in,
    ),
    "helix": Preset("&Helix", "A climbing spiral", presets.helix, _helix),
    "eight": Preset("&Figure of Eight", "A loop that crosses", presets.figure_of_eight, _eight),
    "turntable": Preset(
        "&Turntable",
        "A steady, looping spin about the object's middle",
        presets.turntable,
        _turntable,
        plays=True,
    ),
    "dolly_zoom": Preset(
        "&Dolly Zoom",
        "Move a camera and zoom, so that the subject keeps its size",
        presets.dolly_zoom,
        _dolly_zoom,
        plays=True,
    ),
}
