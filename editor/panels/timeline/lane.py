"""A row of the timeline that belongs to the scene as a whole, such as that of the markers."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from ...state.workspace import Workspace
from ...widgets.mouse import Gesture, Pointer
from .time_axis import TimeAxis


class Lane:
    """A row that stays under the ruler while the objects' rows scroll. `LANES` lists them.

    The timeline draws its title and its background, and redraws it when the scene changes.
    """

    title = ""
    height = 19  # pixels

    def __init__(self, workspace: Workspace, axis: TimeAxis) -> None:
        self.workspace, self.axis = workspace, axis

    def is_shown(self) -> bool:
        """Whether the scene has anything for this row."""
        return True

    def paint(self, painter: QPainter, box: QRectF) -> None:
        """Draw the row. The painter is clipped to `box`, and `axis.x_at` places times."""
        raise NotImplementedError

    def gesture(self, press: Pointer) -> Gesture | None:
        """What a press of the left button starts. With None it scrubs."""
        return None

    def double_clicked(self, press: Pointer) -> bool:
        """Act on a double click, or return False to have it taken as a press."""
        return False

    def menu(self, press: Pointer) -> str:
        """Get ready for a right click's menu, as by going to a time, and return the menu's name."""
        self.workspace.clock.go_to(self.axis.resting_time(press.x))
        return "time"

    def hint(self, pointer: Pointer) -> tuple[str, Qt.CursorShape] | None:
        """The status line's text and the cursor, or None where the row only scrubs."""
        return None
