"""A line on the terminal that says what a command is busy with, once that takes a while."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event

from ...model.runtime.jobs import Job, Progress, current_progress
from ..stop_signals import unwinding_on_signals

QUIET_SECONDS = 0.5  # Quicker work needs no line.
_REFRESH_SECONDS = 0.2
_PLAIN_LINE = "{desc}… {elapsed}"
_MEASURED_LINE = "{desc}… {percentage:.0f}% {bar:20} {elapsed}, {remaining} left{postfix}"


@contextmanager
def working(title: str, hidden: bool = False) -> Iterator[None]:
    """Show the title, and whatever the work inside gives to `report_progress`.

    The work must print nothing. It stays on the main thread, where Ctrl+C can interrupt it, and
    the line is drawn by a job.
    """
    progress, finished = Progress(), Event()
    shown = sys.stderr.isatty() and not hidden
    painter = Job(lambda: _paint(title, progress, finished)) if shown else None
    token = current_progress.set(progress)
    try:
        with unwinding_on_signals():
            yield
    finally:
        current_progress.reset(token)
        finished.set()
        if painter:
            painter.result()


def _paint(title: str, progress: Progress, finished: Event) -> None:
    if finished.wait(QUIET_SECONDS):
        return
    from tqdm import tqdm  # Most commands are over before it is needed.

    with suppress(OSError), tqdm(desc=title, total=1, leave=False, bar_format=_PLAIN_LINE) as line:
        while not finished.wait(_REFRESH_SECONDS):
            line.n = min(progress.fraction, 1)
            line.bar_format = _MEASURED_LINE if progress.fraction else _PLAIN_LINE
            line.set_postfix_str(progress.detail)
