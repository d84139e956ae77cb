"""Times on many tracks in one array, so that one pass of numpy serves them all.

A moment is a complex number: its real part numbers a track, and its imaginary part is the time.
numpy orders complex numbers by their real parts first, so sorting and searching go track by track,
and no digit of a time is lost. Arrays of moments are in order unless a function says otherwise.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import Array, Flags, Indices
from ...curves.knots import SIDES, Side

Moments = NDArray[np.complex128]
_FEW = 200  # For fewer moments, a plain search is the quickest.


def moments_at(tracks: ArrayLike, times: Array) -> Moments:
    """The moments of some times, each on the track of that number."""
    moments = np.empty(len(times), complex)
    moments.real, moments.imag = tracks, times
    return moments


def end_to_end(times: Sequence[Array]) -> Moments:
    """The moments of one array of times for each track."""
    tracks = np.arange(len(times)).repeat([len(each) for each in times])
    return moments_at(tracks, np.concatenate(times))


def tracks_of(moments: Moments) -> Indices:
    """The number of each moment's track."""
    return moments.real.astype(np.intp)


def track_ends(moments: Moments) -> tuple[Flags, Flags]:
    """Which moments are the first of their track, and which are the last."""
    borders = np.ones(len(moments) + 1, bool)
    borders[1:-1] = moments.real[1:] != moments.real[:-1]
    return borders[:-1], borders[1:]


def seconds_between(earlier: Moments, later: Moments) -> Array:
    """The time from each moment to another, which is endless if they lie on different tracks."""
    return np.where(earlier.real == later.real, later.imag - earlier.imag, np.inf)


def merged(*parts: Moments) -> Moments:
    """The union of some arrays of moments. Merging is quickest if each is in order."""
    moments = np.concatenate(parts)
    moments.sort(kind="stable")
    fresh = np.ones(len(moments), bool)
    fresh[1:] = moments[1:] != moments[:-1]
    return moments[fresh]


def places_among(ordered: Moments, moments: Moments, side: Side = "left") -> Indices:
    """As `searchsorted`. Among many moments in order, it is quicker to look for the few."""
    if len(moments) < _FEW + 2 * len(ordered) or (moments[1:] < moments[:-1]).any():
        return ordered.searchsorted(moments, side)
    bounds = moments.searchsorted(ordered, SIDES[side == "left"])
    return np.arange(len(ordered) + 1).repeat(np.diff(bounds, prepend=0, append=len(moments)))


def room_around(moments: Moments, others: Moments) -> Array:
    """How far each moment is from the nearest of some others on its track."""
    after, fences = places_among(others, moments), np.concatenate([[-1], others, [-1]])
    since, until = (
        seconds_between(fences[after], moments),
        seconds_between(moments, fences[after + 1]),
    )
    return np.minimum(since, until)


def spaced_apart(moments: Moments, kept: Moments, gap: float) -> Moments:
    """The `kept` moments, and as many of the others as leave `gap` between each two."""
    if (seconds_between(moments[:-1], moments[1:]) >= gap).all():
        return moments
    spaced = [-1 + 0j]
    for each in moments[room_around(moments, kept) >= gap].tolist():
        if each.imag - spaced[-1].imag >= gap or each.real != spaced[-1].real:
            spaced.append(each)
    return merged(np.array(spaced[1:], complex), kept)


def interior(moments: Moments, intervals: Indices, count: int) -> Moments:
    """`count` evenly spaced moments inside some intervals, which are named by their starts."""
    starts, fractions = moments[intervals, None], np.arange(1, count + 1) / (count + 1)
    return (starts + (moments[intervals + 1, None] - starts) * fractions).ravel()
