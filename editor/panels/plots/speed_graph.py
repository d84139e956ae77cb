"""The speed graph: points on the velocity plot that are dragged to shape the speed."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from ....model import edits
from ....model.arrays import Array, lengths, nearest_within
from ....model.edits.speed_graph import speed_points_of
from ....render.theme import THEME
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from ...wording import rough_number
from .plot_items import Dot, Dots
from .signal_view import SignalView

REACH = 8.0  # pixels within which the pointer takes a point
HINT = (
    "Drag to set the speed here  ·  Right click removes it  ·  Double click elsewhere adds a point"
)


class SpeedGraph:
    """The points of an object's speed graph, on one plot."""

    def __init__(self, workspace: Workspace, graph: SignalView) -> None:
        self._workspace, self._graph = workspace, graph
        self.points: Array = np.empty((0, 2))
        self._offered = False
        self._dots = Dots(THEME.field, square=False)
        graph.box.addItem(self._dots, ignoreBounds=True)

    def show(self, wanted: bool) -> None:
        """Draw the active object's points, or none."""
        workspace, obj = self._workspace, self._workspace.active
        self._offered = wanted and obj is not None and obj.animates("position")
        played = workspace.played if self._offered else None
        self.points = speed_points_of(played) if played else np.empty((0, 2))
        self._dots.show_dots([Dot(time, speed, 9, THEME.accent) for time, speed in self.points])

    def pixels(self) -> Array:
        """Where the points lie in the plot."""
        box = self._graph.box
        places = (
            self._graph.mapFromScene(box.mapViewToScene(QPointF(*point))) for point in self.points
        )
        return np.array([place.toTuple() for place in places]).reshape(-1, 2)

    def under(self, pointer: Pointer) -> int | None:
        """The index of the nearest point within reach of the pointer."""
        return nearest_within(lengths(self.pixels() - pointer.pixel), REACH)

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag the point that was pressed, or remove it with the right button."""
        if (index := self.under(press)) is None or press.button == Button.MiddleButton:
            return None
        name = self._workspace.active_name
        if press.button == Button.LeftButton:
            return Gesture(self._drag(press, name, index))
        edit = partial(edits.delete_speed_point, name=name, index=index)
        return Gesture(click=partial(self._workspace.apply, "Remove speed point", edit))

    def double_clicked(self, press: Pointer) -> bool:
        """Add a point at the playhead, and say whether that was done."""
        if not self._offered or press.button != Button.LeftButton or self.under(press) is not None:
            return False
        name, time = self._workspace.active_name, self._workspace.clock.time
        self._workspace.apply(
            "Add speed point", partial(edits.add_speed_point, name=name, time=time)
        )
        return True

    def _drag(self, press: Pointer, name: str, index: int) -> Drag:
        # By the scale at the press: the plot's own changes as the curve outgrows it.
        start = self.points[index]
        scale = np.array(self._graph.box.viewPixelSize()) * (1, -1)
        with self._workspace.editing("Shape the speed"):
            while pointer := (yield):
                time, speed = start + (pointer.pixel - press.pixel) * scale
                self._workspace.preview(
                    partial(edits.move_speed_point, name=name, index=index, time=time, speed=speed)
                )
                self._workspace.hint_changed.emit(
                    f"{rough_number(self.points[index, 1])} m/s  ·  Esc cancels"
                )
