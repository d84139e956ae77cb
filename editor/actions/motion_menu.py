"""The Motion menu: playback, the graph editor, fitting, timing and repairs."""

from functools import partial

from ...model import edits
from ..dialogs.calm import CalmDialog
from ..dialogs.fit import FitDialog
from ..dialogs.live import editable_motions
from ..panels.problems.problem_list import Problems
from ..state.scene_problems import problems_in
from . import playback, scene_time, timing
from .context import Context, has_keys
from .key_timing import KEY_TIMING_MENU
from .record import Action, Menu
from .sound import SOUND_MENU


def _switch_graph(context: Context) -> None:
    docks = context.docks
    docks.reveal(docks.plots if docks.graph_editor.isVisible() else docks.graph_editor)
    if docks.graph_editor.isVisible():
        docks.graph_editor.view.setFocus()


def _open(kind: type[FitDialog | CalmDialog], context: Context) -> None:
    if shown := [each for each in context.window.findChildren(kind) if each.isVisible()]:
        shown[0].setFocus()
    else:
        kind(context.window, context.workspace).show_aside()


def _end_preview(accepted: bool, context: Context) -> None:
    if dialog := context.docks.inspector.guest:
        (dialog.accept if accepted else dialog.reject)()
    else:
        (context.workspace.accept_proposal if accepted else context.workspace.drop_proposal)()


def _show_problems(context: Context) -> Problems:
    context.docks.reveal(context.docks.problems)
    return context.docks.problems


FIT_DURATION = Action(
    "motion.fit_duration",
    "End at the Last Ke&y",
    lambda c: c.workspace.apply("Set duration", partial(edits.set_duration, seconds=None)),
    enabled=lambda c: c.scene.end is not None,
)
SMOOTH_ALL = Action(
    "repair.all",
    "S&mooth All",
    lambda c: _show_problems(c).repair_all(),
    ["Shift+S"],
    "auto-fix",
    "Preview a repair of every jolt, and the true motion of a recording",
    captioned=True,
)
REPAIR = Action(
    "repair.selected",
    "&Repair the Selection",
    lambda c: _show_problems(c).repair_selected(),
    ["S"],
    enabled=has_keys,
)
_for_proposal = partial(Action, enabled=lambda c: c.workspace.proposal or c.docks.inspector.guest)
_ENTRIES = (
    *playback.ENTRIES,
    None,
    Action(
        "motion.graph_editor",
        "Grap&h Editor",
        _switch_graph,
        ["G"],
        tip="Edit the values of a track as curves, in place of the plots",
        checked=lambda c: c.docks.graph_editor.isVisible(),
    ),
    *(KEY_TIMING_MENU, *scene_time.ENTRIES, FIT_DURATION, None),
    Action(
        "motion.fit_keys",
        "F&it Keys…",
        partial(_open, FitDialog),
        tip="Turn a recording or a baked animation into few smooth keys",
        enabled=lambda c: any(editable_motions(c.scene)),
    ),
    Action(
        "motion.calm",
        "&Calm…",
        partial(_open, CalmDialog),
        tip="Remove shake with no lag, from a handheld feel to a crane",
        enabled=lambda c: any(editable_motions(c.scene)),
    ),
    *(*timing.ENTRIES, SOUND_MENU, None, SMOOTH_ALL, REPAIR),
    Action(
        "repair.clear",
        "Bend Clear",
        lambda c: _show_problems(c).bend_all(),
        tip="Preview the least change that keeps every path clear",
        enabled=lambda c: any(x.needed is not None for x in problems_in(c.workspace.checked_scene)),
    ),
    _for_proposal(
        "repair.apply",
        "Apply the Preview",
        partial(_end_preview, True),
        ["Return", "Enter"],
    ),
    _for_proposal("repair.cancel", "Cancel the Preview", partial(_end_preview, False), ["Esc"]),
)
MOTION = Menu("&Motion", _ENTRIES)
