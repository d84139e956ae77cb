"""The keys of long tracks as bytes, which read many times as fast."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from ...arrays import Array, Indices, first_true
from ...curves.columns import is_blank, rising_times
from ...curves.modes import Mode
from ...curves.track import Track
from ...errors import WeldlineError
from .schema import Packed

MOST_UNPACKED = 100_000  # keys of a scene. Nobody reads more as text, and they are slow to open.
_NUMBER = np.dtype("<f8")
# The shape of each key's entry, but for its components. Where more than this share of the keys have
# one, bytes for all take less room than text for those.
_RATES, _MANY_RATES = {"velocities": (2,), "accelerations": ()}, 0.2


def longest_unpacked(lengths: Iterable[int]) -> int:
    """Of a scene's tracks with so many keys, the longest are packed, until few keys are left."""
    ordered = np.sort(np.fromiter(lengths, np.intp))
    beyond = ordered[ordered.cumsum() > MOST_UNPACKED]
    return max(int(beyond[0]) - 1, 1) if len(beyond) else MOST_UNPACKED


def packed(track: Track) -> tuple[Packed, Indices] | None:
    """A track's packed keys, and those that have more to say. None if most keys have."""
    detailed, rates = np.zeros(len(track), bool), {}
    for name, column in track.columns().items():
        if not is_blank(rows := getattr(track, name)):
            given = ~column.are_blank(rows).reshape(len(track), -1).all(axis=1)
            if name in _RATES and given.mean() > _MANY_RATES:
                rates[name] = rows.astype(_NUMBER).tobytes()
            else:
                detailed |= given
    if detailed.mean() > 0.5:
        return None
    used = np.flatnonzero(np.bincount(track.modes))
    record = Packed(
        times=track.times.astype(_NUMBER).tobytes(),
        values=track.values.astype(_NUMBER).tobytes(),
        mode_names=tuple(Mode(each).label for each in used.tolist()),
        modes=used.searchsorted(track.modes).astype(np.uint8).tobytes(),
        **rates,
    )
    return record, np.flatnonzero(detailed)


def unpacked(
    record: Packed, kind: type[Track], width: int, listed: dict[str, Any]
) -> dict[str, Any]:
    """The columns of a packed track. Each of the `listed` keys replaces the one at its time."""
    codes, names = np.frombuffer(record.modes, np.uint8), record.mode_names
    if codes.max(initial=0) >= len(names):
        raise WeldlineError(f"a packed key has mode {codes.max(initial=0)}, which has no name")
    times = rising_times(_numbers(record.times, len(codes), 1, "times")[:, 0])
    values = _numbers(record.values, len(codes), width, "values")
    rows: dict[str, Any] = {
        "times": times,
        "values": values,
        "modes": kind.modes_from(names, len(names))[codes],
    }
    for name, sides in _RATES.items():
        if (data := getattr(record, name)) is not None:
            shape = *sides, min(width, 3)
            rows[name] = _numbers(data, len(codes), prod(shape), name).reshape(-1, *shape)
    if not listed:
        return rows
    places = times.searchsorted(rising_times(listed["times"])).clip(max=len(times) - 1)
    if (stray := first_true(times[places] != listed["times"])) is not None:
        raise WeldlineError(f"key {stray}: no packed key has its time")
    columns, unset = kind(**listed).columns(), dict.fromkeys(_RATES.keys() & rows.keys(), np.nan)
    for name, entries in (unset | listed).items():
        if name in rows:
            rows[name] = rows[name].copy()
        else:
            rows[name] = np.full((len(times), *np.shape(entries)[1:]), columns[name].blank)
        rows[name][places] = entries
        rows[name].flags.writeable = False  # The track then need not copy it.
    return rows


def without_numbers(record: Packed) -> Packed:
    """A record with the same fields, and with no bytes in any."""
    return replace(record, **{x: b"" for x, y in asdict(record).items() if isinstance(y, bytes)})


def _numbers(data: bytes, count: int, width: int, what: str) -> Array:
    if len(data) != (size := count * width * _NUMBER.itemsize):
        raise WeldlineError(
            f"{count:,} packed keys need {size:,} bytes of {what}, not {len(data):,}"
        )
    return np.frombuffer(data, _NUMBER).reshape(count, width)
