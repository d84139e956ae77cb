"""Commands for cutting from one camera to another."""

from functools import partial

from ...model import Cut, edits
from ...model.edits.cuts import next_camera
from ...model.scene.cuts import ON_CUT
from ...model.scene.frames import snapped
from ...render.shot import cameras
from .context import Context
from .record import Action, Entries, Menu

_MARKER_STEPS = {"&Every Marker": 1, "Every &Second Marker": 2, "Every &Fourth Marker": 4}


def _cut_to(camera: str, context: Context) -> None:
    """Cut at the playhead. During playback it plays on, so that cuts can be tapped in."""
    time = context.clock.time
    time = snapped(time, context.scene.fps) if context.clock.playing else time
    context.workspace.apply("Cut", partial(edits.add_cut, time=time, camera=camera))


def _cut_to_next(context: Context) -> None:
    """Cut to the selected camera, or if that is in use already, to the next one in the scene."""
    scene, time, chosen = context.scene, context.clock.time, context.selection.name
    if chosen is None or chosen not in cameras(scene) or chosen == scene.camera_at(time):
        chosen = next_camera(scene, time)
    _cut_to(chosen, context)


def _camera_entries(context: Context) -> Entries:
    live = context.scene.camera_at(context.clock.time)

    def entry(name: str) -> Action:
        # In a menu, a lone ampersand would mark an accelerator and vanish.
        text = name.replace("&", "&&")
        return Action("", text, partial(_cut_to, name), checked=lambda _: name == live)

    nothing = Action("", "There is no camera yet", lambda _: None, enabled=lambda _: False)
    return [entry(name) for name in cameras(context.scene)] or [nothing]


def _last_cut(context: Context) -> Cut | None:
    """The cut that starts the shot under the playhead."""
    passed = (x for x in context.scene.cuts[::-1] if x.time <= context.clock.time + ON_CUT)
    return next(passed, None)


def _delete_cut(context: Context) -> None:
    if cut := _last_cut(context):
        context.workspace.apply("Delete cut", partial(edits.delete_cut, time=cut.time))


def _on_markers(every: int, context: Context) -> None:
    context.workspace.apply("Cut on markers", partial(edits.cut_on_markers, every=every))


CUTTING = (
    Action(
        "cuts.add",
        "&Cut Here",
        _cut_to_next,
        ["X"],
        "content-cut",
        "Cut to the selected camera, or to the next one",
        enabled=lambda c: cameras(c.scene),
    ),
    Menu("Cut &To", _camera_entries),
    Menu(
        "Cut on &Markers",
        [
            Action(
                f"cuts.on_markers_{every}",
                text,
                partial(_on_markers, every),
                tip="Replace the cuts, and take the cameras in turn",
                enabled=lambda c: c.scene.markers and len(cameras(c.scene)) > 1,
            )
            for text, every in _MARKER_STEPS.items()
        ],
    ),
    Action("cuts.delete", "&Delete the Cut", _delete_cut, enabled=_last_cut),
    Action(
        "cuts.clear",
        "Delete &All Cuts",
        lambda c: c.workspace.apply("Delete cuts", lambda scene: scene.changed(cuts=())),
        enabled=lambda c: c.scene.cuts,
    ),
    Action(
        "cuts.follow",
        "&View Follows the Cuts",
        lambda c: c.canvas.set_follows_cuts(not c.canvas.follows_cuts),
        tip="Switch it off to keep to the selected camera",
        enabled=lambda c: c.scene.cuts,
        checked=lambda c: c.canvas.follows_cuts,
    ),
)
