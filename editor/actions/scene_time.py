"""Commands for the markers, the ruler, and the time of the whole scene."""

from functools import partial
from itertools import count
from typing import get_args

from ...model import Marker, edits
from ...model.scene.frames import snapped
from ..panels.timeline.marker_lane import ask_for_name
from ..panels.timeline.ruler import RulerUnit
from ..widgets.form_dialog import FormDialog
from ..widgets.text import label
from .context import Context
from .record import Action, Menu


def _add_marker(context: Context) -> None:
    """Add a numbered marker on the playhead's frame. Playback goes on, to tap out a rhythm."""
    scene, time = context.scene, context.clock.time
    time = snapped(time, scene.fps) if context.clock.playing else time
    if scene.marker_near(time) is not None:
        _rename_marker(context)
        return
    taken = {each.name for each in scene.markers}
    name = next(name for number in count(1) if (name := f"Marker {number}") not in taken)
    context.workspace.apply(
        "Add marker", lambda scene: edits.add_markers(scene, Marker(time, name))
    )


def _marker_here(context: Context) -> int | None:
    """The index of the marker that the playhead is on. If there is none, it says so."""
    if (index := context.scene.marker_near(context.clock.time)) is None:
        context.workspace.refused.emit("the playhead is on no marker: click one first")
    return index


def _rename_marker(context: Context) -> None:
    if (index := _marker_here(context)) is not None:
        ask_for_name(context.window, context.workspace, index)


def _delete_marker(context: Context) -> None:
    if (index := _marker_here(context)) is not None:
        context.workspace.apply("Delete marker", partial(edits.delete_marker, index=index))


def _to_marker(direction: int, context: Context) -> None:
    times = context.scene.marker_times[::direction]
    if len(beyond := times[(times - context.clock.time) * direction > 1e-9]):
        context.clock.jump_to(float(beyond[0]))


def _ask_for_stretch(context: Context) -> None:
    """Ask for the new length as a share of the old or in seconds. Each field follows the other."""
    dialog = FormDialog(context.window, "Stretch the Scene", "Stretch", 260)
    length, duration = dialog.number("Length", "%", 100, 0.5), context.scene.duration
    seconds = dialog.number("Lasts", "s", duration, 0.05)
    length.proposed.connect(lambda _: seconds.show_value(duration * length.value / 100))
    seconds.proposed.connect(lambda _: length.show_value(100 * seconds.value / duration))
    note = "Keys, timing, markers and all else stay in step. 120% is a fifth slower."
    dialog.form.add("", label(note, "quiet", wrap=True))

    def stretch() -> None:
        edit = partial(edits.stretch_scene, factor=length.value / 100)
        context.workspace.apply("Stretch the scene", edit)

    dialog.accepted.connect(stretch)
    dialog.open()
    length.setFocus()


def _ruler(unit: RulerUnit) -> Action:
    return Action(
        f"ruler.{unit}",
        f"&{unit.title()}",
        lambda c: c.docks.timeline.set_ruler_unit(unit),
        checked=lambda c: c.docks.timeline.ruler.unit == unit,
    )


_for_markers = partial(Action, enabled=lambda c: c.scene.markers)
ADD_MARKER = Action(
    "marker.add",
    "Add a &Marker",
    _add_marker,
    ["M"],
    "map-marker-outline",
    "Mark the playhead's moment, so that keys snap to it. On a marker, name it",
)
MARKERS = (
    ADD_MARKER,
    _for_markers("marker.rename", "&Name the Marker…", _rename_marker),
    _for_markers("marker.delete", "&Delete the Marker", _delete_marker, ["Alt+Shift+M"]),
    _for_markers(
        "marker.clear",
        "Delete A&ll Markers",
        lambda c: c.workspace.apply("Delete markers", lambda scene: scene.changed(markers=())),
    ),
    None,
    _for_markers("marker.previous", "&Previous Marker", partial(_to_marker, -1), ["Ctrl+Left"]),
    _for_markers("marker.next", "Ne&xt Marker", partial(_to_marker, 1), ["Ctrl+Right"]),
)
RULERS = tuple(map(_ruler, get_args(RulerUnit)))
STRETCH = Action(
    "scene.stretch",
    "Stretch the &Whole Scene…",
    _ask_for_stretch,
    tip="Make everything slower or faster, in one step",
    enabled=lambda c: c.workspace.evaluator.duration > 0,
)
ENTRIES = (STRETCH, Menu("Markers", MARKERS), Menu("Ruler", RULERS))
