"""glTF 2.0 in its binary wrapper. The reader takes either kind, whatever the file is called."""

from ..exchange import Target
from .reader import read, survey
from .writer import export

__all__ = ["read", "survey", "write"]


def write(target: Target) -> bytes:
    """The scene as a GLB file."""
    return export(target, binary=True)
