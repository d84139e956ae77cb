"""Adding, finding and going to the active object's keys, as several panels do."""

import numpy as np

from ...model import Aim, Scene, TrackId, edits
from ...model.arrays import nearest_within
from ...model.edits.loop_unrolling import new_key_time, plays_a_repeat, ready_to_key
from ...model.scene.channels import Channel
from .selection import NO_KEYS, Selection, key_noun
from .workspace import Workspace


def add_key(workspace: Workspace, which: TrackId, time: float) -> None:
    """Key a track as it is at a time of the scene, and select that key."""
    before = workspace.scene[which.name].track(which.channel)

    def edit(scene: Scene) -> Scene:
        scene, key_time = ready_to_key(scene, which.name, time, which.channel)
        return edits.add_key(scene, which, key_time)

    key_time = new_key_time(workspace.evaluator[which.name], time, which.channel)
    if not workspace.apply(f"Add {key_noun(which.channel)}", edit):
        return
    select_at(workspace, which.channel, key_time)
    others = np.delete(workspace.scene.track(which).modes, workspace.selection.keys)
    if before and len(others) == len(before) and (others != before.modes).any():
        workspace.status_message.emit(
            "The motion is unchanged: the welds beside the new one now keep their handles"
        )


def key_at_playhead(workspace: Workspace, channel: Channel) -> int | None:
    """The active object's key that an edit would change. A later lap of a loop has none yet."""
    name, time, track = workspace.active_name, workspace.clock.time, workspace.track(channel)
    if track is None or plays_a_repeat(workspace.evaluator[name], time, channel):
        return None
    return track.key_at(workspace.key_time)


def key_near(workspace: Workspace, channel: Channel, time: float, reach: float) -> int | None:
    """The active object's key that plays nearest to a time, if it is within `reach` seconds."""
    return nearest_within(np.abs(workspace.times_of(channel) - time), reach)


def select_at(workspace: Workspace, channel: Channel, time: float) -> None:
    """Select the key at one of the keys' own times."""
    track = workspace.track(channel)
    key = track.key_at(time) if track else None
    workspace.select(channel, NO_KEYS if key is None else [key])


def visit(workspace: Workspace, which: TrackId, key: int | None, time: float | None = None) -> None:
    """Select a key, and take the playhead to it or to another time."""
    if time is None:
        assert key is not None
        scene = workspace.scene
        time = float(scene.played(which.name).scene_times(scene.track(which).times[[key]])[0])
    workspace.clock.jump_to(time)
    workspace.set_selection(Selection(*which, NO_KEYS if key is None else np.array([key])))


def aim_active(workspace: Workspace, aim: Aim | None) -> bool:
    """Give the active object a new aim, with no turn on top of it, or take its aim away."""
    name, time = workspace.active_name, workspace.clock.time
    keyed = workspace.scene[name].rotation

    def edit(scene: Scene) -> Scene:
        if aim is None:
            return edits.set_aim(scene, name, None, time)
        return edits.look_at(scene, name, aim, time, workspace.geometries)

    done = workspace.apply("Set aim", edit)
    if done and aim and keyed:
        workspace.status_message.emit("The aim has taken the place of the rotation keys")
    return done
