"""Selecting keys and dragging them in time, for both the timeline and the graph editor."""

import numpy as np

from ....model import TrackId, edits
from ....model.arrays import Indices
from ....model.edits.key_groups import time_for_key
from ....model.scene.channels import Channel
from ....model.scene.frames import frame_at
from ...state.keying import visit
from ...state.selection import NO_KEYS, sorted_union
from ...state.workspace import Edit, Workspace
from ...widgets.mouse import SLOP, Pointer
from .time_axis import TimeAxis

DRAG_HINT = "Ctrl stops it snapping  ·  Esc cancels"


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
    """A time in seconds and as a frame, with the marker that is there."""
    scene = workspace.scene
    index = scene.marker_near(time)
    marker = "" if index is None else f", at {scene.markers[index].name or 'a marker'}"
    return f"{time:.3f} s, frame {frame_at(time, scene.fps)}{marker}"


def dragged_time(
    axis: TimeAxis, fps: float, press: Pointer, pointer: Pointer, time: float
) -> float:
    """Where a drag has taken a time: to a marker or a frame, unless Ctrl is held.

    A typed amount is in frames.
    """
    if pointer.value is not None:
        return time + pointer.value / fps
    pixels = pointer.x - press.x
    if abs(pixels) <= SLOP and not pointer.ctrl:
        return time
    goal = time + pixels * axis.seconds_per_pixel
    return goal if pointer.ctrl else axis.snapped_time(goal)


class TimeDrag:
    """Turns a drag into a shift in time, measured from the keys as they were at the press."""

    def __init__(self, workspace: Workspace, axis: TimeAxis, press: Pointer, time: float) -> None:
        assert workspace.played is not None
        self.obj, self.group = workspace.played, workspace.selection.group
        self._workspace, self._axis, self._press, self._time = workspace, axis, press, time

    def seconds(self, pointer: Pointer) -> float:
        """How far the keys have been dragged, in their own time."""
        time = dragged_time(self._axis, self._workspace.scene.fps, self._press, pointer, self._time)
        return time_for_key(self.obj, time) - time_for_key(self.obj, self._time)

    def shift(self, pointer: Pointer) -> Edit:
        """The edit that moves the keys as far as the pointer has gone."""
        seconds, pushing = self.seconds(pointer), self._workspace.ripple_edit

        return lambda scene: edits.shift_group(scene, self.obj.name, self.group, seconds, pushing)
