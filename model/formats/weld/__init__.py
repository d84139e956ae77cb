"""The native file: versioned JSON with one key on each line."""

from . import schema
from .reading import decode, read, recognises, survey
from .writing import encode, write

__all__ = ["decode", "encode", "read", "recognises", "schema", "survey", "write"]
