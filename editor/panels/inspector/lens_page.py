"""The active camera's focal length, sensor and picture."""

from math import isclose

from ....model import Scene, SceneObject, edits
from ....model.arrays import Array
from ...state.workspace import Workspace
from ...widgets.form import Choice, side_by_side
from ...widgets.text import label
from ...widgets.units import Unit
from .channel_row import KEY_BUTTON_ROOM, UNKEYED, ChannelRow
from .page import Page

# Widths in millimetres.
SENSORS = {
    "Full frame": 36.0,
    "Super 35": 24.89,
    "APS-C": 23.6,
    "Four Thirds": 17.3,
    "Super 16": 12.52,
    "65 mm": 52.48,
}
# Each with its usual picture in pixels.
ASPECTS = {
    "16:9 HD": (1920, 1080),
    "1.85:1 Flat": (1998, 1080),
    "2.39:1 Scope": (2048, 858),
    "3:2 Photo": (1620, 1080),
    "4:3": (1440, 1080),
    "1:1 Square": (1080, 1080),
    "4:5 Portrait": (1080, 1350),
    "9:16 Vertical": (1080, 1920),
}
_MILLIMETRES = Unit("mm", 0.2, 1)


class LensPage(Page):
    """Sets a camera's lens by its focal length or its angle, and its sensor and aspect."""

    ADVICE = "Select a camera to set its lens. K makes one from the view."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        add = self.form.add
        self._focal = self.add_numbers("Focal length", self._set_focal_length, _MILLIMETRES, "")
        self._angle = add("Field of view", ChannelRow(workspace, "field_of_view"))
        self._angle.numbers.fields[0].setToolTip("From the top of the picture to its bottom")
        self._sensor, self._aspect = (
            Choice("Sensor", list(SENSORS)),
            Choice("Aspect", list(ASPECTS)),
        )
        self._sensor.textActivated.connect(self._choose_sensor)
        self._aspect.textActivated.connect(self._choose_aspect)
        self._width = self.numbers("Sensor width", self._set_sensor, Unit("mm", 0.1, 2), "")
        self._sensor_row = add("Sensor", side_by_side(self._sensor, self._width, stretched=(0, 1)))
        add("Aspect", self._aspect)
        self._picture = self.add_numbers(
            "Picture", self._set_picture, Unit(step=2, decimals=3), ("width", "height")
        )
        for field in self._picture.fields:
            field.trims_zeros = True
        for choice in (self._sensor, self._aspect):
            choice.setPlaceholderText("Custom")
        self._focal.setContentsMargins(0, 0, KEY_BUTTON_ROOM, 0)
        add("", label(UNKEYED, "quiet", wrap=True))

    def applies_to(self, obj: SceneObject) -> bool:
        """Only a camera has a lens."""
        return obj.traits.has_lens

    def show_object(self, obj: SceneObject) -> None:
        """Show the lens at the playhead. Only a perspective one has a focal length."""
        lens, show_row = obj.lens, self.form.show_row
        self.heading.setText(f"Lens of {obj.name}")
        if show_row(self._angle, obj.has_channel("field_of_view")):
            self._angle.refresh()
        for row in (self._focal, self._sensor_row):
            show_row(row, lens.projection == "perspective")
        angle = self.workspace.evaluator[obj.name].keyed_value("field_of_view", self.time)
        self._focal.show_values(lens.focal_length(obj.clamped("field_of_view", angle)))
        self._width.show_values(lens.sensor_width)
        self._picture.show_values((lens.width, lens.height))
        _show_match(self._sensor, list(SENSORS.values()), lens.sensor_width)
        _show_match(self._aspect, [x / y for x, y in ASPECTS.values()], lens.aspect)

    def _set_focal_length(self, scene: Scene, values: Array) -> Scene:
        return edits.set_focal_length(scene, self.name, values[0], self.time)

    def _set_sensor(self, scene: Scene, values: Array) -> Scene:
        return edits.set_film_back(scene, self.name, sensor_width=values[0])

    def _set_picture(self, scene: Scene, values: Array) -> Scene:
        return edits.set_film_back(scene, self.name, width=values[0], height=values[1])

    def _choose_sensor(self, title: str) -> None:
        self.apply("Set sensor", edits.set_film_back, name=self.name, sensor_width=SENSORS[title])

    def _choose_aspect(self, title: str) -> None:
        width, height = ASPECTS[title]
        lens = self.workspace.scene[self.name].lens
        # An orthographic camera's picture is in metres, and keeps its width.
        unit = lens.width / width if lens.projection == "orthographic" else 1
        size = {"width": width * unit, "height": height * unit}
        self.apply("Set aspect", edits.set_film_back, name=self.name, **size)


def _show_match(choice: Choice, options: list[float], value: float) -> None:
    matches = (row for row, each in enumerate(options) if isclose(each, value, rel_tol=1e-3))
    choice.setCurrentIndex(next(matches, -1))
