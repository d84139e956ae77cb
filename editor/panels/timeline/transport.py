"""The bar above the timeline: playback buttons, the time, the duration and the frame rate."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QToolBar, QWidget

from ....model import Scene, edits
from ....model.arrays import Array
from ....model.scene.frames import frame_at
from ...state.beat import FOLLOWING_MS
from ...state.workspace import Workspace
from ...widgets.number_field import NumberField
from ...widgets.text import label
from ...widgets.units import SECONDS, Unit
from ..number_row import NumberRow
from ..panel import Panel

# Widths in pixels. The narrowest leaves room for the inspector on a screen 960 wide.
NARROWEST, _ROOM_FOR_FRAME, _ROOM_FOR_EXTRAS, _ROOM_FOR_CAPTIONS = 530, 600, 730, 890


def _set_duration(scene: Scene, values: Array) -> Scene:
    return edits.set_duration(scene, float(values[0]))


def _set_frame_rate(scene: Scene, values: Array) -> Scene:
    return edits.set_frame_rate(scene, float(values[0]))


class Transport(Panel):
    """The bar of playback controls, which drops the least needed as it narrows."""

    busy_interval_ms = FOLLOWING_MS

    def __init__(
        self, workspace: Workspace, playback: QToolBar, keying: QToolBar, manner: QToolBar
    ) -> None:
        clock = workspace.clock
        super().__init__(workspace, clock.moved, clock.state_changed)
        self.time, self.frame = NumberField("Time", "s"), NumberField("Frame", "", 0.25, 0)
        self.time.proposed.connect(clock.go_to)
        self.frame.proposed.connect(lambda frame: clock.go_to(round(frame) / workspace.scene.fps))
        for field in (self.time, self.frame):
            field.accepted.connect(clock.keep_in_sight)
        self.speed = NumberField("Playback speed", "×", 0.01, 2)
        self.speed.trims_zeros = True
        self.speed.setToolTip("Playback speed: click to type, or drag")
        self.speed.proposed.connect(self._set_speed)
        self.duration = NumberRow(workspace, "Duration", _set_duration, SECONDS)
        self.rate = NumberRow(workspace, "Frame rate", _set_frame_rate, Unit("fps", 0.1))
        self.rate.fields[0].trims_zeros = True

        self._captions: list[QLabel] = []
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(2, 1, 0, 1)
        self._layout.setSpacing(5)
        self._layout.addWidget(playback)
        self._layout.addWidget(manner)
        self.speed.setFixedWidth(52)
        self.speed.setSizePolicy(self.sizePolicy())
        self._layout.addWidget(self.speed)
        self._add("", self.time, 80)
        self._add("Frame", self.frame, 58)
        self._layout.addSpacing(6)
        self._layout.addWidget(keying)
        self._layout.addStretch()
        self._add("Duration", self.duration, 80)
        self._add("Rate", self.rate, 80)
        # The Motion menu has these too, so they are the first to go in a narrow window.
        self._extras = [self.speed, manner]

    def _set_speed(self, speed: float) -> None:
        if speed > 0:
            self.workspace.clock.set_speed(speed)
        else:
            self.speed.refuse("the speed must be more than zero")

    def _add(self, caption: str, field: QWidget, width: int) -> None:
        field.setFixedWidth(width)
        field.setSizePolicy(self.sizePolicy())
        self._captions.append(label(caption, "quiet"))
        self._captions[-1].setIndent(4)
        self._layout.addWidget(self._captions[-1])
        self._layout.addWidget(field)

    def minimumSizeHint(self) -> QSize:
        """The width with every optional control hidden."""
        return QSize(NARROWEST, super().minimumSizeHint().height())

    def resizeEvent(self, _: QResizeEvent) -> None:
        """Show the controls and captions that there is room for."""
        self.frame.setVisible(self.width() >= _ROOM_FOR_FRAME)
        for extra in self._extras:
            extra.setVisible(self.width() > _ROOM_FOR_EXTRAS)
        for caption in self._captions:
            caption.setVisible(self.width() > _ROOM_FOR_CAPTIONS)

    def refresh(self) -> None:
        """Show the playhead's time and frame, the speed, the duration and the frame rate."""
        scene, time = self.workspace.scene, self.workspace.clock.time
        self.time.show_value(time)
        self.speed.show_value(self.workspace.clock.speed)
        self.frame.show_value(frame_at(time, scene.fps))
        self.duration.show_values(self.workspace.shown_evaluator.duration)
        self.rate.show_values(scene.fps)
