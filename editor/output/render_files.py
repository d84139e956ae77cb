"""The kinds of file that a render can be, and the names of its files."""

import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Self

from ...model import WeldlineError

# Where a name wants its frame number, as in a_###.png or a_%03d.png.
_NUMBER = re.compile(r"#{2,}|%(0\d)?d")


class RenderFormat(Enum):
    """A kind of file, with its title in the dialog and its suffix."""

    MP4 = "MP4 video", ".mp4"
    GIF = "Animated GIF", ".gif"
    SEQUENCE = "PNG sequence", ".png"
    PICTURE = "PNG picture", ".png"

    def __init__(self, title: str, suffix: str) -> None:
        self.title, self.suffix = title, suffix


@dataclass(frozen=True)
class RenderFiles:
    """Where a render goes: one file, or a numbered sequence of them."""

    path: Path
    format: RenderFormat

    @classmethod
    def named(cls, path: Path, moving: bool) -> Self:
        """The format that a name asks for. With `moving`, a plain PNG name means a sequence."""
        suffix = path.suffix.lower()
        if suffix == ".png":
            numbered = moving or _NUMBER.search(path.stem)
            return cls(path, RenderFormat.SEQUENCE if numbered else RenderFormat.PICTURE)
        if suffix in (".gif", ".mp4"):
            return cls(path, RenderFormat[suffix[1:].upper()])
        if not suffix or path.is_dir():
            return cls(path / "frame.png", RenderFormat.SEQUENCE)
        raise WeldlineError("the name must end in .png, .gif or .mp4, or be that of a folder")

    def files(self, frames: int) -> list[Path]:
        """The path of each file, for a render of so many frames."""
        if self.format is not RenderFormat.SEQUENCE:
            return [self.path]
        stem, digits = self.path.stem, max(4, len(str(frames - 1)))
        before, after = f"{stem}_", ""
        if place := _NUMBER.search(stem):
            before, after = stem[: place.start()], stem[place.end() :]
            digits = len(place[0]) if "#" in place[0] else int(place[1] or 1)
        return [
            self.path.with_name(f"{before}{frame:0{digits}}{after}{self.path.suffix}")
            for frame in range(frames)
        ]
