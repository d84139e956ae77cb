"""Changing what a key asks for: its mode, its velocity, its acceleration."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, is_set, lengths, numbers, unit
from .keying import AnyTrack
from .modes import ONE_VELOCITY, SMOOTHEST, USER_VELOCITY, Mode, among, parse_mode
from .neighbours import Neighbours
from .piecewise import SIDES
from .track import IN, OUT, Track


def velocities_at(track: Track, keys: ArrayLike) -> Array:
    """The true velocity on both sides of each key."""
    times = track.times[np.asarray(keys, np.intp)]
    return np.stack([track(times, 1, side) for side in SIDES], axis=1)


def with_mode(track: AnyTrack, keys: ArrayLike, mode: Mode | str) -> AnyTrack:
    """Modes with handles start from the motion as it is."""
    mode, keys = parse_mode(mode, track.MODES), np.atleast_1d(np.asarray(keys, np.intp))
    keys = keys[track.modes[keys] != mode]
    velocities = velocities_at(track, keys)
    around = Neighbours.of(track)
    cut = ~around.present[keys]
    velocities[cut] = velocities[:, ::-1][cut]
    if mode in ONE_VELOCITY:
        velocities[:] = velocities.mean(axis=1, keepdims=True)
    elif mode == Mode.ALIGNED:
        heading = unit(velocities.sum(axis=1))
        heading = np.where(heading.any(axis=1, keepdims=True), heading, unit(velocities[:, OUT]))
        velocities = lengths(velocities)[..., None] * heading[:, None]
    elif mode == Mode.CORNER:
        # A key that had no handles of its own points them at its neighbours, and so is a corner.
        automatic = ~among(track.modes[keys], *USER_VELOCITY)
        velocities[automatic] = around.slopes[keys[automatic]]
    elif mode != Mode.NORMALISED:
        velocities[:] = np.nan
    blanks = {name: kind.blank for name, kind in track.columns().items() if not kind.of_segment}
    del blanks["intended"]
    return track.updated(keys, **{**blanks, "modes": mode, "velocities": velocities})


def taken_over(track: AnyTrack, key: int) -> AnyTrack:
    """Give a key a mode in which the user sets its velocity, and which is no less smooth."""
    mode = track.mode(key)
    if mode in USER_VELOCITY:
        return track
    if mode in SMOOTHEST:
        return with_mode(track, [key], Mode.C2)
    arriving, leaving = velocities_at(track, [key])[0]
    broken = mode in (Mode.LINEAR, Mode.STEP) or lengths(leaving - arriving) > 1e-9 * lengths(
        leaving
    )
    if broken and Mode.CORNER in track.MODES:
        cornered = with_mode(track, [key], Mode.CORNER)
        return cornered.updated([key], velocities=[arriving, leaving])
    return with_mode(track, [key], Mode.C1)


def with_velocity(track: AnyTrack, key: int, side: int, velocity: ArrayLike) -> AnyTrack:
    """Set one side's velocity. The other side follows as far as the mode demands."""
    track, velocity = taken_over(track, key), numbers(velocity, "the velocity")
    mode, both = track.mode(key), track.velocities[key].copy()
    if mode in ONE_VELOCITY:
        both[:] = velocity
    elif mode == Mode.ALIGNED:
        both = both if is_set(both).all() else velocities_at(track, [key])[0]
        if velocity.any():
            both[1 - side] = lengths(both[1 - side]) * unit(velocity)
    both[side] = velocity
    return track.updated([key], velocities=both)


def with_acceleration(track: AnyTrack, key: int, acceleration: ArrayLike | None) -> AnyTrack:
    """Make the key `c2` with this acceleration, or with an automatic one."""
    entry = np.nan if acceleration is None else numbers(acceleration, "the acceleration")
    return with_mode(track, [key], Mode.C2).updated([key], accelerations=entry)


def frozen(track: AnyTrack, keys: ArrayLike, source: Track, source_keys: ArrayLike) -> AnyTrack:
    """Store at `keys` what was chosen automatically in `source`, so that it no longer follows."""
    keys, source_keys = np.asarray(keys, np.intp), np.asarray(source_keys, np.intp)
    counts, rates = source.derivatives.counts[source_keys], source.derivatives.rates[source_keys]
    rates[counts == 0] = rates[:, ::-1][counts == 0]
    velocities, modes = rates[:, :, 0], source.modes[source_keys]
    one_velocity = (velocities[:, IN] == velocities[:, OUT]).all(axis=1)
    handled = np.where(one_velocity, Mode.C1, Mode.CORNER)
    handled = np.where(among(modes, *USER_VELOCITY), modes, handled)
    modes = np.where(among(modes, *SMOOTHEST), Mode.C2, handled)
    accelerations = source(source.times[source_keys], 2, "right")
    arriving = source(source.times[source_keys], 2, "left")
    accelerations[counts[:, OUT] == 0] = arriving[counts[:, OUT] == 0]
    accelerations[modes != Mode.C2] = np.nan
    return track.updated(keys, modes=modes, velocities=velocities, accelerations=accelerations)
