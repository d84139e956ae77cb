"""Printing. A terminal obeys control characters, and a pipe may have been closed."""

import json
import os
import sys
from collections.abc import Iterable
from typing import TextIO


def printable(text: str) -> str:
    """The text with its control characters spelled out, since names come from files."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def print_notes(notes: Iterable[str]) -> None:
    """Print lines on standard error. If nobody reads them, the work still goes on."""
    try:
        for note in notes:
            print(printable(note), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def print_json(data: object) -> None:
    """Print data for programs to read."""
    print(json.dumps(data, indent=2))


def table_lines(rows: list[list[str]]) -> list[str]:
    """Printable lines in which the cells of each column are aligned."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def discard(stream: TextIO) -> None:
    """Send a broken stream to the null device, so that flushing it at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
