"""The Motion menu's commands for timing and aiming. The inspector has the finer settings."""

from functools import partial
from typing import Any

from ...model import Aim, Timing, edits
from ...model.timing.settings import Pace
from ..state.baking import bake
from ..state.keying import aim_active
from .context import Context, has_object
from .record import Action, Menu, for_object
from .rig import FORWARD_AXIS, RIG

_USUAL_EASE = _USUAL_PAUSE = 1.0  # seconds


def _moves(context: Context) -> bool:
    return has_object(context) and context.obj.animated


def _timing(context: Context) -> Timing:
    """The active object's timing if it is switched on, or else one that changes nothing."""
    return (context.obj.active_timing if has_object(context) else None) or Timing()


def _show_page(page: str, context: Context) -> None:
    context.docks.inspector.show_page(page)


def _change_timing(context: Context, label: str, **changes: Any) -> None:
    edit = partial(edits.set_timing, name=context.name, **changes)
    context.workspace.apply(label, edit)


def _is_constant(context: Context) -> bool:
    return _timing(context).pace == "constant"


def _toggle_constant(context: Context) -> None:
    pace: Pace = "keys" if _is_constant(context) else "constant"
    edit = partial(edits.set_pace, name=context.name, pace=pace)
    context.workspace.apply("Set pace", edit)


def _is_eased(context: Context) -> bool:
    return bool(_timing(context).ease_in or _timing(context).ease_out)


def _toggle_ease(context: Context) -> None:
    """Ease each end for a second, or for a quarter of a shorter motion."""
    start, stop = context.workspace.evaluator[context.name].span
    ease = 0.0 if _is_eased(context) else round(min(_USUAL_EASE, (stop - start) / 4), 3)
    _change_timing(context, "Ease", ease_in=ease, ease_out=ease)


def _is_reversed(context: Context) -> bool:
    return _timing(context).reverse


def _toggle_reverse(context: Context) -> None:
    _change_timing(context, "Reverse", reverse=not _is_reversed(context))


def _add_pause(context: Context) -> None:
    context.edit_at_playhead("Add pause", edits.add_pause, length=_USUAL_PAUSE)


def _follows_path(context: Context) -> bool:
    aim = context.obj.aim if has_object(context) else None
    return aim is not None and aim.follows_path


def _toggle_follow(context: Context) -> None:
    context.clock.pause()
    aim_active(context.workspace, None if _follows_path(context) else Aim())


def _can_bake(context: Context) -> bool:
    return has_object(context) and context.workspace.evaluator[context.name].layered


_for_motion = partial(Action, enabled=_moves)
_TIMING = (
    _for_motion("timing.constant", "&Constant Speed", _toggle_constant, checked=_is_constant),
    _for_motion("timing.ease", "&Ease In and Out", _toggle_ease, checked=_is_eased),
    _for_motion("timing.reverse", "&Reverse", _toggle_reverse, checked=_is_reversed),
    _for_motion("timing.pause", "Add a &Pause", _add_pause),
    for_object("timing.limits", "&Limits…", partial(_show_page, "Limits")),
    None,
    Action(
        "timing.clear",
        "Remove the &Timing",
        lambda c: c.edit_active("Remove timing", edits.clear_timing),
        enabled=lambda c: has_object(c) and c.obj.timing,
    ),
)
_AIM = (
    for_object("aim.follow", "&Follow the Path", _toggle_follow, checked=_follows_path),
    for_object("aim.look", "&Look At…", partial(_show_page, "Aim")),
    FORWARD_AXIS,
)
_BAKE = Action(
    "motion.bake",
    "&Bake Timing, Aim and Rig",
    lambda c: bake(c.workspace, c.name),
    tip="Replace them by plain keys",
    enabled=_can_bake,
)
ENTRIES = (Menu("&Timing", _TIMING), Menu("&Aim", _AIM), RIG, _BAKE)
