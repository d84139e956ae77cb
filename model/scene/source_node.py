"""An object's link to the glTF node that it was read from."""

from dataclasses import dataclass

from ..arrays import number
from ..errors import WeldlineError, check_types

NodeKey = str | int  # a node's name, or its index if no name tells it from the others


@dataclass(frozen=True)
class SourceNode:
    """Where to find all that a node has and Weldline does not edit: skins, morphs, lights, extras.

    The object holds the keys that `clip` has for its channels. The rest of that clip, such as morph
    weights, plays from the file.
    """

    path: str  # absolute; a saved scene holds it relative to itself
    node: NodeKey
    clip: int | None = None  # counted from 0
    loop: bool = False
    start: float = 0.0  # when the clip starts in the scene
    stretch: float = 1.0  # how many times as long as in the file it takes

    def __post_init__(self) -> None:
        if not isinstance(self.path, str) or "\0" in self.path:
            raise WeldlineError(f"a model's file cannot be named {self.path!r}")
        check_types(self, "a source node", node=NodeKey, clip=int | None, loop=bool)
        for name in ("start", "stretch"):
            object.__setattr__(self, name, number(getattr(self, name), f"a clip's {name}"))
        if self.stretch <= 0 or (self.clip or 0) < 0:
            raise WeldlineError(
                "a clip's number cannot be negative, and its stretch must be positive"
            )
