"""Icons drawn from the Material Design font that QtAwesome ships.

Importing that package would load its eleven other fonts and every class of Qt, which costs an
eighth of the start.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

_FILLED = 0.875  # of the icon's height


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's code point in hexadecimal."""
    if not ((package := find_spec("qtawesome")) and package.origin):
        raise ModuleNotFoundError("No module named 'qtawesome'", name="qtawesome")
    folder = Path(package.origin).with_name("fonts")
    font, codes = (next(folder.glob(f"materialdesignicons6-*.{each}")) for each in ("ttf", "json"))
    families = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))
    return families[0], msgspec.json.decode(codes.read_bytes())


class Glyph(QIconEngine):
    def __init__(self, name: str, colour: str, disabled_colour: str) -> None:
        super().__init__()
        self._family, codes = _font()
        self._character, self._colours = chr(int(codes[name], 16)), (colour, disabled_colour)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, _: QIcon.State) -> None:
        font = QFont(self._family)
        font.setPixelSize(max(round(_FILLED * rect.height()), 1))
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(self._colours[mode == QIcon.Mode.Disabled]))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        picture = QPixmap(size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return picture
