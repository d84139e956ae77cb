"""Keeping a track at rest at its two ends, and only there, as its keys come and go."""

import numpy as np

from .modes import SOLVED_TOGETHER, Mode, Modes
from .track import AnyTrack, Track


def with_resting_ends(track: AnyTrack, before: Track, always: bool = False) -> AnyTrack:
    """Hand the mode `rest` on from the ends that a track had to the ends that it has now.

    Only an automatic key takes it over. With `always`, a new end does even if the old one had none.
    """
    if len(track) < 2 or track.loop:
        return track
    modes = track.modes.copy()
    for end, inward in ((0, 1), (-1, -1)):
        rested = before.modes[end] == Mode.REST
        if (track.times[end] == before.times[end] and len(before) > 1) or not (rested or always):
            continue
        if modes[end] == Mode.AUTO or (rested and modes[end] in SOLVED_TOGETHER):
            modes[end] = Mode.REST
        former = track.key_at(before.times[end])
        if rested and modes[end] == Mode.REST and former and former < len(track) - 1:
            modes[former] = _passing_mode(track, former + inward)
    return _with_modes(track, modes)


def with_passing_seam(loop: AnyTrack, before: Track) -> AnyTrack:
    """Let a new loop pass through the keys at which it used to start and end at rest."""
    modes = loop.modes.copy()
    for key, inward in ((0, 1), (len(before) - 1, -1)):
        if modes[key] == Mode.REST and not before.loop:
            modes[key] = _passing_mode(loop, key + inward)
    modes[-1] = modes[0]
    return _with_modes(loop, modes)


def with_resting_seam(opened: AnyTrack) -> AnyTrack:
    """Let a loop that has just been opened start and end at rest, if its seam was automatic."""
    modes = opened.modes.copy()
    modes[[0, -1]] = Mode.REST if modes[0] == Mode.AUTO else modes[0]
    return _with_modes(opened, modes)


def _passing_mode(track: Track, neighbour: int) -> Mode:
    return track.mode(neighbour) if track.mode(neighbour) in SOLVED_TOGETHER else Mode.AUTO


def _with_modes(track: AnyTrack, modes: Modes) -> AnyTrack:
    changed = np.flatnonzero(modes != track.modes)
    return track.updated(changed, modes=modes[changed]) if len(changed) else track
