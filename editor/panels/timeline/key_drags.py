"""Selecting keys and dragging them in time, for both the timeline and the graph editor."""

from functools import partial

import numpy as np

from ....model import TrackId, edits
from ....model.arrays import Indices
from ....model.edits.key_groups import group_span, time_for_key
from ....model.edits.world_rates import is_paced
from ....model.scene.channels import Channel
from ....model.scene.frames import frame_at, snapped
from ...state.keying import visit
from ...state.selection import NO_KEYS, key_noun, sorted_union
from ...state.workspace import Edit, Workspace
from ...widgets.mouse import SLOP, Drag, Pointer
from .time_axis import TimeAxis

DRAG_HINT = "Ctrl moves between frames  ·  Esc cancels"


def selected_span(workspace: Workspace) -> tuple[float, float] | None:
    """When the first and the last of the selected keys play."""
    obj, group = workspace.played, workspace.selection.group
    if obj is None or not group:
        return None
    first, last = sorted(obj.scene_times(np.array(group_span(obj.authored, group))).tolist())
    return first, last


def add_to_selection(workspace: Workspace, found: dict[Channel, Indices], adding: bool) -> None:
    """Select some keys of each channel, in place of the selected ones or beside them."""
    group = workspace.selection.group if adding else {}
    for channel, keys in found.items():
        group[channel] = sorted_union(group.get(channel, NO_KEYS), keys)
    workspace.select_group(group)


def select_for_drag(workspace: Workspace, channel: Channel, key: int, adding: bool = False) -> None:
    """Select a key for a drag. If it is selected already, the whole selection is dragged."""
    if key not in workspace.selection.group.get(channel, NO_KEYS):
        add_to_selection(workspace, {channel: np.array([key])}, adding)


def select_for_menu(workspace: Workspace, channel: Channel, key: int) -> None:
    """Select a key and make its track the active one, so that its menu offers its modes."""
    select_for_drag(workspace, channel, key)
    workspace.select_group(workspace.selection.group, channel)


def click_key(workspace: Workspace, press: Pointer, which: TrackId, key: int) -> None:
    """Go to a key and select it, or with Shift add it to the selection or take it out."""
    if not press.shift:
        visit(workspace, which, key)
        return
    group = workspace.selection.group
    group[which.channel] = np.setxor1d(group.get(which.channel, NO_KEYS), [key])
    workspace.select_group(group)


def time_text(workspace: Workspace, time: float) -> str:
    """A time in seconds and as a frame."""
    return f"{time:.3f} s, frame {frame_at(time, workspace.scene.fps)}"


class TimeDrag:
    """Turns a drag into a shift in time, measured from the keys as they were at the press."""

    def __init__(self, workspace: Workspace, axis: TimeAxis, press: Pointer, time: float) -> None:
        assert workspace.played is not None
        self.obj, self.group = workspace.played, workspace.selection.group
        self._workspace, self._axis, self._press, self._time = workspace, axis, press, time

    def seconds(self, pointer: Pointer) -> float:
        """How far the keys have been dragged, in their own time. A typed amount is in frames."""
        pixels = pointer.x - self._press.x
        if abs(pixels) <= SLOP and not pointer.ctrl and pointer.value is None:
            return 0.0
        time = self._time + pixels * self._axis.seconds_per_pixel
        time = time if pointer.ctrl else snapped(time, self._workspace.scene.fps)
        if pointer.value is not None:
            time = self._time + pointer.value / self._workspace.scene.fps
        return time_for_key(self.obj, time) - time_for_key(self.obj, self._time)

    def shift(self, pointer: Pointer) -> Edit:
        """The edit that moves the keys as far as the pointer has gone."""
        seconds, pushing = self.seconds(pointer), self._workspace.ripple_edit

        return lambda scene: edits.shift_group(scene, self.obj.name, self.group, seconds, pushing)


def slide(workspace: Workspace, axis: TimeAxis, press: Pointer, channel: Channel, key: int) -> Drag:
    """Drag a key in time, with any others that are selected."""
    select_for_drag(workspace, channel, key, press.shift)
    drag = TimeDrag(workspace, axis, press, float(workspace.times_of(channel)[key]))
    noun = "keys" if len(drag.group) > 1 else key_noun(channel)
    note = "  ·  Later keys are pushed along" if workspace.ripple_edit else ""
    if is_paced(workspace.scene, TrackId(drag.obj.name, channel)):
        note = "  ·  The timing sets when this plays"
    with workspace.editing(f"Move {noun} in time"):
        while pointer := (yield):
            if workspace.preview(drag.shift(pointer)):
                reached = time_text(workspace, workspace.times_of(channel)[key])
                workspace.hint_changed.emit(
                    f"{reached}{note}  ·  Type a number of frames  ·  {DRAG_HINT}"
                )


def stretch(workspace: Workspace, axis: TimeAxis, press: Pointer, end: int) -> Drag:
    """Scale the selection by its first (0) or last (1) end."""
    span = selected_span(workspace)
    assert span is not None
    drag, playhead = TimeDrag(workspace, axis, press, span[end]), workspace.key_time
    first, last = group_span(drag.obj.authored, drag.group)
    held, fixed = sorted((first, last), key=lambda t: abs(t - time_for_key(drag.obj, span[end])))
    with workspace.editing("Scale keys in time"):
        while pointer := (yield):
            about = playhead if pointer.shift and playhead != held else fixed
            edit = partial(
                edits.scale_group,
                name=drag.obj.name,
                group=drag.group,
                about=about,
                factor=pointer.value or 1 + drag.seconds(pointer) / (held - about),
                pushing=workspace.ripple_edit and held == last,
                on_frames=not pointer.ctrl,
            )
            if workspace.preview(edit):
                start, stop = group_span(workspace.scene[drag.obj.name], drag.group)
                workspace.hint_changed.emit(
                    f"{(stop - start) / (last - first):.0%}, {stop - start:.3f} s"
                    f"  ·  Shift scales about the playhead  ·  Type a factor  ·  {DRAG_HINT}"
                )
