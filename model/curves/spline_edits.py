"""Inserting welds and changing degrees, while a spline keeps its shape as far as it can."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, is_set, number
from ..errors import WeldlineError
from . import bezier
from .easing import SegmentPace
from .key_modes import uneased_rates_at, with_fixed_rates, with_mode
from .keying import with_new_key
from .modes import AUTOMATIC, SOLVED_TOGETHER, USER_VELOCITY, Mode, among
from .neighbours import per_side
from .spline import Spline
from .track import IN, OUT

# Modes whose choice at a weld changes when a neighbour is added.
_FOLLOWING = (*AUTOMATIC, Mode.C2, Mode.C1, Mode.ALIGNED, Mode.CATMULL_ROM)
_EASED_DEGREE = 7  # two control points more than two C2 welds take


def with_weld_at(spline: Spline, time: float) -> Spline:
    """Insert a weld without changing the motion, by de Casteljau subdivision.

    Neighbours that would adapt to the new weld have their rates fixed instead.
    """
    if not spline.times[0] < number(time, "the time") < spline.times[-1]:
        raise WeldlineError("a weld can be inserted only between the first and the last")
    if spline.key_at(time) is not None:
        raise WeldlineError(f"there is a weld at {time:g} s already")
    segment = spline.segment_at(time)
    if not among(spline.modes, Mode.MIN_SNAP, Mode.REST).all():
        # Only a path that is all of least snap stays the same when that is solved anew.
        spline = without_min_snap(spline)
    if spline.retimed and spline.cached(SegmentPace).segments[segment]:
        spline = _with_pace_in_points(without_min_snap(spline), segment)
    weld, mode = segment + 1, _mode_for_cut(spline, segment)
    cut = with_new_key(spline, time, spline(time), mode)
    if mode == Mode.C2:
        cut = cut.updated([weld], velocities=spline(time, 1), accelerations=spline(time, 2))
    if spline.straight[segment]:
        cut = cut.updated([segment, weld], straight=True)

    old = np.flatnonzero(among(spline.modes, *_FOLLOWING))
    new = old + (old >= weld)
    moved = (cut.derivatives.rates[new] != spline.derivatives.rates[old]).any(axis=(1, 2, 3))
    cut = with_fixed_rates(cut, new[moved], spline, old[moved])
    if mode == Mode.C2:
        # The min-jerk ends of a lone segment chose nothing, but would now have a weld to follow.
        ends = np.array([segment, segment + 1])
        solved = among(spline.modes[ends], Mode.MIN_JERK, Mode.MIN_SNAP)
        idle = ends[solved & (spline.segments.counts[segment] == 0)]
        cut = with_fixed_rates(cut, idle + (idle >= weld), spline, idle)
    if mode == Mode.MIN_SNAP:
        return cut

    fraction = (time - spline.times[segment]) / spline.durations[segment]
    for half, points in enumerate(bezier.split(spline.control_points(segment), fraction)):
        cut = with_control_points(cut, segment + half, points)
    return cut


def without_min_snap(spline: Spline) -> Spline:
    """The same motion with what its `min-snap` welds chose stored, so that it can be edited."""
    if spline.snap_runs is None:
        return spline
    welds = np.flatnonzero(among(spline.modes, *SOLVED_TOGETHER))
    fixed = with_fixed_rates(spline, welds, spline, welds)
    for segment in spline.segments_beside(welds).tolist():
        if not (spline.holds[segment] or spline.straight[segment]):
            fixed = with_control_points(fixed, segment, spline.control_points(segment))
    return fixed


def _with_pace_in_points(spline: Spline, segment: int) -> Spline:
    """Replace the eases and weights round a segment by control points that play the same.

    Half of an eased segment is no eased segment. The points are fitted by least squares, at the
    lowest degree that is right to seven digits. An eased quintic is exact at degree 25.
    """
    paced = spline.cached(SegmentPace).segments
    runs = np.cumsum(~paced)
    if spline.loop:
        runs[runs == runs[-1]] = 0  # The seam is one key.
    segments = np.flatnonzero(paced & (runs == runs[segment]))
    welds = np.flatnonzero(
        per_side(np.isin(np.arange(len(paced)), segments), spline.loop, False).any(axis=1)
    )
    pinned = np.union1d(welds, np.flatnonzero(among(spline.modes, *SOLVED_TOGETHER)))
    pinned = pinned[spline.modes[pinned] != Mode.STEP]
    baked = with_fixed_rates(spline, pinned, spline, pinned)
    slowed = 1 - spline.eases[welds, None]
    baked = baked.updated(
        welds,
        velocities=baked.velocities[welds] * slowed[..., None],
        accelerations=baked.accelerations[welds] * slowed**2,
        eases=0.0,
        weights=1.0,
    ).updated(segments, straight=False, inner=np.nan)
    fractions = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2
    for each in spline.segments_beside(pinned).tolist():
        if spline.holds[each] or baked.straight[each]:
            continue
        if each not in segments:
            baked = with_control_points(baked, each, spline.control_points(each))
            continue
        wanted = spline(spline.times[each] + fractions[1:-1] * spline.durations[each])
        for degree in range(5, 26, 4):
            points, error = _fitted_points(baked, each, degree, fractions[1:-1], wanted)
            if error <= 1e-7 * np.ptp(wanted, axis=0).max():
                break
        baked = with_control_points(baked, each, points)
    return baked


def _fitted_points(
    spline: Spline, segment: int, degree: int, fractions: Array, wanted: Array
) -> tuple[Array, float]:
    """A segment's control points with the inner ones fitted to samples, and the largest error."""
    start, basis = spline.values[segment], bezier.bernstein(degree, fractions).T
    offsets = bezier.at_degree(spline.control_points(segment) - start, degree).copy()
    leading, trailing = spline.segments.counts[segment]
    free = slice(1 + leading, degree - trailing)
    offsets[free] += np.linalg.lstsq(basis[:, free], wanted - start - basis @ offsets)[0]
    return start + offsets, float(np.abs(wanted - start - basis @ offsets).max())


