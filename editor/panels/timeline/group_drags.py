"""Sliding and stretching the selected keys of any number of objects, or the whole scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ....model import Scene, edits
from ....model.arrays import Indices
from ....model.edits.scene_time import TimeMap
from ....model.edits.several_keys import Groups, Span
from ....model.runtime.jobs import interruptible
from ....model.scene.channels import Channel
from ...state.scene_keys import SelectedKeys, selected_keys
from ...state.selection import NO_KEYS, Selection, key_noun, sorted_union
from ...state.workspace import Edit, Workspace
from ...widgets.mouse import Drag, Pointer
from .key_drags import DRAG_HINT, dragged_time, time_text
from .time_axis import TimeAxis

Watcher = Callable[[TimeMap], None]  # is told the move that the pointer asks for at each step
_LEAST_FACTOR = 0.01  # A drag past the fixed end squeezes the scene no further than this.


def selected_groups(workspace: Workspace) -> Groups:
    """The keys that a slide or a stretch takes. Several whole objects give all of theirs."""
    return _selected(workspace).groups


def selected_span(workspace: Workspace) -> Span | None:
    """When the first and the last of the selected keys play, or the whole scene does."""
    if workspace.selection.whole_scene:
        return workspace.evaluator.start, workspace.evaluator.stop
    return _selected(workspace).span


def _selected(workspace: Workspace) -> SelectedKeys:
    return selected_keys(workspace.scene, workspace.evaluator, workspace.selection)


def holds_keys(groups: Groups, found: Groups) -> bool:
    """Whether all of the `found` keys are among those of some groups."""
    return all(
        _holds(groups.get(name, {}).get(channel, NO_KEYS), keys)
        for name, group in interruptible(found.items())
        for channel, keys in group.items()
    )


def _holds(rising: Indices, keys: Indices) -> bool:
    """`np.isin` takes several times as long on a few keys, which counts with many objects."""
    if not len(rising):
        return not len(keys)
    return not np.count_nonzero(rising.take(rising.searchsorted(keys), mode="clip") != keys)


def select_keys(
    workspace: Workspace, found: Groups, adding: bool = False, lead: Channel = "position"
) -> None:
    """Select keys of any objects, in place of the selected ones or beside them."""
    selection = workspace.selection

    def chosen() -> Selection:
        groups = {name: dict(group) for name, group in selection.groups.items() if adding}
        for name, group in interruptible(found.items()):
            for channel, keys in group.items():
                own = groups.setdefault(name, {})
                own[channel] = sorted_union(own.get(channel, NO_KEYS), keys)
        return selection.with_groups(groups, lead)

    workspace.set_selection(workspace.work_out(chosen, len(found) + len(selection.companions)))


def toggle_keys(workspace: Workspace, found: Groups) -> None:
    """Add keys to the selection, or take them out if they are all in it."""
    groups = workspace.selection.groups

    def left() -> Groups | None:
        if not holds_keys(groups, found):
            return None
        return {
            name: {x: np.setdiff1d(own[x], found.get(name, {}).get(x, NO_KEYS)) for x in own}
            for name, own in interruptible(groups.items())
        }

    kept = workspace.work_out(left, len(groups))
    select_keys(workspace, found if kept is None else kept, adding=kept is None)


def sliding(workspace: Workspace) -> Callable[[float, float | None], Edit]:
    """A function from some seconds, and the time of a key that is held, to the selection's move."""
    if workspace.selection.whole_scene:
        least = workspace.work_out(partial(_room_before, workspace.scene))
        return lambda seconds, _: partial(edits.slide_scene, seconds=max(seconds, least))
    groups, pushing = selected_groups(workspace), workspace.ripple_edit
    return lambda seconds, held: partial(
        edits.shift_groups, groups=groups, seconds=seconds, pushing=pushing, held=held
    )


def _room_before(scene: Scene) -> float:
    """The earliest shift, in seconds, that leaves all of a scene after its start."""
    starts = (scene.played(x.name).span[0] for x in scene.without_references() if x.animated)
    return min(scene.start - min([*starts, *scene.marker_times[:1]], default=scene.start), 0)


def stretching(workspace: Workspace) -> Callable[[float, float, bool], Edit]:
    """A function from a fixed time, a factor and `on_frames` to the selection's stretch."""
    whole, groups = workspace.selection.whole_scene, selected_groups(workspace)
    _, last = selected_span(workspace) or (0, 0)

    def edit_for(about: float, factor: float, on_frames: bool) -> Edit:
        if whole:
            return partial(edits.stretch_scene, factor=max(factor, _LEAST_FACTOR), about=about)
        pushing = workspace.ripple_edit and about < last
        return lambda scene: edits.scale_groups(scene, groups, about, factor, pushing, on_frames)

    return edit_for


def slide(
    workspace: Workspace,
    axis: TimeAxis,
    press: Pointer,
    time: float,
    note: str,
    heading_for: Watcher,
) -> Drag:
    """Drag the selection by its key that plays at `time`. A note goes into the status line."""
    edit_for, fps = sliding(workspace), workspace.scene.fps
    note = note or ("  ·  Later keys are pushed along" if workspace.ripple_edit else "")
    with workspace.editing(f"Move {_noun(workspace)} in time"):
        while pointer := (yield):
            goal = dragged_time(axis, fps, press, pointer, time)
            heading_for(TimeMap(fps, seconds=goal - time))
            if workspace.preview(edit_for(goal - time, time)):
                reached = time_text(workspace, goal)
                workspace.hint_changed.emit(
                    f"{reached}{note}  ·  Type a number of frames  ·  {DRAG_HINT}"
                )


def stretch(
    workspace: Workspace, axis: TimeAxis, press: Pointer, end: int, heading_for: Watcher
) -> Drag:
    """Scale the selection by its first (0) or last (1) end."""
    span, scene, playhead = selected_span(workspace), workspace.scene, workspace.clock.time
    assert span is not None
    held, edit_for = span[end], stretching(workspace)
    alone = len(selected_groups(workspace)) == 1
    with workspace.editing(f"Scale {_noun(workspace)} in time"):
        while pointer := (yield):
            about = playhead if pointer.shift and playhead != held else span[1 - end]
            goal = dragged_time(axis, scene.fps, press, replace(pointer, typed=""), held)
            goal = max(goal, scene.start)
            factor = pointer.value or (goal - about) / (held - about)
            # Rounding would take a key off a marker, or put objects out of step.
            on_frames = alone and not pointer.ctrl and scene.marker_near(goal) is None
            heading_for(TimeMap(scene.fps, max(factor, _LEAST_FACTOR), about))
            if workspace.preview(edit_for(about, factor, on_frames)):
                if not workspace.edits_many:  # The keys may have run out of room.
                    factor = np.ptp(selected_span(workspace) or span) / np.ptp(span)
                factor = max(factor, _LEAST_FACTOR)
                workspace.hint_changed.emit(
                    f"{factor:.0%}, {factor * np.ptp(span):.3f} s"
                    f"  ·  Shift scales about the playhead  ·  Type a factor  ·  {DRAG_HINT}"
                )


def _noun(workspace: Workspace) -> str:
    if workspace.selection.whole_scene:
        return "the scene"
    tracks = [channel for group in selected_groups(workspace).values() for channel in group]
    return key_noun(tracks[0]) if len(tracks) == 1 else "keys"
