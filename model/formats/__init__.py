"""Files to scenes and back. The table below lists every format."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from .. import storage
from ..errors import WeldlineError, within
from ..scene.scene import Scene
from . import weld


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    suffix: str
    read: Callable[[bytes], Scene]
    write: Callable[[Scene], bytes]


NATIVE = Format("weld", "Weldline scene", ".weld", weld.read, weld.write)
FORMATS = (NATIVE,)


def load(path: str | PathLike[str], format: str | None = None) -> Scene:
    """Read a scene. The suffix picks the format, unless one is named."""
    path = Path(path)
    with within(f"Cannot open {path}"):
        data = storage.read_bytes(path)
        chosen = _format_for(path, format)
        if not data.strip():
            raise WeldlineError("the file is empty")
        return chosen.read(data)


def save(scene: Scene, path: str | PathLike[str], format: str | None = None) -> None:
    """Write a scene. If that fails, a file that was there is left as it was."""
    path = Path(path)
    with within(f"Cannot save {path}"):
        storage.write_atomically(path, _format_for(path, format).write(scene))


def _format_for(path: Path, name: str | None) -> Format:
    for each in FORMATS:
        if each.name == name.lower() if name else each.suffix == path.suffix.lower():
            return each
    if name:
        raise WeldlineError(f"{name!r} is not one of {', '.join(each.name for each in FORMATS)}")
    suffixes = ", ".join(each.suffix for each in FORMATS)
    raise WeldlineError(f"its suffix is not one that Weldline knows ({suffixes})")
