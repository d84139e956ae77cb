"""Copy, cut, paste and duplicate. The system clipboard carries .weld text between windows."""

from collections.abc import Mapping, Sized
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication

from ...model import Scene, WeldlineError, edits
from ...model.arrays import Array
from ...model.edits.copying import keys_in, landing_times
from ...model.edits.loop_unrolling import ready_to_key
from ...model.formats import weld
from ...model.scene.channels import Channel
from ..files.reading import read_geometries
from ..state.selection import key_noun
from ..widgets.job import run_job
from ..wording import counted
from .context import Context

# Links to meshes start here, as the window that pastes may belong to another process.
_ROOT = Path(Path.home().anchor)


def _counted(tracks: Mapping[Channel, Sized]) -> str:
    noun = key_noun(*tracks) if len(tracks) == 1 else "key"
    return counted(sum(map(len, tracks.values())), noun)


def copy(context: Context) -> bool:
    """Copy the selected keys, or else the active object. Returns whether that worked."""
    workspace, scene, name = context.workspace, context.scene, context.name
    if group := workspace.selection.group:
        copied, what = partial(edits.copy_keys, scene, name, group), _counted(group)
    else:
        others = list(workspace.selection.companions)
        copied = partial(edits.copy_object, scene, name, workspace.clock.time, others)
        what = counted(len(others) + 1, "object") if others else name
    try:
        text = run_job(context.window, "Copying…", lambda: weld.encode(copied(), _ROOT).decode())
    except WeldlineError as error:
        workspace.refused.emit(str(error))
        return False
    if text is not None:
        QGuiApplication.clipboard().setText(text)
        workspace.status_message.emit(f"Copied {what}")
    return text is not None


def cut(context: Context) -> None:
    """Copy the selected keys, or else the active object, and then delete them."""
    channel, group = context.selection.channel, context.selection.group
    if not copy(context):
        return
    if not group:
        names = context.selection.names
        context.workspace.apply("Cut object", lambda scene: edits.delete_object(scene, *names))
    elif context.edit_active(f"Cut {_counted(group)}", edits.delete_group, group=group):
        context.workspace.select(channel)


def paste(context: Context) -> None:
    """Paste keys on the active object at the playhead, or add copied objects to the scene."""
    text = QGuiApplication.clipboard().text()
    try:
        copied = run_job(context.window, "Pasting…", partial(_decode, text))
        if copied is None:
            return
        if keys_in(copied):
            _paste_keys(context, copied)
        else:
            _paste_objects(context, copied)
    except WeldlineError as error:
        context.workspace.refused.emit(str(error))


def duplicate_keys(context: Context) -> None:
    """Repeat the selected keys after themselves, and select the copies."""
    name, group = context.name, context.selection.group
    landed: dict[Channel, Array] = {}

    def edit(scene: Scene) -> Scene:
        scene, times = edits.duplicate_keys(scene, name, group)
        landed.update(times)
        return scene

    if context.workspace.apply(f"Duplicate {_counted(group)}", edit):
        _select_keys_at(context, landed)


def _decode(text: str) -> Scene:
    if f'"{weld.schema.FORMAT}"' not in text:
        raise WeldlineError("the clipboard holds no keys or objects: copy some first")
    try:
        return weld.decode(text.encode(errors="replace"), _ROOT)
    except WeldlineError as error:
        raise WeldlineError(f"the text on the clipboard cannot be pasted: {error}") from None


def _paste_keys(context: Context, copied: Scene) -> None:
    workspace = context.workspace
    if (name := workspace.selection.name) is None:
        raise WeldlineError("select an object to paste these keys on")
    workspace.clock.pause()
    tracks, time, landed = keys_in(copied), workspace.clock.time, dict[Channel, Array]()
    length = np.ptp([track.times[[0, -1]] for track in tracks.values()])

    def edit(scene: Scene) -> Scene:
        # Either end of the pasted keys may lie in a later lap of a loop.
        scene, _ = ready_to_key(scene, name, time + length, *tracks)
        scene, key_time = ready_to_key(scene, name, time, *tracks)
        landed.update(landing_times(copied, key_time, scene.fps))
        return edits.paste_keys(scene, name, copied, key_time)

    before = workspace.scene[name].tracks
    if workspace.apply(f"Paste {_counted(tracks)}", edit):
        _select_keys_at(context, landed)
        after = workspace.scene[name].tracks
        if any(track.loop and not after[channel].loop for channel, track in before.items()):
            workspace.status_message.emit(
                "The pasted keys reach past an end of the loop, so it is now open"
            )


def _select_keys_at(context: Context, key_times: dict[Channel, Array]) -> None:
    tracks = context.obj.tracks
    group = {each: tracks[each].times.searchsorted(times) for each, times in key_times.items()}
    context.workspace.select_group(group, context.selection.channel)


def _paste_objects(context: Context, copied: Scene) -> None:
    workspace, faults = context.workspace, list[str]()
    if missing := {each.asset for each in copied if each.asset and workspace.lacks_geometry(each)}:
        result = run_job(context.window, "Reading meshes…", partial(read_geometries, missing))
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
        tops = workspace.scene.topmost(
            added[1:] if copied.up != workspace.scene.up and added[1:] else added
        )
        workspace.select_objects(tops)
        workspace.status_message.emit(
            f"Pasted {counted(len(tops), 'object') if tops[1:] else tops[0]}"
        )
    if missing:
        workspace.imported.emit(added)
    if faults:
        workspace.notice.emit("Paste", [f"{each}. Object > Relink finds it." for each in faults])
