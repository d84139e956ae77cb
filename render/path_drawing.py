"""Draws a motion path: the line, its welds and handles, and the overlays that explain it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..model import Problem
from ..model.analysis.problem import ProblemType, key_classes
from ..model.analysis.trace import Trace
from ..model.arrays import Array, Indices, lengths, ratio
from ..model.curves import bezier
from ..model.curves.easing import SegmentPace
from ..model.curves.handles import Handles
from ..model.curves.keying import time_within
from .draw_list import Item, Label, Lines, Markers, Space, polyline
from .motion_path import MotionPath
from .path_overview import PathOverview
from .theme import THEME, Shape, along_ramp, rgba, rgbas
from .view import View

WELD_SIZE, HANDLE_SIZE = 13.0, 8.0  # pixels
# More numbered welds, named problems or teeth in a comb than these would hide the path.
MOST_NUMBERED, _MOST_NAMED, _MOST_TEETH = 40, 12, 220


def line(trace: Trace, order: int, peak: float, width: float = 2.0) -> list[Item]:
    """A path coloured by the size of a derivative. A jump in position is a thin line of its own."""
    points, joined = trace.motion.linear[0], trace.linear(0).joined[:-1]
    colours = _colours(trace.linear(order).sizes, peak)[joined]
    return [
        Lines(polyline(points, joined), colours, width),
        Lines(polyline(points, ~joined), rgba(THEME.continuity[0], 0.5)),
    ]


def _colours(sizes: Array, peak: float) -> Array:
    return along_ramp(ratio(sizes[1:] + sizes[:-1], 2 * peak))


def long_line(path: MotionPath, overview: PathOverview, order: int) -> list[Item]:
    """A long path's overview, fainter the more it crosses itself so that sections stand out."""
    colours = _colours(overview.sizes(order), path.ramp_top(order))[overview.joined]
    colours[:, 3] = min(max(0.06 / (overview.coverage + 0.06), 0.14), 0.8)
    width = 1.0 if overview.coverage > 0.03 else 1.6
    return [
        Lines(polyline(overview.points, overview.joined), colours, width, still=True),
        replace(weld_marks(path, overview.welds), still=True),
    ]


def quiet_lines(paths: Sequence[MotionPath]) -> list[Item]:
    """The paths of the objects that are not being edited, in one muted colour."""
    ends = np.vstack([np.empty((0, 2, 3)), *(polyline(path.coarse_points) for path in paths)])
    return [Lines(ends, rgba(THEME.muted, 0.6), 1.4)]


def former_line(path: MotionPath) -> list[Item]:
    """The path that a proposal would replace, dashed as the plots draw it."""
    dashes = np.arange(len(path.points) - 1) % 8 < 5
    return [Lines(polyline(path.points, dashes), rgba(THEME.former), 1.6)]


def frame_dots(path: MotionPath, order: int) -> list[Item]:
    """A dot at each frame. It has the line's own colour, which it would otherwise hide."""
    signal = path.trace.linear(order)
    shares = np.interp(path.frame_times, path.trace.times, ratio(signal.sizes, signal.peak))
    colours = along_ramp(shares)
    points = path.at(path.frame_times)
    return [Markers(points, colours, 5.4, Shape.CIRCLE, Space.SOLID, outlined=False)]


def _weld_size(path: MotionPath) -> float:
    return WELD_SIZE if len(path.welds) <= 200 else WELD_SIZE / 2


def weld_marks(path: MotionPath, shown: Indices, problems: Sequence[Problem] = ()) -> Markers:
    """A marker at some welds, with the shape and colour of its smoothness as it plays."""
    own = (each for each in problems if each.track.channel == "position")
    classes = key_classes(path.track, own)[shown] if path.track else shown
    return Markers(path.welds[shown], rgbas(THEME.continuity)[classes], _weld_size(path), classes)


def selection_rings(path: MotionPath, shown: Indices) -> Markers:
    """A ring round each of some welds."""
    return Markers(path.welds[shown], rgba(THEME.accent), _weld_size(path) + 11, Shape.RING)


