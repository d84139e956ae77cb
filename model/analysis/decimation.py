"""Min-max decimation: among more keys than pixels, the few samples that still show every peak.

A span is cut into stretches, and each keeps its lowest and highest value. Peaks are found from the
differences of the keys, so one that only a handle makes between two keys can be missed.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Indices
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel

# A plotted span is cut into this many stretches, and a curve too busy to read is drawn as this many
# bands. A band is as wide as two stretches, so it always holds one whole stretch with its peaks.
STRETCHES, _BANDS = 192, 96
# A curve that swings from bottom to top more often than this is too busy to read. Empirical.
_MOST_SWINGS = 48
# The lowest and highest of every `_RUN` keys are cached, `_BLOCK` keys at a time, so that a zoom or
# a local edit need not search the whole track again.
_BLOCK, _RUN = 8192, 32
# The true peak may lie between keys, so these offsets round the highest key are sampled too. An
# offset of 1 would be the next key.
_AROUND_A_PEAK = np.array([-0.75, -0.5, -0.25, -1e-6, 0.25, 0.5, 0.75])


def extreme_rows(rows: Array, run: int) -> Indices:
    """Cut rows into runs of entries, and give the index of each run's lowest and highest."""
    count = rows.shape[1]
    padded = np.hstack([rows, rows[:, -1:].repeat(-count % run, axis=1)]).reshape(
        len(rows), -1, run
    )
    found = np.stack([padded.argmin(axis=2), padded.argmax(axis=2)], axis=-1)
    return np.minimum(found + np.arange(0, count, run)[:, None], count - 1)


def envelope(times: Array, values: Array) -> Indices | None:
    """The samples along the bottom of a curve and back along its top, if it is too busy to read."""
    if np.abs(np.diff(values)).sum() <= _MOST_SWINGS * np.ptp(values):
        return None
    shares = (times - times[0]) / (times[-1] - times[0])
    stretches = np.minimum(shares * _BANDS, _BANDS - 1).astype(np.intp)
    ranked, starts = np.lexsort((values, stretches)), np.flatnonzero(np.diff(stretches, prepend=-1))
    lows, highs = ranked[starts], ranked[np.append(starts[1:], len(times)) - 1]
    return np.concatenate([[0], lows, [len(times) - 1], highs[::-1], [0]])


def peak_times(
    obj: EvaluatedObject, channel: Channel, span: tuple[float, float], order: int
) -> Array:
    """Times near which a derivative is at its extremes, in each stretch of a span.

    Differences of the keys only choose them. What is drawn there is still sampled exactly.
    """
    track = obj.authored.track(channel)
    if track is None or len(track) <= order + 1:
        return np.empty(0)
    times = obj.key_times(channel)
    first, end = np.sort([np.count_nonzero(times < span[0]), np.count_nonzero(times <= span[1])])
    if times[0] > times[-1]:
        first, end = len(times) - end, len(times) - first
    bounds = max(int(first) - 1, 0), min(int(end) + 1, len(times)), order
    # The path, the plots and the search for spikes all ask this of a whole track.
    whole = bounds[:2] == (0, len(track))
    found = track.cached(_peak_places, *bounds) if whole else _peak_places(track, *bounds)
    keys = np.minimum(found.astype(np.intp), len(times) - 2)
    moments = times[keys] + (found - keys) * (times[keys + 1] - times[keys])
    return moments[(moments > span[0]) & (moments < span[1])]


def _peak_places(track: Track, first: int, end: int, order: int) -> Array:
    """Where the extremes lie among some keys, as key indices with fractions between them."""
    if end - first <= order + 1:
        return np.empty(0)
    if end - first < _RUN * STRETCHES * 2:
        rows = _differences(track, first, end, order)
        places = np.broadcast_to(np.arange(first, end - order), rows.shape)
    else:
        rows, places = map(
            np.hstack, zip(*_extremes_by_block(track, first, end, order), strict=True)
        )
    chosen = extreme_rows(rows, -(-rows.shape[1] // STRETCHES))
    found = np.take_along_axis(places, chosen.reshape(len(rows), -1), axis=1) + order / 2
    # Round the highest of all, the true peak may lie anywhere between the keys.
    top = places[-1, rows[-1].argmax()] + order / 2 + _AROUND_A_PEAK
    return np.unique(np.append(found, top).clip(0, len(track) - 1))


def _extremes_by_block(
    track: Track, first: int, end: int, order: int
) -> Iterator[tuple[Array, Indices]]:
    """For each block that some keys touch, the extremes of their differences and their places."""
    for start in range(first // _BLOCK * _BLOCK, min(end, len(track) - order), _BLOCK):
        found, places = track.cached(_block_extremes, start, order)
        wanted = slice(max(first - start, 0) // _RUN * 2, -(-(end - start) // _RUN) * 2)
        yield found[:, wanted], places[:, wanted]


def _block_extremes(track: Track, start: int, order: int) -> tuple[Array, Indices]:
    """The extremes of one block. An edited track takes them from its base where it can."""
    base, part = track.base, slice(start, start + _BLOCK + order)
    if (
        base
        and (base.times is track.times or np.array_equal(base.times[part], track.times[part]))
        and np.array_equal(base.values[part], track.values[part])
    ):
        return base.cached(_block_extremes, start, order)
    rows = _differences(track, part.start, part.stop, order)
    chosen = extreme_rows(rows, _RUN).reshape(len(rows), -1)
    return np.take_along_axis(rows, chosen, axis=1), chosen + start


def _differences(track: Track, first: int, end: int, order: int) -> Array:
    """Divided differences with a row for each component, and a last row for their size."""
    times, values = track.times[first:end], track.values[first:end]
    turning = isinstance(track, QuaternionSpline) and order > 0
    rows = np.ascontiguousarray((_turns(values) if turning else values).T)
    for level in range(1, order + 1):
        steps = rows if turning and level == 1 else np.diff(rows)
        rows = steps / (times[level:] - times[:-level])
    return np.vstack([rows, np.einsum("ij,ij->j", rows, rows)])


def _turns(keys: Array) -> Array:
    """Vectors that are nearly in proportion to the turn in the world from each key to the next."""
    steps = quaternion.multiply(keys[1:], quaternion.conjugate(keys[:-1]))
    return steps[:, 1:] * np.copysign(1, steps[:, :1])
