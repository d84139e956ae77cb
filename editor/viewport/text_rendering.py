"""Text as pixels, for the renderer, which has no fonts of its own."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter

from ...render.gl.resources import Coverage


def render_text(text: str, height: int, bold: bool) -> Coverage:
    """The opacity of each pixel of a line of text, in a font `height` pixels high."""
    font = QFont()
    font.setPixelSize(height)
    font.setBold(bold)
    metrics = QFontMetrics(font)
    image = QImage(
        metrics.horizontalAdvance(text) + 2, metrics.height(), QImage.Format.Format_Alpha8
    )
    image.fill(0)
    with QPainter(image) as painter:
        painter.setFont(font)
        painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, text)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return rows[:, : image.width()].copy()
