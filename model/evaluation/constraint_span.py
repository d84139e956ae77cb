"""When a constraint is at work: for as long as anything that it depends on moves."""

from collections.abc import Callable

import numpy as np

from ..curves.sampling_grids import Timeline
from ..timing.track_clock import fits
from .sampling import EvaluatedObject
from .timed_object import Span, TimedObject

# So many constraints in a chain are planned from the exact motion of all before them. Later ones
# take short cuts, so that a chain costs in proportion to its length.
PLANNED_EXACTLY = 4


def aim_span(
    subject: EvaluatedObject, target: EvaluatedObject | None, scene_span: Callable[[], Span]
) -> tuple[Span, bool]:
    """When an aim is at work, and whether that stretch of the scene repeats."""
    others = subject.parent.world_timelines if subject.parent else []
    others += target_timelines(subject, target)
    aim = subject.authored.aim
    zooms = aim is not None and any(aim.place) and subject.authored.animates("field_of_view")
    if not (others or subject.constraints or zooms) and (lap := shared_lap(subject)):
        return lap, True
    # A level aim keeps nothing of its past, so it repeats when all that it depends on does.
    forgets = aim is not None and aim.twist == "level" and not aim.banking
    if forgets and (lap := common_lap(subject.lineage + (target.lineage if target else []))):
        return lap, True
    if subject.constraints and not target and (lap := common_lap(subject.lineage)):
        return lap, True  # A follower looks along its leader's loop as the leader itself would.
    lines = subject.timelines + others
    ends = [float(times[end]) for times, _ in lines for end in (0, -1)] or [0.0, 1.0]
    if any(loop for _, loop in lines):
        ends += scene_span()
    return (min(ends), max(ends)), False


def shared_lap(obj: TimedObject) -> Span | None:
    """The lap of a looping path, if the object's other loops are as long."""
    tracks = obj.authored.tracks.values()
    periods = {(each.times[0], each.times[-1]) for each in tracks if each.loop}
    return obj.lap("position") if len(periods) == 1 else None


def common_lap(objects: list[EvaluatedObject]) -> Span | None:
    """The longest lap among some objects, if all their motion repeats with it."""
    laps = []
    for obj in objects:
        laps += [obj.lap(name) for name, track in obj.authored.tracks.items() if len(track) > 1]
        laps += [each.span if each.loop else None for each in obj.constraints]
    longest = max(filter(None, laps), key=np.ptp, default=None)
    return longest if longest and all(lap and fits(lap, longest) for lap in laps) else None


def target_timelines(subject: EvaluatedObject, target: EvaluatedObject | None) -> list[Timeline]:
    """The times at which a target may make an aim jolt."""
    if target is None:
        return []
    if any(target.authored.pivot) or place_in_chain(subject, target) <= PLANNED_EXACTLY:
        return target.world_timelines
    # Its own aim does not move it, and would bring in the keys of the whole chain.
    moving = [
        x for step in target.constraints if step.channel == "position" for x in step.timelines
    ]
    return (
        target.keyed_timelines + moving + (target.parent.world_timelines if target.parent else [])
    )


def place_in_chain(subject: EvaluatedObject, target: EvaluatedObject | None) -> int:
    """1 for a constraint that depends on no other, 2 for one that depends on that, and so on."""
    objects = subject.lineage + (target.lineage if target else [])
    return 1 + max((each.place_in_chain for obj in objects for each in obj.constraints), default=0)
