"""glTF 2.0 as one JSON file. `glb` is the same in a binary wrapper."""

from ..exchange import Target
from .reader import read, survey

__all__ = ["read", "survey", "write"]


def write(target: Target) -> bytes:
    # The writer loads meshes of any format, and their readers import this package.
    from .writer import export

    return export(target, binary=False)
