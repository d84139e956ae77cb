"""Repairs, in the Motion menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .record import Action, has_keys

if TYPE_CHECKING:
    from ..panels.problems import Problems
    from ..window import Window


def _problems(window: Window) -> Problems:
    window.docks.reveal(window.docks.problems)
    return window.docks.problems


def _on_trial(window: Window) -> bool:
    return window.workspace.proposal is not None


SMOOTH_ALL = Action(
    "repair.all",
    "S&mooth All",
    lambda w: _problems(w).repair_all(),
    ["Shift+S"],
    "auto-fix",
    "Preview a repair of every jolt",
    captioned=True,
)
REPAIR = Action(
    "repair.selected",
    "&Repair the Selection",
    lambda w: _problems(w).repair_selected(),
    ["S"],
    enabled=has_keys,
)
REPAIRS = (
    SMOOTH_ALL,
    REPAIR,
    Action(
        "repair.apply",
        "Apply the Preview",
        lambda w: w.workspace.accept_proposal(),
        ["Return", "Enter"],
        enabled=_on_trial,
    ),
    Action(
        "repair.cancel",
        "Cancel the Preview",
        lambda w: w.workspace.drop_proposal(),
        ["Esc"],
        enabled=_on_trial,
    ),
)
