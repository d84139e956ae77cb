"""The File and Examples menus."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from ..examples import EXAMPLES, blank, example
from .output import EXPORT_PLOTS, RENDER
from .record import Action, Menu

if TYPE_CHECKING:
    from ..window import Window


def _open(path: Path, window: Window) -> None:
    window.documents.open(path)


def _open_example(name: str, window: Window) -> None:
    if window.documents.replace_with(example(name)):
        window.workspace.noted.emit(EXAMPLES[name].title, [EXAMPLES[name].lesson])


def _recent(window: Window) -> list[Action | None]:
    paths = window.documents.recent
    # In a menu, a lone ampersand would mark a shortcut and vanish.
    entries = [
        Action("", f"{path.name}  ({path.parent})".replace("&", "&&"), partial(_open, path))
        for path in paths
    ]
    clear = Action(
        "", "Clear the List", lambda w: w.documents.clear_recent(), enabled=lambda _: paths
    )
    return [*entries, None, clear]


FILE = Menu(
    "&File",
    (
        Action(
            "file.new",
            "&New",
            lambda w: w.documents.replace_with(blank()),
            ["Ctrl+N"],
            "file-outline",
        ),
        Action("file.new_window", "New &Window", lambda w: w.another(), ["Ctrl+Shift+N"]),
        Action(
            "file.open",
            "&Open…",
            lambda w: w.documents.choose_and_open(),
            ["Ctrl+O"],
            "folder-open-outline",
        ),
        Menu("Open &Recent", _recent),
        None,
        Action(
            "file.save", "&Save", lambda w: w.documents.save(), ["Ctrl+S"], "content-save-outline"
        ),
        Action("file.save_as", "Save &As…", lambda w: w.documents.save_as(), ["Ctrl+Shift+S"]),
        Action(
            "file.revert",
            "Re&vert",
            lambda w: w.disk_watch.revert(),
            tip="Load the file again, as a step that can be undone",
            enabled=lambda w: w.workspace.document.path and w.workspace.document.modified,
        ),
        None,
        Action(
            "file.import",
            "&Import…",
            lambda w: w.transfers.choose_and_import(),
            ["Ctrl+I"],
            "import",
        ),
        Action(
            "file.export",
            "&Export…",
            lambda w: w.transfers.export(),
            ["Ctrl+E"],
            "export",
            enabled=lambda w: w.workspace.scene.objects,
        ),
        RENDER,
        EXPORT_PLOTS,
        None,
        Action("file.close", "&Close Window", lambda w: w.close(), ["Ctrl+W"]),
        Action("file.quit", "&Quit", lambda _: QApplication.closeAllWindows(), ["Ctrl+Q"]),
    ),
)
EXAMPLE_SCENES = Menu(
    "E&xamples",
    [
        Action(f"example.{name}", each.title, partial(_open_example, name))
        for name, each in EXAMPLES.items()
    ],
)
