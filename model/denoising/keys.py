"""From a smoothed B-spline to few C2 keys, and from pieces of a track to the whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import EPSILON, Array, Flags, lengths, midpoints
from ..curves import jets
from ..curves.jets import Jet
from ..curves.modes import Mode
from ..curves.spline import Spline
from ..curves.track import Track
from ..fitting.refinement import equidistribute, refine
from ..rotation import quaternion, rates
from ..rotation.spline import QuaternionSpline
from .penalised_spline import BSpline

# Between keys h apart, quintic Hermite interpolation is off by at most the sixth derivative times
# h^6 over the first of these. Its acceleration is off by h^4 over the second.
_VALUE_DIVISOR, _ACCELERATION_DIVISOR = 46_080, 1920
# Radians. A segment that turned much further could be taken the short way round.
_WIDEST_TURN = 1.5
# The seconds for which a piece coasts into a long dropout, to turn towards its far side.
_COAST = 0.5
_BRAKING = 2.0  # m/s² or rad/s², at which a slow motion comes to rest in less time than that
_BRIEFEST = 1e-3  # seconds: a segment that is not split further
_INSTANT = 1e-7  # seconds: how long the step of a cut lasts


@dataclass(frozen=True)
class SmoothCurve:
    """A B-spline as a track's motion. If `turning`, it is normalised to a quaternion."""

    spline: BSpline
    turning: bool

    def jet(self, times: Array) -> Jet:
        """The value, velocity and acceleration. For a rotation, those are angular rates."""
        return played_jet(self.spline.jet(times), self.turning)

    def key_times(self, fixed: Array, tolerance: float, acceleration_tolerance: float) -> Array:
        """Few times, with the `fixed` ones, whose keys keep the B-spline within the tolerances."""
        knots, spacing = self.spline.knots.times, self.spline.knots.spacing
        sixth = lengths(np.diff(self.spline.coefficients, 6).T)
        sixth = sixth.take(np.arange(-1, len(sixth) + 1), mode="clip") if len(sixth) else 0 * knots
        sixth[sixth < 100 * EPSILON * np.ptp(self.spline.coefficients, 1).max()] = 0.0  # rounding
        demands = np.maximum(
            (sixth / (_VALUE_DIVISOR * tolerance)) ** (1 / 6),
            (sixth / (_ACCELERATION_DIVISOR * acceleration_tolerance * spacing**2)) ** (1 / 4),
        )
        demands = np.minimum(midpoints(demands), 1.0) + 1e-9
        if self.turning:
            turns = 2 * lengths(np.diff(self.spline.coefficients[:, 2:-2]).T)
            demands = np.maximum(demands, turns / _WIDEST_TURN)

        def split(times: Array) -> Array | None:
            spans, middles = np.diff(times)[:, None], midpoints(times)
            p, v, a = self.spline.jet(times)
            played = (
                midpoints(p) - np.diff(v, axis=0) * spans * 5 / 32 + midpoints(a) * spans**2 / 32
            )
            errors = lengths(played - self.spline.jet(middles, 0)[0])
            failing = (errors > 2 * tolerance) & (spans[:, 0] > spacing)
            return np.union1d(times, middles[failing]) if failing.any() else None

        cuts = equidistribute(knots, demands, fixed) if len(fixed) > 1 else fixed
        return refine(np.union1d(fixed, cuts), split)


def played_jet(coordinates: Jet, turning: bool) -> Jet:
    """A jet of coordinates as a value and its rates, which for a rotation are angular."""
    if not turning:
        return coordinates
    unit = jets.normalised(coordinates)
    return [unit[0], *rates.angular_rates(unit)]


def c2_keys(times: Array, jet: Jet, turning: bool, resting: Flags | bool = False) -> Track:
    """Keys with these values, velocities and accelerations, or at rest where `resting`."""
    kind = QuaternionSpline if turning else Spline
    modes = np.where(resting, Mode.REST, np.full(len(times), Mode.C2)).astype(np.uint8)
    velocities = np.stack([jet[1], jet[1]], axis=1)
    return kind(times, jet[0], modes, velocities=velocities, accelerations=jet[2])


