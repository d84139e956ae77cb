"""The native file: versioned JSON with one key on each line."""

from . import schema
from .reading import decode, read
from .writing import encode, write

__all__ = ["decode", "encode", "read", "schema", "write"]
