"""Remembers the results of functions whose arguments are too large to compare."""

from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache, update_wrapper, wraps
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Holder = TypeVar("Holder")
Result = TypeVar("Result")


class _Same:
    """Equal only to the very same thing, which it keeps alive so that no other gets its id."""

    def __init__(self, thing: object) -> None:
        self.thing = thing

    def __hash__(self) -> int:
        return id(self.thing)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.thing is self.thing


def _key(given: object) -> object:
    if isinstance(given, tuple):
        return tuple(map(_key, given))
    return given if isinstance(given, str | float | int) else _Same(given)


def _given(key: object) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_given, key))
    return key.thing if isinstance(key, _Same) else key


class Recent(Generic[Arguments, Result]):
    def __init__(self, function: Callable[Arguments, Result], count: int) -> None:
        self._cached = lru_cache(count)(lambda key: function(*_given(key)))  # type: ignore[call-arg]
        self.cache_clear = self._cached.cache_clear
        update_wrapper(self, function)

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        return self._cached(_key(arguments))


def recent(count: int) -> Callable[[Callable[Arguments, Result]], Recent[Arguments, Result]]:
    """Numbers, strings and tuples match by value and all else by identity. No keywords."""
    return lambda function: Recent(function, count)


def remembered(measure: Callable[[Holder], Result]) -> Callable[[Holder], Result]:
    """Work something out once for an immutable value, and keep it on that value."""

    @wraps(measure)
    def recall(holder: Holder) -> Result:
        name = f"_{measure.__name__}"
        if (result := vars(holder).get(name)) is None:
            result = vars(holder)[name] = measure(holder)
        return result

    return recall


def own_fields(holder: Any) -> dict[str, Any]:
    """A dataclass's state for pickling, without what it remembers, which may hold functions."""
    return {each.name: getattr(holder, each.name) for each in fields(holder)}