def _mode_for_cut(spline: Spline, segment: int) -> Mode:
    """The mode in which a new weld can reproduce the segment that it cuts."""
    start, end = spline.mode(segment), spline.mode(segment + 1)
    degree = spline.segments.degrees[segment]
    if start == Mode.STEP:
        return Mode.STEP
    if degree == 1:
        return Mode.LINEAR
    if spline.snap_runs and spline.snap_runs.segments[segment]:
        return Mode.MIN_SNAP
    # These two would have chosen this very curve with the new weld in place.
    if start == end and (start, degree) in ((Mode.NATURAL, 3), (Mode.MIN_JERK, 5)):
        return start
    return Mode.C2


def with_control_points(
    spline: Spline, segment: int, points: Array, degree: int | None = None
) -> Spline:
    """Make a segment follow these control points, optionally at another degree.

    The welds' rates decide the points next to them, so only the inner points are set here.
    """
    offsets, counts = points - spline.values[segment], spline.segments.counts[segment]
    inner = _inner_points(offsets, spline.chords[segment], counts, degree or len(points) - 1)
    if not len(inner) and not is_set(spline.inner[segment]).any():
        return spline
    room = max(len(inner) - spline.inner.shape[1], 0)
    table = np.pad(spline.inner, ((0, 0), (0, room), (0, 0)), constant_values=np.nan)
    table[segment] = np.nan
    table[segment, : len(inner)] = inner
    return replace(spline, inner=table)


def with_inner_points_of(spline: Spline, source: Spline, segments: Indices) -> Spline:
    """Give segments the raised degree and inner points that they have in `source`.

    It is for segments whose welds now set more derivatives, which leaves fewer points free.
    """
    raised = segments[is_set(source.inner[segments]).any(axis=1)]
    if not len(raised):
        return spline
    table = source.inner.copy()
    table[raised] = np.nan
    for members, offsets in source.segments.select(raised).groups():
        counts = spline.segments.counts[raised[members]]
        for kind in np.unique(counts, axis=0):
            alike = (counts == kind).all(axis=1)
            rows = raised[members][alike]
            inner = _inner_points(offsets[alike], spline.chords[rows], kind, offsets.shape[1] - 1)
            table[rows, : inner.shape[1]] = inner[:, : table.shape[1]]
    return replace(spline, inner=table)


def _inner_points(offsets: Array, chords: Array, counts: Indices, degree: int) -> Array:
    """The control points that the end rates leave free, as offsets from the chord."""
    leading, trailing = counts
    degree = max(degree, 1 + leading + trailing)
    on_chord = chords[..., None, :] * np.linspace(0, 1, degree + 1)[:, None]
    return (bezier.at_degree(offsets, degree) - on_chord)[..., 1 + leading : degree - trailing, :]


