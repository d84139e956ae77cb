"""The mirror commands of the Edit menu."""

from functools import partial

from ...model import edits
from .context import Context
from .record import Action, Entries, Menu, for_object

_TIP = "Flip the selected welds, or the whole motion"


def _mirror(axis: int, at: float | None, context: Context) -> None:
    """Mirror in the plane that cuts an axis `at` a coordinate, or else through the middle."""
    before, selected = context.scene, context.selection.keys_of("position")
    what, welds = ("welds", selected) if len(selected) else ("motion", None)
    label, time = f"Mirror {what} in {'XYZ'[axis]}", context.clock.time
    done = context.edit_active(label, edits.mirror, axis=axis, welds=welds, at=at, time=time)
    if done and context.scene == before:
        advice = "That is its own mirror image: try another axis, or Across the Origin"
        context.workspace.status_message.emit(advice)


def _for_each_axis(prefix: str, text: str, at: float | None, tip: str) -> list[Action]:
    runs = {letter: partial(_mirror, axis, at) for axis, letter in enumerate("XYZ")}
    return [
        for_object(f"{prefix}.{letter}", f"{text} &{letter}", run, tip=tip)
        for letter, run in runs.items()
    ]


MIRRORS: Entries = (
    *_for_each_axis("mirror", "In", None, f"{_TIP}, about their middle"),
    Menu("Across the &Origin", _for_each_axis("mirror.origin", "Across the Origin in", 0.0, _TIP)),
)
_CHOOSE_AXIS = for_object(
    "edit.mirror",
    "Mirror in an &Axis…",
    lambda c: c.pop_up("mirror"),
    ["Ctrl+M"],
    "flip-horizontal",
    "Then press X, Y or Z",
)
MIRROR_MENU = Menu("Mirr&or", (*MIRRORS, None, _CHOOSE_AXIS))
