"""Which scenes are too much work for the window's thread, and that work, to do on another."""

from collections.abc import Callable, Sized
from operator import attrgetter
from time import sleep

from ...model import Scene, SceneObject, Smoothness, Spline, TrackId, edits
from ...model.analysis.channel_motion import POSE_CHANNELS
from ...model.analysis.decimation import peak_times
from ...model.analysis.joints import joints_of
from ...model.curves.arc_length import total_length
from ...model.curves.handles import handle_counts
from ...model.denoising.recordings import estimated
from ...model.edits.objects import check_locks
from ...model.edits.rotation_angles import usual_order
from ...model.evaluation.evaluator import Evaluator, evaluate
from ...model.evaluation.sampling import Snapshot
from ...model.runtime.jobs import stop_if_cancelled
from ...model.scene.channels import Channel
from ...model.scene.models import parts_of_models
from ...model.scene.scans import main_scan
from ...render.framing import MOST_FRAMED_EXACTLY, framed
from ...render.instances import instance_table, opening_snapshot, visible_objects
from ...render.motion_path import MotionPath
from ...render.path_overview import from_afar
from .budget import DragBudget
from .scene_keys import selected_times_under, times_under, tracks_under
from .scene_problems import problems_in, sorted_problems
from .selection import Selection

Verdicts = list[tuple[Channel, Smoothness]]
# The viewport, and on the next beat the panels, show a crowd within this time. Threads share one
# interpreter, so a job that ran meanwhile would make both twice as slow.
_PAINTING_SECONDS = 0.25
# Beyond these sizes, an edit was measured to hold the window for more than a few frames.
_MANY_KEYS, _MANY_LAYERED_KEYS, _MANY_OBJECTS = 10_000, 100, 100


def is_slow_to_plan(obj: SceneObject) -> bool:
    """Whether timing an object, aiming it or checking its limits takes too long for a drag."""
    layered = obj.active_timing or obj.constraints or obj.limits.given
    return obj.pace == "limits" or (bool(layered) and obj.key_count > _MANY_LAYERED_KEYS)


def slow_to_plan(scene: Scene) -> list[str]:
    """The names of the objects for which `is_slow_to_plan`."""
    return [name for name in scene.outline.having("layered") if is_slow_to_plan(scene[name])]


def are_many(objects: Sized | int) -> bool:
    """Whether these are too many objects to edit, or to check, between two frames."""
    return (objects if isinstance(objects, int) else len(objects)) > _MANY_OBJECTS


def is_crowded(scene: Scene) -> bool:
    """Whether there are too many objects or keys to list their problems at each step of a drag."""
    return are_many(scene.objects) or sum(x.key_count for x in scene) > _MANY_KEYS


def recompiles(before: Scene, after: Scene) -> bool:
    """Whether a long track has changed in more than a few places."""
    return max(map(attrgetter("key_count"), after.objects), default=0) > _MANY_KEYS and any(
        len(track) > _MANY_KEYS
        and not (each.name in before and before[each.name].track(channel) is track)
        and track.patch is None
        for each in after.objects
        if each.key_count > _MANY_KEYS
        for channel, track in each.tracks.items()
    )


def verdicts_on(scene: Scene, name: str | None) -> Verdicts:
    """The worst class of each channel that moves, as it plays."""

    def judge(obj: SceneObject) -> Verdicts:
        return [
            (channel, joints.worst)
            for channel in POSE_CHANNELS
            if obj.animates(channel) or channel in obj.constrained_channels
            if (joints := joints_of(scene, TrackId(obj.name, channel)))
        ]

    return evaluate(scene).cached(("verdicts", name), lambda: judge(scene[name])) if name else []


def precompute(scene: Scene, problems: bool = True) -> Scene:
    """Work out all that the panels will ask of a scene, so that they find it cached.

    Without `problems`, it is only what they need to draw it.
    """
    if problems:
        problems_in(scene)
    visible_objects(scene, evaluate(scene)).placements(opening_snapshot(evaluate(scene)))
    if are_many(scene.objects):
        _sum_up(scene, problems)
    lead = scene.lead
    fewest = _MANY_LAYERED_KEYS if problems else _MANY_KEYS
    for name in (each.name for each in scene if each.key_count > fewest):
        stop_if_cancelled()
        # The plots show the lead's estimate at once. Another's is made when it is selected.
        obj = (estimated(scene, name) if scene[name] is lead else scene).played(name)
        verdicts_on(scene, name)
        for channel, track in obj.authored.tracks.items():
            if channel in POSE_CHANNELS:
                for order in (1, 2):
                    peak_times(obj, channel, obj.span, order)
            if channel == "position" and isinstance(track, Spline) and len(track) > 1:
                total_length(track), handle_counts(track)
        edits.euler_angles(scene, name, scene.start, usual_order(scene))
    _sample_paths(scene, lead)
    return scene


