"""Fitting, in the Motion menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..dialogs.fit import FitDialog, fittable
from .record import Action

if TYPE_CHECKING:
    from ..window import Window


def _open(window: Window) -> None:
    dialog = next((each for each in window.findChildren(FitDialog) if each.isVisible()), None)
    if dialog is None:
        FitDialog(window, window.workspace).show_aside()
    else:
        dialog.activateWindow()


FIT_KEYS = Action(
    "motion.fit_keys",
    "F&it Keys…",
    _open,
    tip="Turn a recording or a baked animation into few smooth keys",
    enabled=lambda w: fittable(w.workspace.scene),
)
