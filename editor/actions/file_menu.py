"""The File and Examples menus."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from ...model.document import Document
from ..examples import EXAMPLES, blank, example
from ..files.reading import prepare_scene
from ..widgets.job import run_job
from .context import Context
from .output import EXPORT_PLOTS, RENDER
from .record import Action, Entries, Menu


def _new(context: Context) -> None:
    context.documents.replace_with(blank())


def _choose_and_open(context: Context) -> None:
    context.documents.choose_and_open()


def _open_example(name: str, context: Context) -> None:
    def read() -> Document:
        prepare_scene((document := example(name)).scene)
        return document

    document = run_job(context.window, "Opening the example…", read)
    if document and context.documents.replace_with(document):
        context.workspace.notice.emit(EXAMPLES[name].title, [EXAMPLES[name].lesson])


def _recent_file(path: Path) -> Action:
    # In a menu, a lone ampersand would mark an accelerator and vanish.
    text = f"{path.name}  ({path.parent})".replace("&", "&&")
    return Action("", text, lambda c: c.documents.open(path))


def _recent_files(context: Context) -> Entries:
    paths, clear = context.documents.recent, context.documents.clear_recent
    clearing = Action("", "Clear the List", lambda _: clear(), enabled=lambda _: paths)
    return [*map(_recent_file, paths), None, clearing]


_ENTRIES = (
    Action("file.new", "&New", _new, ["Ctrl+N"], "file-outline"),
    Action("file.new_window", "New &Window", lambda c: c.open_window(), ["Ctrl+Shift+N"]),
    Action("file.open", "&Open…", _choose_and_open, ["Ctrl+O"], "folder-open-outline"),
    Menu("Open &Recent", _recent_files),
    None,
    Action("file.save", "&Save", lambda c: c.documents.save(), ["Ctrl+S"], "content-save-outline"),
    Action("file.save_as", "Save &As…", lambda c: c.documents.save_as(), ["Ctrl+Shift+S"]),
    Action(
        "file.revert",
        "Re&vert",
        lambda c: c.disk_watch.revert(),
        tip="Load the file again, as a step that can be undone",
        enabled=lambda c: c.workspace.document.path and c.workspace.document.modified,
    ),
    None,
    Action(
        "file.import", "&Import…", lambda c: c.transfers.choose_and_import(), ["Ctrl+I"], "import"
    ),
    Action(
        "file.export",
        "&Export…",
        lambda c: c.transfers.export(),
        ["Ctrl+E"],
        "export",
        enabled=lambda c: c.scene.objects,
    ),
    RENDER,
    EXPORT_PLOTS,
    None,
    Action("file.close", "&Close Window", lambda c: c.window.close(), ["Ctrl+W"]),
    Action("file.quit", "&Quit", lambda _: QApplication.closeAllWindows(), ["Ctrl+Q"]),
)
FILE = Menu("&File", _ENTRIES)
_EXAMPLES = [
    Action(f"example.{name}", each.title, partial(_open_example, name))
    for name, each in EXAMPLES.items()
]
EXAMPLES_MENU = Menu("E&xamples", _EXAMPLES)
