"""The one kind of error that Weldline raises for bad input, and its one kind of warning."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from types import UnionType


class WeldlineError(ValueError):
    """Bad input or a failed read or write. The message names the cause, and is fit to show."""


class WeldlineWarning(UserWarning):
    """What `load` or `save` guessed, mended or left out. Commands print these as notes."""


def check_types(record: object, owner: str, **kinds: type | UnionType) -> None:
    """Refuse a record unless these fields have these types. The message calls it `owner`."""
    for name, kind in kinds.items():
        if not isinstance(value := getattr(record, name), kind):
            raise WeldlineError(f"the {name} of {owner} cannot be of type {type(value).__name__}")


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any `WeldlineError` that is raised inside.

    Running out of memory becomes such an error too.
    """
    try:
        yield
    except WeldlineError as error:
        placed = copy(error)
        placed.args = (f"{place}: {error}",)
        raise placed from error.__cause__
    except MemoryError as error:
        raise WeldlineError(f"{place}: there is not enough memory") from error
