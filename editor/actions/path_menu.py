"""The Path menu: presets, inserting welds, the degree of a segment, and loops."""

from functools import partial

from ...model import Spline, TrackId, WeldlineError, edits
from ...model.curves.track import Track
from ...model.edits import presets
from ...model.edits.preset_defaults import PresetDefaults
from ...model.scene.channels import Channel
from ..dialogs.preset import PresetDialog
from ..dialogs.preset_forms import PRESETS, Preset
from ..state.keying import add_key
from ..widgets.job import run_job
from .context import Context
from .record import Action, Menu, for_object

_DEGREES = ("Straight", "Quadratic", "Cubic", "Quartic", "Quintic", "Degree 6", "Degree 7")


def _open_preset(preset: Preset, context: Context) -> None:
    if preset.edit is presets.dolly_zoom:
        try:
            presets.check_zooms(context.obj)
        except WeldlineError as error:
            context.workspace.refused.emit(f"{error}: select one, or use Object > Add > Camera")
            return
    for other in context.window.findChildren(PresetDialog):
        other.reject()
    about = context.scene, context.name, context.clock.time, context.workspace.geometries
    sizes = run_job(context.window, "Measuring the scene…", partial(PresetDefaults.of, *about))
    if sizes is None:
        return
    dialog = PresetDialog(context.window, context.workspace, preset, sizes)
    if context.workspace.proposal and preset.edit is not presets.turntable:
        context.canvas.frame_all()
    dialog.show_aside()


def _moving_track(channel: Channel, context: Context) -> Track | None:
    """A track of the active object, if it has two or more keys."""
    track = context.workspace.track(channel)
    return track if track and len(track) > 1 else None


_has_path = partial(_moving_track, "position")


def _insert(context: Context) -> None:
    context.clock.pause()
    add_key(context.workspace, TrackId(context.name, "position"), context.clock.time)


def _segment(context: Context, path: Spline) -> int:
    """The segment that leaves the selected weld, or else the one at the playhead."""
    if len(welds := context.selection.keys_of("position")):
        return min(int(welds[0]), len(path) - 2)
    return path.segment_at(context.workspace.key_time)


def _degree(degree: int, text: str) -> Action:
    def is_set(context: Context) -> bool:
        path = _has_path(context)
        return (
            isinstance(path, Spline) and path.shapes(_segment(context, path)).degrees[0] == degree
        )

    def run(context: Context) -> None:
        segment = _segment(context, edits.path_of(context.scene, context.name))
        context.edit_active("Set degree", edits.set_degree, segment=segment, degree=degree)

    return Action(f"degree.{degree}", text, run, enabled=_has_path, checked=is_set)


def _loop(channel: Channel, text: str, icon: str = "", *keys: str) -> Action:
    def loops(context: Context) -> bool:
        track = _moving_track(channel, context)
        return track is not None and track.loop

    def toggle(context: Context) -> None:
        verb, edit = ("Open", edits.open_loop) if loops(context) else ("Close", edits.close_loop)
        which = TrackId(context.name, channel)
        context.workspace.apply(f"{verb} the loop", partial(edit, which=which))

    tip, moves = f"Join the end of the {channel} to its start", partial(_moving_track, channel)
    return Action(f"loop.{channel}", text, toggle, keys, icon, tip, enabled=moves, checked=loops)


def _preset(name: str, preset: Preset) -> Action:
    run = partial(_open_preset, preset)
    return for_object(f"preset.{name}", f"{preset.title}…", run, tip=preset.tip)


PRESET_MENU = Menu("&Presets", [_preset(name, preset) for name, preset in PRESETS.items()])
INSERT = Action(
    "path.insert",
    "&Insert a Weld",
    _insert,
    ["Ins"],
    "plus-circle-outline",
    "Insert a weld at the playhead, without changing the motion",
    enabled=_has_path,
)
DEGREE = Menu("Segment &Degree", [_degree(*each) for each in enumerate(_DEGREES, start=1)])
CLOSE_LOOP = _loop("position", "Close the &Loop", "all-inclusive", "L")
_LOOP_ROTATION = _loop("rotation", "Loop the &Rotation")
PATH = Menu("&Path", (PRESET_MENU, None, INSERT, DEGREE, None, CLOSE_LOOP, _LOOP_ROTATION))
