"""The README's animations of the window."""

from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from screenshots import grab, put_away, show_example

from weldline.editor.widgets.log_slider import LogSlider
from weldline.model import TrackId, edits


class Film:
    """Pictures of the window as it shows one of the examples."""

    def __init__(self, name: str) -> None:
        self.window, self._frames, self._lengths = show_example(name), [], []

    def shoot(self, milliseconds: int, wait: int = 120) -> None:
        """Add a frame that lasts so long, once the window has had time to draw it."""
        self._frames.append(grab(self.window, wait=wait))
        self._lengths.append(milliseconds)

    def save(self, path: Path) -> None:
        """Write the frames as a GIF, and put the window away."""
        # One palette for all, so that each frame stores only what has changed.
        sheet = Image.fromarray(np.vstack(self._frames[:: max(len(self._frames) // 4, 1)]))
        palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (f.quantize(palette=palette, dither=Image.Dither.NONE) for f in self._frames)
        first.save(path, save_all=True, append_images=rest, duration=self._lengths, loop=0)
        put_away(self.window)


def film_the_editor(path: Path) -> None:
    """The opening example plays with a corner in it, is repaired, and plays again."""
    film = Film("first-flight")
    workspace = film.window.workspace

    def play() -> None:
        for time in np.arange(0.5, 6.2, 0.1):
            workspace.clock.go_to(time)
            film.shoot(70)

    track = TrackId("Cube", "position")
    workspace.apply("Set mode", partial(edits.set_mode, which=track, keys=[4], mode="linear"))
    workspace.select("position", [4])
    play()
    film.window.commands["repair.all"].trigger()
    film.shoot(1800)
    workspace.accept_proposal()
    play()
    film.save(path)


def film_the_recording(path: Path) -> None:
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
    film.save(path)


ANIMATIONS = {"editor.gif": film_the_editor, "recording.gif": film_the_recording}
