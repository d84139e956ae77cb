"""Copy, cut, paste and duplicate. The system clipboard carries .weld text between windows."""

from collections.abc import Mapping, Sized
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...model import Scene, WeldlineError, edits
from ...model.arrays import Array
from ...model.edits.copying import keys_in, landing_times
from ...model.edits.laps import ready_to_key
from ...model.formats import weld
from ...model.scene.objects import Channel
from ..files.reading import read_geometries
from ..state.selection import key_noun
from ..state.workspace import Workspace
from ..widgets.job import run_job
from ..wording import counted

# Links to meshes start here, as the window that pastes may belong to another process.
_ROOT = Path(Path.home().anchor)


def _counted(tracks: Mapping[Channel, Sized]) -> str:
    noun = key_noun(*tracks) if len(tracks) == 1 else "key"
    return counted(sum(map(len, tracks.values())), noun)


def copy(window: QWidget, workspace: Workspace) -> bool:
    """The selected keys, or else the active object."""
    scene, name = workspace.scene, workspace.selection.track_id.name
    if group := workspace.selection.group:
        copied, what = partial(edits.copy_keys, scene, name, group), _counted(group)
    else:
        copied, what = partial(edits.copy_object, scene, name, workspace.clock.time), name
    try:
        text = run_job(window, "Copying…", lambda: weld.encode(copied(), _ROOT).decode())
    except WeldlineError as error:
        workspace.refused.emit(str(error))
        return False
    if text is not None:
        QGuiApplication.clipboard().setText(text)
        workspace.told.emit(f"Copied {what}")
    return text is not None


def cut(window: QWidget, workspace: Workspace) -> None:
    (name, channel), group = workspace.selection.track_id, workspace.selection.group
    if not copy(window, workspace):
        return
    if not group:
        workspace.apply("Cut object", partial(edits.delete_object, name=name))
    elif workspace.apply(
        f"Cut {_counted(group)}", partial(edits.delete_group, name=name, group=group)
    ):
        workspace.select(channel)


def paste(window: QWidget, workspace: Workspace) -> None:
    try:
        copied = run_job(window, "Pasting…", partial(_read, QGuiApplication.clipboard().text()))
        if copied is None:
            return
        if keys_in(copied):
            _paste_keys(workspace, copied)
        else:
            _paste_objects(window, workspace, copied)
    except WeldlineError as error:
        workspace.refused.emit(str(error))


def duplicate_keys(workspace: Workspace) -> None:
    name, group = workspace.selection.track_id.name, workspace.selection.group
    landed: dict[Channel, Array] = {}

    def edit(scene: Scene) -> Scene:
        scene, times = edits.duplicate_keys(scene, name, group)
        landed.update(times)
        return scene

    if workspace.apply(f"Duplicate {_counted(group)}", edit):
        _select_landed(workspace, name, landed)


def _read(text: str) -> Scene:
    if f'"{weld.schema.FORMAT}"' not in text:
        raise WeldlineError("the clipboard holds no keys or objects: copy some first")
    try:
        return weld.decode(text.encode(errors="replace"), _ROOT)
    except WeldlineError as error:
        raise WeldlineError(f"the text on the clipboard cannot be pasted: {error}") from None


def _paste_keys(workspace: Workspace, copied: Scene) -> None:
    if (name := workspace.selection.name) is None:
        raise WeldlineError("select an object to paste these keys on")
    workspace.clock.pause()
    tracks, time, landed = keys_in(copied), workspace.clock.time, dict[Channel, Array]()
    length = np.ptp([track.times[[0, -1]] for track in tracks.values()])

    def edit(scene: Scene) -> Scene:
        scene, _ = ready_to_key(scene, name, time + length, *tracks)
        scene, key_time = ready_to_key(scene, name, time, *tracks)
        landed.update(landing_times(copied, key_time, scene.fps))
        return edits.paste_keys(scene, name, copied, key_time)

    before = workspace.scene[name].tracks
    if workspace.apply(f"Paste {_counted(tracks)}", edit):
        _select_landed(workspace, name, landed)
        after = workspace.scene[name].tracks
        if any(track.loop and not after[channel].loop for channel, track in before.items()):
            workspace.told.emit("The pasted keys reach past an end of the loop, so it is now open")


def _select_landed(workspace: Workspace, name: str, landed: dict[Channel, Array]) -> None:
    tracks = workspace.scene[name].tracks
    group = {each: tracks[each].times.searchsorted(times) for each, times in landed.items()}
    workspace.select_group(group, workspace.selection.channel)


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
