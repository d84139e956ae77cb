"""Mirroring, in the Edit menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...model import edits
from .record import Action, Menu, has_object

if TYPE_CHECKING:
    from ..window import Window


def _mirror(axis: int, at: float | None, window: Window) -> None:
    workspace = window.workspace
    name, welds = workspace.selection.track_id.name, workspace.selection.keys_of("position")
    chosen, time = welds if len(welds) else None, workspace.clock.time
    edit = partial(edits.mirror, name=name, axis=axis, welds=chosen, at=at, time=time)
    before = workspace.scene
    done = workspace.apply(f"Mirror {'welds' if len(welds) else 'motion'} in {'XYZ'[axis]}", edit)
    if done and workspace.scene == before:
        workspace.told.emit("That is its own mirror image: try another axis, or Across the Origin")


def _mirrors(name: str, text: str, at: float | None, tip: str) -> list[Action]:
    return [
        Action(
            f"{name}.{letter}",
            f"{text} &{letter}",
            partial(_mirror, axis, at),
            (),
            "",
            tip,
            has_object,
        )
        for axis, letter in enumerate("XYZ")
    ]


MIRRORS: tuple[Action | Menu, ...] = (
    *_mirrors(
        "mirror", "In", None, "Flip the selected welds, or the whole motion, about their middle"
    ),
    Menu(
        "Across the &Origin",
        _mirrors(
            "mirror.origin",
            "Across the Origin in",
            0.0,
            "Flip the selected welds, or the whole motion",
        ),
    ),
)
MIRROR = Action(
    "edit.mirror",
    "Mirror in an &Axis…",
    lambda w: w.commands.pop_up("mirror"),
    ["Ctrl+M"],
    "flip-horizontal",
    "Then press X, Y or Z",
    has_object,
)
MIRROR_MENU = Menu("Mirr&or", (*MIRRORS, None, MIRROR))
