"""Making the active object follow another, or shake, as the inspector and the menus both do."""

from functools import partial

from ...model import Follow, edits
from .workspace import Workspace

USUAL_DELAY = 0.5  # seconds; with none, a new follower would vanish inside its leader


def follow_leader(workspace: Workspace, leader: str | None) -> None:
    """Give the active object a leader, keeping any delay and offset, or take its leader away."""
    name = workspace.active_name
    before = workspace.scene[name]
    if leader is None:
        stop = partial(edits.stop_following, name=name, time=workspace.clock.time)
        workspace.apply("Stop following", stop)
        return
    old = before.follow or Follow(leader, USUAL_DELAY)
    done = workspace.apply(
        "Follow", lambda scene: edits.follow(scene, name, leader, old.delay, old.offset, old.turns)
    )
    if done and workspace.scene[name].key_count < before.key_count:
        workspace.status_message.emit(f"Following {leader} has taken the place of its own keys")


def set_shaking(workspace: Workspace, shakes: bool) -> None:
    """Give the active object a handheld shake of its own, or take it away."""
    name = workspace.active_name
    if shakes:
        seed = 1 + max((each.shake.seed for each in workspace.scene if each.shake), default=0)
        workspace.apply("Add shake", partial(edits.set_shake, name=name, seed=seed))
    else:
        workspace.apply("Remove shake", partial(edits.clear_shake, name=name))
