"""The `weldline` command: how it starts and how it ends."""

import io
import os
import sys
from collections.abc import Sequence

from .signals import exiting_on_signals
from .terminal import discard, print_notes

BAD_INPUT = 2  # the exit status for bad input, bad usage or a failed write


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command or the editor, and return the exit status."""
    _prepare_streams()
    # The matrices here are too thin to share out, and idle threads spin as numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with exiting_on_signals():
        return _run(list(sys.argv[1:] if argv is None else argv))


def _run(arguments: list[str]) -> int:
    # These load numpy, which must wait until `main` has set things up.
    from ...model import WeldlineError
    from .dispatch import run

    status = 0
    try:
        try:
            status = run(arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
        discard(sys.stderr)
    except (WeldlineError, MemoryError, OSError) as error:
        if isinstance(error, OSError):
            discard(sys.stdout)
        cause = "there is not enough memory" if isinstance(error, MemoryError) else error
        print_notes([f"weldline: {cause}"])
        return BAD_INPUT
    return status


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Names and units may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
