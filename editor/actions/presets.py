"""Presets, in the Path menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...model import WeldlineError
from ...model.edits import presets
from ..dialogs.preset import PresetDialog
from ..dialogs.preset_forms import PRESETS, Preset
from .record import Action, Menu, has_object

if TYPE_CHECKING:
    from ..window import Window


def _open(preset: Preset, window: Window) -> None:
    workspace = window.workspace
    if preset.edit is presets.dolly_zoom:
        try:
            presets.check_zooms(workspace.scene[workspace.selection.track_id.name])
        except WeldlineError as error:
            workspace.refused.emit(f"{error}: select one, or use Object > Add > Camera")
            return
    for other in window.findChildren(PresetDialog):
        if other.isVisible():
            other.reject()
    dialog = PresetDialog(window, workspace, preset)
    if workspace.proposal and preset.edit is not presets.turntable:
        window.canvas.frame_all()
    dialog.show_aside()


PRESET_MENU = Menu(
    "&Presets",
    [
        Action(
            f"preset.{key}",
            f"{each.title}…",
            partial(_open, each),
            tip=each.tip,
            enabled=has_object,
        )
        for key, each in PRESETS.items()
    ],
)
