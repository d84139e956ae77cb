"""Gives Qt's widgets the theme: the palette, the font, the style sheet and the icons."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from string import Template
from typing import cast

import qtawesome
from PySide6.QtCore import QSettings
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from ..render.theme import DARK, LIGHT, THEME, until_theme_changes, use_theme

RESOURCES = files(__package__.rsplit(".", 1)[0] + ".resources")
FONT_PIXELS = 12


def is_light() -> bool:
    """Whether the user has chosen the light theme."""
    return QSettings().value("theme") == "light"


def toggle_theme() -> None:
    """Choose and apply the other theme. Widgets that exist already keep their pens and icons."""
    QSettings().setValue("theme", "dark" if is_light() else "light")
    apply_style(cast(QApplication, QApplication.instance()))


def apply_style(application: QApplication) -> None:
    """Style the whole application in the theme that was last chosen."""
    use_theme(LIGHT if is_light() else DARK)
    role, palette = QPalette.ColorRole, QPalette(QColor(THEME.raised), QColor(THEME.panel))
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText), THEME.text),
        ((role.Base,), THEME.field),
        ((role.AlternateBase,), THEME.plot),
        ((role.Highlight,), THEME.selection),
        ((role.PlaceholderText,), THEME.muted),
        ((role.Link, role.Accent), THEME.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(THEME.faint))
    font = QFont(application.font())
    font.setPixelSize(FONT_PIXELS)
    # Digits of one width keep columns aligned and running numbers still.
    font.setFeature(QFont.Tag("tnum"), 1)
    sheet = Template((RESOURCES / "theme.qss").read_text("utf-8"))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setFont(font)
    folder = str(RESOURCES).replace("\\", "/")
    application.setStyleSheet(sheet.substitute(asdict(THEME), resources=folder))
    application.setWindowIcon(QIcon(str(RESOURCES / "weldline.svg")))


@contextmanager
def without_style_sheet() -> Iterator[None]:
    """Build many widgets quickly: Qt would style each afresh whenever an ancestor gets a parent."""
    application = cast(QApplication, QApplication.instance())
    sheet = application.styleSheet()
    application.setStyleSheet("")
    try:
        yield
    finally:
        application.setStyleSheet(sheet)


@until_theme_changes
@cache
def icon(name: str, colour: str = "") -> QIcon:
    """One of the Material Design icons, by default in the colour of text."""
    return qtawesome.icon(f"mdi6.{name}", color=colour or THEME.text, color_disabled=THEME.faint)


def tinted(colour: str, opacity: float) -> QColor:
    """A colour made see-through."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def small_font() -> QFont:
    """The font for units and for the labels of axes."""
    font = QFont(QApplication.font())
    font.setPixelSize(FONT_PIXELS - 1)
    return font
