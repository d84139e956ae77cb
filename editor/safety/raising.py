"""Keeps a fault in a method that Qt calls from crashing the process.

This works round a fault of PySide on Python 3.11, which makes no object for an exception from C
code, such as an IndexError, until it is caught. PySide reads that object all the same. While
another exception is being handled the object is made at once, so the event loop runs in a handler.
"""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


class _NoFaultError(Exception):
    pass


def with_whole_exceptions(work: Callable[[], Result]) -> Result:
    """Call `work` while a placeholder exception is being handled."""
    try:
        raise _NoFaultError
    except _NoFaultError:
        return work()


def without_false_context(error: BaseException) -> BaseException:
    """The error without the placeholder in its chain, as it should be shown and logged."""
    first = error
    while first.__context__ and not isinstance(first.__context__, _NoFaultError):
        first = first.__context__
    first.__context__ = None
    return error
