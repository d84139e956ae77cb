"""How a scene becomes float32 keys, for glTF and GLSL alike: within tolerances and limits."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import isfinite

import numpy as np

from ...analysis.limit_excesses import excesses
from ...arrays import Array
from ...curves.bundle import bundle_up
from ...curves.jets import Jet
from ...curves.knots import Side
from ...curves.sampling_grids import knots_between
from ...curves.spline import Spline
from ...edits.baking import bake_all
from ...errors import WeldlineError, within
from ...evaluation.sampling import EvaluatedObject
from ...evaluation.scene import Scene
from ...fitting.error_budget import Tolerance, track_tolerances
from ...fitting.hermite import Hermite
from ...scene.capacity import MOST_KEYS, check_size
from ...scene.channels import CHANNELS, TRANSFORM, Channel
from ...scene.objects import SceneObject, TrackId
from ...timing.settings import Limit
from ..exchange import Target
from .key_fitting import Request, fit_keys
from .keys import Keys
from .limited_keys import Bounds, keys_within_limits
from .players import Players
from .unrolled_track import UnrolledTrack

# Timing, aims and pivots are baked to this share of the tolerances, before keys are fitted.
_BAKING_SHARE = 0.01
# The keys get this share. The rest is for peaks between probes, and for a player's own rounding.
_KEYS_SHARE = 0.8
# Under a moving parent no one track sets an object's rates, so all that bear on them are fitted to
# this share of their allowance. Closer than that, rounding adds more to the rates than it saves.
_CARRIED_SHARE = 0.01
# Tracks wait to be fitted together until they need about this many keys.
_KEYS_AT_ONCE = 50_000


class LimitError(WeldlineError):
    """Keys would break a limit that the scene keeps."""


class SceneKeys:
    """Fits keys to the tracks of some objects, and remembers them for the report."""

    def __init__(
        self,
        target: Target,
        names: tuple[str, ...] | None,
        linear: bool = False,
        without_pivot: Callable[[SceneObject], bool] = lambda _: False,
    ) -> None:
        """Prepare the named objects, or all. `linear` keys can hold only limits on speeds."""
        self._target, self._linear, options = target, linear, target.options
        asked = Tolerance(options.tolerance, options.angle_tolerance)
        whole, closely = target.scene, _BAKING_SHARE * options.tolerance
        # With timing and aims baked. Its start and stop may differ from those of the whole.
        self.scene = bake_all(whole, closely, _BAKING_SHARE * options.angle_tolerance)
        self.scene = self.scene if names is None else self.scene.only(names)
        for each in filter(without_pivot, self.scene):
            self._drop_pivot(each.name)
        # A limit that the scene itself breaks is not the export's to keep.
        self._limits = {
            each.name: [x for x in each.limits.given if not any(excesses(whole, each.name, [x]))]
            for each in self.scene
            if each.limits.given
        }
        self._bounds, self._carried = dict[TrackId, Bounds](), set[str]()
        for name, limits in self._limits.items():
            self._assign_limits(name, [each for each in limits if each.order == 1 or not linear])
        moving = [TrackId(x.name, c) for x in self.scene for c, t in x.tracks.items() if len(t) > 1]
        bundle_up(map(self.scene.track, moving))
        total = Tolerance(_KEYS_SHARE * asked.distance, _KEYS_SHARE * asked.angle)
        # The error that each track with more than one key may have, in its own unit.
        self.allowances = track_tolerances(self.scene, dict.fromkeys(moving), total)
        self._written, self._waiting = dict[TrackId, Keys](), dict[TrackId, Request]()
        self._written_keys = self._waiting_keys = 0

    @property
    def written(self) -> dict[TrackId, Keys]:
        """The keys of each track that was asked for."""
        self._fit_waiting()
        return self._written

    def is_limited(self, name: str, channel: Channel) -> bool:
        """Whether a track's keys must keep a limit."""
        return (name, channel) in self._bounds

    def bears_limits(self, which: TrackId) -> bool:
        """Whether a track's rounding counts against a limit, its own or that of a child."""
        return which in self._bounds or (which.name in self._carried and which.channel in TRANSFORM)

    def _drop_pivot(self, name: str) -> None:
        """Put the swing about an object's pivot into its position keys."""
        obj, options = self.scene[name], self._target.options
        if not any(obj.pivot):
            return
        if not _moves(obj, TRANSFORM):
            origin = EvaluatedObject(obj).motion(np.zeros(1), 0).linear[0][0]
            obj = replace(obj, position=None, pivot=(0, 0, 0)).with_rest("position", origin)
        else:
            size = float(np.linalg.norm(self.scene.parent_transform(name, 0.0).matrix, 2))
            closely = _BAKING_SHARE * options.tolerance / max(size, 1.0)
            obj = _without_pivot(obj, self._target.scene, closely)
        self.scene = self.scene.with_object(obj)

    def ask(
        self,
        which: TrackId,
        unrolled: UnrolledTrack,
        players: Players,
        share: float = 1.0,
        thin: bool = False,
    ) -> None:
        """Have keys for a track in `written`, within `share` of its allowance.

        It is much quicker to ask for many tracks before looking there. See `Request` for `thin`.
        """
        allowance = share * self.allowances[which]
        if which.name in self._carried and which.channel in TRANSFORM and not self._linear:
            allowance *= _CARRIED_SHARE
        self._waiting[which] = Request(unrolled, allowance, players, thin)
        knots = unrolled.knots
        self._waiting_keys += len(knots) + int((knots[-1] - knots[0]) * sum(players.rates))
        if self._waiting_keys > _KEYS_AT_ONCE:
            self._fit_waiting()

    def _fit_waiting(self) -> None:
        waiting, self._waiting, self._waiting_keys = self._waiting, {}, 0
        together = dict[TrackId, Keys]()
        with suppress(WeldlineError):  # One by one, the error then names its track.
            if len(waiting) > 1:
                together |= zip(waiting, fit_keys(*waiting.values()), strict=True)
        for which, request in waiting.items():
            with within(track_title(which)):
                keys = together.get(which) or fit_keys(request)[0]
                if bounds := self._bounds.get(which):
                    keys = keys_within_limits(keys, request, bounds)
            self._written[which] = keys
            self._written_keys += len(keys)
            check_size(self._written_keys, MOST_KEYS, "keys")

    def check_limits(self, played: Scene) -> list[str]:
        """Refuse a file that breaks a limit which it could express. The notes name the others."""
        notes = list[str]()
        for name, limits in self._limits.items():
            for limit in limits if name in played else ():
                if self._linear and limit.order > 1:
                    note = f"Linear keys cannot express the limit on {limit.title} of {name!r}."
                    notes.append(note)
                    continue
                sizes = [each.size for each in excesses(played, name, [limit])]
                if peaks := list(filter(isfinite, sizes)):
                    raise LimitError(
                        f"as float32 keys, {name!r} would pass its limit on {limit.title} by"
                        f" {max(peaks) / limit.most - 1:.2%}; slow the motion or raise the limit"
                    )
                # A jump may be the scene's own, as where a loop is cut off.
                if sizes and limit.order == 3:
                    notes.append(f"{name!r} keeps its limit on jerk only between its keys.")
        return notes

    def _assign_limits(self, name: str, limits: list[Limit]) -> None:
        """Hand an object's limits to the tracks that set its rates."""
        obj, *ancestors = self.scene.ancestry(name)
        carriers = [each.name for each in ancestors if _moves(each, TRANSFORM)]
        if limits and carriers:
            self._carried |= {name, *carriers}
            return
        if turning := [each for each in limits if each.turning]:
            self._bounds[TrackId(name, "rotation")] = Bounds(turning, np.eye(3))
        if moving := [each for each in limits if not each.turning]:
            matrix = self.scene.transform(obj.parent, 0.0).matrix
            self._bounds[TrackId(name, "position")] = Bounds(moving, matrix)
            if _moves(obj, ("rotation", "scale")):
                self._drop_pivot(name)


