"""The results of the steps that compile each object, which a later scene takes over."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")


class _Compiled(NamedTuple):
    """The result of one step for one object, with all else that it was made from."""

    inputs: tuple[object, ...]
    result: Any


class StepCache:
    """It holds one result for each step of each object, by the object's name."""

    def __init__(self) -> None:
        self._steps: dict[str, dict[str, _Compiled]] = {}

    def without(self, names: Collection[str]) -> "StepCache":
        """A copy that has forgotten some objects. A job may be adding to this one meanwhile."""
        copy = StepCache()
        copy._steps = {step: without(known, names) for step, known in self._steps.copy().items()}
        return copy

    def known(self, step: str, name: str, inputs: tuple[object, ...]) -> Any:
        """The result of a step if its inputs are the same, or else None."""
        found = self._steps.get(step, {}).get(name)
        return found.result if found and found.inputs == inputs else None

    def result(
        self, step: str, name: str, inputs: tuple[object, ...], make: Callable[[], Result]
    ) -> Result:
        """The known result of a step, or else a new one. It must not be None."""
        if (result := self.known(step, name, inputs)) is None:
            self._steps.setdefault(step, {})[name] = _Compiled(inputs, result := make())
        return result


def without(table: Mapping[str, Result], names: Iterable[str]) -> dict[str, Result]:
    """A copy of a table that lacks some names. It is quick for a few out of very many."""
    copy = dict(table)
    for name in names:
        copy.pop(name, None)
    return copy
