"""Timing and aiming, in the Motion menu. The inspector has the rest of each."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from ...model import Aim, Timing, edits
from ..state.baking import bake
from ..state.keying import aim_active
from .record import Action, Menu, at_playhead, has_object

if TYPE_CHECKING:
    from ..window import Window


def _moves(window: Window) -> bool:
    holder = window.workspace.active
    return holder is not None and holder.animated


def _timing(window: Window) -> Timing:
    timing = getattr(window.workspace.active, "timing", None)
    return timing if timing and timing.enabled else Timing()


def _show(page: str, window: Window) -> None:
    window.docks.inspector.show_page(page)


def _change(window: Window, title: str, **changes: Any) -> None:
    name = window.workspace.selection.track_id.name
    if window.workspace.apply_slowly(title, partial(edits.set_timing, name=name, **changes)):
        _show("Timing", window)


def _toggle_constant(window: Window) -> None:
    _change(window, "Set pace", pace="keys" if _timing(window).pace == "constant" else "constant")


def _toggle_ease(window: Window) -> None:
    start, stop = window.workspace.evaluator[window.workspace.selection.track_id.name].span
    ease = 0.0 if _is_eased(window) else round(min(1.0, (stop - start) / 4), 3)
    _change(window, "Ease", ease_in=ease, ease_out=ease)


def _is_eased(window: Window) -> bool:
    return bool(_timing(window).ease_in or _timing(window).ease_out)


def _follows(window: Window) -> bool:
    aim = getattr(window.workspace.active, "aim", None)
    return aim is not None and aim.follows_path


def _toggle_follow(window: Window) -> None:
    window.workspace.clock.pause()
    if aim_active(window.workspace, None if _follows(window) else Aim()):
        _show("Aim", window)


def _bake(window: Window) -> None:
    bake(window.workspace, window.workspace.selection.track_id.name)


def _is_layered(window: Window) -> bool:
    holder = window.workspace.active
    return holder is not None and holder is not window.workspace.scene[holder.name]


TIMING = Menu(
    "&Timing",
    (
        Action(
            "timing.constant",
            "&Constant Speed",
            _toggle_constant,
            enabled=_moves,
            checked=lambda w: _timing(w).pace == "constant",
        ),
        Action("timing.ease", "&Ease In and Out", _toggle_ease, enabled=_moves, checked=_is_eased),
        Action(
            "timing.reverse",
            "&Reverse",
            lambda w: _change(w, "Reverse", reverse=not _timing(w).reverse),
            enabled=_moves,
            checked=lambda w: _timing(w).reverse,
        ),
        Action(
            "timing.pause",
            "Add a &Pause",
            at_playhead(
                "Add pause", lambda scene, name, time: edits.add_pause(scene, name, time, 1.0)
            ),
            enabled=_moves,
        ),
        Action("timing.limits", "&Limits…", partial(_show, "Limits"), enabled=has_object),
        None,
        Action(
            "timing.clear",
            "Remove the &Timing",
            at_playhead("Remove timing", lambda scene, name, _: edits.clear_timing(scene, name)),
            enabled=lambda w: getattr(w.workspace.active, "timing", None),
        ),
    ),
)
AIM = Menu(
    "&Aim",
    (
        Action(
            "aim.follow", "&Follow the Path", _toggle_follow, enabled=has_object, checked=_follows
        ),
        Action("aim.look", "&Look At…", partial(_show, "Aim"), enabled=has_object),
    ),
)
LAYERS = (
    TIMING,
    AIM,
    Action(
        "motion.bake",
        "&Bake Timing and Aim",
        _bake,
        tip="Replace them by plain keys",
        enabled=_is_layered,
    ),
)
