"""How a command ends when it is told to stop: quietly, and with no draft file left behind."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
SIGNAL_STATUS = 128  # As in a shell, the exit status is this plus the signal's number.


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
        for each in STOP_SIGNALS
        if signal.getsignal(each) is not signal.SIG_IGN  # as under nohup
    }
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
