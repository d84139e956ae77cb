"""A `cached_property` that never makes one thread wait, and copies that keep such results."""

import functools
import sys
from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

__all__ = ["cached_property", "field_names", "unchecked_copy"]

Record = TypeVar("Record")

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """Python 3.11's own has one lock for all instances, so a job would hold the window."""

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


def unchecked_copy(record: Record, kept: Iterable[str] = (), /, **changes: Any) -> Record:
    """Like `dataclasses.replace` without the checks, which would slow each step of a drag.

    Of its cached properties, the copy has only those that are `kept` or among the changes.
    """
    kind: Any = type(record)
    copy, known = object.__new__(kind), vars(record).copy()  # Another thread may drop some.
    names = (*field_names(kind), *filter(known.__contains__, kept))
    vars(copy).update(zip(names, map(known.__getitem__, names), strict=True), **changes)
    return copy


@functools.cache
def field_names(kind: Any) -> tuple[str, ...]:
    """The names of a dataclass's fields."""
    return tuple(each.name for each in fields(kind))
