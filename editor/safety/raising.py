"""Keeps a fault in a method that Qt calls from crashing the process.

Python 3.11 makes no object for an exception from C code, such as an IndexError, until it is caught,
yet PySide reads that object. While another exception is being handled, it is made at once.
"""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


class _NoFaultError(Exception):
    pass


def with_whole_exceptions(work: Callable[[], Result]) -> Result:
    try:
        raise _NoFaultError
    except _NoFaultError:
        return work()


def without_false_context(error: BaseException) -> BaseException:
    """As it would have been raised elsewhere."""
    first = error
    while first.__context__ and not isinstance(first.__context__, _NoFaultError):
        first = first.__context__
    first.__context__ = None
    return error
