"""Make the manual's generated parts: the screenshot, the page of controls and the JSON Schema.

Run it on a screen of at least 1600x900, such as:
xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python scripts/make_docs.py

With --text-only it leaves out the screenshot, and needs no screen.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest

from weldline.editor.controls_sheet import controls_markdown
from weldline.editor.examples import example
from weldline.editor.requirements import create_application
from weldline.editor.style import apply_style
from weldline.editor.window import Window
from weldline.model import TrackId, edits
from weldline.model.formats.weld_schema import json_schema

DOCS = Path(__file__).resolve().parents[1] / "docs"


def take_screenshot() -> None:
    """The opening example, with one weld made a corner so that there is a jolt to show."""
    apply_style(create_application())
    window = Window(example())
    window.resize(1440, 860)
    window.show()
    workspace, path = window.workspace, TrackId("Cube", "position")
    QTest.qWaitForWindowExposed(window)
    workspace.apply("Set mode", partial(edits.set_mode, which=path, keys=[4], mode="corner"))
    workspace.select("position", [4])
    workspace.clock.go_to(2.8)
    QTest.qWait(500)
    window.screen().grabWindow(window.winId()).save(str(DOCS / "screenshot.png"))


if __name__ == "__main__":
    (DOCS / "controls.md").write_text(controls_markdown(), encoding="utf-8")
    (DOCS / "weld.schema.json").write_bytes(json_schema())
    if "--text-only" in sys.argv:
        sys.exit()
    with tempfile.TemporaryDirectory() as settings:
        # A saved layout would change the picture.
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        take_screenshot()
