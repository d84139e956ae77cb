"""Turns the failure that a wrong argument causes deep inside into an error that names it.

`check_exports` wraps all that a package exports. Only a failed call is looked into, so others pay
just for the wrapper, and calls among modules' own functions do not pass through one.
"""

import inspect
import sys
from collections.abc import Callable, Collection, Iterator
from enum import Enum
from functools import cache, wraps
from reprlib import repr as brief
from types import FunctionType, ModuleType
from typing import Any, NoReturn, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

from .errors import WeldlineError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_OURS = "weldline."
_FAILURES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(RecursionError, TypeError, ValueError),
)
_SPECIAL_METHODS = ("__init__", "__call__", "__getitem__")


def check_exports(package: str, but: Collection[str] = ()) -> None:
    """Apply `checked` to the functions, classes and modules that a module exports.

    Without an `__all__` they are its own public functions. `but` has the qualified names of those
    that check every argument themselves.
    """
    exports = vars(sys.modules[package])
    for name in set(exports.get("__all__") or _own_functions(package)) & exports.keys() - set(but):
        public = exports[name]
        if isinstance(public, FunctionType):
            exports[name] = _exported(public, package)
        elif isinstance(public, ModuleType):
            exports[name] = _checked_copy(public, f"{package}.{name}")
        elif isinstance(public, type):
            for base in public.__mro__:
                if base.__module__.startswith(_OURS) and not getattr(base, "_is_protocol", False):
                    _check_methods(base, but)


def _own_functions(module: str) -> list[str]:
    return [
        name
        for name, each in vars(sys.modules[module]).items()
        if isinstance(each, FunctionType) and each.__module__ == module and name[0] != "_"
    ]


def _exported(function: FunctionType, module: str) -> Callable[..., Any]:
    call = checked(function)
    call.__module__ = module  # This is where `pickle` finds it.
    return call


def _checked_copy(module: ModuleType, name: str) -> ModuleType:
    copy = sys.modules[name] = ModuleType(name, module.__doc__)
    vars(copy).update({key: each for key, each in vars(module).items() if key[0] != "_"})
    for key in _own_functions(module.__name__):
        setattr(copy, key, _exported(getattr(module, key), name))
    return copy


def _check_methods(kind: Any, but: Collection[str]) -> None:
    for name, member in list(vars(kind).items()):
        function = getattr(member, "__func__", member)
        if not isinstance(function, FunctionType) or hasattr(function, "is_checked"):
            continue
        if (name[0] != "_" or name in _SPECIAL_METHODS) and function.__qualname__ not in but:
            call: Any = checked(function)
            setattr(kind, name, call if member is function else type(member)(call))
    if issubclass(kind, Enum):
        kind._missing_ = classmethod(_no_such_member)


def _no_such_member(kind: Any, value: object) -> NoReturn:
    members = ", ".join(kind.__members__)
    raise WeldlineError(f"{brief(value)} is not a {kind.__name__}; its members are {members}")


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Raise `WeldlineError` if a program's call fails and an argument is at fault.

    Any other failure is a bug, and is passed on as it is.
    """

    def call(*args: Any, **keywords: Any) -> Any:
        try:
            return function(*args, **keywords)
        except _FAILURES as error:
            _blame_arguments(error, function, args, keywords)
            raise

    def generate(*args: Any, **keywords: Any) -> Any:
        try:
            yield from function(*args, **keywords)  # type: ignore[misc]
        except _FAILURES as error:
            _blame_arguments(error, function, args, keywords)
            raise

    wrapper: Any = generate if function.__code__.co_flags & inspect.CO_GENERATOR else call
    wrapper.is_checked = True
    return wraps(function)(wrapper)


def _blame_arguments(error: Exception, function: Any, args: tuple[Any, ...], keywords: Any) -> None:
    """Raise the error that names a wrong argument, if there is one."""
    from .type_hints import described, fits

    caller = sys._getframe(2).f_globals.get("__name__", "")
    if isinstance(error, WeldlineError) or caller.startswith(_OURS):
        return  # Where Weldline calls itself, the call from outside is the one to look into.
    name = type(args[0]).__name__ if function.__name__ == "__init__" else function.__name__
    try:
        given = list(_hinted_arguments(function, args, keywords))
    except TypeError as fault:
        raise WeldlineError(f"{name}: {fault}") from None
    for label, value, hint in given:
        if not fits(value, hint):
            fault_text = f"`{label}` must be {described(hint)}, not {brief(value)}"
            raise WeldlineError(f"{name}: {fault_text}") from None
    # No annotation gives an array's shape or an index's range. Work on a whole scene checks those
    # itself, but plain arithmetic leaves it to NumPy. Nor can a spent iterator be looked into.
    on_scene = any(hasattr(each, "objects") for each in (*args, *keywords.values()))
    if any(not on_scene or isinstance(value, Iterator) for _, value, _ in given):
        listed = ", ".join(f"`{label}` {_outline(value)}" for label, value, _ in given)
        raise WeldlineError(f"{name}: it cannot work with {listed}: {error}") from error


def _outline(value: object) -> str:
    return f"of shape {value.shape}" if isinstance(value, np.ndarray) else f"= {brief(value)}"


@cache
def _declaration(function: Callable[..., Any]) -> tuple[inspect.Signature, dict[str, Any]]:
    # SciPy's `Rotation` is named only for type checkers, and only as a result.
    return inspect.signature(function), get_type_hints(function, localns={"Rotation": Any})


def _hinted_arguments(
    function: Callable[..., Any], args: tuple[Any, ...], keywords: Any
) -> Iterator[tuple[str, Any, Any]]:
    """The name, value and annotation of each argument. A `TypeError` says if they do not bind."""
    signature, hints = _declaration(function)
    if all(each.kind != each.VAR_KEYWORD for each in signature.parameters.values()):
        _refuse_unknown(keywords, [each for each in signature.parameters if each in hints])
    for name, value in signature.bind(*args, **keywords).arguments.items():
        if name not in hints:
            continue
        kind, hint = signature.parameters[name].kind, hints[name]
        if kind == inspect.Parameter.VAR_POSITIONAL:
            yield from ((name, each, hint) for each in value)
        elif kind == inspect.Parameter.VAR_KEYWORD:
            typed = getattr(get_origin(hint), "__name__", "") == "Unpack"
            known = get_type_hints(get_args(hint)[0]) if typed else dict.fromkeys(value, hint)
            _refuse_unknown(value, known)
            yield from ((key, each, known[key]) for key, each in value.items())
        else:
            yield name, value, hint


def _refuse_unknown(given: Collection[str], known: Collection[str]) -> None:
    if unknown := set(given) - set(known):
        raise TypeError(f"there is no setting {min(unknown)!r}; choose from {', '.join(known)}")
