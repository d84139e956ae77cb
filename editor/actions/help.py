"""The Help menu."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from ..dialogs.command_search import CommandSearch
from ..widgets.text import message_box
from .record import Action, Menu

if TYPE_CHECKING:
    from ..window import Window

ABOUT = (
    "Weldline edits the motion of objects and cameras. "
    "It is smooth by default, and shows every jolt.\n\n"
    "MIT licence. Built with Qt for Python, pyqtgraph, PyOpenGL and NumPy."
)


def _show_controls(window: Window) -> None:
    from ..dialogs.controls_sheet import ControlsSheet  # It lists the menus, this one among them.

    ControlsSheet(window).show()


HELP = Menu(
    "&Help",
    (
        Action(
            "help.search",
            "&Find a Command…",
            lambda w: CommandSearch(w, w.commands.listed).show(),
            ["Ctrl+K"],
            "magnify",
        ),
        Action("help.controls", "&Mouse and Keys", _show_controls, ["F1"], "keyboard-outline"),
        Action(
            "help.about",
            "&About Weldline",
            lambda w: message_box(w, QMessageBox.Icon.NoIcon, ABOUT).exec(),
        ),
    ),
)
