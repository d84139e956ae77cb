"""An object's pose needs those of its parent and its targets, which must not need its own."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from ..errors import WeldlineError
from .objects import SceneObject

DEEPEST_NESTING = 1000
# Each follower in a line samples all those ahead of it at times of its own.
MOST_FOLLOWERS_IN_LINE = 50


def needs_of(obj: SceneObject) -> list[str]:
    """The names of the objects that must be evaluated before this one."""
    return list(obj.links[1])


def check_dependencies(linked: Iterable[SceneObject], named: Mapping[str, SceneObject]) -> None:
    """Refuse objects that need a missing one, need each other, or form too long a chain."""
    links = tuple(x.links for x in linked if x.parent is not None or x.aim or x.follow)
    try:
        needed = _needed_objects(links)
    except CycleError as error:
        cycle = error.args[1]
        for name in cycle:
            for constraint, target in named[name].targets.items():
                if target in cycle:
                    verb = "look at" if constraint == "aim" else constraint
                    message = f"{name!r} cannot {verb} something that moves with it"
                    raise WeldlineError(message) from None
        raise WeldlineError(f"{cycle[0]!r} is its own ancestor") from None
    if not needed <= named.keys():
        name, need = next(
            (x, need) for x in named for need in needs_of(named[x]) if need not in named
        )
        role = "parent" if need == named[name].parent else "target"
        raise WeldlineError(f"the {role} of {name!r}, {need!r}, does not exist")


@lru_cache(2)  # Most edits leave every link as it was.
def _needed_objects(links: tuple[tuple[str, tuple[str, ...], bool], ...]) -> frozenset[str]:
    """The names that some objects need. It refuses a circle, and a chain that is too long."""
    graph = {name: needs for name, needs, _ in links}
    following = {name for name, _, follows in links if follows}
    depths, followers = dict[str, int](), dict[str, int]()
    for name in TopologicalSorter(graph).static_order():
        needs = graph.get(name, ())
        depths[name] = 1 + max(map(depths.__getitem__, needs), default=0)
        followers[name] = (name in following) + max(map(followers.__getitem__, needs), default=0)
    if max(depths.values(), default=0) > DEEPEST_NESTING:
        raise WeldlineError(f"objects are nested more than {DEEPEST_NESTING} deep")
    if max(followers.values(), default=0) > MOST_FOLLOWERS_IN_LINE:
        raise WeldlineError(
            f"more than {MOST_FOLLOWERS_IN_LINE} objects follow one another in a line;"
            " have each follow the first, with a longer delay"
        )
    return frozenset(depths)
