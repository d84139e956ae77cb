"""Each mode's rule for choosing derivatives. Paths and rotations share them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array, Flags, is_set, lengths, set_or, unit
from ..runtime.caching import cached_property
from .auto_mode import DETOUR_LIMIT, auto_derivatives
from .modes import AUTOMATIC, SMOOTHEST, Mode, among
from .neighbours import Neighbours, per_side
from .patch import REACH
from .track import IN, OUT, Derivatives, Track

_STRETCH = 16_384  # keys, for which the `auto` rule's temporaries take a few megabytes
ALL: Any = slice(None)  # As flags that are all set, but it copies nothing.


class ModeRules:
    """The rates that each key chooses from the keys near it.

    Keys that depend on all the others are left to `global_modes` and `least_snap`.
    """

    def __init__(
        self, track: Track, tcb: Array | None = None, detour: float = DETOUR_LIMIT
    ) -> None:
        self.track = track
        self.tcb = tcb
        self.detour = detour

    @cached_property
    def around(self) -> Neighbours:
        """The segments beside each key."""
        return Neighbours.of(self.track)

    def derivatives(self, natural_as: Mode = Mode.NATURAL) -> Derivatives:
        """Apply each key's rule. `natural` keys may start from the rule of another mode."""
        track = self.track
        chosen = Derivatives(
            np.zeros((len(track), 2), np.intp, "F"),
            np.zeros((len(track), 2, 2, track.rate_dimensions), order="F"),
        )
        if track.is_linear:
            return chosen
        for code in track.used_modes:
            mode = natural_as if code == Mode.NATURAL else Mode(code)
            keys = track.modes == code if len(track.used_modes) > 1 else ALL
            chosen.counts[keys], rule = _RULES[mode]
            if mode in AUTOMATIC:
                for order, rates in enumerate(self.auto_rates):
                    chosen.rates[keys, :, order] = rates[keys, None]
            elif rule:
                velocities = rule(self, keys)
                chosen.counts[keys] *= is_set(velocities)
                chosen.rates[keys, :, 0] = set_or(velocities, 0.0)
            if mode == Mode.C2:
                chosen.rates[keys, :, 1] = self._acceleration(keys)[:, None]
        chosen.counts *= self.around.present
        return chosen

    def follow_straight(self, chosen: Derivatives, straight: Flags) -> Flags:
        """Change `chosen` so that these segments are straight lines at a steady speed.

        Smooth keys beside them take on the line's velocity. Returns which keys those are.
        """
        modes, around = self.track.modes, self.around
        beside = per_side(straight, around.loop, False) & around.present
        free = among(modes, Mode.CORNER, Mode.LINEAR, Mode.STEP)
        followers = beside.any(axis=1) & ~free
        lines = np.where(beside[:, IN, None], around.slopes[:, IN], around.slopes[:, OUT])
        velocities = np.repeat(lines[:, None], 2, axis=1)
        aligned = followers & (modes == Mode.ALIGNED) & (lengths(lines) > 0)
        own_speeds = lengths(chosen.rates[aligned, :, 0]) / lengths(velocities[aligned])
        own_speeds[~is_set(self.track.velocities[aligned])] = 1.0
        velocities[aligned] *= own_speeds[..., None]
        chosen.rates[followers, :, 0], chosen.rates[followers, :, 1] = velocities[followers], 0.0
        chosen.counts[followers & among(modes, *SMOOTHEST)] = 2
        chosen.counts[beside | ~around.present] = 0
        return followers

    @cached_property
    def auto_rates(self) -> tuple[Array, Array]:
        """The velocity and the acceleration that `auto` gives each key, whatever its mode."""
        around, count = self.around, len(self.track)
        if count <= _STRETCH:
            return auto_derivatives(around, self.detour)
        # In overlapping stretches, as the rule's temporaries are many times the size of the keys.
        chosen = np.empty((2, self.track.rate_dimensions, count))
        for start in range(0, count, _STRETCH):
            keys = np.arange(start - REACH, min(start + _STRETCH, count) + REACH)
            near = around.at(keys % (count - 1) if around.loop else keys.clip(0, count - 1))
            for whole, part in zip(chosen, auto_derivatives(near, self.detour), strict=True):
                whole[:, start : start + _STRETCH] = part[REACH:-REACH].T
        return chosen[0].T, chosen[1].T

    def _stored(self, keys: Flags) -> Array:
        return self.track.velocities[keys]

    def _stored_or_automatic(self, keys: Flags) -> Array:
        stored = self._stored(keys)
        return stored if is_set(stored).all() else set_or(stored, self.auto_rates[0][keys, None])

    def _aligned(self, keys: Flags) -> Array:
        """Stored velocities turned to their mean direction, as a file's may not agree."""
        velocities = self._stored_or_automatic(keys)
        return lengths(velocities)[..., None] * unit(velocities.sum(axis=1, keepdims=True))

    def _acceleration(self, keys: Flags) -> Array:
        stored = self.track.accelerations[keys]
        return stored if is_set(stored).all() else set_or(stored, self.auto_rates[1][keys])

    def _kochanek_bartels(self, keys: Flags) -> Array:
        """Kochanek-Bartels velocities, weighted for uneven times."""
        assert self.tcb is not None
        tension, continuity, bias = self.tcb.T[..., None]
        past, future = (1 - tension) * (1 + bias), (1 - tension) * (1 - bias)
        weights = ((past * (1 - each), future * (1 + each)) for each in (continuity, -continuity))
        sides = np.stack([self.around.parabola_velocities(each) for each in weights], axis=1)
        ends = ~self.around.interior
        sides[ends] = self.around.slopes[ends]
        return self.around.with_relaxed_ends(sides)[keys]

    def _across(self, keys: Flags) -> Array:
        """The mean velocity from the key before to the key after."""
        durations = self.around.durations[keys, :, None]
        moves = self.around.slopes[keys] * durations
        return moves.sum(axis=1, keepdims=True) / durations.sum(axis=1, keepdims=True)


# How many derivatives each mode sets on a side, and where any velocity of its own comes from.
_RULES: dict[Mode, tuple[int, Callable[[ModeRules, Any], Array] | None]] = {
    Mode.STEP: (2, ModeRules._stored),
    Mode.LINEAR: (0, None),
    Mode.CORNER: (1, ModeRules._stored),
    Mode.NORMALISED: (1, ModeRules._stored),
    Mode.ALIGNED: (1, ModeRules._aligned),
    Mode.C1: (1, ModeRules._stored_or_automatic),
    Mode.C2: (2, ModeRules._stored_or_automatic),
    Mode.AUTO: (2, None),
    Mode.LEVEL: (2, None),
    Mode.REST: (2, None),
    Mode.CATMULL_ROM: (1, ModeRules._kochanek_bartels),
    Mode.SQUAD: (1, ModeRules._across),
    Mode.NATURAL: (1, None),
    Mode.MIN_JERK: (2, None),
    Mode.MIN_SNAP: (2, None),
}
