"""Asks what to export, in which format and how exactly."""

from itertools import permutations
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from ...model import Scene
from ...model.formats import NATIVE, Format, WriteOptions, all_formats
from ...model.formats.tables.poses import rate_of
from ...model.formats.tables.roles import USUAL_EULER_ORDER
from ...model.formats.tables.sampled_motion import recorded_times
from ...model.rotation.euler import ORDERS
from ..widgets.form import button
from ..widgets.form_dialog import FormDialog
from ..widgets.units import DEGREES
from .range_box import add_range_box
from .sensor_rows import SensorRows

_MILLIMETRES = 1000.0
_COLUMNS = {
    "frame": "Add frame numbers",
    "euler": "Add Euler angles",
    "scale": "Add the scale",
    "lens": "Add the field of view and focal length",
}


class ExportDialog(FormDialog):
    """Once it is accepted, `options` holds exactly what it showed."""

    def __init__(self, parent: QWidget, scene: Scene, active: str | None) -> None:
        super().__init__(parent, "Export", "Export…")
        self._scene, self._active, usual = scene, active, WriteOptions()
        self._formats = [each for each in all_formats() if each.writable and each is not NATIVE]
        titles = [each.title for each in self._formats]
        self._format = self.lasting_choice("Format", titles, "export format", "")
        self._objects = self.form.choice("Objects")
        self._keep_to_range = add_range_box(self.form, scene)
        self._derivatives = QCheckBox("Add velocities and accelerations")
        self._derivatives.setToolTip("In the world frame. IMU readings are in the object's own")
        self._fps = self.number("Frame rate", "fps", scene.fps, 0.1)
        self._typed_fps: float | None = None
        self._recorded_fps: float | None = None  # while a recording is to keep its own times
        self._own_times = self.form.add("", QCheckBox("Keep the recording's own times"))
        self._own_times.setChecked(True)
        self._sensor = SensorRows(self, self._show_rate)
        self._distance = self.number("Position within", "mm", usual.tolerance * _MILLIMETRES, 0.002)
        self._angle = self.number(
            "Rotation within", "°", usual.angle_tolerance * DEGREES.factor, 0.001
        )
        self.form.add("", self._derivatives)
        self._columns = {kind: self.form.add("", QCheckBox(x)) for kind, x in _COLUMNS.items()}
        self._order = self.form.choice("Euler order", ORDERS)
        self._order.setToolTip("zyx is Rz Ry Rx, the XYZ of Blender and Maya. Nuke's ZXY is yxz")
        self._columns["euler"].toggled.connect(self._show_order)
        self._names: list[str | None] = []  # for each row of the list of objects
        self._defaults: dict[str, Any] = {}  # those of the format that was chosen last
        self._for_blender = self.form.add("", QCheckBox("Keys for Blender"))
        self._dataparser: str | None = None
        tip = "The trained model's dataparser_transforms.json, if the scene has its input's cameras"
        self._parser_button = self.form.add("Dataparser", button("None…", tip, self._choose_parser))
        self._for_blender.setToolTip("Many linear keys, which are right between frames too")
        self._compact = self.form.add("", QCheckBox("Compact keys"))
        self._compact.setToolTip("A small file for three.js. Blender and Godot play it wrongly")
        for box, other in permutations((self._for_blender, self._compact)):
            box.toggled.connect(lambda on, other=other: on and other.setChecked(False))
        self._format.currentIndexChanged.connect(self._follow_format)
        self._objects.currentIndexChanged.connect(self._show_rate)
        self._own_times.toggled.connect(self._show_rate)
        self._fps.accepted.connect(self._take_rate)
        self._follow_format()

    @property
    def format(self) -> Format:
        """The format that is chosen."""
        return self._formats[self._format.currentIndex()]

    @property
    def _name(self) -> str | None:
        """The object that is chosen, or None for all objects or for the cuts."""
        index = self._objects.currentIndex()
        return self._names[index] if index >= 0 else None

    def accept(self) -> None:
        """Set `options` from the controls, and close."""
        name = self._name
        given: dict[str, Any] = {
            "fps": None if self._fps.value == self._recorded_fps else self._fps.value,
            "derivatives": self._derivatives.isChecked(),
            "tolerance": self._distance.value / _MILLIMETRES,
            "angle_tolerance": self._angle.value / DEGREES.factor,
            "for_blender": self._for_blender.isChecked(),
            "dataparser": self._dataparser,
            **self._sensor.given,
            "compact": self._compact.isChecked(),
            "extra_columns": tuple(kind for kind, box in self._columns.items() if box.isChecked()),
            "angle_order": self._order.currentText(),
        }
        wanted = {
            option: value for option, value in given.items() if option in self.format.write_options
        }
        cuts = self.format.one_object and name is None
        part = self._scene.play_span if self._keep_to_range.isChecked() else None
        self.options = WriteOptions(
            self.format.name, (name,) if name else None, range=part, cuts=cuts, **wanted
        )
        super().accept()

    def _follow_format(self) -> None:
        rows = {
            "fps": self._fps,
            "derivatives": self._derivatives,
            "tolerance": self._distance,
            "angle_tolerance": self._angle,
            "for_blender": self._for_blender,
            "dataparser": self._parser_button,
            "compact": self._compact,
        }
        for option, control in rows.items():
            self.form.show_row(control, option in self.format.write_options)
        for box in self._columns.values():
            self.form.show_row(box, "extra_columns" in self.format.write_options)
        self._show_defaults()
        self._show_order()
        self._sensor.show_for(self.format.write_options)
        whole = ["The camera cuts"][: len(self._scene.cuts)] if self.format.one_object else ["All"]
        self._names = [*[None] * len(whole), *self._scene.by_name]
        self._objects.offer([*whole, *self._scene.by_name])
        picks = self.format.one_object and not (self.format.one_camera and self._scene.cuts)
        usual = self._usual_object() if picks else None
        self._objects.setCurrentIndex(self._names.index(usual) if usual in self._names else 0)
        self._show_rate()

    def _show_defaults(self) -> None:
        """Show the format's own defaults, where they are not those of the format before it."""
        usual = {**vars(WriteOptions()), "angle_order": USUAL_EULER_ORDER, **self.format.defaults}
        if usual != self._defaults:
            self._distance.show_value(usual["tolerance"] * _MILLIMETRES)
            self._angle.show_value(usual["angle_tolerance"] * DEGREES.factor)
            self._order.setCurrentText(usual["angle_order"])
        self._defaults = usual

    def _show_order(self) -> None:
        options = self.format.write_options
        has_angles = "extra_columns" not in options or self._columns["euler"].isChecked()
        self.form.show_row(self._order, "angle_order" in options and has_angles)

    def _usual_object(self) -> str | None:
        """The active object, unless that is a scan or its references, which are never the shot."""
        scene, active = self._scene, self._scene.by_name.get(self._active or "")
        if active and (active.is_reference or (active.asset and not active.animated)):
            lead = scene.lead.name if scene.lead else None
            return (scene.camera_at(scene.start) if self.format.one_camera else None) or lead
        return self._active

    def _choose_parser(self) -> None:
        """Cancelling the choice goes back to having none."""
        name, _ = QFileDialog.getOpenFileName(self, "Dataparser", "", "Transforms (*.json)")
        self._dataparser = name or None
        self._parser_button.setText(f"{Path(name).name.replace('&', '&&') or 'None'}…")

    def _take_rate(self) -> None:
        if self._fps.value != self._recorded_fps:
            self._typed_fps = self._fps.value
            self._own_times.setChecked(False)

    def _show_rate(self) -> None:
        """The rate of a recording that keeps its times, else the typed one, else the usual one."""
        scene, name = self._scene, self._name
        obj = scene[name] if name else None if self.format.one_object else scene.lead
        stamps = recorded_times(scene, obj) if obj and self.format.keeps_rows else None
        by_rate = "fps" in self.format.write_options and not self._sensor.applies
        self.form.show_row(self._fps, by_rate)
        self.form.show_row(self._own_times, by_rate and stamps is not None)
        kept = self._own_times.isChecked()
        self._recorded_fps = rate_of(stamps) if kept and stamps is not None else None
        self._fps.show_value(
            self._recorded_fps or self._typed_fps or self.format.usual_fps or scene.fps
        )
