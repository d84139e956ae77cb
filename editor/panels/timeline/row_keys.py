"""The keys and holds that a row of the timeline shows, in the scene's time."""

from collections.abc import Iterable

import numpy as np

from ....model import TrackId
from ....model.arrays import Array, nearest_index
from ....model.edits.holds import holds
from ....model.edits.several_keys import Groups
from ....model.evaluation.timed_object import LONG_TRACK
from ....model.runtime.jobs import interruptible
from ...state.scene_keys import merged, selected_keys, selected_times_under, times_under
from ...state.workspace import Workspace
from .rows import Row

SAME_TIME = 1e-9  # seconds
# Among more tracks than this, a moment at which all hold is too rare to be worth the search.
_MOST_HOLDING_TRACKS = 100


def row_tracks(workspace: Workspace, row: Row) -> list[TrackId]:
    """The tracks whose keys a row shows."""
    return row.tracks(workspace.shown_scene)


def is_proposed(workspace: Workspace, row: Row) -> bool:
    """Whether a row shows keys of a proposal that the scene lacks, so that they cannot be taken."""
    scene, shown = workspace.scene, workspace.shown_scene
    if shown is scene or (row.name is not None and row.name not in scene):
        return shown is not scene
    old, new, tracks = scene.by_name, shown.by_name, row.tracks(shown)
    return tracks != row.tracks(scene) or any(
        old[name] is not new[name] and old[name].track(channel) is not new[name].track(channel)
        for name, channel in tracks
    )


def row_times(workspace: Workspace, row: Row) -> list[Array]:
    """When a row's keys play, as a few rising arrays."""
    evaluator = workspace.shown_evaluator
    if row.sums_up:
        return times_under(workspace.shown_scene, evaluator, row.name)
    times = (evaluator[name].key_times(channel) for name, channel in row_tracks(workspace, row))
    return evaluator.cached(("key times", row), lambda: merged(times))


def selected_times(workspace: Workspace, row: Row) -> list[Array]:
    """Like `row_times`, for those of a row's keys that are selected."""
    selected = workspace.scene, workspace.evaluator, workspace.selection
    if not (groups := selected_keys(*selected).groups) or is_proposed(workspace, row):
        return []
    if row.sums_up and not workspace.proposal:
        return selected_times_under(*selected, row.name)
    return merged(
        workspace.shown_evaluator[name].key_times(channel)[groups[name][channel]]
        for name, channel in row_tracks(workspace, row)
        if channel in groups.get(name, ())
    )


def time_near(workspace: Workspace, row: Row, time: float, reach: float) -> float | None:
    """When the key of a row plays that is nearest to a time, if it is within `reach` seconds."""
    found = (each[nearest_index(each, time)] for each in row_times(workspace, row))
    nearest = min(found, key=lambda each: abs(each - time), default=np.inf)
    return float(nearest) if abs(nearest - time) <= reach else None


def keys_between(workspace: Workspace, rows: Iterable[Row], start: float, stop: float) -> Groups:
    """The keys of some rows that play from one time to another.

    A locked object's keys are left out of a row that sums up several objects.
    """
    scene, evaluator = workspace.shown_scene, workspace.shown_evaluator
    free = [each for each in rows if not is_proposed(workspace, each)]

    def find() -> Groups:
        found: Groups = {}
        for row in free:
            for name, channel in interruptible(row.tracks(scene)):
                times = evaluator[name].key_times(channel)
                keys = np.flatnonzero((times >= start - SAME_TIME) & (times <= stop + SAME_TIME))
                if len(keys) and (name == row.name or not scene[name].locked):
                    found.setdefault(name, {})[channel] = keys
        return found

    return workspace.work_out(find, sum(len(each.tracks(scene)) for each in free))


def row_holds(workspace: Workspace, row: Row) -> Array:
    """The start and stop of each stretch between a row's keys in which none of its tracks moves."""
    evaluator, tracks = workspace.shown_evaluator, row_tracks(workspace, row)
    if not 0 < len(tracks) <= _MOST_HOLDING_TRACKS:
        return np.empty((0, 2))

    def find() -> Array:
        times = row_times(workspace, row)
        first, last = min(each[0] for each in times), max(each[-1] for each in times)
        moves = np.empty((0, 2))
        for each in tracks:
            moves = np.concatenate([moves, _moves(workspace, each)])
            if not len(_gaps(np.concatenate([[(first, first), (last, last)], moves]))):
                break  # No gap is left for the other tracks to fill.
        return _gaps(moves)

    return evaluator.cached(("holds", row, workspace.previewing), find)


def _moves(workspace: Workspace, which: TrackId) -> Array:
    """The spans between a track's holds and pauses. The first and the last may have no length."""
    obj, before = (
        workspace.shown_evaluator[which.name],
        workspace.document.scene.by_name.get(which.name),
    )
    track, times = obj.authored.tracks[which.channel], obj.key_times(which.channel)
    if len(track) < 2:
        return np.empty((0, 2))
    if before and (old := before.track(which.channel)) and len(old) == len(track) >= LONG_TRACK:
        track = old  # Until a drag is released, as a search of a long track would slow each step.
    still, (first, last) = np.sort(times[holds(track)]), np.sort(times[[0, -1]])
    if obj.warp and (timing := obj.authored.timing) and timing.pauses:
        places, lengths = np.transpose(timing.pauses)
        reached = obj.scene_times(places)
        still = np.concatenate([still, np.column_stack([reached, reached + lengths])])
    # What lies between the holds is found just as the holds are from the moves.
    moves = _gaps(np.concatenate([[(-np.inf, first), (last, np.inf)], still]))
    return np.concatenate([[(first, first), (last, np.inf if track.loop else last)], moves])


def _gaps(spans: Array) -> Array:
    """The stretches between the first of some spans and the last that none of them covers."""
    starts, stops = spans[spans[:, 0].argsort()].T
    gaps = np.column_stack([np.maximum.accumulate(stops)[:-1], starts[1:]])
    return gaps[gaps[:, 1] > gaps[:, 0] + SAME_TIME]
