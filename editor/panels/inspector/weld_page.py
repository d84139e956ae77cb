"""The selected weld, as a position and a velocity or as handles."""

from functools import partial

import numpy as np

from ....model import Handle, Mode, Scene, SceneObject, Spline, edits
from ....model.arrays import Array, is_set
from ....model.curves.key_modes import rates_at
from ....model.curves.modes import ONE_VELOCITY, SMOOTHEST, WELD_MODES
from ....model.curves.track import IN, OUT
from ....model.edits.centres import weld_centre
from ...state.workspace import Workspace
from ...widgets.form import check_box, side_by_side
from ...widgets.text import label
from ...widgets.units import METRES, PLAIN, SECONDS, Unit, rate_of
from ...wording import counted
from .page import KeyPage

_DEGREE_NAMES = {1: "straight", 2: "quadratic", 3: "cubic", 4: "quartic", 5: "quintic"}
_ADVICE = (
    "Click a weld to edit it here.\n\n"
    "Ctrl+click on empty space adds one at the end, and a double click on the path inserts one."
)
_SIDES = {IN: "in", OUT: "out"}


class WeldPage(KeyPage):
    """Edits the selected welds: their time, mode, position, rates and the degree after them."""

    CHANNEL, UNIT = "position", METRES
    ADVICE = _ADVICE

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        add, velocity = self.form.add, rate_of(METRES, 1)
        self._time = self.add_numbers("Time", self._set_time, SECONDS, "")
        self.add_mode_row(WELD_MODES)
        self._position = self.add_numbers("Position", self._set_position, METRES)
        tcb = ("tension", "continuity", "bias")
        self._tcb = add("T, C, B", self.numbers("Shape", self._set_tcb, PLAIN, tcb))
        self._form = self.form.choice("Show as", ("Velocity", "Handles"))
        self._form.activated.connect(self.mark_stale)
        self._velocity = self.add_numbers("Velocity", partial(self._set_velocity, OUT), velocity)
        self._velocities, self._handles = {}, {}
        for side, word in _SIDES.items():
            set_velocity = partial(self._set_velocity, side)
            set_handle = partial(self._set_handle, side)
            self._velocities[side] = self.add_numbers(f"Velocity {word}", set_velocity, velocity)
            self._handles[side] = self.add_numbers(f"Handle {word}", set_handle, METRES)
        acceleration = rate_of(METRES, 2)
        self._acceleration = self.add_numbers("Acceleration", self._set_acceleration, acceleration)
        self._automatic = add("", check_box("Automatic acceleration", self._set_automatic))
        self._degree = self.numbers("Degree", self._set_degree, Unit("", 0.05, 0), "")
        self._degree_name = label(role="quiet")
        self._degree_name.setIndent(4)
        self._segment = add("Degree", side_by_side(self._degree, self._degree_name, stretched=()))
        self._degree.setFixedWidth(56)
        self.add_jump_rows()

    def applies_to(self, obj: SceneObject) -> bool:
        """It needs a selected weld."""
        return obj.position is not None and len(self.workspace.selection.keys_of("position")) > 0

    def show_object(self, obj: SceneObject) -> None:
        """Show the rows that suit the selected welds and their mode."""
        path, welds = obj.position, self.workspace.selection.keys_of("position")
        assert path is not None
        self.show_keys(path, welds)
        one, weld, show_row = len(welds) == 1, self.key, self.form.show_row
        self.heading.setText(
            f"Weld {weld + 1:,} of {len(path):,}" if one else counted(len(welds), "weld")
        )
        if show_row(self._time, one):
            self._time.show_values(path.times[weld])
            timed = self.workspace.evaluator[self.name].warp is not None
            self.form.caption(self._time).setText("Keyed time" if timed else "Time")
        self._position.show_values(weld_centre(path.values, welds, self.workspace.scene.up_vector))
        if show_row(self._tcb, (path.modes[welds] == Mode.CATMULL_ROM).all()):
            self._tcb.show_values(path.tcb[weld])
        self._show_derivatives(path, show_row(self._form, one and len(path) > 1))
        if show_row(self._segment, one and weld < len(path) - 1 and not path.holds[weld]):
            degree = path.shapes(weld).degrees[0]
            self._degree.show_values(degree)
            self._degree_name.setText(f"{_DEGREE_NAMES.get(degree, 'curve')} to weld {weld + 2}")

    def _show_derivatives(self, path: Spline, wanted: bool) -> None:
        weld, show_row = self.key, self.form.show_row
        as_handles = wanted and self._form.currentText() == "Handles"
        as_rates, mode = wanted and not as_handles, path.mode(weld)
        shared, velocities = mode in (*ONE_VELOCITY, *SMOOTHEST), rates_at(path, [weld])[0]
        if show_row(self._velocity, as_rates and shared):
            self._velocity.show_values(velocities[IN if mode == Mode.STEP else OUT])
        for side in _SIDES:
            handle = _handle_beside(path, weld, side)
            if show_row(self._handles[side], as_handles and handle) and handle:
                self._handles[side].show_values(path.control_points(handle.segment)[handle.place])
            if show_row(self._velocities[side], as_rates and not shared):
                self._velocities[side].show_values(velocities[side])
        if show_row(self._acceleration, as_rates and mode in SMOOTHEST):
            self._acceleration.show_values(path(path.times[weld], 2))
        if show_row(self._automatic, as_rates and mode == Mode.C2):
            self._automatic.setChecked(not is_set(path.accelerations[weld]))

    def _set_time(self, scene: Scene, values: Array) -> Scene:
        return edits.set_times(scene, self.which, self.keys, values)

    def _set_position(self, scene: Scene, values: Array) -> Scene:
        if len(self.keys) == 1:
            return edits.set_value(scene, self.which, self.key, values)
        centre = weld_centre(scene.track(self.which).values, self.keys, scene.up_vector)
        return edits.move_welds(scene, self.name, self.keys, values - centre)

    def _set_tcb(self, scene: Scene, values: Array) -> Scene:
        return edits.set_tcb(scene, self.which, self.keys, values)

    def _set_velocity(self, side: int, scene: Scene, values: Array) -> Scene:
        return edits.set_velocity(scene, self.which, self.key, side, values)

    def _set_handle(self, side: int, scene: Scene, values: Array) -> Scene:
        handle = _handle_beside(edits.path_of(scene, self.name), self.key, side)
        return edits.move_handle(scene, self.name, handle, values) if handle else scene

    def _set_acceleration(self, scene: Scene, values: Array | None) -> Scene:
        return edits.set_acceleration(scene, self.which, self.key, values)

    def _set_automatic(self, automatic: bool) -> None:
        path = self.workspace.scene.track(self.which)
        values = None if automatic else path(path.times[self.key], 2)
        self.apply("Set acceleration", self._set_acceleration, values=values)

    def _set_degree(self, scene: Scene, values: Array) -> Scene:
        return edits.set_degree(scene, self.name, self.key, int(np.round(values[0])))


def _handle_beside(path: Spline, weld: int, side: int) -> Handle | None:
    segment = weld - (side == IN)
    segment = segment % (len(path) - 1) if path.loop else segment
    if not 0 <= segment < len(path) - 1:
        return None
    shape = path.shapes(segment)
    place = int(shape.degrees[0]) - 1 if side == IN else 1
    return Handle(segment, place) if shape.counts[0, int(side == IN)] else None
