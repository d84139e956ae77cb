"""Lets one thread stop the work of another, at the places that all long work keeps passing."""

from contextvars import ContextVar
from threading import Event

# Set by whoever runs the work, on its thread.
cancellation: ContextVar[Event | None] = ContextVar("cancellation", default=None)


class Cancelled(BaseException):
    """Like an interrupt, it is not an error for the work itself to handle."""


def stop_if_cancelled() -> None:
    if (signal := cancellation.get()) and signal.is_set():
        raise Cancelled
