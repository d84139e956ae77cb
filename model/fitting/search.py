"""Choosing the times of the keys: halve, spread evenly by error, mend, then prune.

Each round is linear in the samples, and there are about log n of them.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices
from ..curves.columns import SHORTEST_INTERVAL
from .draft import Draft
from .keys import Grip, Keys, ends_of, ranks
from .original import Original

Progress = Callable[[float], object]

_SPREADS = 5
# Spreading aims below the tolerance, as its errors do not come out quite even.
_AIM = 0.75
# How many segments in a row try to do with one less, round by round.
_WINDOWS = (2, 3, 4, 3, 2, 6, 3, 4, 2, 5, 3, 8, 4, 3, 2, 6)
_PATIENCE = 3


def search(original: Original, keys: Keys, progress: Progress) -> Keys:
    """Add to the fixed keys as few as will bring the fit within the tolerance."""
    if not keys.moving.any():
        return keys
    draft = _halved(original, keys, lambda done: progress(0.2 * done))
    draft = _spread(original, draft, lambda done: progress(0.2 + 0.2 * done))
    keys, errors = _mended(original, draft, lambda done: progress(0.4 + 0.2 * done))
    fruitless = 0
    for turn, width in enumerate(_WINDOWS):
        progress(0.6 + 0.4 * turn / len(_WINDOWS))
        before = len(keys)
        keys, errors = _pruned(original, keys, errors, width, turn)
        fruitless = 0 if len(keys) < 0.99 * before else fruitless + 1
        if fruitless == _PATIENCE:
            break
    return keys


def _whole(original: Original, keys: Keys) -> Draft:
    return Draft(original, keys, np.ones(len(keys), bool), keys.moving)


def _halved(original: Original, keys: Keys, progress: Progress) -> Draft:
    """Halve until most segments are nearly right, which is when their errors start to tell."""
    turn = 0
    while True:
        progress(turn / (turn + 8))
        draft, turn = _whole(original, keys), turn + 1
        middles, divisible = _middles(original, keys)
        failing = divisible & (draft.rough_errors > 1)
        if failing.sum() <= keys.moving.sum() / 4:
            return draft
        keys = keys.with_times(middles[failing])


def _middles(original: Original, keys: Keys) -> tuple[Array, Flags]:
    """Where to split each segment, and whether it can be."""
    starts, ends, stamps = keys.times[:-1], keys.times[1:], original.stamps
    first, last = stamps.searchsorted(starts, "right"), stamps.searchsorted(ends) - 1
    halfway, has_stamp = (starts + ends) / 2, first <= last
    inside = np.clip(halfway, stamps[np.minimum(first, last)], stamps[last])
    middles = np.where(has_stamp, original.snapped(inside, ends - starts), halfway)
    roomy = ends - starts > np.maximum(16 * SHORTEST_INTERVAL, 64 * EPSILON * np.abs(ends))
    return middles, has_stamp | (roomy & (not original.sampled))


def _needs(errors: Array) -> Array:
    """How many segments each deserves. A quintic's error goes with its length to the sixth."""
    return np.clip((errors / _AIM) ** (1 / 6), 0.4, 3.0)


def _spaced(original: Original, keys: Keys, needs: Array, edges: Indices, parts: Indices) -> Array:
    """Times that cut the stretch between each two edges into parts of equal need."""
    total = np.append(0, np.cumsum(needs))
    stretches, places = ranks(parts - 1)
    each = (np.diff(total[edges]) / parts)[stretches]
    marks = total[edges[stretches]] + each * (places + 1)
    early, times, late = (np.interp(marks + side * each, total, keys.times) for side in (-1, 0, 1))
    return original.snapped(times, np.minimum(times - early, late - times) / 4)


