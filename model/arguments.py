"""Turns the failure that a wrong argument causes deep inside into an error that names it."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from numbers import Integral
from reprlib import repr as brief
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike

from .arrays import numbers
from .errors import WeldlineError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_WORDS = {float: "a number", int: "a whole number", str: "text", NoneType: "None"}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Raise `WeldlineError` if a call fails and an argument does not fit its annotation.

    Only a failed call is looked into, so others pay nothing. A failure with right arguments is a
    bug, and is passed on as it is.
    """

    @wraps(function)
    def call(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*args, **keywords)
        except WeldlineError:
            raise
        except (
            ArithmeticError,
            AssertionError,
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
        ):
            if fault := _first_fault(function, args, keywords):
                raise WeldlineError(f"{function.__name__}: {fault}") from None
            raise

    return call


def _first_fault(function: Callable[..., Any], args: tuple[Any, ...], keywords: Any) -> str:
    signature, hints = inspect.signature(function), get_type_hints(function)
    try:
        bound = signature.bind(*args, **keywords)
    except TypeError as error:
        return str(error)
    for name, value in bound.arguments.items():
        kind, hint = signature.parameters[name].kind, hints.get(name, Any)
        given = [(name, value, hint)]
        if kind == inspect.Parameter.VAR_POSITIONAL:
            given = [(name, each, hint) for each in value]
        elif kind == inspect.Parameter.VAR_KEYWORD and hint is not Any:
            known = get_type_hints(get_args(hint)[0])  # Unpack[SomeTypedDict]
            if unknown := value.keys() - known.keys():
                return f"there is no setting {min(unknown)!r}; choose from {', '.join(known)}"
            given = [(key, each, known[key]) for key, each in value.items()]
        for label, each, wanted in given:
            if not _fits(each, wanted):
                return f"`{label}` must be {_described(wanted)}, not {brief(each)}"
    return ""


def _choices(hint: Any) -> list[Any]:
    """The members of a union, in which all that makes up `ArrayLike` counts as one array."""
    if isinstance(hint, TypeVar):
        return list(hint.__constraints__) or [Any]
    members = list(get_args(hint)) if get_origin(hint) in (Union, UnionType) else [hint]
    if set(get_args(ArrayLike)) <= set(members):
        return [np.ndarray, *(each for each in members if each not in get_args(ArrayLike))]
    return members


def _fits(value: Any, hint: Any) -> bool:
    if (choices := _choices(hint)) != [hint]:
        return any(_fits(value, each) for each in choices)
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind is Literal:
        return isinstance(value, str) and value in inner
    if kind in (np.ndarray, float):
        try:
            shape = numbers(value, "").shape
            return not isinstance(value, str) and (kind is np.ndarray or not shape)
        except WeldlineError:
            return False
    if hint is Any or not isinstance(kind, type) or getattr(kind, "_is_protocol", False):
        return hint is Any
    if not isinstance(value, Integral if kind is int else kind):
        return False
    if inner and isinstance(value, Mapping) and issubclass(kind, Mapping):
        return all(_fits(key, inner[0]) and _fits(each, inner[1]) for key, each in value.items())
    if inner and isinstance(value, Collection) and not isinstance(inner[0], list):
        return all(_fits(each, inner[0]) for each in value)
    return True


def _described(hint: Any) -> str:
    if len(choices := _choices(hint)) > 1:
        return " or ".join(dict.fromkeys(map(_described, choices)))
    kind, inner = get_origin(choices[0]) or choices[0], get_args(choices[0])
    if kind is Literal:
        return f"one of {', '.join(inner)}"
    if kind is np.ndarray:
        return "finite numbers"
    if inner and not isinstance(inner[0], list):
        member = _described(inner[-1] if issubclass(kind, Mapping) else inner[0])
        return f"a {'mapping' if issubclass(kind, Mapping) else 'collection'}, each item {member}"
    return _WORDS.get(kind, f"a {kind.__name__}")
