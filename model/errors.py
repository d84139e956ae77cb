"""The one kind of error that Weldline raises for bad input."""

from collections.abc import Iterator
from contextlib import contextmanager


class WeldlineError(ValueError):
    """Bad input or a failed read or write. The message names the cause, and is fit to show."""


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where it happened in front of any error raised inside."""
    try:
        yield
    except WeldlineError as error:
        raise type(error)(f"{place}: {error}") from error.__cause__
    except MemoryError as error:
        raise WeldlineError(f"{place}: there is not enough memory") from error
