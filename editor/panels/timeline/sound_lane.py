"""The timeline's row of the sound track."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ....model import edits
from ....render.theme import THEME
from ...widgets.mouse import Drag, Gesture, Pointer
from .key_drags import DRAG_HINT, time_text
from .lane import Lane


class SoundLane(Lane):
    """Shows the waveform, with a line for the loudest sample under each column of pixels."""

    title = "Sound"
    height = 30

    def is_shown(self) -> bool:
        """Whether the scene has a sound."""
        return self.workspace.scene.sound is not None

    def paint(self, painter: QPainter, box: QRectF) -> None:
        """Draw the waveform, or say that the file is missing."""
        sound, audio = self.workspace.scene.sound, self.workspace.sound_player.audio
        assert sound is not None
        if audio is None:
            painter.setPen(QColor(THEME.error))
            text = f"{Path(sound.path).name} cannot be read: right click to choose it again"
            painter.drawText(box.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
            return
        columns = np.arange(int(box.left()), int(box.right()) + 2)
        times = self.axis.time_at(0) + columns * self.axis.seconds_per_pixel
        edges, middle = sound.file_times(times), box.center().y()
        heights = audio.peaks(edges) * (box.height() / 2 - 2)
        inside = (edges[1:] > 0) & (edges[:-1] < audio.duration)
        places = zip(columns[:-1][inside].tolist(), heights[inside].tolist(), strict=True)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(THEME.muted))
        painter.drawLines([QLineF(x, middle - y, x, middle + y + 0.5) for x, y in places])

    def gesture(self, press: Pointer) -> Gesture | None:
        """Slide the sound with Shift. A plain drag scrubs, to find a moment by ear."""
        return Gesture(self._slide(press)) if press.shift else None

    def _slide(self, press: Pointer) -> Drag:
        workspace, sound = self.workspace, self.workspace.scene.sound
        assert sound is not None
        with workspace.editing("Move sound"):
            while pointer := (yield):
                start = sound.start + (pointer.x - press.x) * self.axis.seconds_per_pixel
                start = start if pointer.ctrl else self.axis.snapped_time(start)
                workspace.preview(partial(edits.move_sound, start=start))
                workspace.hint_changed.emit(f"{time_text(workspace, start)}  ·  {DRAG_HINT}")

    def menu(self, press: Pointer) -> str:
        """Go to the time under the pointer, where the sound can then be made to start."""
        super().menu(press)
        return "sound"

    def hint(self, pointer: Pointer) -> tuple[str, Qt.CursorShape] | None:
        """Name the file, and its speed if that is not its own."""
        sound = self.workspace.scene.sound
        assert sound is not None
        name = Path(sound.path).name + f" at {sound.speed:.0%} speed" * (sound.speed != 1)
        return f"{name}  ·  Drag scrubs  ·  Shift+drag slides it", Qt.CursorShape.ArrowCursor
