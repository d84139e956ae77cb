"""A command is a record. Menus, tool bars, shortcuts and the manual are all made from these."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...model import Scene

if TYPE_CHECKING:
    from ..window import Window


@dataclass(frozen=True)
class Action:
    id: str
    text: str
    run: Callable[[Window], object]
    keys: Sequence[str] = ()
    icon: str = ""
    tip: str = ""
    enabled: Callable[[Window], object] = lambda _: True
    checked: Callable[[Window], object] | None = None
    shown: Callable[[Window], object] = lambda _: True
    captioned: bool = False  # a tool bar shows its text too
    live_text: Callable[[Window], str] | None = None
    live_icon: Callable[[Window], str] | None = None


@dataclass(frozen=True)
class Menu:
    """None among the entries is a separator. A function gives entries that change."""

    title: str
    entries: Sequence[Action | Menu | None] | Callable[[Window], Sequence[Action | None]]


def has_object(window: Window) -> bool:
    return window.workspace.active is not None


def at_playhead(label: str, edit: Callable[[Scene, str, float], Scene]) -> Callable[[Window], bool]:
    """Run an edit on the active object, at the playhead."""

    def run(window: Window) -> bool:
        workspace = window.workspace
        workspace.clock.pause()
        name, time = workspace.selection.track_id.name, workspace.clock.time
        return workspace.apply(label, lambda scene: edit(scene, name, time))

    return run


def has_keys(window: Window) -> bool:
    return len(window.workspace.selection.keys) > 0
