"""The `weldline` command: how it starts and how it ends."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr
from importlib import import_module

from ..stop_signals import exiting_on_signals
from .terminal import discard, is_closed_pipe, prepare_streams, print_notes, show_in_box

BAD_INPUT = 2  # the exit status for bad input, bad usage or a failed write


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command or the editor, and return the exit status."""
    prepare_streams()
    _prepare_environment()
    with exiting_on_signals():
        if argv is None:
            _import_for_good()
        return _run(list(sys.argv[1:] if argv is None else argv))


def gui_main() -> int:
    """Run `weldline-gui`. On Windows it has no console, so a box says why it could not start."""
    if sys.stderr is not None:
        return main()
    with redirect_stderr(io.StringIO()) as messages:
        try:
            status = main()
        except SystemExit as stop:  # argparse's way to end
            status = int(stop.code or 0)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            status = BAD_INPUT
    if status == BAD_INPUT:
        show_in_box(messages.getvalue())
    return status


def _prepare_environment() -> None:
    """Set what the libraries read as they load."""
    # The matrices here are too thin to share out, and idle threads spin as numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Other programs set these for another Qt, or for another way to reach OpenGL.
    os.environ.update(PYQTGRAPH_QT_LIB="PySide6", QT_API="pyside6", QT_OPENGL="desktop")
    os.environ.pop("PYOPENGL_PLATFORM", None)


def _import_for_good() -> None:
    """Load the modules, which last as long as the process, out of the garbage collector's sight.

    Searching them as they load, and again at the exit, takes a tenth of a short command's time.
    """
    gc.disable()
    import_module(".dispatch", __name__)
    gc.freeze()
    gc.enable()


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
    except (WeldlineError, MemoryError, OSError) as error:
        closed = is_closed_pipe(error)
        if isinstance(error, OSError):
            discard(sys.stdout)
        if not closed:
            cause = "there is not enough memory" if isinstance(error, MemoryError) else error
            print_notes([f"weldline: {cause}"])
            return BAD_INPUT
    return status
