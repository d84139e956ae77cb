"""The timeline's row of markers, in which they are moved and named."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QLineEdit, QWidget

from ....model import Marker, edits
from ....model.scene.frames import snapped
from ....render.theme import THEME
from ...state.workspace import Workspace
from ...widgets.form_dialog import FormDialog
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from .key_drags import DRAG_HINT, time_text
from .lane import Lane

# In pixels: how near the pointer takes a marker, and the room that a name needs to be drawn.
_REACH, _NAME_INDENT, _LEAST_ROOM = 6.0, 8.0, 16.0
_PIN = [(-4, -5), (4, -5), (4, 1), (0, 6), (-4, 1)]
_ON_MARKER = "Drag moves it  ·  Click goes to it  ·  Double click names it"


def ask_for_name(parent: QWidget, workspace: Workspace, index: int) -> None:
    """Open a dialog that renames a marker."""
    dialog = FormDialog(parent, "Name the Marker", "Rename", 260)
    field = dialog.form.add("Name", QLineEdit(workspace.scene.markers[index].name))
    field.setAccessibleName("Marker name")

    def rename() -> None:
        edit = partial(edits.rename_marker, index=index, name=field.text().strip())
        workspace.apply("Rename marker", edit)

    dialog.accepted.connect(rename)
    dialog.open()
    field.selectAll()
    field.setFocus()


class MarkerLane(Lane):
    """Shows each marker as a pin, with as much of its name as fits before the next."""

    title = "Markers"

    def is_shown(self) -> bool:
        """Whether the scene has markers."""
        return bool(self.workspace.scene.markers)

    def paint(self, painter: QPainter, box: QRectF) -> None:
        """Draw the pins and their names."""
        scene, metrics = self.workspace.scene, painter.fontMetrics()
        shown = self.axis.distinct_in_sight(scene.marker_times)
        places = self.axis.x_at(scene.marker_times[shown])
        rooms = np.diff(places, append=box.right()) - _NAME_INDENT - _REACH
        pin = QPolygonF([QPointF(*corner) for corner in _PIN])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(THEME.camera))
        for index, x, room in zip(shown.tolist(), places.tolist(), rooms.tolist(), strict=True):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(pin.translated(x, box.center().y()))
            if room >= _LEAST_ROOM and (name := " ".join(scene.markers[index].name.split())):
                text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, int(room))
                painter.setPen(QColor(THEME.text))
                place = QRectF(x + _NAME_INDENT, box.top(), room + _REACH, box.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)

    def _under(self, pointer: Pointer) -> int | None:
        reach = _REACH * self.axis.seconds_per_pixel
        return self.workspace.scene.marker_near(self.axis.time_at(pointer.x), reach)

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag a marker, or go to it."""
        if (index := self._under(press)) is None:
            return None
        time = self.workspace.scene.markers[index].time
        return Gesture(self._move(press, index, time), partial(self.workspace.clock.go_to, time))

    def _move(self, press: Pointer, index: int, start: float) -> Drag:
        workspace = self.workspace
        with workspace.editing("Move marker"):
            while pointer := (yield):
                time = start + (pointer.x - press.x) * self.axis.seconds_per_pixel
                time = time if pointer.ctrl else snapped(time, workspace.scene.fps)
                time = max(time, workspace.evaluator.start)
                # It must not swallow another marker that it is dropped on.
                if workspace.document.scene.marker_near(time) in (None, index):
                    workspace.preview(partial(edits.move_marker, index=index, time=time))
                    workspace.hint_changed.emit(f"{time_text(workspace, time)}  ·  {DRAG_HINT}")

    def double_clicked(self, press: Pointer) -> bool:
        """Name the marker under the pointer, or add one there."""
        if press.button != Button.LeftButton:
            return False
        if (index := self._under(press)) is not None:
            ask_for_name(self.axis.widget, self.workspace, index)
        else:
            added = Marker(max(self.axis.resting_time(press.x), self.workspace.evaluator.start))
            self.workspace.apply("Add marker", lambda scene: edits.add_markers(scene, added))
        return True

    def menu(self, press: Pointer) -> str:
        """Go to the marker under the pointer, as the menu's commands work at the playhead."""
        super().menu(press)
        if (index := self._under(press)) is not None:
            self.workspace.clock.go_to(self.workspace.scene.markers[index].time)
        return "marker"

    def hint(self, pointer: Pointer) -> tuple[str, Qt.CursorShape]:
        """Name the marker under the pointer."""
        if (index := self._under(pointer)) is None:
            return "Double click adds a marker  ·  Drag scrubs", Qt.CursorShape.ArrowCursor
        where = time_text(self.workspace, self.workspace.scene.markers[index].time)
        return f"{where}  ·  {_ON_MARKER}", Qt.CursorShape.SizeHorCursor
