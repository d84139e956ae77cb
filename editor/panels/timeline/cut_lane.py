"""The timeline's row of camera cuts."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ....model import Cut, edits
from ....model.arrays import nearest_within
from ....model.edits.cuts import next_camera
from ....model.scene.cuts import ON_CUT
from ....render.shot import cameras
from ....render.theme import THEME
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from .key_drags import DRAG_HINT, time_text
from .lane import Lane

_REACH, _INDENT = 5.0, 5.0  # pixels: how near the pointer takes a cut, and before a name
_HUE_STEP = 0.382  # of a turn: the golden angle, which keeps any few cameras' colours apart
_ELSEWHERE = "Double click cuts to the next camera  ·  Right click chooses one"


def _colour(place: int, opacity: float) -> QColor:
    """The colour of the scene's first camera, its second, and so on."""
    first = QColor(THEME.camera)
    hue = (first.hsvHueF() + place * _HUE_STEP) % 1
    return QColor.fromHsvF(hue, first.hsvSaturationF(), first.valueF(), opacity)


class CutLane(Lane):
    """Shows each shot as a bar in its camera's colour, with that camera's name."""

    title = "Cuts"

    def is_shown(self) -> bool:
        """Whether there are cuts, or cameras to cut between."""
        scene = self.workspace.scene
        return bool(scene.cuts) or len(cameras(scene)) > 1

    def paint(self, painter: QPainter, box: QRectF) -> None:
        """Draw the shots that are in sight."""
        scene, evaluator = self.workspace.scene, self.workspace.evaluator
        places = {name: place for place, name in enumerate(cameras(scene))}
        start = max(self.axis.time_at(box.left()), evaluator.start)
        stop = self.axis.time_at(box.right())
        drawn = -np.inf
        for first, last, camera in scene.shots(start, stop):
            left, right = self.axis.x_at(np.array([first, last])).tolist()
            if right < drawn + 1:
                continue
            drawn, bar = right, QRectF(left, box.top() + 2, right - left, box.height() - 4)
            painter.fillRect(bar, _colour(places[camera], 0.3))
            if first > start:
                edge = QRectF(left - 1, box.top() + 1, 2, box.height() - 2)
                painter.fillRect(edge, _colour(places[camera], 1.0))
            room = bar.adjusted(_INDENT, 0, -2, 0)
            name = " ".join(camera.split())
            text = painter.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideRight, int(room.width())
            )
            painter.setPen(QColor(THEME.text))
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)

    def _under(self, pointer: Pointer) -> Cut | None:
        cuts = self.workspace.scene.cuts
        places = self.axis.x_at(np.array([each.time for each in cuts]))
        index = nearest_within(np.abs(places - pointer.x), _REACH)
        return None if index is None else cuts[index]

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag a cut, or go to it."""
        if (cut := self._under(press)) is None:
            return None
        return Gesture(self._move(press, cut), partial(self.workspace.clock.go_to, cut.time))

    def _move(self, press: Pointer, cut: Cut) -> Drag:
        workspace = self.workspace
        others = [each.time for each in workspace.scene.cuts if each is not cut]
        with workspace.editing("Move cut"):
            while pointer := (yield):
                time = cut.time + (pointer.x - press.x) * self.axis.seconds_per_pixel
                time = time if pointer.ctrl else self.axis.snapped_time(time)
                time = max(time, workspace.evaluator.start)
                # It must not swallow another cut that it is dropped on.
                if all(abs(time - other) > ON_CUT for other in others):
                    workspace.preview(partial(edits.move_cut, time=cut.time, new_time=time))
                    workspace.hint_changed.emit(f"{time_text(workspace, time)}  ·  {DRAG_HINT}")

    def double_clicked(self, press: Pointer) -> bool:
        """Cut to the next camera, on the marker or the frame under the pointer."""
        if press.button != Button.LeftButton:
            return False
        time, scene = self._time_under(press), self.workspace.scene
        camera = next_camera(scene, time)
        self.workspace.apply("Cut", partial(edits.add_cut, time=time, camera=camera))
        return True

    def _time_under(self, pointer: Pointer) -> float:
        cut, time = self._under(pointer), self.axis.snapped_time(self.axis.time_at(pointer.x))
        return cut.time if cut else max(time, self.workspace.evaluator.start)

    def menu(self, press: Pointer) -> str:
        """Go to the time under the pointer, as the menu's commands work at the playhead."""
        self.workspace.clock.go_to(self._time_under(press))
        return "cuts"

    def hint(self, pointer: Pointer) -> tuple[str, Qt.CursorShape]:
        """Name the cut under the pointer."""
        if (cut := self._under(pointer)) is None:
            return _ELSEWHERE, Qt.CursorShape.ArrowCursor
        where = f"Cut to {cut.camera} at {time_text(self.workspace, cut.time)}"
        return f"{where}  ·  Drag moves it", Qt.CursorShape.SizeHorCursor
