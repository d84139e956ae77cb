"""Long work on a thread of its own, with progress, cancelling, and a rule that the latest wins.

Work needs no argument for any of this. It calls `report_progress` or `stop_if_cancelled`, which
do nothing outside a job. Sampling a curve calls the latter, so most work can be cancelled as it is.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain, islice
from math import inf
from threading import Event, Thread
from time import perf_counter, sleep, thread_time
from typing import Generic, TypeVar

Result = TypeVar("Result")
Item = TypeVar("Item")
# The window looks at its jobs every few milliseconds. When it is this many seconds late it is busy,
# and when it is as late as the second it is more likely to have stopped looking.
_BUSY, _ABSENT = 0.015, 0.5
_PAUSE = 0.002  # seconds
ITEMS_AT_ONCE = 64  # of a long loop, between two looks at its job


class Cancelled(BaseException):
    """Stops a cancelled job. Like `KeyboardInterrupt`, it passes the work's own error handling."""


@dataclass
class Progress:
    """What a piece of work shares with whoever waits for it."""

    fraction: float = 0.0  # from 0 to 1; it stays 0 if the work cannot tell
    detail: str = ""  # such as "Frame 3 of 90"
    stop_at: float = inf  # when the work should give up, by `time.perf_counter`
    watched_until: float = inf  # when whoever waits for it last looked, or will next

    @property
    def is_cancelled(self) -> bool:
        """Whether the work should give up now."""
        return perf_counter() >= self.stop_at

    def give_way(self) -> None:
        """Pause while whoever waits for the work is too busy to look at it.

        Threads share one interpreter, so work that went on would make a slow frame twice as slow.
        """
        while _BUSY < perf_counter() - self.watched_until < _ABSENT:
            sleep(_PAUSE)


@dataclass
class _Budget(Progress):
    """Its `stop_at` is in the thread's processor time, which other programs do not use up."""

    @property
    def is_cancelled(self) -> bool:
        return thread_time() >= self.stop_at


current_progress = ContextVar[Progress | None]("current progress", default=None)


def stop_if_cancelled() -> None:
    """Raise `Cancelled` if the job that is running this code has been cancelled."""
    if progress := current_progress.get():
        if progress.is_cancelled:
            raise Cancelled
        progress.give_way()


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Some items in lists of a size. It calls `stop_if_cancelled` after each full list."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
        if len(batch) == size:
            stop_if_cancelled()


def interruptible(items: Iterable[Item]) -> Iterator[Item]:
    """The same items, for a long loop. It calls `stop_if_cancelled` after every few."""
    return chain.from_iterable(batches(items, ITEMS_AT_ONCE))


def stop_if_hurried() -> None:
    """Raise `Cancelled` within any budget. It goes before a long step that cannot be stopped."""
    if isinstance(current_progress.get(), _Budget):
        raise Cancelled


def report_progress(fraction: float, detail: str = "") -> None:
    """Say how much of the work is done, from 0 to 1, and stop if it has been cancelled."""
    if progress := current_progress.get():
        progress.fraction, progress.detail = fraction, detail
    stop_if_cancelled()


def share_interpreter() -> None:
    """Have threads take shorter turns than Python's 5 ms.

    Each of the many calls from Qt into Python waits for a turn, as does the sound device.
    """
    sys.setswitchinterval(0.0002)


def within_budget(seconds: float, work: Callable[[], Result]) -> Result | None:
    """Do some work on this thread, or give up with None once it has taken so long."""
    token = current_progress.set(_Budget(stop_at=thread_time() + seconds))
    try:
        return work()
    except Cancelled:
        return None
    finally:
        current_progress.reset(token)


class Job(Generic[Result]):
    """One call of `work`, which starts at once on a new thread."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.progress, self.started = Progress(), perf_counter()
        self._ended = Event()
        self._errors: list[BaseException] = []
        # A daemon, so that abandoned work cannot keep the program from quitting.
        Thread(target=self._run, args=(work,), daemon=True).start()

    def cancel(self, grace: float = 0.0) -> None:
        """Ask the work to stop, unless it finishes within `grace` seconds of its start."""
        self.progress.stop_at = self.started + grace

    def wait(self, seconds: float = 0.0) -> bool:
        """Wait up to this long, and return whether the job has ended."""
        self.progress.watched_until = perf_counter() + seconds
        return self._ended.wait(seconds)

    def result(self) -> Result:
        """Wait for what the work returns, or raise what it raised, which may be `Cancelled`.

        It is for one call only.
        """
        self.progress.watched_until = inf
        self._ended.wait()
        if self._errors:
            # Kept here, it would form a cycle with its traceback, and keep the work's scene alive.
            raise self._errors.pop()
        return self._result

    def _run(self, work: Callable[[], Result]) -> None:
        current_progress.set(self.progress)
        try:
            self._result = work()
        except Cancelled:
            # Its traceback would keep all that the work had made, for the window's thread to free.
            self._errors.append(Cancelled())
        except BaseException as error:
            self._errors.append(error)
        self._ended.set()


class JobRunner(Generic[Result]):
    """Runs one job at a time. Of the work that is submitted meanwhile, only the latest is run.

    A job that is superseded may still finish within `grace` seconds of its start. Without that,
    a drag that submits at every step would see no result until it paused.
    """

    def __init__(self, grace: float = inf) -> None:
        self.running: Job[Result] | None = None
        self._waiting: Callable[[], Result] | None = None
        self._grace = grace

    def submit(self, work: Callable[[], Result]) -> None:
        """Start this work, or have it follow the running job in place of any that is waiting."""
        if self.running:
            self._waiting = work
            self.running.cancel(self._grace)
        else:
            self.running = Job(work)
            self.running.wait()  # From now on, it gives way when it is not looked at.

    def collect(self) -> Job[Result] | None:
        """The running job if it has ended, in which case the waiting work starts."""
        job = self.running
        if job is None or not job.wait():
            return None
        self.running = Job(self._waiting) if self._waiting else None
        self._waiting = None
        return job

    def cancel(self) -> None:
        """Stop the running job and forget the waiting work, so that nothing more is collected."""
        if self.running:
            self.running.cancel()
        self.running = self._waiting = None
