"""Compiles and samples many short tracks together, as the runs of one long track.

A short track costs almost nothing but the overhead of numpy's calls, so a thousand of them in one
table cost little more than a few. The rules are local, and a hold cuts a track in two, so each run
plays as its own track does.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from ..arrays import Array, Flags, Indices
from ..runtime.jobs import interruptible
from .blocks import BLOCK, jet_in_blocks
from .columns import blank_column
from .jets import Jet
from .key_table import SAME_KEY
from .knots import SIDES, Knots, Side, wrapped
from .modes import Mode
from .patch import REACH
from .track import Track

Result = TypeVar("Result")

FEWEST_TRACKS = 6  # Fewer are as quick one by one.
_LONGEST_TRACK = 500  # keys. A longer one outweighs the overhead by itself.
_MOST_KEYS = 8192  # in one bundle, which any one of its tracks keeps alive
# What is known to depend on nothing but the keys near it. Any other track is played alone.
_LOCAL_MODES = {
    *(Mode.AUTO, Mode.REST, Mode.C2, Mode.C1, Mode.ALIGNED, Mode.CORNER, Mode.LINEAR, Mode.STEP),
    *(Mode.CATMULL_ROM, Mode.SQUAD, Mode.NORMALISED),
}
_LOCAL_COLUMNS = {
    *("velocities", "accelerations", "intended"),
    *("tcb", "straight", "windings", "stretches"),
}


class Bundle:
    """Tracks of one kind, joined end to end.

    An open track gets one key in front, to hold before its start. A closed loop gets a few keys of
    the laps before and after. The times of `joined` are only the numbers of its rows.
    """

    def __init__(self, tracks: Sequence[Track]) -> None:
        first, counts = tracks[0], np.array([len(each.times) for each in tracks])
        self.loop = first.loop
        lead, trail = (REACH, REACH) if self.loop else (1, 0)
        sizes = lead + counts + trail
        owners, starts = np.arange(len(tracks)).repeat(sizes), counts.cumsum() - counts
        self.firsts = sizes.cumsum() - sizes + lead  # the row of each track's first key
        places, lasts = np.arange(len(owners)) - self.firsts[owners], counts[owners] - 1
        keys = starts[owners] + (places % lasts if self.loop else places.clip(0))
        columns = {
            name: np.concatenate([getattr(each, name) for each in tracks])
            for name in first.filled_rows()
        }
        times = columns.pop("times")
        self.times = times[starts[owners] + places.clip(0, lasts)]  # the true time of each row
        self.outer: Flags = np.column_stack([places == 0, places == lasts]) & (not self.loop)
        cuts = places == lasts + trail if self.loop else (places < 0) | (places == lasts)
        rows: dict[str, Any] = {name: each.take(keys, axis=0) for name, each in columns.items()}
        for name, column in first.columns().items():
            if name not in rows:
                rows[name] = blank_column(column.blank, (len(keys), *column.shape))
            elif column.of_segment:
                rows[name][cuts] = column.blank
        # Every row comes from a track that was checked, and checking them again would be slow.
        self.joined = object.__new__(type(first))
        rows |= {"times": np.arange(float(len(keys))), "loop": False}
        vars(self.joined).update(rows)
        durations = np.where(cuts, 1.0, np.diff(times, append=np.inf)[keys])[:-1]
        knots = _RowKnots(self.joined.times, durations, self.outer)
        vars(self.joined).update(
            durations=durations, holds=self.joined.holds | cuts[:-1], knots=knots
        )
        # Complex numbers sort by their real part first, so one search serves all the tracks.
        self._sorted_keys = np.arange(len(tracks)).repeat(counts) + 1j * times
        self._shifts, self._spans = self.firsts - starts, times[[starts, starts + counts - 1]]
        self._results: dict[object, Any] = {}

    def cached(self, compute: Callable[["Bundle"], Result]) -> Result:
        """The result of `compute(self)`, worked out once."""
        if compute not in self._results:
            self._results[compute] = compute(self)
        return self._results[compute]

    def sample(self, members: Indices, times: Array, order: int, side: Side) -> Jet:
        """The value and its derivatives up to `order`, of one of its tracks at each time."""
        if len(times) <= BLOCK:
            return self._block(members, times, order, side)

        def block(rows: Any) -> Jet:
            return self._block(members[rows], times[rows], order, side)

        return jet_in_blocks(block, cast(Any, np.arange(len(times))))

    def snapped(self, members: Indices, times: Array) -> Array:
        """The time of the key that each time is next to, as `key_at` has it, or else that time."""
        before = self._sorted_keys.searchsorted(members + 1j * (times + SAME_KEY), "right") - 1
        keys = self._sorted_keys.take(before)
        return np.where(
            (keys.real == members) & (abs(keys.imag - times) <= SAME_KEY), keys.imag, times
        )

    def rates(self, members: Indices, times: Array, order: int = 2, side: Side = "right") -> Jet:
        """The velocity and the rates above it up to `order`, of one of its tracks at each time."""
        return self.joined.rates_of(self.sample(members, times, order, side))

    def _block(self, members: Indices, times: Array, order: int, side: Side) -> Jet:
        first, last = self._spans.take(members, axis=1)
        times = wrapped(times, first, last, side) if self.loop else times
        pieces = self._sorted_keys.searchsorted(members + 1j * times, side)
        pieces += self._shifts.take(members)
        if order or self.loop:
            pieces += times == first if side == "left" else -1 * (times == last)
        fractions = (times - self.times.take(pieces - 1)) * self.joined.knots.rates.take(pieces)
        return self.joined.within(pieces, fractions.clip(0, 1), order, self.firsts.take(members))


class _RowKnots(Knots):
    """For a joined track, which can be sampled by time only on its keys."""

    def __init__(self, rows: Array, durations: Array, outer: Flags) -> None:
        super().__init__(rows, loop=False)
        self.rates[1:-1], self._outer = 1 / durations, outer

    def locate(self, times: Array, side: Side, inner_ends: bool) -> tuple[Indices, Array]:
        """The piece on one side of each key. With `inner_ends`, that is never beyond its track."""
        rows = times.astype(np.intp)
        after = (self._outer[rows, SIDES.index(side)] & inner_ends) != (side == "right")
        return rows + after, 1.0 - after


class Member(NamedTuple):
    """A track's place in its bundle."""

    bundle: Bundle
    number: int
    rows: slice  # those of its keys in the joined track

    def own(self, whole: Result) -> Result:
        """Its own rows of a record that has a row for each key of the joined track."""
        return type(whole)(*[each[self.rows] for each in vars(whole).values()])