def weld_numbers(path: MotionPath, view: View) -> list[Item]:
    """Each weld's number from 1, if there are few. A closed path's last weld is its first."""
    if path.track is None or not 1 < len(path.track) <= MOST_NUMBERED:
        return []
    pixels = view.project(path.welds[: len(path.track) - path.track.closed]) + np.array([12, -13])
    return [Label(str(weld + 1), pixel, rgba(THEME.text, 0.8)) for weld, pixel in enumerate(pixels)]


def problem_marks(path: MotionPath, problems: Sequence[Problem], view: View) -> list[Item]:
    """A ring and a name where a spike, a dead start or a dead stop happens."""
    shown = [each for each in problems if each.standstill or each.type == ProblemType.SPIKE][
        :_MOST_NAMED
    ]
    if not shown:
        return []
    points = path.at(np.array([each.time for each in shown]))
    named = (THEME.continuity[x.smoothness] if x.standstill else THEME.acceleration for x in shown)
    colours = rgbas(tuple(named))
    items: list[Item] = [Markers(points, colours, WELD_SIZE + 6, Shape.RING)]
    placed = view.project(points)
    for row, each in enumerate(shown):
        beneath = 1 + np.count_nonzero(lengths(placed[:row] - placed[row]) < 40)
        items.append(Label(each.title, placed[row] + (0, 4 + 15 * beneath), colours[row]))
    return items


def handles(shown: Handles, selected: Indices) -> list[Item]:
    """Bezier handles with their arms, bright beside the selected welds."""
    bright, quiet = rgba(THEME.accent), rgba(THEME.handle, 0.85)
    colours, arms = (
        np.where((welds[:, None] == selected).any(axis=1, keepdims=True), bright, otherwise)
        for welds, otherwise in ((shown.welds, quiet), (shown.arm_welds, rgba(THEME.handle, 0.5)))
    )
    return [
        Lines(shown.arms, arms, 1.2),
        Markers(shown.positions, colours, HANDLE_SIZE, Shape.RING),
    ]


def comb(path: MotionPath) -> list[Item]:
    """The curvature comb: teeth that point away from each bend, as long as it is tight."""
    bending = path.trace.bending()
    if not bending.sizes.any():
        return []
    usual = np.percentile(bending.sizes[bending.sizes > 0], 85)
    longest = 0.14 * path.base.size
    # Lengths level off, so that one hairpin does not dwarf the rest.
    reach = ratio(longest * np.tanh(bending.sizes / (2 * usual)), bending.sizes)
    tips = path.points - bending.values * reach[:, None]
    even = np.arange(0, len(tips), 1 + len(tips) // _MOST_TEETH)
    teeth = np.union1d(even, [*bending.breaks, *bending.breaks + 1]).astype(np.intp)
    return [
        Lines(np.stack([path.points[teeth], tips[teeth]], axis=1), rgba(THEME.acceleration, 0.3)),
        Lines(polyline(tips, bending.joined[:-1]), rgba(THEME.acceleration, 0.8), 1.2),
    ]


def construction(path: MotionPath, time: float) -> list[Item]:
    """De Casteljau's construction of the segment that plays, which ends at the object."""
    track = path.track
    if track is None or len(track) < 2:
        return []
    lap_time = time_within(track, path.obj.key_time(time))
    segment = track.segment_at(lap_time)
    fraction = float(np.clip((lap_time - track.times[segment]) / track.durations[segment], 0, 1))
    if track.retimed:
        pace = track.cached(SegmentPace)
        fraction = float(pace.parameters(np.array(segment + 1), np.array(fraction), 0)[0])
    frame = path.obj.path_transform(time)
    points = frame.to_world(track.control_points(segment) + path.obj.authored.pivot)
    levels = bezier.casteljau(points, fraction)
    counts = np.array([len(level) for level in levels])
    colours: Array = along_ramp(np.linspace(0, 1, len(levels)))
    colours[0] = rgba(THEME.handle)
    lines = np.vstack([polyline(level) for level in levels])
    return [
        Lines(lines, np.repeat(colours, counts - 1, axis=0), 2.0, Space.ON_TOP),
        Markers(np.vstack(levels), np.repeat(colours, counts, axis=0), 7, Shape.CIRCLE),
    ]
