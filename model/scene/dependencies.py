"""An object's pose needs those of its parent and its target, which must not need its own."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from ..errors import WeldlineError
from .objects import SceneObject

DEEPEST_NESTING = 1000
# Each aim in a chain samples all that it depends on several times over.
MOST_CHAINED_AIMS = 4


def needs_of(each: SceneObject) -> list[str]:
    return [
        name for name in (each.parent, each.aim.target if each.aim else None) if name is not None
    ]


def check_dependencies(objects: Sequence[SceneObject]) -> None:
    named = {each.name: each for each in objects}
    graph = {each.name: needs for each in objects if (needs := needs_of(each))}
    for name, needs in graph.items():
        for missing in (need for need in needs if need not in named):
            role = "parent" if missing == named[name].parent else "target"
            raise WeldlineError(f"the {role} of {name!r}, {missing!r}, does not exist")
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1]
        if aiming := [name for name in cycle if (aim := named[name].aim) and aim.target in cycle]:
            raise WeldlineError(
                f"{aiming[0]!r} cannot look at something that moves with it"
            ) from None
        raise WeldlineError(f"{cycle[0]!r} is its own ancestor") from None
    depths, aims = dict[str, int](), dict[str, int]()
    for name in order:
        needs = graph.get(name, [])
        depths[name] = 1 + max((depths[need] for need in needs), default=0)
        aims[name] = bool(named[name].aim) + max((aims[need] for need in needs), default=0)
    if max(depths.values(), default=0) > DEEPEST_NESTING:
        raise WeldlineError(f"objects are nested more than {DEEPEST_NESTING} deep")
    if max(aims.values(), default=0) > MOST_CHAINED_AIMS:
        raise WeldlineError(f"more than {MOST_CHAINED_AIMS} aims depend on one another")