def with_degree(spline: Spline, segment: int, degree: int) -> Spline:
    """Set a segment's degree. A higher one keeps the motion as it is.

    A lower one may have too few points for its welds' rates, which then get less smooth modes.
    """
    degree, segment = bezier.checked_degree(degree), spline.segment_index(segment)
    if spline.holds[segment]:
        raise WeldlineError("a step has no degree: give its weld another mode first")
    if degree == 1:
        return spline.updated([segment], straight=True, inner=np.nan)
    spline = without_min_snap(spline)
    changed, pinned = spline, np.array([], np.intp)
    if spline.straight[segment] or degree < spline.segments.degrees[segment]:
        pinned = _dependent_welds(spline, segment)
        changed = with_fixed_rates(
            spline.updated([segment], straight=False), pinned, spline, pinned
        )
    leading, trailing = changed.segments.counts[segment]
    kept_leading = min(leading, max(degree // 2, degree - 1 - trailing))
    kept_trailing = min(trailing, degree - 1 - kept_leading)
    if kept_leading < leading:
        changed = _with_fewer_derivatives(changed, spline, segment, OUT, kept_leading)
    if kept_trailing < trailing:
        changed = _with_fewer_derivatives(changed, spline, segment + 1, IN, kept_trailing)
    for other in spline.segments_beside([segment, segment + 1, *pinned]):
        wanted = degree if other == segment else None
        changed = with_control_points(changed, other, spline.control_points(other), wanted)
    return changed


def _dependent_welds(spline: Spline, segment: int) -> Indices:
    """The welds whose derivatives would follow a change in how a segment is built."""
    ends, beside = np.array([segment, segment + 1]), spline.segments_beside([segment, segment + 1])
    if spline.straight[segment]:
        led = ~among(spline.modes[ends], Mode.LINEAR, Mode.STEP)
    else:
        led = among(spline.modes[ends], *SOLVED_TOGETHER)
    # A min-jerk weld also chooses whatever its neighbours leave open, and a level weld is
    # limited by the degree of its segments.
    near = np.union1d(beside, beside + 1)
    return np.union1d(ends[led], near[among(spline.modes[near], Mode.MIN_JERK, Mode.LEVEL)])


def _with_fewer_derivatives(
    spline: Spline, source: Spline, weld: int, side: int, count: int
) -> Spline:
    """Make a weld set only `count` derivatives on one side, keeping its velocity in `source`."""
    velocities = uneased_rates_at(source, [weld])[0]
    if count == 0:
        velocities[side] = np.nan
    return spline.updated([weld], modes=Mode.C1 if count else Mode.CORNER, velocities=velocities)


def with_weld_mode(spline: Spline, welds: ArrayLike, mode: Mode | str) -> Spline:
    """Give welds a mode. A raised degree beside them stays, unless the mode has no handles."""
    changed = with_mode(spline, welds, mode)
    beside = spline.segments_beside(np.flatnonzero(changed.modes != spline.modes))
    raised = beside[is_set(spline.inner[beside]).any(axis=1)]
    if len(raised) and not among(changed.modes[spline.key_indices(welds)], *USER_VELOCITY).all():
        return changed.updated(raised, inner=np.nan)
    for segment in raised:
        changed = with_control_points(changed, segment, spline.control_points(segment))
    return changed


def with_rest_at(spline: Spline, welds: Indices, moving: Indices) -> Spline:
    """Make welds `rest`, while the `moving` segments beside them keep close to their shape.

    Each is played through a quintic ease, and its inner control points are fitted to that by least
    squares. A quarter of a circle stays within about a hundredth of its radius.
    """
    rested, degree = with_mode(spline, welds, Mode.REST), _EASED_DEGREE
    fractions = np.linspace(0, 1, 33)
    basis = bezier.bernstein(degree, fractions).T
    for segment in moving[spline.segments.degrees[moving] > 1].tolist():
        leaves, arrives = ~np.isin([segment, segment + 1], welds)
        ease = np.array([0, 0.2 * leaves, 0.4 * leaves, 1 - 0.4 * arrives, 1 - 0.2 * arrives, 1])
        eased = basis @ bezier.at_degree(ease[:, None], degree)[:, 0]
        wanted = spline(spline.times[segment] + eased * spline.durations[segment], side="left")
        wanted[0] = spline.values[segment]
        points, _ = _fitted_points(rested, segment, degree, fractions, wanted)
        rested = with_control_points(rested, segment, points)
    return rested
