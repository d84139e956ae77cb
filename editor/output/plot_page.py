"""The four plots of each object on one light page, as PNG or SVG."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QLineF, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from ...model import Scene, WeldlineError
from ...model.denoising.recordings import estimated
from ...model.errors import within
from ...model.formats import Inputs
from ...model.runtime.jobs import report_progress, stop_if_cancelled
from ...model.storage import write_atomically
from ...render.quantities import USUAL_PLOTS
from ...render.shot import LONGEST_SIDE, Size, check_size
from ...render.theme import LIGHT
from ..wording import rough_number
from .chart import Chart
from .page_painter import PAPER, PagePainter, pen
from .plot_samples import plot_samples

MOST_OBJECTS = 8
USUAL_SIZE = (1600, 1000)  # for each object
# Each object is laid out in at least this much room, which is then scaled to the picture.
_ROOM = (960, 600)
_MARGIN, _HEADING, _GAP = 22, 50, 22


def moving_objects(scene: Scene) -> list[str]:
    """The shown objects with motion of their own, or else the first shown object."""
    names = [
        each.name
        for each in scene.shown
        if each.constraints or each.animates("position") or each.animates("rotation")
    ]
    return names or [each.name for each in scene.shown[:1]]


def usual_size(count: int) -> Size:
    """The default size in pixels of a page of `count` objects."""
    return USUAL_SIZE[0], min(USUAL_SIZE[1] * count, LONGEST_SIDE)


def write_plots(
    path: Path,
    inputs: Inputs,
    scene: Scene,
    names: Sequence[str],
    source: str,
    size: Size | None = None,
) -> Path:
    """Write the plots as PNG or SVG, and return the path. `source` names the scene's file."""
    with within(f"Cannot save {path}"):
        if path.suffix.lower() not in (".png", ".svg"):
            raise WeldlineError("the name must end in .png or .svg")
        if not names or scene.duration <= 0:
            raise WeldlineError("nothing in the scene moves, so there is nothing to plot")
        inputs.check_overwrite(scene, [path])
        check_size(size := size or usual_size(len(names)))
        buffer = QBuffer()
        if path.suffix.lower() == ".svg":
            # SVG Tiny, the default, cannot clip a curve to its plot.
            svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            svg.setOutputDevice(buffer)
            svg.setSize(QSize(*size))
            svg.setViewBox(QRect(0, 0, *size))
            svg.setResolution(96)
            svg.setTitle(_printable(source))
            svg.setDescription("Velocity and acceleration, linear and angular, against time")
            with QPainter(svg) as painter:
                _draw_page(painter, size, scene, names, source)
        else:
            image = QImage(*size, QImage.Format.Format_RGB32)
            with QPainter(image) as painter:
                _draw_page(painter, size, scene, names, source)
            image.save(buffer, "PNG")  # type: ignore[call-overload]
        stop_if_cancelled()
        write_atomically(path, bytes(buffer.data().data()))
    return path


def _draw_page(
    painter: QPainter, size: Size, scene: Scene, names: Sequence[str], source: str
) -> None:
    painter.fillRect(QRect(0, 0, *size), QColor(PAPER))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    scale = min(size[0] / _ROOM[0], size[1] / len(names) / _ROOM[1])
    painter.scale(scale, scale)
    width, height = size[0] / scale, size[1] / scale / len(names)
    for row, name in enumerate(names):
        report_progress(row / len(names))
        room = QRectF(0, row * height, width, height)
        room.adjust(_MARGIN, _MARGIN - 6, -_MARGIN, -_MARGIN + 10)
        _draw_object(PagePainter(painter), room, scene, name, source)


def _draw_object(page: PagePainter, room: QRectF, scene: Scene, name: str, source: str) -> None:
    smooth = estimated(scene, name)
    samples = plot_samples(smooth.played(name), scene.start, scene.stop, USUAL_PLOTS)
    width, height = (room.width() - _GAP) / 2, (room.height() - _HEADING) / 2
    charts = [Chart(smooth, name, *pair) for pair in zip(USUAL_PLOTS, samples, strict=True)]
    for index, chart in enumerate(charts):
        row, column = divmod(index, 2)
        corner = room.topLeft() + QPointF(column * (width + _GAP), _HEADING + row * height)
        chart.draw(page, QRectF(corner.x(), corner.y(), width, height - 6))
    free = _draw_legend(page, room, charts) - room.left() - _GAP
    page.write(_printable(name), room.topLeft() + QPointF(0, 9), size=17, bold=True, max_width=free)
    about = f"{_printable(source)}  ·  {rough_number(scene.duration)} s  ·  world frame"
    if smooth is not scene:
        about += "  ·  estimated from a recording"
    page.write(about, room.topLeft() + QPointF(0, 29), LIGHT.muted, max_width=room.width())


def _draw_legend(page: PagePainter, room: QRectF, charts: list[Chart]) -> float:
    """Draw the legend from the right edge inwards, and return the x at which it ends."""
    entries = [(axis, pen(colour, 1.6)) for axis, colour in zip("XYZ", LIGHT.axes, strict=True)]
    entries.append(("Magnitude", pen(LIGHT.text, 1.8)))
    if any(each.limit is not None for each in charts):
        entries.append(("Limit", pen(LIGHT.error, 1.2, Qt.PenStyle.DashLine)))
    x, y = room.right(), room.top() + 10
    if any(len(each.signal.breaks) for each in charts):
        for text, filled in (("After", True), ("Before a jump", False)):
            x -= page.width_of(text)
            page.write(text, QPointF(x, y))
            page.dot(QPointF(x - 8, y), LIGHT.text, filled)
            x -= 26
    for text, stroke in reversed(entries):
        x -= page.width_of(text)
        page.write(text, QPointF(x, y))
        page.line(QLineF(x - 24, y, x - 6, y), stroke)
        x -= 38
    return x


def _printable(text: str) -> str:
    """Text with spaces for control characters, which names may have and XML cannot hold."""
    return "".join(each if each.isprintable() else " " for each in text)
