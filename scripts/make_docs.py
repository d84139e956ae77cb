"""Make the pictures in docs/, the page of controls, the API reference and the JSON Schema.

Run it on a screen of at least 1600x900, such as:
xvfb-run -s "-screen 0 1920x1080x24" .venv/bin/python scripts/make_docs.py

With the names of pictures, such as repair.png, it makes only those. With --text-only it makes no
pictures, and needs no screen.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from api_reference import api_markdown
from PySide6.QtCore import QSettings
from readme_animations import ANIMATIONS
from screenshots import SCREENSHOTS, save_screenshot
from studio_picture import studio_picture

from weldline.editor.requirements import create_application
from weldline.editor.style import apply_style
from weldline.editor.window.controls_sheet import controls_markdown
from weldline.model.formats.weld.schema import json_schema

DOCS = Path(__file__).resolve().parents[1] / "docs"
STUDIO = "studio.png"
PICTURES = [*ANIMATIONS, *SCREENSHOTS, STUDIO]


def make_pages() -> None:
    """Write the files that are made from the code."""
    (DOCS / "controls.md").write_text(controls_markdown(), encoding="utf-8")
    (DOCS / "api.md").write_text(api_markdown(), encoding="utf-8")
    (DOCS / "weld.schema.json").write_bytes(json_schema())


def make_pictures(names: list[str]) -> None:
    """Make some of the `PICTURES`."""
    with tempfile.TemporaryDirectory() as settings:
        # A saved layout would change the picture.
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
        apply_style(create_application())
        for name in names:
            if name in ANIMATIONS:
                ANIMATIONS[name](DOCS / name)
            elif name in SCREENSHOTS:
                save_screenshot(DOCS / name)
    if STUDIO in names:
        # Rendering without a window needs a process in which no window has used OpenGL.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(studio_picture).result().save(DOCS / STUDIO, optimize=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            make_pages()
            make_pictures(PICTURES)
        case ["--text-only"]:
            make_pages()
        case names if set(names) <= set(PICTURES):
            make_pictures(names)
        case _:
            sys.exit(f"Give --text-only, or some of: {' '.join(PICTURES)}")
