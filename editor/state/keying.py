"""Adding, finding and going to the active object's keys, as several panels do."""

from functools import partial

import numpy as np

from ...model import TrackId, edits
from ...model.curves.keying import time_within
from ...model.scene.objects import Channel
from .selection import NO_KEYS, Selection, key_noun
from .workspace import Workspace


def add_key(workspace: Workspace, which: TrackId, time: float) -> None:
    """Key a track as it is at a time of the scene, and select that key."""
    time = workspace.scene.played(which.name).key_time(time)
    before = workspace.scene[which.name].track(which.channel)
    time = time_within(before, time) if before else time
    edit = partial(edits.add_key, which=which, time=time)
    if not workspace.apply(f"Add {key_noun(which.channel)}", edit):
        return
    select_at(workspace, which.channel, time)
    others = np.delete(workspace.scene.track(which).modes, workspace.selection.keys)
    if before and len(others) == len(before) and (others != before.modes).any():
        workspace.told.emit(
            "The motion is unchanged: the welds beside the new one now keep their handles"
        )


def key_near(workspace: Workspace, channel: Channel, time: float, reach: float) -> int | None:
    apart = np.abs(workspace.times_of(channel) - time)
    return int(apart.argmin()) if apart.min(initial=np.inf) <= reach else None


def select_at(workspace: Workspace, channel: Channel, time: float) -> None:
    """Select the key at one of the keys' own times."""
    track = workspace.active.track(channel) if workspace.active else None
    key = track.key_at(time) if track else None
    workspace.select(channel, NO_KEYS if key is None else [key])


def visit(workspace: Workspace, which: TrackId, key: int | None, time: float | None = None) -> None:
    """Select a key, and take the playhead to it or to another time."""
    if time is None:
        assert key is not None
        scene = workspace.scene
        time = float(scene.played(which.name).scene_times(scene.track(which).times[[key]])[0])
    workspace.clock.go_to(time)
    workspace.clock.keep_in_sight()
    workspace.set_selection(Selection(*which, NO_KEYS if key is None else np.array([key])))
