"""glTF 2.0 as one JSON file."""

from ..exchange import Target
from .reader import read, recognises, survey
from .writer import export

__all__ = ["read", "recognises", "survey", "write"]


def write(target: Target) -> bytes:
    """The scene as JSON, with its buffer inside as a data URI."""
    return export(target, binary=False)
