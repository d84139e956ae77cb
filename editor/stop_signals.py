"""How a command ends when it is told to stop: quietly, and with no draft file left behind."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Not every system has them all. SIGBREAK is Windows' Ctrl+Break, and the closing of its console.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
SIGNAL_STATUS = 128  # As in a shell, the exit status is this plus the signal's number.


def stop_signals() -> list[signal.Signals]:
    """The signals that ask a program to stop, except those that are ignored, as under nohup."""
    known = (each for each in signal.Signals if each.name in _NAMES)
    return [each for each in known if signal.getsignal(each) is not signal.SIG_IGN]


def exiting_on_signals() -> AbstractContextManager[None]:
    """End the process at once. An exception would become a crash report inside Qt's import."""
    return _handling(os._exit)


def unwinding_on_signals() -> AbstractContextManager[None]:
    """Raise `SystemExit`, so that the work inside can remove its drafts."""
    return _handling(sys.exit)


@contextmanager
def _handling(leave: Callable[[int], object]) -> Iterator[None]:
    previous = {
        each: signal.signal(each, lambda number, _: leave(SIGNAL_STATUS + number))
        for each in stop_signals()
    }
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