def member_of(track: Track) -> Member | None:
    """Where a track was bundled, if it was."""
    return vars(track).get("_member")


def bundle_up(tracks: Iterable[Track]) -> None:
    """Join those of some tracks that gain by it. They play the same either way."""
    alike = defaultdict[object, list[Track]](list)
    loose = {id(each): each for each in interruptible(tracks) if not member_of(each)}
    for track in interruptible(loose.values()) if len(loose) >= FEWEST_TRACKS else ():
        if 1 < len(track.times) <= _LONGEST_TRACK and (kind := _kind(track)):
            alike[kind].append(track)
    for group in (each for each in alike.values() if len(each) >= FEWEST_TRACKS):
        numbers = np.cumsum([len(each.times) for each in group]) // _MOST_KEYS
        for start, end in pairwise([0, *np.flatnonzero(np.diff(numbers)) + 1, len(group)]):
            bundle = Bundle(group[start:end])
            for number, first in enumerate(bundle.firsts.tolist()):
                track = group[start + number]
                rows = slice(first, first + len(track.times))
                vars(track)["_member"] = Member(bundle, number, rows)


def _kind(track: Track) -> object:
    """What tracks must have in common to be joined, or None if this one must be played alone."""
    modes, columns = track.used_modes, track.filled
    if modes <= _LOCAL_MODES and columns <= _LOCAL_COLUMNS and (not track.loop or track.closed):
        return type(track), track.values.shape[1], track.loop, modes, columns
    return None


class Group:
    """Some tracks, sorted into their bundles once, to be sampled together."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        bundle_up(tracks)
        self.alone: list[int] = []  # the places among `tracks` of those that are in no bundle
        found = defaultdict[Bundle, list[tuple[int, int]]](list)
        for place, member in enumerate(map(member_of, tracks)):
            if member:
                found[member.bundle].append((place, member.number))
            else:
                self.alone.append(place)
        self._bundled = {bundle: np.array(pairs).T for bundle, pairs in found.items()}

    def values_on_keys(self, times: Array) -> Iterator[tuple[Indices, Array]]:
        """Like `values` with `on_keys`, where each track has one time of its own."""
        for bundle, (places, numbers) in self._bundled.items():
            (values,) = bundle.sample(numbers, bundle.snapped(numbers, times[places]), 0, "right")
            yield places, values.T[..., None]

    def values(self, times: Array, side: Side, on_keys: bool) -> Iterator[tuple[Indices, Array]]:
        """The places of a few tracks at a time, and their values by component, track and time."""
        size = max(1, BLOCK // max(len(times), 1))
        for bundle, (places, numbers) in self._bundled.items():
            every = np.tile(times, min(size, len(numbers)))
            for first in range(0, len(numbers), size):
                own = places[first : first + size]
                members = numbers[first : first + size].repeat(len(times))
                moments = every[: len(members)]
                moments = bundle.snapped(members, moments) if on_keys else moments
                (values,) = bundle.sample(members, moments, 0, side)
                yield own, values.T.reshape(values.shape[1], len(own), -1)
