"""A command is a record. Menus, tool bars, shortcuts and the manual are all made from these."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from .context import Context, has_object


@dataclass(frozen=True)
class Action:
    """One command. Its functions are given the `Context`, which lambdas call `c`."""

    id: str  # stable; empty for an entry of a menu that is made afresh each time it opens
    text: str  # with & before its accelerator
    run: Callable[[Context], object]
    keys: Sequence[str] = ()
    icon: str = ""  # the name of a Material Design icon
    tip: str = ""
    _: KW_ONLY
    enabled: Callable[[Context], object] = lambda _: True
    checked: Callable[[Context], object] | None = None
    visible: Callable[[Context], object] = lambda _: True
    captioned: bool = False  # a tool bar shows its text too
    live_text: Callable[[Context], str] | None = None
    live_icon: Callable[[Context], str] | None = None


for_object = partial(Action, enabled=has_object)  # an action that needs an active object


@dataclass(frozen=True)
class Menu:
    """A titled list of entries, or a function that gives them each time the menu opens."""

    title: str
    entries: "Entries | Callable[[Context], Entries]"


Entries = Sequence[Action | Menu | None]  # None is a separator


def actions_in(entries: Entries) -> Iterator[Action]:
    """The actions among some entries and in their submenus, but not in menus that change."""
    for entry in entries:
        if isinstance(entry, Action):
            yield entry
        elif entry is not None and not callable(entry.entries):
            yield from actions_in(entry.entries)
