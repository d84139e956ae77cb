"""Fitting, in the Motion menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from ..dialogs.fit import FitDialog, fittable
from .record import Action

if TYPE_CHECKING:
    from ..window import Window


def _open(window: Window) -> None:
    dialog = next((each for each in window.findChildren(FitDialog) if each.isVisible()), None)
    if dialog is None:
        dialog = FitDialog(window, window.workspace)
        # In the middle of the window it would cover the path that it previews.
        left = window.width() - dialog.sizeHint().width() - 8
        dialog.move(window.mapToGlobal(QPoint(left, 2 * window.menuBar().height())))
    dialog.show()
    dialog.activateWindow()


FIT_KEYS = Action(
    "motion.fit_keys",
    "F&it Keys…",
    _open,
    tip="Turn a recording or a baked animation into few smooth keys",
    enabled=lambda w: fittable(w.workspace.scene),
)
