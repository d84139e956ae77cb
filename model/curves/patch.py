"""Plays a long track from the compiled form of an earlier version, except where they differ.

The rules are local, so the keys round each change, cut out and put side by side, make a short
track that plays the same there.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

from ..arrays import Flags, Indices
from .columns import is_blank
from .key_table import KeyTable
from .modes import SOLVED_TOGETHER, among

Rows = TypeVar("Rows")
Table = TypeVar("Table", bound=KeyTable)

FEWEST_KEYS = 2000  # A shorter track compiles about as quickly as a patch does.
REACH = 4  # No local rule looks further from a key, or from either end of a segment.
_LARGEST_SHARE = 0.25  # of the keys. An excerpt of more saves too little.


@dataclass(frozen=True)
class Patch(Generic[Table]):
    """A long track in two parts: an earlier version, and an excerpt of the keys that differ."""

    base: Table
    excerpt: Table
    fresh: Flags  # by key: it, and the segment that leaves it, come from the excerpt
    rows: Indices  # by key: its row in the excerpt, or else in the base
    aligned: bool  # every key has the number that it has in the base

    @classmethod
    def between(cls, base: Table, track: Table) -> "Patch[Table] | None":
        """The patch that turns `base` into `track`, or None if compiling afresh is better.

        That is so if too much has changed, or if a change reaches a mode that is solved globally.
        """
        aligned = base.times is track.times or np.array_equal(base.times, track.times)
        if aligned:
            rows = np.arange(len(track))
        else:
            rows = base.times.searchsorted(track.times).clip(max=len(base) - 1)
        changed = _changed_keys(base, track, None if aligned else rows)
        if changed is None or len(changed) > _LARGEST_SHARE * len(track):
            return None
        fresh = _near(changed, REACH + 1, len(track))
        cut = np.flatnonzero(_near(changed, 2 * REACH + 2, len(track)))
        modes = np.append(track.modes[cut], base.modes[rows[cut]])
        if len(cut) > _LARGEST_SHARE * len(track) or among(modes, *SOLVED_TOGETHER).any():
            return None
        rows[cut[fresh[cut]]] = np.flatnonzero(fresh[cut])
        return cls(base, track.taken(cut, track.times[cut], track.loop), fresh, rows, aligned)

    def sources(self, pieces: Indices) -> Iterator[tuple[Table, Any, Indices]]:
        """Share out pieces of the patched track between the base and the excerpt.

        Each item is one of those two, an index that selects its share of `pieces`, and its own
        numbers for them. The base takes all if it takes any, which is quicker than picking its
        own out, so the excerpt's results must replace those of the base.
        """
        keys = np.maximum(pieces - 1, 0)
        fresh, own = self.fresh.take(keys), self.rows.take(keys) + (pieces > 0)
        if fresh.all():
            yield self.excerpt, ..., own
            return
        yield self.base, ..., own.clip(max=len(self.base))
        if fresh.any():
            yield self.excerpt, (mine := fresh.nonzero()[0]), own[mine]

    def assemble(self, measure: Callable[[Table], Rows], keys: Indices | slice) -> Rows:
        """Some rows of a local measure of the patched track, from those of its two parts.

        `measure` gives an array with a row for each key or segment, or a record or tuple of them.
        """
        fresh, rows = np.flatnonzero(self.fresh[keys]), self.rows[keys]
        aligned = self.aligned and isinstance(keys, slice)

        def join(old: Any, new: Any) -> Any:
            if is_dataclass(old):
                names = [each.name for each in fields(old)]
                return replace(old, **{n: join(getattr(old, n), getattr(new, n)) for n in names})  # type: ignore[type-var]
            if isinstance(old, tuple):
                return tuple(map(join, old, new))
            # `take` would first copy the whole of a table that lies column by column.
            whole = old.copy("K") if aligned else old[rows.clip(max=len(old) - 1)]
            # The excerpt may need fewer inner points than the whole does.
            whole[fresh] = np.nan if old.shape[1:] != new.shape[1:] else 0
            whole[(fresh, *map(slice, new.shape[1:]))] = new[rows[fresh]]
            return whole

        return join(measure(self.base), measure(self.excerpt))


def _changed_keys(base: KeyTable, track: KeyTable, rows: Indices | None) -> Indices | None:
    """The keys that differ from their `rows` in the base, or None if the columns do.

    With no `rows`, each key has the same number in both. The two ends always count, so that the
    excerpt holds or loops as the track does.
    """
    if getattr(base, "up", ()) != getattr(track, "up", ()):
        return None
    before, changed = base.rows(), np.ones(len(track), bool)
    changed[1:-1] = False if rows is None else np.diff(rows[1:]) != 1
    for name, new in track.rows().items():
        old = before[name]
        if old.shape[1:] != new.shape[1:]:
            return None
        if not ((new is old and rows is None) or (is_blank(new) and is_blank(old))):
            old = old if rows is None else old[rows]
            differs = new != old
            if name not in ("times", "values", "modes"):  # The others may hold NaN.
                differs &= (new == new) | (old == old)
            changed[np.flatnonzero(differs) // (new.size // len(new))] = True
    return np.flatnonzero(changed)


def _near(keys: Indices, reach: int, count: int) -> Flags:
    near = np.zeros(count, bool)
    near[(keys[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)] = True
    return near
