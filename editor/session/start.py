"""What a start brings back: the last file, and any work that a crash cut short."""

from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMessageBox

from ...model import WeldlineError
from ...model.document.snapshot import Snapshot
from ...model.formats import ReadOptions
from ..files.reading import prepare_scene
from ..safety.recovery import Slot, data_folder
from ..state.workspace import Geometries
from ..widgets.job import run_job
from ..widgets.message_boxes import ask, message_box
from ..window import Window
from .opening import has_open


def resume(window: Window, file: Path | None, options: ReadOptions) -> None:
    """Offer any abandoned work, then open `file`, or with none the file that was open last."""
    slots = Slot.abandoned()
    recovered: list[Window] = []
    for slot in slots:
        if not _offer(window, slot, recovered):
            break
    for slot in slots:
        if not any(each.recovery.holds(slot) for each in recovered):
            slot.release()
    if file is None:
        if not recovered:
            window.documents.reopen_last()
    elif not any(has_open(each, file) for each in recovered):
        (window.another() if recovered else window).documents.open(file, options)


def _offer(window: Window, slot: Slot, recovered: list[Window]) -> bool:
    """Ask whether to recover a slot's work. False if the user leaves the rest for later."""
    try:
        found = run_job(window, "Looking at unsaved work…", partial(_read, slot))
    except WeldlineError:
        kept = data_folder() / f"damaged-{slot.folder.name[:8]}.recovery"
        with suppress(OSError):
            slot.file.replace(kept)
            slot.clear()
        said = f"A recovery file is damaged, and its work cannot be brought back. It is now {kept}"
        message_box(window, QMessageBox.Icon.Warning, said).exec()
        return True
    if found is None:
        return False
    snapshot, geometries, notes = found
    answer = ask(
        window,
        f"Weldline stopped before the changes to {snapshot.title} were saved.\n\n"
        f"They were kept on {datetime.fromtimestamp(slot.written):%d %B at %H:%M}.",
        "Recover",
        "Later",
        risky="Discard",
    )
    if answer == "Discard":
        slot.clear()
    if answer == "Recover":
        recovered.append(home := window.another() if recovered else window)
        home.workspace.open(snapshot.document(), geometries)
        home.workspace.notice.emit(snapshot.title, notes)
        home.recovery.take_over(slot)
    return answer != "Later"


def _read(slot: Slot) -> tuple[Snapshot, Geometries, list[str]]:
    snapshot = Snapshot.read(slot.file)
    return snapshot, *prepare_scene(snapshot.scene)