def _sum_up(scene: Scene, problems: bool) -> None:
    """Do for each of many objects what a few leave to the window's thread."""
    evaluator = evaluate(scene)
    visible_objects(scene, evaluator).local(opening_snapshot(evaluator), "colour")
    framed(scene, evaluator, scene.outline.visible)
    instance_table(scene, evaluator), parts_of_models(scene), scene.outline.visible_with_paths
    tracks_under(scene, None), times_under(scene, evaluator, None), main_scan(scene), scene.stop
    if problems:
        sorted_problems(scene)


def summed_up(scene: Scene, selection: Selection) -> Selection:
    """Work out what the timeline and the commands will ask of a selection, and return it."""
    selected_times_under(scene, evaluate(scene), selection, None)
    return selection


def _sample_paths(scene: Scene, lead: SceneObject | None) -> None:
    """Sample what the viewport frames and draws. Paths that have not changed are known already."""
    for obj in scene.shown[:MOST_FRAMED_EXACTLY]:
        path = MotionPath.of(evaluate(scene), obj.name)
        if path.moves:
            len(path.coarse_points)
        if path.long and (obj is lead or obj.key_count > _MANY_KEYS):
            len(path.welds), path.trace.linear(2), from_afar(path)


def drag_step(edit: Callable[[Scene], Scene], before: Scene) -> Scene:
    """Apply one step of a drag. In a slow scene, a set duration grows only at the release."""
    if _grows_at_release(before):
        edited = edit(endless := before.changed(end=None))
        edited = before if edited is endless else edited.changed(end=edited.end or before.end)
    else:
        edited = edit(before)
    check_locks(before, edited)
    return edited


def drag_release(last_step: Scene, before: Scene) -> Scene:
    """The scene that a drag leaves."""
    return last_step.grown_from(before) if _grows_at_release(before) else last_step


def _grows_at_release(scene: Scene) -> bool:
    # How far the laps of a loop are turned into keys depends on the duration.
    loops = (track.loop for obj in scene for track in obj.tracks.values())
    return scene.end is not None and bool(slow_to_plan(scene)) and not any(loops)


def after_painting(work: Callable[[], Scene]) -> Scene:
    """Do some work on another thread, once the window has had time to show the last result."""
    sleep(_PAINTING_SECONDS)
    stop_if_cancelled()
    return work()


def late_drag_step(edit: Callable[[Scene], Scene], before: Scene, selection: Selection) -> Scene:
    """A step of a drag of many objects, ready to be drawn. It is for another thread."""
    scene = after_painting(lambda: precompute(drag_step(edit, before), problems=False))
    summed_up(scene, selection.carried(before, scene))
    return scene


def _layers(obj: SceneObject) -> object:
    return obj.timing, obj.limits, obj.constraints, obj.forward, obj.top


def quick_evaluator(before: Scene, edited: Scene, budget: DragBudget) -> Evaluator | None:
    """How a step of a drag plays, or None if that cannot be known at once.

    A slow timing or constraint stays as it was until the release, unless it is being edited.
    An aim can be slow with few keys too, as in a long film, which only trying shows.
    """
    if edited is before:
        return evaluate(before)
    slow = slow_to_plan(edited)
    evaluator = _drafted(before, edited, slow)
    aimed = [x for x in edited.outline.having("layered") if edited[x].aim and x not in slow]
    if evaluator is None or not aimed:
        return evaluator

    def compile_aims() -> bool:
        now, previous = Snapshot(evaluator.start), evaluate(before)
        for name in aimed:
            if name not in before or evaluator[name] is not previous[name]:
                now.space(evaluator[name])
        return True

    is_quick = budget.attempt("aims", compile_aims)
    return evaluator if is_quick else _drafted(before, edited, slow + aimed)


def _drafted(before: Scene, edited: Scene, slow: list[str]) -> Evaluator | None:
    for name in slow:
        old, new = before.by_name.get(name), edited[name]
        if not old or _layers(old) != _layers(new):
            return None
    if recompiles(before, edited):
        return None
    previous = evaluate(before)
    return Evaluator(edited, previous, draft=slow) if slow else evaluate(edited, previous)