def _spread(original: Original, draft: Draft, progress: Progress) -> Draft:
    """Move all keys so that the errors are alike. Noise defeats that, so the best try is kept."""
    best = draft
    for turn in range(_SPREADS):
        progress(turn / _SPREADS)
        keys, needs = draft.keys, _needs(draft.rough_errors)
        edges = np.flatnonzero(keys.fixed)
        parts = np.ceil(np.add.reduceat(needs, edges[:-1])).astype(np.intp)
        times = _spaced(original, keys, needs, edges, parts)
        if len(times) > 2 * len(best.keys) or len(keys) > len(original.stamps) / 4 > 1000:
            break
        draft = _whole(original, keys[edges].with_times(times))
        best = min(best, draft, key=lambda each: len(each.keys) + (each.rough_errors > 1).sum())
    return best


def _mended(original: Original, draft: Draft, progress: Progress) -> tuple[Keys, Array]:
    """Split what fails. Between two neighbouring samples, grip the keys more tightly instead."""
    keys, errors, loop = draft.keys, draft.errors(draft.keys.moving), original.track.loop
    turn = 0
    while True:
        progress(turn / (turn + 8))
        middles, divisible = _middles(original, keys)
        failing, turn = errors > 1, turn + 1
        least = np.minimum(keys.grips[:-1], keys.grips[1:])
        stuck = failing & ~divisible & (least < Grip.RESTING) & original.sampled
        failing &= divisible
        if not (failing.any() or stuck.any()):
            return keys, errors
        grown = _gripped(original, keys, stuck, least).with_times(middles[failing])
        parents = keys.times.searchsorted(grown.times[:-1], "right") - 1
        loose = ends_of((failing | stuck)[parents], loop)
        live = (loose[:-1] | loose[1:]) & grown.moving
        draft = Draft(original, grown, loose, live)
        keys, errors = draft.keys, np.where(live, draft.errors(live), errors[parents])


def _gripped(original: Original, keys: Keys, stuck: Flags, least: Indices) -> Keys:
    """Tighten the looser end of each stuck segment. Two resting samples always pass."""
    wanted = np.where(stuck, least + 1, Grip.FREE)
    grips = np.maximum.reduce([keys.grips, np.append(wanted, 0), np.append(0, wanted)])
    if original.track.loop:
        grips[[0, -1]] = max(grips[0], grips[-1])
    state, guided = keys.state.copy(), grips == Grip.GUIDED
    state[grips >= Grip.PLACED, 0] = 0
    state[grips == Grip.RESTING] = 0
    if guided.any():
        state[guided, 1:] = original.gentle_rates(keys.times[guided])
    return replace(keys, state=state, grips=grips)


def _pruned(
    original: Original, keys: Keys, errors: Array, width: int, shift: int
) -> tuple[Keys, Array]:
    """Try every window with a key less. Their edges stay as they are, so each is judged alone."""
    edges = np.flatnonzero(keys.fixed | ((np.arange(len(keys)) + shift // 2) % width == 0))
    sizes = np.diff(edges)
    if sizes.max() < 2:
        return keys, errors
    times = _spaced(original, keys, _needs(errors), edges, np.maximum(sizes - 1, 1))
    trial, borders = keys[edges].with_times(times), keys.times[edges]

    def windows(of: Keys) -> Indices:
        return borders.searchsorted(of.times, "right") - 1

    starts, owners = trial.times.searchsorted(borders), windows(trial)[:-1]
    loose = np.ones(len(trial), bool)
    loose[starts] = False
    draft, passed = Draft(original, trial, loose, sizes[owners] > 1), sizes > 1
    passed &= np.maximum.reduceat(draft.rough_errors, starts[:-1]) <= 1
    found = draft.errors(passed[owners])
    passed = np.append(passed & (np.maximum.reduceat(found, starts[:-1]) <= 1), False)

    old, new = ~passed[windows(keys)], passed[windows(trial)]
    order = np.argsort(np.append(keys.times[old], trial.times[new]))
    errors = np.append(np.append(errors, 0)[old], np.append(found, 0)[new])[order]
    return keys[old].joined(draft.keys[new]), errors[:-1]
