"""The timeline: a dope sheet of the whole scene, whose rows fold and scroll."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy

from ....render.theme import THEME
from ...state.workspace import Workspace
from ...widgets.mouse import Gesture, Pointer
from .lanes import LANES
from .rows import GUTTER, ROW_HEIGHT, Row, RowLayout
from .ruler import Ruler, RulerUnit
from .time_canvas import Cursor, TimeCanvas
from .timeline_mouse import TimelineMouse
from .timeline_painting import TimelinePainter, draw_grips

_OPEN_ROWS = 3  # of an open object: its own, its position's and its rotation's
_ROWS_PER_NOTCH, _BAR_WIDTH = 3, 8


class Timeline(TimeCanvas):
    """A ruler, the scene's lanes and a summary, over a row for each object and its tracks."""

    grew = Signal()  # it needs more height, as it has another lane

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Timeline")
        self.rows = RowLayout([lane(workspace, self.axis) for lane in LANES])
        self.ruler, self._active = Ruler(workspace, self.axis), ""
        self._parent: str | None = None  # of the active object
        self._drawn_times: list[bytes] = []
        self._painter = TimelinePainter(workspace, self.axis, self.rows, self.ruler)
        self._controls = TimelineMouse(self, self.rows, self.ruler, self._painter)
        self._bar = QScrollBar(Qt.Orientation.Vertical, self)
        self._bar.setSingleStep(ROW_HEIGHT)
        self._bar.setAccessibleName("Timeline rows")
        self._bar.setCursor(Cursor.ArrowCursor)
        self._bar.valueChanged.connect(self._scroll)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.installEventFilter(self)  # The last filter comes first, so it is ahead of the zoom.
        workspace.opened.connect(self._start_afresh)
        workspace.scene_changed.connect(self._follow_scene)
        workspace.proposal_changed.connect(self._list_rows)
        workspace.selection_changed.connect(self._follow_selection)
        self._controls.folded.connect(self._list_rows)
        for signal in (workspace.clock.span_changed, workspace.clock.state_changed):
            signal.connect(self.redraw)
        self._start_afresh()

    def edges(self) -> tuple[float, float]:
        """From just right of the rows' names to just short of the scroll bar."""
        return GUTTER + 10.0, self.width() - 10.0

    def sizeHint(self) -> QSize:
        """As low as it can be. Layouts give it more."""
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        """Room for the ruler, the lanes, the summary and one open object."""
        return QSize(GUTTER, self.rows.body_top + _OPEN_ROWS * ROW_HEIGHT)

    def set_ruler_unit(self, unit: RulerUnit) -> None:
        """Count the ruler in seconds, frames or timecode."""
        self.ruler.set_unit(unit)
        self.redraw()

    def scroll_to(self, first: int, last: int) -> None:
        """Bring some of the objects' rows into sight. If they do not all fit, the first do."""
        least = (last + 1) * ROW_HEIGHT - self._bar.pageStep()
        self._bar.setValue(min(max(self._bar.value(), least), first * ROW_HEIGHT))

    def _start_afresh(self) -> None:
        self.rows.reset()
        self._bar.setValue(0)
        self._active = ""
        self._follow_selection()

    def _follow_scene(self) -> None:
        """List the rows. The active object must not vanish into a new parent that is folded."""
        obj = self.workspace.active
        if obj and obj.name == self._active and obj.parent != self._parent:
            self._active = ""
            self._follow_selection()
        self._list_rows()

    def _follow_selection(self) -> None:
        """Open an object that was picked elsewhere. Rows must not move under the pointer here."""
        name = self.workspace.selection.name
        picked, self._active = name != self._active, name or ""
        self._parent = name and self.workspace.scene[name].parent
        if picked and name and not self.mouse.is_busy:
            self.rows.reveal(self.workspace.scene, name)
            self._list_rows()
            self._show_active()
        self.redraw()

    def _show_active(self) -> None:
        rows: list[Row] = self.rows.rows
        if own := [index for index, row in enumerate(rows) if row.name == self._active]:
            self.scroll_to(own[0], min(own[-1], own[0] + _OPEN_ROWS - 1))

    def _list_rows(self) -> None:
        top = self.rows.body_top
        self.rows.update(self.workspace.shown_scene)
        if self.rows.body_top != top:
            self.updateGeometry()
        if self.rows.body_top > top:
            self.grew.emit()
        self._fit_bar()
        self.redraw()

    def _fit_bar(self) -> None:
        top, room = self.rows.body_top, max(self.height() - self.rows.body_top, ROW_HEIGHT)
        self._bar.setGeometry(self.width() - _BAR_WIDTH, top, _BAR_WIDTH, room)
        self._bar.setPageStep(room)
        self._bar.setMaximum(max(len(self.rows.rows) * ROW_HEIGHT - room, 0))
        self._bar.setVisible(self._bar.maximum() > 0)

    def _scroll(self, pixels: int) -> None:
        self.rows.scrolled = pixels
        self.redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fit the scroll bar, and keep the active object in sight."""
        self._fit_bar()
        if event.size().height() != event.oldSize().height():
            self._show_active()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Scroll the rows with the wheel, over their names or with Shift."""
        if not isinstance(event, QWheelEvent):
            return False
        pointer = Pointer.of(event)
        if scrolls := pointer.x < GUTTER or pointer.shift:
            notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
            rows = min(_ROWS_PER_NOTCH, self._bar.pageStep() // (2 * ROW_HEIGHT) or 1)
            self._bar.setValue(self._bar.value() - round(notches * rows * ROW_HEIGHT))
        return scrolls

    def draw_backdrop(self, painter: QPainter) -> None:
        """Draw the ruler, the rows and their keys."""
        self._painter.draw(painter, self.size())
        self._drawn_times = self._key_times()

    def shows_movement(self) -> bool:
        """Whether the active object's keys play at other times than were last drawn."""
        return self._key_times() != self._drawn_times

    def _key_times(self) -> list[bytes]:
        obj = self.workspace.active
        return [self.workspace.times_of(each).tobytes() for each in (obj.tracks if obj else ())]

    def draw_overlay(self, painter: QPainter) -> None:
        """Draw the playhead and the ends of the play range."""
        self.ruler.draw_playhead(painter, self.height())
        colour = THEME.text if self.workspace.clock.has_range else THEME.faint
        draw_grips(painter, self.ruler.range_grips(), colour)

    def gesture(self, press: Pointer) -> Gesture | None:
        """What a press starts."""
        return self._controls.gesture(press)

    def double_clicked(self, press: Pointer) -> bool:
        """Act on a double click, or return False to have it taken as a press."""
        return self._controls.double_clicked(press)

    def hint(self, pointer: Pointer) -> tuple[str, Cursor]:
        """Say what the mouse does under the pointer."""
        return self._controls.hint(pointer)
