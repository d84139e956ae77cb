"""A line on a terminal that says what a command is busy with, once that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

QUIET_SECONDS, _PAUSE = 0.5, 0.2


@contextmanager
def working(title: str, hidden: bool = False) -> Iterator[Callable[[float], None]]:
    """Work that knows what share of it is done may say so. It must print nothing meanwhile."""
    shares, finished = [0.0], Event()
    painter = Thread(target=_paint, args=(title, shares, finished), daemon=True)
    if sys.stderr.isatty() and not hidden:
        painter.start()
    try:
        yield lambda share: shares.__setitem__(0, share)
    finally:
        finished.set()
        if painter.is_alive():
            painter.join()


def _paint(title: str, shares: list[float], finished: Event) -> None:
    if finished.wait(QUIET_SECONDS):
        return
    from tqdm import tqdm  # Most commands are over before it is needed.

    plain, measured = "{desc}… {elapsed}", "{desc}… {percentage:.0f}% {bar:20} {elapsed}"
    with suppress(OSError), tqdm(desc=title, total=1, leave=False, bar_format=plain) as line:
        while not finished.wait(_PAUSE):
            line.n, line.bar_format = min(shares[0], 1), measured if shares[0] else plain
            line.refresh()
