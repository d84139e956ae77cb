"""Whether a value fits an annotation, and how to say the annotation in words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Indices, numbers
from .errors import WeldlineError


class _Numbers:
    """Stands for all the members of `ArrayLike` at once."""


_ALIKE: dict[type, Any] = {int: Integral, bool: bool | np.bool_}
_WORDS: dict[Any, str] = {
    Any: "anything",
    float: "a finite number",
    int: "a whole number",
    bool: "True or False",
    str: "text",
    NoneType: "None",
    Callable: "a function",
    _Numbers: "finite numbers",
    np.ndarray: "a NumPy array of numbers",
}


def _choices(hint: Any) -> list[Any]:
    """The members of a union, or else just the annotation itself."""
    if isinstance(hint, TypeVar):
        return list(hint.__constraints__) or [hint.__bound__ or Any]
    if hasattr(hint, "__supertype__"):
        return [hint.__supertype__]
    members = list(get_args(hint)) if get_origin(hint) in (Union, UnionType) else [hint]
    if set(get_args(ArrayLike)) <= set(members):
        return [_Numbers, *(each for each in members if each not in get_args(ArrayLike))]
    return members


def _parts(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Its class and what that holds. NumPy may give its array type an alias."""
    kind = get_origin(hint) or hint
    return _parts(kind.__value__) if hasattr(kind, "__value__") else (kind, get_args(hint))


def fits(value: Any, hint: Any) -> bool:
    """Whether a value is what an annotation asks for. Numbers must be finite."""
    if (choices := _choices(hint)) != [hint]:
        return any(fits(value, each) for each in choices)
    kind, inner = _parts(hint)
    if kind is Literal:
        return isinstance(value, str) and value in inner
    if kind in (_Numbers, float):
        try:
            shape = numbers(value, "").shape
        except WeldlineError:
            return False
        return not isinstance(value, str) and (kind is _Numbers or not shape)
    if kind is np.ndarray:
        if not isinstance(value, np.ndarray | np.generic):
            return False
        whole = value.dtype.kind in "iu" and value.ndim < 2
        return whole if hint == Indices else value.dtype.kind in "biuf"
    if hint is Any or not isinstance(kind, type):
        return True
    if getattr(kind, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    if not isinstance(value, _ALIKE.get(kind, kind)):
        return False
    if hasattr(kind, "_fields"):  # A named tuple does not check what it is given.
        return all(map(fits, value, get_type_hints(kind).values()))
    if not inner or not issubclass(kind, Iterable) or isinstance(value, Iterator):
        return True
    if isinstance(value, Mapping) and issubclass(kind, Mapping):
        return all(fits(key, inner[0]) and fits(each, inner[1]) for key, each in value.items())
    if kind is tuple and inner[-1] is not ...:
        return len(value) == len(inner) and all(map(fits, value, inner))
    return not isinstance(value, str) and all(fits(each, inner[0]) for each in value)


def described(hint: Any) -> str:
    """What an annotation asks for, to follow "must be"."""
    if (choices := _choices(hint)) != [hint]:
        return " or ".join(dict.fromkeys(map(described, choices)))
    kind, inner = _parts(hint)
    if hint == Indices:
        return "a flat NumPy array of whole numbers"
    if kind in _WORDS:
        return _WORDS[kind]
    if kind is Literal:
        return f"one of {', '.join(inner)}"
    if hasattr(kind, "_fields"):
        return f"a {kind.__name__}({', '.join(kind._fields)})"
    if not inner or kind.__module__.startswith("weldline."):
        return f"a{'n' * (kind.__name__[0] in 'AEIOU')} {kind.__name__}"
    if issubclass(kind, Mapping):
        return f"a mapping, each item {described(inner[-1])}"
    if kind is tuple and inner[-1] is not ...:
        return f"a tuple of {' and '.join(map(described, inner))}"
    return f"a collection, each item {described(inner[0])}"
