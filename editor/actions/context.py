"""The parts of a window that its commands act on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMainWindow

from ...model import Scene, SceneObject
from ...model.edits.several_objects import edit_each
from ..docks import Docks
from ..files.documents import Documents
from ..files.transfers import Transfers
from ..safety.disk_watch import DiskWatch
from ..state.clock import Clock
from ..state.selection import Selection
from ..state.workspace import Workspace
from ..viewport.canvas import Canvas
from ..viewport.flight import Flight


@dataclass(frozen=True)
class Context:
    """What a command may use. The window hands in the few things that only it can do."""

    window: QMainWindow  # the parent of dialogs
    workspace: Workspace
    canvas: Canvas
    flight: Flight
    docks: Docks
    documents: Documents
    transfers: Transfers
    disk_watch: DiskWatch
    pop_up: Callable[[str], None]  # shows one of CONTEXT_MENUS at the pointer
    open_window: Callable[[], object]
    switch_theme: Callable[[], None]
    search_commands: Callable[[], None]
    show_controls: Callable[[], None]

    @property
    def scene(self) -> Scene:
        """The scene that is being edited."""
        return self.workspace.scene

    @property
    def clock(self) -> Clock:
        """The playhead and playback."""
        return self.workspace.clock

    @property
    def selection(self) -> Selection:
        """The active object and its selected keys."""
        return self.workspace.selection

    @property
    def name(self) -> str:
        """The name of the active object, for commands that are enabled only when there is one."""
        return self.workspace.active_name

    @property
    def obj(self) -> SceneObject:
        """The active object, for the same commands."""
        return self.scene[self.name]

    def edit_active(self, label: str, edit: Callable[..., Scene], **arguments: Any) -> bool:
        """Apply `edit(scene, name, **arguments)` to the active object, as one undo step."""
        return self.workspace.apply(label, partial(edit, name=self.name, **arguments))

    def edit_groups(self, label: str, edit: Callable[..., Scene], **arguments: Any) -> bool:
        """Apply `edit(scene, name, group, **arguments)` to each object with selected keys."""
        groups = self.selection.groups

        def one(scene: Scene, name: str) -> Scene:
            return edit(scene, name, groups[name], **arguments)

        return self.workspace.apply(label, lambda scene: edit_each(scene, groups, one))

    def edit_at_playhead(self, label: str, edit: Callable[..., Scene], **arguments: Any) -> bool:
        """Stop playback, and call `edit_active` with the playhead's `time` as well."""
        self.clock.pause()
        return self.edit_active(label, edit, time=self.clock.time, **arguments)


def has_object(context: Context) -> bool:
    """Whether an object is active."""
    return context.selection.name is not None


def has_keys(context: Context) -> bool:
    """Whether any keys are selected."""
    return len(context.selection.keys) > 0
