"""Tables of latitude, longitude and height. The height has the role z."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...rotation import quaternion
from ...scene.geodesy import GeoOrigin
from ..exchange import Routine
from ..text import counted
from .headings import heading
from .poses import Poses

_WORDS = {
    "lat": {"lat", "latitude"},
    "lon": {"lon", "lng", "long", "longitude"},
    "z": {"alt", "altitude", "h", "height", "ele", "elev", "elevation", "z"},
}
# Half turns: from north, east, down to east, north, up; and from forward, left, up to forward,
# right, down.
_TO_EAST_NORTH_UP, _FROM_FORWARD_LEFT_UP = (0.0, 0.5**0.5, 0.5**0.5, 0.0), (0.0, 1.0, 0.0, 0.0)


def geographic_columns(names: Sequence[str]) -> dict[int, str]:
    """The role of each column of a place on the globe, or none. The plainest name wins."""
    headings, found = [heading(name) for name in names], {}
    for role, words in _WORDS.items():
        rivals = [n for n, x in enumerate(headings) if x.role in ("", "z") and words & x.stem]
        if role == "z":
            rivals += [n for n, each in enumerate(headings) if each.role == "z"]
        if rivals:
            found[min(rivals, key=lambda n: len(headings[n].words))] = role
    return found if {"lat", "lon"} <= set(found.values()) else {}


def in_metres(found: dict[str, Poses], notes: list[str]) -> tuple[dict[str, Poses], GeoOrigin]:
    """Poses whose positions are places on the globe, measured from the first of them instead."""
    local, origin = {}, None
    for owner, own in found.items():
        assert own.positions is not None
        # A receiver with no fix gives 0° north and 0° east, which lies in the Atlantic.
        lost = np.asarray(~own.positions[:, :2].any(axis=1))
        fixed = np.abs(own.positions[~lost, :2]).max(axis=1)
        if lost.any() and len(fixed) and fixed.min() > 1:
            notes.append(f"Left out {counted(int(lost.sum()), 'row')} at 0°, 0°, with no fix.")
            own = own.taken(~lost)
        assert own.positions is not None
        origin = origin or GeoOrigin(*own.positions[own.times.argmin()])
        local[owner] = replace(own, positions=origin.to_local(own.positions))
    assert origin is not None
    notes.append(origin_note(origin))
    return local, origin


def origin_note(origin: GeoOrigin | None) -> str:
    """What a reader says of the place that it has measured from."""
    return Routine(f"Positions are metres east, north and up from {origin}.")


def from_attitudes(rotations: Array) -> Array:
    """An aircraft's attitudes, whose yaw is clockwise from north, with +X its nose and +Z up."""
    in_world = quaternion.multiply(_TO_EAST_NORTH_UP, rotations)
    return quaternion.multiply(in_world, _FROM_FORWARD_LEFT_UP)
