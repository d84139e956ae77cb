"""TSV: as CSV, with tabs."""

from ..exchange import Target
from . import csv
from .csv import read, survey

__all__ = ["read", "survey", "write"]


def write(target: Target) -> bytes:
    return csv.write(target, "\t")
