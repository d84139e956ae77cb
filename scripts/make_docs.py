"""Make the README's animation, the page of controls, the API reference and the JSON Schema.

Run it on a screen of at least 1600x900, such as:
xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python scripts/make_docs.py

With --text-only it leaves out the README's animation, and needs no screen.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from api_reference import api_markdown
from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest

from weldline.editor.examples import example
from weldline.editor.requirements import create_application
from weldline.editor.style import apply_style
from weldline.editor.window import Window
from weldline.editor.window.controls_sheet import controls_markdown
from weldline.model import TrackId, edits
from weldline.model.formats.weld.schema import json_schema

DOCS = Path(__file__).resolve().parents[1] / "docs"


def film_the_editor() -> None:
    """The opening example plays with a corner in it, is repaired, and plays again."""
    apply_style(create_application())
    window = Window(example())
    window.showNormal()
    window.resize(1280, 760)
    QTest.qWaitForWindowExposed(window)
    workspace, frames, lengths = window.workspace, [], []

    def shoot(milliseconds: int) -> None:
        QTest.qWait(120)
        shot = window.screen().grabWindow(window.winId()).toImage()
        frames.append(ImageQt.fromqimage(shot).convert("RGB"))
        lengths.append(milliseconds)

    def play() -> None:
        for time in np.arange(0.5, 6.2, 0.1):
            workspace.clock.go_to(time)
            shoot(70)

    path = TrackId("Cube", "position")
    workspace.apply("Set mode", partial(edits.set_mode, which=path, keys=[4], mode="linear"))
    workspace.select("position", [4])
    play()
    window.commands["repair.all"].trigger()
    shoot(1800)
    workspace.accept_proposal()
    play()
    # One palette for all, so that each frame stores only what has changed.
    sheet = Image.fromarray(np.vstack(frames[:: len(frames) // 4]))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(DOCS / "editor.gif", save_all=True, append_images=rest, duration=lengths, loop=0)
    window.recovery.close()


if __name__ == "__main__":
    (DOCS / "controls.md").write_text(controls_markdown(), encoding="utf-8")
    (DOCS / "api.md").write_text(api_markdown(), encoding="utf-8")
    (DOCS / "weld.schema.json").write_bytes(json_schema())
    if "--text-only" in sys.argv:
        sys.exit()
    with tempfile.TemporaryDirectory() as settings:
        # A saved layout would change the picture.
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        film_the_editor()
