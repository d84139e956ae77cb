"""Messages for a terminal that may obey what it is sent, or may have gone away."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO


def printable(text: str) -> str:
    """Names come from files, so control characters are spelled out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def print_notes(notes: Iterable[str]) -> None:
    """The work goes on, even if nobody reads them."""
    try:
        for note in notes:
            print(printable(note), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Otherwise Python complains again when it flushes on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
