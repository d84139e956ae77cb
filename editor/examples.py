"""The scenes that come with Weldline."""

from pathlib import Path
from typing import NamedTuple

from ..model import Scene, SceneObject, Spline
from ..model.document import Document
from ..model.formats import NATIVE, weld
from ..model.formats.inputs import Input
from .style import RESOURCES


class Example(NamedTuple):
    """An example's name in the menu, and the note that says what it shows."""

    title: str
    lesson: str


# By file name. The first opens at the first start.
EXAMPLES = {
    "first-flight": Example(
        "First Flight", "Space plays. Drag a weld, or turn the cube, and the plots follow."
    ),
    "ten-point-spline": Example(
        "Ten-Point Spline",
        "Its three cubics share a velocity at each weld, but the acceleration jumps. "
        "Smooth All repairs that.",
    ),
    "continuity-classes": Example(
        "Continuity Classes",
        "Four cubes pass the same three welds. Play them, then select each and compare its plots.",
    ),
    "slerp-and-smooth": Example(
        "Slerp and Smooth Rotation",
        "Both cubes have the same keys. Slerp changes its turn at each with a jolt; "
        "select Smooth to compare.",
    ),
    "camera-move": Example(
        "Camera Move",
        "The camera moves at a constant speed with eased ends, and aims at the subject. "
        "Press 0 to look through it.",
    ),
    "shaky-handheld": Example(
        "Shaky Handheld Move",
        "A tracker's raw recording; press 0 to look through it. Smooth All removes its noise, "
        "and Motion > Calm steadies the hand.",
    ),
    "multi-turn-loop": Example(
        "Multi-Turn Loop",
        "Its rotation keys are all alike: the segments between them hold two spins and a "
        "somersault. The loop has no seam.",
    ),
    "under-limits": Example(
        "Move Under Limits",
        "It flies as fast as 5 m/s and 4 m/s² allow, and slows for the bends. "
        "Drag a weld and it is timed again.",
    ),
    "swarm": Example(
        "Swarm",
        "Five drones weave round pillars and each other. Drag a weld into a pillar: Problems lists "
        "it as too close, and Bend Clear mends it.",
    ),
    "chase": Example(
        "Chase",
        "The follower flies half a second behind the leader, and two cameras cut on the beat. "
        "Ctrl+3 shows the shot, and Motion > Stretch the Whole Scene slows it.",
    ),
}


def example(name: str = next(iter(EXAMPLES))) -> Document:
    """Load one of the `EXAMPLES` as a document with no file."""
    folder = Path(str(RESOURCES)).resolve() / "examples"
    scene = weld.decode((folder / f"{name}{NATIVE.suffixes[0]}").read_bytes(), folder)
    document = Document(scene, title=EXAMPLES[name].title)
    if sound := scene.sound:
        # On record like a sound that the user chose, so that a render need not ask to use it.
        document.inputs.add(Input(Path(sound.path), "", meshes=frozenset({sound.path})))
    return document


def blank() -> Document:
    """A cube on its first weld, with time to move in."""
    return Document(Scene((SceneObject("Cube", Spline.through([0], [(0, 0, 0)])),), end=5.0))
