"""Caching for functions of large immutable values."""

from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _ByIdentity:
    """A cache key that equals only the very same value.

    It keeps that value alive, so that no other can get its id.
    """

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.value is self.value


def _key(given: object) -> object:
    if isinstance(given, tuple):
        return tuple(map(_key, given))
    return given if isinstance(given, str | float | int) else _ByIdentity(given)


def _argument(key: object) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_argument, key))
    return key.value if isinstance(key, _ByIdentity) else key


class Recent(Generic[Arguments, Result]):
    """A function that keeps the results of its last few calls. See `recent`."""

    def __init__(self, function: Callable[Arguments, Result], count: int) -> None:
        self._cached = lru_cache(count)(lambda key: function(*_argument(key)))  # type: ignore[call-arg]
        self.cache_clear = self._cached.cache_clear
        update_wrapper(self, function)

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        """The kept result for these positional arguments, or else a new one."""
        return self._cached(_key(arguments))


def recent(count: int) -> Callable[[Callable[Arguments, Result]], Recent[Arguments, Result]]:
    """Like `lru_cache`, for arguments that are too large to compare or cannot be hashed.

    Numbers, strings and tuples match by value, and all else by identity. The cache keeps its
    arguments alive, so prefer `Track.cached` or an attribute where one does the job.
    """
    return lambda function: Recent(function, count)


def own_fields(record: Any) -> dict[str, Any]:
    """A dataclass's fields by name, without what it has cached, which may not pickle."""
    return {each.name: getattr(record, each.name) for each in fields(record)}
