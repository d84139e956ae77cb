"""Which rows the timeline has, which of them are folded, and where each lies."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from ....model import Scene, SceneObject, TrackId
from ....model.scene.channels import CHANNELS, Channel
from ....model.scene.models import parts_of_models
from ....model.scene.outline import Outline
from ....render.theme import THEME
from ...state.scene_keys import tracks_under
from .lane import Lane

# In pixels. The gutter holds the rows' names.
GUTTER, RULER_HEIGHT, ROW_HEIGHT = 136, 20, 19
_INDENT, _DEEPEST_INDENT = 9, 4  # Deeper rows would leave no room for their names.


class Row(NamedTuple):
    """A row of keys: of one track, of an object, or with no name of the whole scene."""

    name: str | None = None
    channel: Channel | None = None
    depth: int = 0
    folded: bool = False

    @property
    def indent(self) -> float:
        """The pixel at which its name starts. An object's arrow lies before that."""
        return 8 if self.name is None else 19 + _INDENT * min(self.depth, _DEEPEST_INDENT)

    @property
    def sums_up(self) -> bool:
        """Whether it shows the keys of a whole family or scene, but for those of references."""
        return self.folded or self.name is None

    def tracks(self, scene: Scene) -> list[TrackId]:
        """The tracks whose keys it shows."""
        if self.sums_up or self.name is None:
            return tracks_under(scene, self.name)
        channels = scene[self.name].tracks
        return [TrackId(self.name, each) for each in channels if self.channel in (None, each)]


SUMMARY = Row()


class RowLayout:
    """The lanes and the summary, which stay in place, and the objects' rows, which scroll."""

    def __init__(self, lanes: list[Lane]) -> None:
        self._all_lanes = lanes
        self.lanes: list[tuple[Lane, int]] = []  # those on show, each with its top
        self.rows: list[Row] = []
        self.summary_top, self.scrolled = RULER_HEIGHT, 0  # pixels
        self._chosen: dict[str, bool] = {}  # whether the user has opened an object or folded it
        self._revealed: set[str] = set()  # open only for as long as the active object stays
        self._listed: object = None  # all that `rows` was made from

    def reset(self) -> None:
        """Forget what was opened and folded."""
        self._chosen.clear()

    def reveal(self, scene: Scene, name: str | None) -> None:
        """Open an object and its parents, in place of the one that was last revealed."""
        self._revealed = {each.name for each in scene.ancestry(name)}
        if name in parts_of_models(scene).values() and not scene[name or ""].tracks:
            self._revealed.clear()  # A model is one row, until it has keys of its own.
        for each in self._revealed - {name}:
            self._chosen.pop(each, None)

    def set_open(self, name: str, opened: bool) -> None:
        """Open an object's row, or fold it."""
        self._chosen[name] = opened

    def update(self, scene: Scene) -> None:
        """List the rows afresh."""
        self.lanes, self.summary_top = [], RULER_HEIGHT
        for lane in (each for each in self._all_lanes if each.is_shown()):
            self.lanes.append((lane, self.summary_top))
            self.summary_top += lane.height
        if (listed := (scene.outline, self._chosen.copy(), self._revealed)) != self._listed:
            self._listed, self.rows = listed, self._list(scene)

    def _list(self, scene: Scene) -> list[Row]:
        outline, rows = scene.outline, list[Row]()
        opened = {x for x in (*self._chosen, *self._revealed) if self._chosen.get(x, True)}
        waiting = outline.cached("top rows", lambda: _folded_under(outline, None, 0))[::-1]
        while waiting:
            row = waiting.pop()
            if (name := row.name) in opened:
                rows.append(row._replace(folded=False))
                rows += [Row(name, each, row.depth + 1) for each in _channels(scene[name])]
                waiting += _folded_under(outline, name, row.depth + 1)[::-1]
            else:
                rows.append(row)
        return rows

    @property
    def body_top(self) -> int:
        """The pixel below which rows scroll."""
        return self.summary_top + ROW_HEIGHT

    def top_of(self, index: int) -> int:
        """The top pixel of one of `rows`."""
        return self.body_top + index * ROW_HEIGHT - self.scrolled

    def between(self, top: float, bottom: float) -> Iterator[tuple[Row, int]]:
        """The objects' rows that reach between two pixels, each with its top."""
        first, last = (int((y - self.top_of(0)) // ROW_HEIGHT) for y in (top, bottom))
        for index in range(max(first, 0), min(last + 1, len(self.rows))):
            yield self.rows[index], self.top_of(index)

    def row_at(self, y: float) -> Row | None:
        """The row of keys at a pixel."""
        if y < self.body_top:
            return SUMMARY if y >= self.summary_top else None
        return next((row for row, _ in self.between(y, y)), None)

    def lane_at(self, y: float) -> Lane | None:
        """The lane at a pixel."""
        return next((lane for lane, top in self.lanes if top <= y < top + lane.height), None)


def _folded_under(outline: Outline, parent: str | None, depth: int) -> list[Row]:
    return [Row(name, None, depth, True) for name in outline.children.get(parent, ())]


def _channels(obj: SceneObject) -> list[Channel]:
    """The channels that have a row: position, rotation, and any other with keys."""
    return [each for each in CHANNELS if each in ("position", "rotation") or obj.track(each)]


def draw_arrow(painter: QPainter, centre: QPointF, down: bool) -> None:
    """Draw the small triangle of something that opens."""
    corners = [(-3.5, -2), (3.5, -2), (0, 2.5)] if down else [(-2, -3.5), (-2, 3.5), (2.5, 0)]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(THEME.muted))
    painter.drawPolygon(QPolygonF([centre + QPointF(*each) for each in corners]))
    painter.restore()
