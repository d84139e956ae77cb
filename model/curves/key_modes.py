"""Changing what a key asks for: its mode, its velocity or its acceleration."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, angle_between, indices, is_set, lengths, unit, vector
from .easing import without_eases
from .knots import SIDES
from .modes import ONE_VELOCITY, SMOOTHEST, USER_VELOCITY, Mode, among, parse_mode
from .neighbours import Neighbours, per_side
from .track import IN, OUT, AnyTrack, Track

# Velocities that agree to this many parts differ by rounding alone.
SAME_VELOCITY = 1e-9


def rates_at(track: Track, keys: ArrayLike, order: int = 1) -> Array:
    """A derivative as it plays just before and just after each of these keys."""
    times = track.times[track.key_indices(keys)]
    return np.stack([track(times, order, side) for side in SIDES], axis=1)


def moving_rates_at(track: Track, keys: ArrayLike, order: int = 1) -> Array:
    """A derivative as it plays on both sides of each key.

    On a side where a step holds still, the other side's rate is given instead.
    """
    rates = rates_at(track, keys, order)
    held = per_side(track.holds, track.loop, False)[track.key_indices(keys)]
    rates[held] = rates[:, ::-1][held]
    return rates


def uneased_rates_at(track: Track, keys: ArrayLike, order: int = 1) -> Array:
    """The `moving_rates_at` some keys before any ease, which are what a key stores."""
    return moving_rates_at(without_eases(track), keys, order)


def _velocity_jumps(track: Track, keys: ArrayLike) -> Flags:
    """Which of these keys have a jump in velocity.

    The motion nearby gives the scale, as the velocity at the key itself may be zero.
    """
    track = without_eases(track)
    keys, around = track.key_indices(keys), Neighbours.of(track)
    velocities = moving_rates_at(track, keys)
    gained = lengths(rates_at(track, keys, 2)) * (around.durations * around.present)[keys]
    speeds = lengths(velocities) + lengths(around.slopes[keys]) + gained
    return lengths(velocities[:, OUT] - velocities[:, IN]) > SAME_VELOCITY * speeds.max(axis=1)


def with_mode(track: AnyTrack, keys: ArrayLike, mode: Mode | str) -> AnyTrack:
    """Give keys a mode. If it has handles, they start from the motion as it plays."""
    mode, keys = parse_mode(mode, track.MODES), track.key_indices(keys)
    keys = keys[track.modes[keys] != mode]
    velocities = uneased_rates_at(track, keys)
    if mode == Mode.C2 and len(level := keys[track.modes[keys] == Mode.LEVEL]):
        # An automatic acceleration would be that of `auto`, and bring the overshoot back.
        track = with_fixed_rates(track, level, track, level)
    if mode in ONE_VELOCITY:
        velocities[:] = velocities.mean(axis=1, keepdims=True)
    elif mode == Mode.ALIGNED:
        heading = unit(velocities.sum(axis=1))
        heading = np.where(heading.any(axis=1, keepdims=True), heading, unit(velocities[:, OUT]))
        velocities = lengths(velocities)[..., None] * heading[:, None]
    elif mode == Mode.CORNER:
        # A key that had no handles of its own points them at its neighbours, and so is a corner.
        automatic = ~among(track.modes[keys], *USER_VELOCITY)
        velocities[automatic] = Neighbours.of(track).slopes[keys[automatic]]
    elif mode == Mode.STEP:
        velocities[:] = np.nan
    return track.updated(keys, modes=mode, velocities=velocities)


def with_editable_velocity(track: AnyTrack, key: int) -> AnyTrack:
    """Give a key a mode in which the user sets its velocity, and which is no less smooth."""
    mode = track.mode(key)
    if mode in USER_VELOCITY:
        return track
    if mode in SMOOTHEST:
        return with_mode(track, [key], Mode.C2)
    broken = mode in (Mode.LINEAR, Mode.STEP) or _velocity_jumps(track, [key]).any()
    if broken and Mode.CORNER in track.MODES:
        return track.updated([key], modes=Mode.CORNER, velocities=uneased_rates_at(track, [key]))
    return with_mode(track, [key], Mode.C1)


def with_velocity(track: AnyTrack, key: int, side: int, velocity: ArrayLike) -> AnyTrack:
    """Set a key's velocity on one side. The other side follows as far as the mode demands."""
    track, side = with_editable_velocity(track, key), int(indices(side, 2, "side")[0])
    velocity = vector(velocity, track.rate_dimensions, "the velocity")
    mode, both = track.mode(key), track.velocities[key].copy()
    if mode in ONE_VELOCITY:
        both[:] = velocity
    elif mode == Mode.ALIGNED:
        both = both if is_set(both).all() else uneased_rates_at(track, [key])[0]
        if velocity.any():
            both[1 - side] = lengths(both[1 - side]) * unit(velocity)
    both[side] = velocity
    return track.updated([key], velocities=both)


def with_acceleration(track: AnyTrack, key: int, acceleration: ArrayLike | None) -> AnyTrack:
    """Make the key `c2` with this acceleration, or with an automatic one."""
    width = track.rate_dimensions
    entry = np.nan if acceleration is None else vector(acceleration, width, "the acceleration")
    return with_mode(track, [key], Mode.C2).updated([key], accelerations=entry)


def with_fixed_rates(
    track: AnyTrack, keys: ArrayLike, source: Track, source_keys: ArrayLike
) -> AnyTrack:
    """Store at `keys` the rates that play at `source_keys` of another track.

    Those keys then stop adapting to their neighbours. Each gets the smoothest mode with handles
    that can hold its rates.
    """
    source_keys = source.key_indices(source_keys)
    modes, velocities = source.modes[source_keys], uneased_rates_at(source, source_keys)
    aligned = angle_between(velocities[:, IN], velocities[:, OUT]) <= SAME_VELOCITY
    aligned |= lengths(velocities).min(axis=1) <= SAME_VELOCITY * lengths(velocities).max(axis=1)
    corners = modes == Mode.CORNER
    velocities[corners[:, None] & ~is_set(source.velocities[source_keys])] = np.nan
    corners |= _velocity_jumps(source, source_keys)
    modes = np.select(
        [(modes == Mode.ALIGNED) & aligned, corners, among(modes, *SMOOTHEST)],
        [Mode.ALIGNED, Mode.CORNER, Mode.C2],
        Mode.C1,
    )
    accelerations = uneased_rates_at(source, source_keys, 2)[:, OUT]
    return track.updated(keys, modes=modes, velocities=velocities, accelerations=accelerations)
