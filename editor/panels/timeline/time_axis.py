"""The time axis that the timeline and the plots share: scrubbing, panning and zooming along it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QWidget

from ....model.arrays import Array, Indices
from ....model.scene.frames import snapped
from ...state.keying import key_near
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Pointer

MAGNET = 4.0  # pixels within which the playhead takes a key's exact time
MARKER_MAGNET = 7.0  # and within which it, or anything that is dragged, takes a marker's
SLOT = 3.0  # pixels within which keys cannot be told apart
ZOOM_PER_NOTCH = 0.8
HINT = "Drag scrubs  ·  Wheel zooms  ·  Middle drag pans"


class TimeAxis(QObject):
    """Converts between pixels and the scene's time in one widget, and handles its wheel."""

    def __init__(
        self, widget: QWidget, workspace: Workspace, edges: Callable[[], tuple[float, float]]
    ) -> None:
        """`edges` gives the pixels at which the clock's span starts and stops."""
        super().__init__(widget)
        self._workspace, self._clock, self._edges = workspace, workspace.clock, edges
        self.widget = widget
        widget.installEventFilter(self)

    @property
    def seconds_per_pixel(self) -> float:
        """The scale of the axis."""
        (start, stop), (left, right) = self._clock.span, self._edges()
        return (stop - start) / max(right - left, 1)

    def time_at(self, x: float) -> float:
        """The time at a pixel."""
        return self._clock.span[0] + (x - self._edges()[0]) * self.seconds_per_pixel

    def x_at(self, times: Array | float) -> Array:
        """The pixels of some times."""
        return self._edges()[0] + (np.asarray(times) - self._clock.span[0]) / self.seconds_per_pixel

    def places(self, span: tuple[float, float]) -> list[float]:
        """The pixels of two times, kept near enough to the widget to be drawn."""
        return np.clip(self.x_at(np.array(span)), -1e4, 1e5).tolist()

    def slot_edges(self, times: Array) -> Indices:
        """Part the rising times that are in sight into slots: where each begins, and the end."""
        (start, stop), slot = self._clock.span, self.seconds_per_pixel * SLOT
        return np.unique(times.searchsorted(np.arange(start, stop + slot, slot)))

    def distinct_in_sight(self, times: Array) -> Indices:
        """Which of some rising times to draw: those in sight, and only one in each slot."""
        return self.slot_edges(times)[:-1]

    def snapped_time(self, time: float) -> float:
        """The time of a marker that lies close by on the screen, or else of the nearest frame."""
        scene = self._workspace.document.scene  # A stretch of the whole scene moves the markers.
        index = scene.marker_near(time, MARKER_MAGNET * self.seconds_per_pixel)
        return snapped(time, scene.fps) if index is None else scene.markers[index].time

    def resting_time(self, x: float) -> float:
        """The frame or the marker under a pixel, or a key that lies there between frames."""
        time, obj = self.time_at(x), self._workspace.active
        frame = self.snapped_time(time)
        reach = max(MAGNET * self.seconds_per_pixel, abs(frame - time))
        for channel in obj.tracks if obj else ():
            if (key := key_near(self._workspace, channel, time, reach)) is not None:
                return float(self._workspace.times_of(channel)[key])
        return frame

    def gesture(self, press: Pointer) -> Gesture | None:
        """Scrub with the left button, and pan with the middle one."""
        if press.button == Button.MiddleButton:
            return Gesture(self._pan(press))
        if press.button != Button.LeftButton:
            return None
        self._clock.go_to(self.resting_time(press.x))
        return Gesture(self._scrub(), self._clock.keep_in_sight)

    def _scrub(self) -> Drag:
        while pointer := (yield):
            self._clock.go_to(self.resting_time(pointer.x))
        self._clock.keep_in_sight()

    def _pan(self, press: Pointer) -> Drag:
        grabbed = self.time_at(press.x)
        while pointer := (yield):
            self._clock.pan(grabbed - self.time_at(pointer.x))

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Zoom about the pointer with the wheel, and pan with a sideways one."""
        if not isinstance(event, QWheelEvent):
            return False
        notches = event.angleDelta()
        self._clock.zoom(ZOOM_PER_NOTCH ** (notches.y() / 120), self.time_at(event.position().x()))
        self._clock.pan(-notches.x() / 2 * self.seconds_per_pixel)
        return True
