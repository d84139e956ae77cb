"""An object's pose needs those of its parent and its target, which must not need its own."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from ..errors import WeldlineError
from .objects import SceneObject

DEEPEST_NESTING = 1000


def needs_of(obj: SceneObject) -> list[str]:
    """The names of the objects that must be evaluated before this one."""
    names = obj.parent, obj.aim.target if obj.aim else None
    return [name for name in names if name is not None]


def check_dependencies(named: Mapping[str, SceneObject]) -> None:
    """Refuse objects that need a missing one, need each other, or form too long a chain."""
    graph = {name: needs for name, obj in named.items() if (needs := needs_of(obj))}
    for name, needs in graph.items():
        if missing := [need for need in needs if need not in named]:
            role = "parent" if missing[0] == named[name].parent else "target"
            raise WeldlineError(f"the {role} of {name!r}, {missing[0]!r}, does not exist")
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1]
        if aiming := [name for name in cycle if (aim := named[name].aim) and aim.target in cycle]:
            raise WeldlineError(
                f"{aiming[0]!r} cannot look at something that moves with it"
            ) from None
        raise WeldlineError(f"{cycle[0]!r} is its own ancestor") from None
    depths = dict[str, int]()
    for name in order:
        depths[name] = 1 + max((depths[need] for need in graph.get(name, [])), default=0)
    if max(depths.values(), default=0) > DEEPEST_NESTING:
        raise WeldlineError(f"objects are nested more than {DEEPEST_NESTING} deep")
