"""The scenes that come with Weldline."""

from ..model import Scene, SceneObject, Spline
from ..model.document import Document
from ..model.formats import NATIVE, weld
from .style import RESOURCES

# Titles by file name. The first opens at the start.
EXAMPLES = {
    "first-flight": "First Flight",
    "ten-point-spline": "Ten-Point Spline",
}


def example(name: str = next(iter(EXAMPLES))) -> Document:
    data = (RESOURCES / "examples" / f"{name}{NATIVE.suffixes[0]}").read_bytes()
    return Document(weld.decode(data), title=EXAMPLES[name])


def blank() -> Document:
    """A cube on its first weld, with time to move in."""
    return Document(Scene((SceneObject("Cube", Spline.through([0], [(0, 0, 0)])),), end=5.0))
