"""The Path menu."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...model import Spline, TrackId, edits
from ...model.scene.objects import Channel
from ..state.keying import add_key
from .presets import PRESET_MENU
from .record import Action, Menu

if TYPE_CHECKING:
    from ..window import Window

DEGREES = {
    1: "Straight",
    2: "Quadratic",
    3: "Cubic",
    4: "Quartic",
    5: "Quintic",
    6: "Degree 6",
    7: "Degree 7",
}


def _path(window: Window) -> Spline | None:
    holder = window.workspace.active
    return holder.position if holder and holder.position and len(holder.position) > 1 else None


def _insert(window: Window) -> None:
    workspace = window.workspace
    workspace.clock.pause()
    add_key(workspace, TrackId(workspace.selection.track_id.name, "position"), workspace.clock.time)


def _segment(window: Window, path: Spline) -> int:
    """The one that leaves the selected weld, or else the one at the playhead."""
    welds = window.workspace.selection.keys_of("position")
    return (
        min(int(welds[0]), len(path) - 2)
        if len(welds)
        else path.segment_at(window.workspace.key_time)
    )


def _has_degree(degree: int, window: Window) -> bool:
    path = _path(window)
    return path is not None and path.shapes(_segment(window, path)).degrees[0] == degree


def _set_degree(degree: int, window: Window) -> None:
    if path := _path(window):
        name, segment = window.workspace.selection.track_id.name, _segment(window, path)
        window.workspace.apply(
            "Set degree", partial(edits.set_degree, name=name, segment=segment, degree=degree)
        )


def _loop(channel: Channel, text: str, icon: str = "", keys: tuple[str, ...] = ()) -> Action:
    def keys_in(window: Window) -> int:
        holder = window.workspace.active
        return len(holder.track(channel) or ()) if holder else 0

    def which(window: Window) -> TrackId:
        return TrackId(window.workspace.selection.track_id.name, channel)

    def looped(window: Window) -> bool:
        return keys_in(window) > 1 and window.workspace.scene.track(which(window)).loop

    def toggle(window: Window) -> None:
        label, edit = (
            ("Open the loop", edits.open_loop)
            if looped(window)
            else ("Close the loop", edits.close_loop)
        )
        window.workspace.apply(label, partial(edit, which=which(window)))

    tip = f"Join the end of the {channel} to its start"
    return Action(
        f"loop.{channel}", text, toggle, keys, icon, tip, lambda w: keys_in(w) > 1, looped
    )


INSERT = Action(
    "path.insert",
    "&Insert a Weld",
    _insert,
    ["Ins"],
    "vector-point-plus",
    "Insert a weld at the playhead, without changing the motion",
    _path,
)
DEGREE = Menu(
    "Segment &Degree",
    [
        Action(
            f"degree.{degree}",
            text,
            partial(_set_degree, degree),
            enabled=_path,
            checked=partial(_has_degree, degree),
        )
        for degree, text in DEGREES.items()
    ],
)
CLOSE_LOOP = _loop("position", "Close the &Loop", "vector-circle", ("L",))
PATH = Menu(
    "&Path",
    (PRESET_MENU, None, INSERT, DEGREE, None, CLOSE_LOOP, _loop("rotation", "Loop the &Rotation")),
)
