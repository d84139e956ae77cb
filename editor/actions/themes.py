"""Switches between the dark and the light theme."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from ..look.style import apply_style, is_light

if TYPE_CHECKING:
    from ..window import Window


def switch_theme(window: Window) -> None:
    """Pens and icons are made with their colours, so each window hands its work to a new one."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    QSettings().setValue("theme", "dark" if is_light() else "light")
    apply_style(application)
    others = [each for each in application.topLevelWidgets() if isinstance(each, type(window))]
    for old in sorted(
        (each for each in others if each.isVisible()), key=lambda each: each is window
    ):
        _succeed(old)


def _succeed(old: Window) -> None:
    was, new = old.workspace, type(old)(old.workspace.document)
    new.workspace.open(was.document, was.geometries)
    new.workspace.select_object(was.selection.name)
    new.workspace.select_group(was.selection.group)
    new.workspace.pushing = was.pushing
    new.workspace.clock.take_after(was.clock)
    new.restoreGeometry(old.saveGeometry())
    new.restoreState(old.saveState())
    new.docks.take_after(old.docks)
    new.notes.take_after(old.notes)
    new.documents.folder = old.documents.folder
    stage = old.canvas.stage
    new.canvas.restage(layers=stage.layers, tool=stage.tool, local_axes=stage.local_axes)
    new.canvas.restage(camera=stage.camera)
    new.workspace.rotations = was.rotations
    new.canvas.look(old.canvas.view)
    new.keep_open()
    was.clock.pause()
    new.recovery.keep_now()
    old.recovery.close()
    old.hide()
    old.deleteLater()
