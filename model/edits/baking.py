"""Turns timing and aiming into plain keys, as many as a tolerance needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import radians
from typing import Any

import numpy as np

from ..arrays import Array, Flags, lengths
from ..curves.grids import knots_between, refined
from ..curves.jets import Jet
from ..curves.knots import SIDES, Side
from ..curves.modes import Mode
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError
from ..rotation import rates
from ..rotation.spline import QuaternionSpline
from ..scene.objects import Channel, SceneObject
from ..scene.played import Played
from ..scene.scene import Scene

# The value, its velocity and its acceleration.
Sampler = Callable[[Array, Side], Jet]
_PROBES = np.array([0.15, 0.35, 0.5, 0.65, 0.85])
_MOST_ROUNDS, _MOST_KEYS = 30, 4_000_000


def bake(
    scene: Scene, name: str, tolerance: float = 1e-4, angle_tolerance: float = radians(0.05)
) -> Scene:
    """An aim becomes rotation keys. With a timing layer, every track gets new keys."""
    end, baked = scene.end, _baked(scene.played(name), tolerance, angle_tolerance)
    return replace(scene.with_object(baked), end=end)


def bake_all(scene: Scene, tolerance: float, angle_tolerance: float) -> Scene:
    objects = tuple(_baked(scene.played(each.name), tolerance, angle_tolerance) for each in scene)
    return scene if objects == scene.objects else replace(scene, objects=objects)


def _baked(holder: SceneObject, tolerance: float, angle_tolerance: float) -> SceneObject:
    if not isinstance(holder, Played):
        return holder
    plain = replace(holder.authored, aim=None, timing=None if holder.warp else holder.timing)
    channels = {name for name, track in holder.tracks.items() if holder.warp and len(track) > 1}
    if holder.aimer:
        channels.add("rotation")
    allowances = _allowances(holder, tolerance, angle_tolerance)
    for channel in channels:
        span, loop = holder.extent(channel)
        events = knots_between(holder.timelines, *span, _MOST_KEYS)
        if events is None:
            raise WeldlineError(f"{holder.name!r} would need over {_MOST_KEYS:,} keys")
        kind = QuaternionSpline if channel == "rotation" else Spline
        allowed = allowances.get(channel, angle_tolerance)
        track = _keyed(kind, partial(_sampled, holder, channel), events, allowed, loop)
        plain = plain.with_track(channel, track)
    return plain


def _allowances(holder: SceneObject, distance: float, angle: float) -> dict[Channel, float]:
    """About a pivot, errors of rotation and of scale move the object too."""
    if not (arm := float(lengths(np.array(holder.pivot)))):
        return {"position": distance}
    size = np.abs(holder.scale.values if holder.scale else holder.rest.scale).max()
    share = distance / (2 + (holder.scale is not None))
    return {
        "position": share,
        "rotation": min(angle, share / (arm * max(size, 1.0))),
        "scale": min(angle, share / arm),
    }


def _sampled(holder: SceneObject, channel: Channel, times: Array, side: Side) -> Jet:
    jet = holder.jet(channel, times, 2, side)
    return [jet[0], *rates.angular_rates(jet)] if channel == "rotation" else jet


def _keyed(kind: type[Track], sample: Sampler, events: Array, allowed: float, loop: bool) -> Track:
    def whirls(starts: Array, ends: Array) -> Flags:
        speeds = lengths(sample((starts + ends) / 2, "right")[1])
        return speeds * (ends - starts) > 1.5

    times = refined(events, whirls, _MOST_ROUNDS) if kind is QuaternionSpline else events
    for _ in range(_MOST_ROUNDS):
        track = _through(kind, sample, times, allowed, loop)
        probes = (times[:-1, None] + np.diff(times)[:, None] * _PROBES).ravel()
        errors = track.distance(track(probes), sample(probes, "right")[0]).reshape(-1, len(_PROBES))
        off = (errors.max(axis=1) > 0.9 * allowed) & (np.diff(times) > 1e-6)
        if not off.any() or len(times) > _MOST_KEYS:
            break
        times = np.union1d(times, (times[:-1] + times[1:])[off] / 2)
    return track


def _through(kind: type[Track], sample: Sampler, times: Array, allowed: float, loop: bool) -> Track:
    """C2 keys, but for a corner where the velocity jumps and a step just before each gap."""
    before, after = (sample(times, side) for side in SIDES)
    # An open track's ends take the inner rates, but its last value may still be a step away.
    for left, right in zip(before[1:], after[1:], strict=True):
        right[-1], left[0] = (right[-1], left[0]) if loop else (left[-1], right[0])
    shape = kind(times, after[0], np.zeros(len(times), np.uint8))
    sharp = lengths(after[1] - before[1]) > 1e-5 * np.quantile(
        lengths(after[1]) + lengths(before[1]), 0.9
    )
    gaps = 1 + np.flatnonzero(shape.distance(before[0][1:], after[0][1:]) > allowed / 10)
    two_sided = Mode.NORMALISED if kind is QuaternionSpline else Mode.CORNER
    columns = (
        times,
        after[0],
        np.where(sharp, two_sided, Mode.C2),
        np.stack([before[1], after[1]], axis=1),
        (before[2] + after[2]) / 2,
    )
    early = times[gaps] - np.minimum(1e-7, np.diff(times)[gaps - 1] / 4)
    steps: tuple[Any, ...] = (early, before[0][gaps], Mode.STEP, before[1][gaps, None], 0.0)
    times, values, modes, velocities, accelerations = (
        np.insert(column, gaps, step, axis=0) for column, step in zip(columns, steps, strict=True)
    )
    return kind(times, values, modes, loop=loop, velocities=velocities, accelerations=accelerations)
