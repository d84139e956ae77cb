"""Copy, cut, paste and duplicate. The system clipboard carries .weld text between windows."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...model import Scene, WeldlineError, edits
from ...model.arrays import Array
from ...model.edits.copying import keys_in
from ...model.formats import weld
from ...model.scene.objects import Channel
from ..files.reading import read_geometries
from ..state.keying import select_at
from ..state.selection import key_noun
from ..state.workspace import Workspace
from ..widgets.job import run_job

# Links to meshes start here, as the window that pastes may belong to another process.
_ROOT = Path(Path.home().anchor)


def _counted(channel: Channel, count: int) -> str:
    return f"{count} {key_noun(channel)}" + "s" * (count != 1)


def copy(workspace: Workspace) -> bool:
    """The selected keys, or else the active object."""
    selection, scene = workspace.selection, workspace.scene
    which, what = selection.track_id, _counted(selection.channel, len(selection.keys))
    try:
        if len(selection.keys):
            copied = edits.copy_keys(scene, which, selection.keys)
        else:
            copied, what = edits.copy_object(scene, which.name, workspace.clock.time), which.name
    except WeldlineError as error:
        workspace.refused.emit(str(error))
        return False
    QGuiApplication.clipboard().setText(weld.encode(copied, _ROOT).decode())
    workspace.told.emit(f"Copied {what}")
    return True


def cut(workspace: Workspace) -> None:
    selection = workspace.selection
    which, keys = selection.track_id, selection.keys
    if not copy(workspace):
        return
    if not len(keys):
        workspace.apply("Cut object", partial(edits.delete_object, name=which.name))
    elif workspace.apply(
        f"Cut {_counted(which.channel, len(keys))}",
        partial(edits.delete_keys, which=which, keys=keys),
    ):
        workspace.select(which.channel)


def paste(window: QWidget, workspace: Workspace) -> None:
    try:
        copied = _on_clipboard()
        if keys_in(copied):
            _paste_keys(workspace, copied)
        else:
            _paste_objects(window, workspace, copied)
    except WeldlineError as error:
        workspace.refused.emit(str(error))


def duplicate_keys(workspace: Workspace) -> None:
    which, keys = workspace.selection.track_id, workspace.selection.keys
    landed: list[Array] = []

    def edit(scene: Scene) -> Scene:
        scene, times = edits.duplicate_keys(scene, which, keys)
        landed.append(times)
        return scene

    if workspace.apply(f"Duplicate {_counted(which.channel, len(keys))}", edit):
        _select_from(workspace, which.channel, float(landed[0][0]), len(keys))


def _on_clipboard() -> Scene:
    text = QGuiApplication.clipboard().text()
    if f'"{weld.schema.FORMAT}"' not in text:
        raise WeldlineError("the clipboard holds no keys or objects: copy some first")
    try:
        return weld.decode(text.encode(errors="replace"), _ROOT)
    except WeldlineError as error:
        raise WeldlineError(f"the text on the clipboard cannot be pasted: {error}") from None


def _paste_keys(workspace: Workspace, copied: Scene) -> None:
    found, name = keys_in(copied), workspace.selection.name
    if found is None or name is None:
        raise WeldlineError("select an object to paste these keys on")
    workspace.clock.pause()
    (channel, source), time = found, workspace.key_time
    edit = partial(edits.paste_keys, name=name, copy=copied, time=time)
    if workspace.apply(f"Paste {_counted(channel, len(source))}", edit):
        _select_from(workspace, channel, time, len(source))


def _select_from(workspace: Workspace, channel: Channel, time: float, count: int) -> None:
    select_at(workspace, channel, time)
    workspace.select(channel, (workspace.selection.keys[:, None] + np.arange(count)).ravel())


def _paste_objects(window: QWidget, workspace: Workspace, copied: Scene) -> None:
    faults: list[str] = []
    if missing := {each.asset for each in copied if each.asset and workspace.has_lost(each)}:
        result = run_job(window, "Reading meshes…", partial(read_geometries, missing))
        if result is None:
            return
        geometries, faults = result
        workspace.add_geometries(geometries)
    count = len(workspace.scene.objects)
    if not workspace.apply("Paste object", partial(edits.paste_objects, copy=copied)):
        return
    added = [each.name for each in workspace.scene.objects[count:]]
    if added:
        # Another up axis puts a turned parent first.
        workspace.select_object(added[copied.up != workspace.scene.up and len(added) > 1])
        workspace.told.emit(f"Pasted {workspace.selection.name}")
    if missing:
        workspace.imported.emit(added)
    if faults:
        workspace.noted.emit("Paste", [f"{each}. Object > Relink finds it." for each in faults])
