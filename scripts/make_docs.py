"""Make the README's animations, the page of controls, the API reference and the JSON Schema.

Run it on a screen of at least 1600x900, such as:
xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python scripts/make_docs.py

With --text-only it leaves out the README's animations, and needs no screen.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from api_reference import api_markdown
from PIL import Image, ImageQt
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from studio_picture import studio_picture

from weldline.editor.examples import example
from weldline.editor.requirements import create_application
from weldline.editor.style import apply_style
from weldline.editor.widgets.log_slider import LogSlider
from weldline.editor.window import Window
from weldline.editor.window.controls_sheet import controls_markdown
from weldline.model import TrackId, edits
from weldline.model.formats.weld.schema import json_schema

DOCS = Path(__file__).resolve().parents[1] / "docs"


class Film:
    """Pictures of the window as it shows one of the examples."""

    def __init__(self, name: str) -> None:
        self.window, self._frames, self._lengths = Window(example(name)), [], []
        self.window.showNormal()
        self.window.resize(1280, 760)
        QTest.qWaitForWindowExposed(self.window)

    def shoot(self, milliseconds: int, wait: int = 120) -> None:
        """Add a frame that lasts so long, once the window has had time to draw it."""
        QTest.qWait(wait)
        shot = self.window.screen().grabWindow(self.window.winId()).toImage()
        self._frames.append(ImageQt.fromqimage(shot).convert("RGB"))
        self._lengths.append(milliseconds)

    def save(self, name: str) -> None:
        """Write the frames as a GIF, and put the window away."""
        # One palette for all, so that each frame stores only what has changed.
        sheet = Image.fromarray(np.vstack(self._frames[:: max(len(self._frames) // 4, 1)]))
        palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self._frames)
        first.save(DOCS / name, save_all=True, append_images=rest, duration=self._lengths, loop=0)
        self.window.recovery.close()
        self.window.hide()


def film_the_editor() -> None:
    """The opening example plays with a corner in it, is repaired, and plays again."""
    film = Film("first-flight")
    workspace = film.window.workspace

    def play() -> None:
        for time in np.arange(0.5, 6.2, 0.1):
            workspace.clock.go_to(time)
            film.shoot(70)

    path = TrackId("Cube", "position")
    workspace.apply("Set mode", partial(edits.set_mode, which=path, keys=[4], mode="linear"))
    workspace.select("position", [4])
    play()
    film.window.commands["repair.all"].trigger()
    film.shoot(1800)
    workspace.accept_proposal()
    play()
    film.save("editor.gif")


def film_the_recording() -> None:
    """The shaky example is freed of its noise, and then calmed more and more."""
    film = Film("shaky-handheld")
    film.shoot(2500, wait=2000)
    film.window.commands["repair.all"].trigger()
    film.shoot(3000, wait=2000)
    film.window.workspace.accept_proposal()
    film.window.commands["motion.calm"].trigger()
    for seconds in 0.2, 0.5, 1.5:
        film.window.findChild(LogSlider).field.proposed.emit(seconds)
        film.shoot(1800, wait=3000)
    film.save("recording.gif")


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
        apply_style(create_application())
        film_the_editor()
        film_the_recording()
    # Rendering without a window needs a process in which no window has used OpenGL.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(studio_picture).result().save(DOCS / "studio.png", optimize=True)
