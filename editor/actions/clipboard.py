"""Copy, cut, paste and duplicate. The system clipboard carries .weld text between windows."""

from collections.abc import Callable, Mapping, Sized
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from ...model import Scene, TrackId, WeldlineError, edits
from ...model.edits.several_copies import holds_keys
from ...model.edits.several_keys import Groups
from ...model.formats import weld
from ...model.scene.channels import Channel
from ..files.reading import read_geometries
from ..state.selection import key_noun
from ..widgets.job import run_job
from ..wording import counted
from .context import Context

# Links to meshes start here, as the window that pastes may belong to another process.
_ROOT = Path(Path.home().anchor)


def _counted(groups: Mapping[str, Mapping[Channel, Sized]]) -> str:
    """Such as "3 welds", or "12 keys of 2 objects"."""
    channels = {channel for group in groups.values() for channel in group}
    count = sum(len(keys) for group in groups.values() for keys in group.values())
    keys = counted(count, key_noun(*channels) if len(channels) == 1 else "key")
    return f"{keys} of {counted(len(groups), 'object')}" if len(groups) > 1 else keys


def copy(context: Context) -> bool:
    """Copy the selected keys, or else the objects. Returns whether that worked."""
    workspace, scene, name = context.workspace, context.scene, context.name
    if groups := workspace.selection.groups:
        copied, what = partial(edits.copy_groups, scene, groups), _counted(groups)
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
    """Copy the selected keys, or else the objects, and then delete them."""
    channel, groups = context.selection.channel, context.selection.groups
    if not copy(context):
        return
    if not groups:
        names = context.selection.names
        context.workspace.apply("Cut object", lambda scene: edits.delete_object(scene, *names))
    elif context.edit_groups(f"Cut {_counted(groups)}", edits.delete_group):
        context.workspace.select(channel)


def paste(context: Context) -> None:
    """Paste keys at the playhead, or add copied objects to the scene."""
    text = QGuiApplication.clipboard().text()
    try:
        copied = run_job(context.window, "Pasting…", partial(_decode, text))
        if copied is None:
            return
        if holds_keys(copied):
            _paste_keys(context, copied)
        else:
            _paste_objects(context, copied)
    except WeldlineError as error:
        context.workspace.refused.emit(str(error))


def duplicate_keys(context: Context) -> None:
    """Repeat the selected keys after themselves, and select the copies."""
    groups = context.selection.groups
    _add_keys(
        context, f"Duplicate {_counted(groups)}", partial(edits.duplicate_groups, groups=groups)
    )


def _decode(text: str) -> Scene:
    if f'"{weld.schema.FORMAT}"' not in text:
        raise WeldlineError("the clipboard holds no keys or objects: copy some first")
    try:
        return weld.decode(text.encode(errors="replace"), _ROOT)
    except WeldlineError as error:
        raise WeldlineError(f"the text on the clipboard cannot be pasted: {error}") from None


def _paste_keys(context: Context, copied: Scene) -> None:
    workspace, before = context.workspace, context.scene
    workspace.clock.pause()
    time, names = workspace.clock.time, workspace.selection.names
    label = f"Paste {_counted({each.name: each.tracks for each in copied})}"
    added = _add_keys(context, label, lambda scene: edits.paste_groups(scene, copied, time, names))
    tracks = (TrackId(name, channel) for name in added for channel in before[name].tracks)
    if any(before.track(each).loop and not context.scene.track(each).loop for each in tracks):
        workspace.status_message.emit(
            "The pasted keys reach past an end of the loop, so it is now open"
        )


def _add_keys(context: Context, label: str, add: Callable[[Scene], tuple[Scene, Groups]]) -> Groups:
    """Make an edit that adds keys, and select them. Gives those keys, or none if it is refused."""
    workspace, added = context.workspace, Groups()

    def edit(scene: Scene) -> Scene:
        scene, groups = add(scene)
        added.update(groups)
        return scene

    if not workspace.apply(label, edit):
        return {}
    workspace.set_selection(workspace.selection.with_groups(added, workspace.selection.channel))
    return added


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
