"""The row with which an export or a render keeps to the play range."""

from PySide6.QtWidgets import QCheckBox

from ...model import Scene
from ..widgets.form import Form


def add_range_box(form: Form, scene: Scene) -> QCheckBox:
    """Add the choice of keeping to the play range, which is on and shown if the scene has one."""
    start, stop = scene.play_span
    box = form.add("", QCheckBox(f"Only the play range, {start:.2f} s to {stop:.2f} s"))
    box.setChecked((start, stop) != (scene.start, scene.stop))
    form.show_row(box, box.isChecked())
    return box
