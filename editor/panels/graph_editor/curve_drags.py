"""The edits that the mouse makes in the graph editor."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....model import Scene, edits
from ....model.curves.key_table import WEIGHT_RANGE
from ....model.edits.loop_unrolling import new_key_time, ready_to_key
from ...state.keying import select_at
from ...state.selection import key_noun
from ...state.workspace import Edit, Workspace
from ...widgets.mouse import Drag, Pointer
from ...wording import rough_number
from ..timeline.key_drags import DRAG_HINT, TimeDrag, select_for_drag, time_text
from .graph_layout import REACH, GraphLayout, GraphPoint

# The axes to which a drag can be locked.
_TIME, _VALUE = 0, 1
_MOVING = f"X, Y or Shift keeps to time or value  ·  Type an amount  ·  {DRAG_HINT}"


def move_keys(workspace: Workspace, graph: GraphLayout, press: Pointer, point: GraphPoint) -> Drag:
    """Drag the selected keys in time, and in value along the curve that is held."""
    select_for_drag(workspace, graph.channel, point.key, press.shift)
    which, keys, scale = graph.which, graph.selected, graph.value_per_pixel
    drag = TimeDrag(
        workspace, graph.axis, press, float(workspace.times_of(which.channel)[point.key])
    )
    start = float(graph.key_values[graph.keys.searchsorted(point.key), point.component])

    def moved(shift: Edit, amount: float, scene: Scene) -> Scene:
        forms, amount = workspace.rotations, amount / graph.unit.factor
        shifted = forms.shifted(scene, which, keys, point.component, amount)
        return forms.carried(shifted, shift(shifted), which.name)

    with workspace.editing(f"Move {key_noun(which.channel)}{'s' if len(keys) > 1 else ''}"):
        while pointer := (yield):
            offset, lock = pointer.pixel - press.pixel, pointer.lock
            if lock is None and (pointer.shift or pointer.typed):
                lock = _VALUE if pointer.typed else int(np.abs(offset).argmax())
            amount = -offset[1] * scale if pointer.value is None else pointer.value
            amount = 0.0 if lock == _TIME else float(amount)
            shift = drag.shift(replace(press, ctrl=False) if lock == _VALUE else pointer)
            if workspace.preview(partial(moved, shift, amount)):
                graph.update()
                shown = graph.key_values[graph.keys == point.key, point.component]
                value = graph.text(point.component, shown[0] if len(shown) else start + amount)
                time = time_text(workspace, workspace.times_of(which.channel)[point.key])
                workspace.hint_changed.emit(f"{value} at {time}  ·  {_MOVING}")


def tilt_handle(
    workspace: Workspace, graph: GraphLayout, press: Pointer, point: GraphPoint
) -> Drag:
    """Bring a handle to the pointer. Its direction sets the slope, and its reach the weight."""
    row, component, sides = point.handle, point.component, graph.sides
    assert row is not None
    root, tip = (each[row, component] for each in graph.arms())
    before, forwards = graph.slopes[row, component], np.sign(sides.reaches[row])
    scale = -graph.value_per_pixel / graph.axis.seconds_per_pixel
    side, weighed = int(sides.sides[row]), float(graph.weights()[row])
    usual = graph.usual_reaches()[row] / graph.axis.seconds_per_pixel

    # From a slope as it is shown to one of the track, in its own units and time.
    factor = graph.signs(sides.keys[[row]])[0, component] / graph.unit.factor / sides.paces[row]
    handle, order = (graph.which, point.key, side), workspace.rotations.order

    def tilted(slope: float, weight: float, scene: Scene) -> Scene:
        scene = edits.tilt_component(scene, *handle, component, (slope - before) * factor, order)
        return edits.set_weight(scene, *handle, weight)

    with workspace.editing("Move handle"):
        while pointer := (yield):
            across, down = tip + pointer.pixel - press.pixel - root
            slope = 0.0 if pointer.ctrl else scale * down / (forwards * max(across * forwards, 1))
            slope = slope if pointer.value is None else pointer.value
            gained = 0.0 if pointer.shift or pointer.typed else (pointer.x - press.x) / usual
            weight = float(np.clip(weighed + gained, *WEIGHT_RANGE))
            if workspace.preview(partial(tilted, slope, weight)):
                workspace.hint_changed.emit(
                    f"{graph.names[component]} slope {rough_number(slope)} {graph.unit.symbol}/s"
                    f", weight {weight:.2f}  ·  Ctrl flattens it  ·  Shift keeps the weight"
                    "  ·  Type a slope  ·  Esc cancels"
                )


def add_key(workspace: Workspace, graph: GraphLayout, press: Pointer) -> None:
    """Add a key at the pointer's time. If that is off the curves, the nearest comes to it."""
    if workspace.played is None or not graph.shown:
        return
    time = max(graph.axis.resting_time(press.x), workspace.evaluator.start)
    which, own = graph.which, new_key_time(workspace.played, time, graph.channel)
    gaps = graph.value_at(press.pixel[1]) - graph.values_at(time)
    component = min(graph.shown, key=lambda each: abs(gaps[each]))
    gap = gaps[component] if abs(gaps[component]) > REACH * graph.value_per_pixel else 0.0

    def edit(scene: Scene) -> Scene:
        scene, _ = ready_to_key(scene, which.name, time, which.channel)
        track = scene[which.name].track(which.channel)
        if track is None or track.key_at(own) is None:
            # Keeping the old shape would pin the neighbours' handles for nothing.
            scene = (edits.set_key if gap else edits.add_key)(scene, which, own)
        key = scene.track(which).key_at(own)
        assert key is not None
        return workspace.rotations.shifted(
            scene, which, np.array([key]), component, gap / graph.unit.factor
        )

    if workspace.apply(f"Add {key_noun(which.channel)}", edit):
        select_at(workspace, which.channel, own)
