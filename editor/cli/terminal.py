"""Printing. A terminal obeys control characters, and a pipe may have been closed."""

import errno
import io
import json
import os
import stat
import sys
from collections.abc import Iterable
from typing import TextIO

_ERROR_ICON = 0x10  # Windows' MB_ICONERROR
_LONGEST_BOX = 2000  # characters


def prepare_streams() -> None:
    """Make what is redirected the same on every system: UTF-8, with a line feed after each line."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # It was closed before the start, or there is no console.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            if not (stream.isatty() or os.environ.get("PYTHONIOENCODING")):
                stream.reconfigure(encoding="utf-8", newline="\n")
            # Names and units may hold characters that a terminal's encoding lacks.
            stream.reconfigure(errors="backslashreplace")


def is_closed_pipe(error: BaseException) -> bool:
    """Whether an error says that the reader of standard output has left."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        # Windows calls that an invalid argument.
        return not error.filename and stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def show_in_box(message: str) -> None:
    """Show a message on Windows with no console. It needs no Qt, which may be what failed."""
    if sys.platform == "win32":
        from ctypes import windll

        windll.user32.MessageBoxW(None, message[-_LONGEST_BOX:], "Weldline", _ERROR_ICON)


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
