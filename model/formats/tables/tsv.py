"""TSV: as CSV, with tabs."""

from ..exchange import Source, Target
from . import csv
from .csv import read, survey

__all__ = ["read", "recognises", "survey", "write"]


def recognises(source: Source) -> bool:
    """Any table that is split by tabs."""
    return not csv.recognises(source)


def write(target: Target) -> bytes:
    """A table of world poses, with tabs between its cells."""
    return csv.write(target, "\t")
