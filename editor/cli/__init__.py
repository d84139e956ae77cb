"""The `weldline` command: how it starts and how it ends. This file loads nothing slow."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

from .terminal import discard, print_notes

BAD_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    if usual := signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        _prepare_streams()
        return _status(list(sys.argv[1:] if argv is None else argv))
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if usual:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _status(arguments: list[str]) -> int:
    # The matrices here are too thin to share out, and idle threads spin as numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Ctrl+C waits for an import to end, as Qt's would turn it into a crash report."""
    importing = None
    while frame:
        if "importlib._bootstrap" in frame.f_code.co_filename:
            importing = frame
        frame = frame.f_back
    if importing is None:
        raise KeyboardInterrupt

    def watch(frame: FrameType, event: str, _: object) -> None:
        if frame is importing and event == "return":
            raise KeyboardInterrupt

    sys.setprofile(watch)
