"""Where a render goes. Its files appear only once all of them are whole."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from ...model import WeldlineError

_NUMBER = re.compile(r"#{2,}|%(0\d)?d")


class Medium(Enum):
    MP4 = "MP4 video", ".mp4"
    GIF = "Animated GIF", ".gif"
    SEQUENCE = "PNG sequence", ".png"
    PICTURE = "PNG picture", ".png"

    def __init__(self, title: str, suffix: str) -> None:
        self.title, self.suffix = title, suffix


@dataclass(frozen=True)
class Target:
    path: Path
    medium: Medium

    @classmethod
    def named(cls, path: Path, moving: bool) -> Self:
        """What a name asks for. With `moving`, a plain PNG's name stands for a sequence."""
        suffix = path.suffix.lower()
        if suffix == ".png":
            numbered = moving or _NUMBER.search(path.stem)
            return cls(path, Medium.SEQUENCE if numbered else Medium.PICTURE)
        if suffix in (".gif", ".mp4"):
            return cls(path, Medium[suffix[1:].upper()])
        if not suffix or path.is_dir():
            return cls(path / "frame.png", Medium.SEQUENCE)
        raise WeldlineError("the name must end in .png, .gif or .mp4, or be that of a folder")

    def files(self, frames: int) -> list[Path]:
        if self.medium is not Medium.SEQUENCE:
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


@contextmanager
def drafts_of(files: Sequence[Path], make_folder: bool = False) -> Iterator[list[Path]]:
    """Paths to write to, which take the place of these files of one folder if all goes well."""
    if len(files) == 1:
        files = [Path(os.path.realpath(files[0]))]  # A link should still lead to it.
    folder = files[0].parent
    try:
        old = {each for each in files if each.exists()}
        for each in old:
            if not each.is_file():
                raise WeldlineError(f"{each.name} is a folder or a device, not a file")
            if not os.access(each, os.W_OK):
                raise WeldlineError(f"{each.name} is read-only")
        # On the same drive as the files, so that swapping is only renaming.
        beside = folder.parent if make_folder and not folder.exists() else folder
        with TemporaryDirectory(prefix=".weldline-", dir=beside) as scratch:
            drafts = [Path(scratch, each.name) for each in files]
            yield drafts
            folder.mkdir(exist_ok=True)
            for draft, file in zip(drafts, files, strict=True):
                if file in old and file.exists():
                    shutil.copymode(file, draft)
                draft.replace(file)
    except OSError as error:
        raise WeldlineError((error.strerror or str(error)).lower()) from error
