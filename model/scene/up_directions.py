"""Tells each path with `level` welds which way is up in its parent's space."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, unit
from ..rotation import quaternion
from .objects import SceneObject


def with_up_directions(
    candidates: Iterable[SceneObject], objects: Mapping[str, SceneObject], up: Array
) -> dict[str, SceneObject]:
    """The candidates whose paths have another `up` than the scene gives them, with that mended.

    Parents are taken as they stand at their first keys.
    """
    known: dict[str | None, Array] = {None: up}
    mended = {}
    for obj in candidates:
        if obj.position is None or len(obj.position.up) != len(up):
            continue
        chain, name = [], obj.parent
        while name not in known:
            assert name is not None
            chain.append(objects[name])
            name = objects[name].parent
        for parent in reversed(chain):
            turn, scale = (_first_value(parent, channel) for channel in ("rotation", "scale"))
            inner = scale * quaternion.unrotate(turn, known[parent.parent])
            # Rounded, so that a turn about the up axis changes nothing at all.
            known[parent.name] = unit(inner).round(14) if inner.any() else up
        if (wanted := tuple(known[obj.parent].tolist())) != obj.position.up:
            mended[obj.name] = obj.with_track("position", replace(obj.position, up=wanted))
    return mended


def _first_value(obj: SceneObject, channel: Any) -> Array:
    track = obj.track(channel)
    return np.array(getattr(obj.rest, channel)) if track is None else track.values[0]