def with_continuous_jerk(path: Track, tolerance: float) -> Track:
    """A path within `tolerance` of another, with `min-jerk` keys in place of its inner C2 keys."""
    inner = (path.modes == Mode.C2) & ~path.intended
    inner[[0, -1]] &= path.loop

    def split(keys: Track) -> Track | None:
        middles = midpoints(keys.times)
        failing = path.distance(keys(middles), path(middles)) > tolerance
        if not (failing := failing & (keys.durations > _BRIEFEST)).any():
            return None
        added = Spline.through(middles[failing], path(middles[failing]), Mode.MIN_JERK).rows()
        places = np.flatnonzero(failing) + 1
        rows = {name: np.insert(x, places, added[name], 0) for name, x in keys.rows().items()}
        return keys.with_rows(rows, loop=keys.loop)

    return refine(path.updated(np.flatnonzero(inner), modes=Mode.MIN_JERK), split)


def joined(pieces: Sequence[Track], cuts: Flags) -> Track:
    """One track of some pieces. Each passes to the next by a cut, or else smoothly."""
    parts = [pieces[0]]
    for before, after, cut in zip(pieces, pieces[1:], cuts, strict=False):
        end, start = before.times[-1], after.times[0]
        if cut:
            middle = (end + start) / 2
            early = middle - min(_INSTANT, (start - end) / 4)
            arrival = _coasted(before, end, early, 1.0, Mode.STEP)
            departure = _coasted(after, start, middle, 1.0, Mode.C2)
            parts += [replace(each, intended=np.ones(1, bool)) for each in (arrival, departure)]
        elif start - end > 4 * _COAST:
            parts.append(_coasted(before, end, end + _COAST, 0.5, Mode.AUTO))
            parts.append(_coasted(after, start, start - _COAST, 0.5, Mode.AUTO))
        parts.append(after)
    return concatenated(parts)


def reaching(track: Track, start: float, stop: float) -> Track:
    """The track run on to a start and a stop, where outliers took its first or last samples."""
    first, last = track.times[[0, -1]]
    before = [_coasted(track, first, start, 1.0, Mode.C2)] if start < first else []
    after = [_coasted(track, last, stop, 1.0, Mode.C2)] if last < stop else []
    return concatenated([*before, track, *after])


def with_run_out(track: Track, start: float, stop: float) -> Track:
    """The track with an ease from rest before it and to rest after it, within a longer span.

    Easing between its own keys would falsify what was recorded. Where the span leaves too little
    time for an ease, the motion runs on to the span's end.
    """
    parts = [track]
    for end, bound in (0, start), (-1, stop):
        time, outward = track.times[end], 1 if end else -1
        room, speed = (bound - time) * outward, float(lengths(track(time, 1)))
        if room > _INSTANT and speed:
            seconds = np.clip(speed / _BRAKING, _COAST / 25, _COAST)
            if room > seconds:
                key = _coasted(track, time, time + outward * seconds, 0.5, Mode.REST)
            else:
                key = _coasted(track, time, bound, 1.0, Mode.C2)
            parts.insert(len(parts) if end else 0, key)
    return concatenated(parts)


def concatenated(parts: Sequence[Track]) -> Track:
    """The keys of some tracks, one after another."""
    if len(parts) == 1:
        return parts[0]
    rows = [part.rows() for part in parts]
    if "inner" in rows[0]:
        most = max(each["inner"].shape[1] for each in rows)
        for each in rows:
            missing = ((0, 0), (0, most - each["inner"].shape[1]), (0, 0))
            each["inner"] = np.pad(each["inner"], missing, constant_values=np.nan)
    columns = {name: np.concatenate([each[name] for each in rows]) for name in rows[0]}
    return parts[0].with_rows(columns, loop=False)


def looped_like(track: Track, keys: Track) -> Track:
    """The keys as a loop if the track is one, and closed if it is."""
    if not track.loop or keys.loop:
        return keys
    values = keys.values.copy()
    if track.closed:
        values[-1] = values[0]
    return replace(keys, values=values, loop=True)


def _coasted(piece: Track, end: float, time: float, pace: float, mode: Mode) -> Track:
    """A key at `time`, as far on from a piece's end as a share of its velocity there takes it."""
    value, velocity = piece(end), piece(end, 1)
    move, turning = velocity * (time - end) * pace, isinstance(piece, QuaternionSpline)
    value = quaternion.multiply(quaternion.from_turn(move), value) if turning else value + move
    jet = [part[None] for part in (value, velocity, np.zeros_like(velocity))]
    return c2_keys(np.array([time]), jet, turning).updated([0], modes=mode)
