"""An object's pose needs those of its parent and its targets, which must not need its own."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from ..errors import WeldlineError
from .objects import SceneObject

DEEPEST_NESTING = 1000
# Each follower in a line samples all those ahead of it at times of its own.
MOST_FOLLOWERS_IN_LINE = 50


def needs_of(obj: SceneObject) -> list[str]:
    """The names of the objects that must be evaluated before this one."""
    return [name for name in (obj.parent, *obj.targets.values()) if name is not None]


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
        for name in cycle:
            for constraint, target in named[name].targets.items():
                if target in cycle:
                    verb = "look at" if constraint == "aim" else constraint
                    message = f"{name!r} cannot {verb} something that moves with it"
                    raise WeldlineError(message) from None
        raise WeldlineError(f"{cycle[0]!r} is its own ancestor") from None
    depths, followers = dict[str, int](), dict[str, int]()
    for name in order:
        needs = graph.get(name, [])
        depths[name] = 1 + max(map(depths.__getitem__, needs), default=0)
        followers[name] = bool(named[name].follow) + max(
            map(followers.__getitem__, needs), default=0
        )
    if max(depths.values(), default=0) > DEEPEST_NESTING:
        raise WeldlineError(f"objects are nested more than {DEEPEST_NESTING} deep")
    if max(followers.values(), default=0) > MOST_FOLLOWERS_IN_LINE:
        raise WeldlineError(
            f"more than {MOST_FOLLOWERS_IN_LINE} objects follow one another in a line;"
            " have each follow the first, with a longer delay"
        )