def track_title(which: TrackId) -> str:
    """How an error names a track."""
    return f"the {CHANNELS[which.channel].title.lower()} of {which.name!r}"


def _moves(obj: SceneObject, channels: tuple[Channel, ...]) -> bool:
    return any(obj.animates(each) for each in channels)


def _without_pivot(obj: SceneObject, whole: Scene, tolerance: float) -> SceneObject:
    """The same motion, with the swing of its origin about the pivot in its position track."""

    def origin(times: Array, side: Side) -> Jet:
        return EvaluatedObject(obj).motion(times, 2, side).linear

    # The result repeats only if all the tracks loop together. Otherwise it must cover the scene.
    looping = any(loop for _, loop in obj.timelines)
    loop = looping and len({(times[0], times[-1], loop) for times, loop in obj.timelines}) == 1
    start, stop = obj.span
    if looping and not loop:
        start, stop = min(start, whole.start), max(stop, whole.stop)
    if (events := knots_between(obj.timelines, start, stop, MOST_KEYS)) is None:
        raise WeldlineError(f"{obj.name!r} would need over {MOST_KEYS:,} keys")
    path = Hermite(Spline, origin, tolerance, loop).track(events)
    return replace(obj.with_track("position", path), pivot=(0.0, 0.0, 0.0))
