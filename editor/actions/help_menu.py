"""The Help menu."""

from PySide6.QtWidgets import QMessageBox

from ..widgets.message_boxes import message_box
from .context import Context
from .record import Action, Menu

ABOUT = (
    "Weldline edits the motion of objects and cameras. "
    "It is smooth by default, and shows every jolt.\n\n"
    "MIT licence. Built with Qt for Python, pyqtgraph, PyOpenGL and NumPy."
)


def _about(context: Context) -> None:
    message_box(context.window, QMessageBox.Icon.NoIcon, ABOUT).exec()


_ENTRIES = (
    Action("help.search", "&Find a Command…", lambda c: c.search_commands(), ["Ctrl+K"], "magnify"),
    Action(
        "help.controls", "&Mouse and Keys", lambda c: c.show_controls(), ["F1"], "keyboard-outline"
    ),
    Action("help.about", "&About Weldline", _about),
)
HELP = Menu("&Help", _ENTRIES)
