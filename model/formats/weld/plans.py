"""The plans of long motions that are timed to limits, kept in a file so that it opens at once.

They are only a cache. A checksum ties them to the file's text and to the release that planned them,
and whatever is wrong with them, the motion is planned anew.
"""

import zlib
from contextlib import suppress
from hashlib import sha256

import msgspec
import numpy as np

from ...arrays import Array, numbers, within_range
from ...curves.monotone_curve import MonotoneCurve
from ...errors import WeldlineError
from ...evaluation.evaluator import evaluate
from ...evaluation.scene import Scene
from ...timing.saved_plan import SavedPlan
from ...timing.settings import positive
from ...timing.time_warp import TimeWarp
from .schema import Record

FEWEST_KEYS = 500  # in one track. A shorter motion is planned in a moment.
MOST_PIECES = 5_000_000  # in all of a file's plans. Each takes about 14 bytes there.
_CHECKSUM = b'"checksum"'
_BITS = np.dtype("<i8")


class _Plan(Record):
    name: str  # of its object, or of the first on a shared clock
    stretch: float
    pieces: int
    progress: bytes
    phase_times: bytes
    corners: bytes
    slowing: list[float]


def with_plans(text: bytes, scene: Scene) -> bytes:
    """A scene's file with its slow plans, and then their checksum, as its last two fields."""
    records, room = [], MOST_PIECES
    for warp, name in _slow_warps(scene).items():
        if (pieces := len(warp.progress.offsets)) <= room:
            records.append(_record(name, SavedPlan.of(warp)))
            room -= pieces
    if not records:
        return text
    text = b'%s,\n  "plans": %s,\n  ' % (text.removesuffix(b"\n}\n"), msgspec.json.encode(records))
    return b'%s%s: "%s"\n}\n' % (text, _CHECKSUM, _checksum(text).encode())


def restore_plans(scene: Scene, text: bytes, plans: object, checksum: str) -> None:
    """Give a scene that was just read from `text` the plans in it, if they are still true."""
    if checksum != _checksum(text[: text.rfind(_CHECKSUM)]):
        return
    with (
        suppress(ValueError, msgspec.ValidationError, zlib.error, WeldlineError),
        within_range("a plan"),
    ):
        records = msgspec.convert(plans, list[_Plan])
        counts = [each.pieces for each in records]
        if min(counts) > 0 and sum(counts) <= MOST_PIECES:
            evaluate(scene).restore({each.name: _saved_plan(each) for each in records})


def _slow_warps(scene: Scene) -> dict[TimeWarp, str]:
    """Each plan that is worth keeping, with the first object that it times."""
    limited = [obj for obj in scene if obj.pace == "limits"]
    long = [obj for obj in limited if max(map(len, obj.tracks.values()), default=0) >= FEWEST_KEYS]
    names, clocks = {obj.name for obj in long}, {obj.clock for obj in long if obj.clock}
    warps = dict[TimeWarp, str]()
    for obj in limited:
        if obj.name in names or obj.clock in clocks:
            with suppress(WeldlineError):  # A scene that cannot be played must still be saved.
                if (warp := scene.played(obj.name).warp) and warp.planned:
                    warps.setdefault(warp, obj.name)
    return warps


def _checksum(text: bytes) -> str:
    from importlib.metadata import PackageNotFoundError, version  # Slow to import.

    digest = sha256(text.replace(b"\r", b""))  # Version control may change the ends of lines.
    with suppress(PackageNotFoundError):
        digest.update(version("weldline").encode())
    return digest.hexdigest()


def _record(name: str, plan: SavedPlan) -> _Plan:
    """Of each cubic piece's numbers, only the bits that the others do not predict are kept."""
    times, levels, offsets = plan.progress.times, plan.progress.levels, plan.progress.offsets
    misses = _bits(offsets[:, 2:].T) ^ _bits(_last_offsets(times, levels, offsets[:, 1]))
    parts = [_steps(times), _steps(levels), _bits(offsets[:, 1]), *misses]
    lists = (_deflated(_steps(each)) for each in (plan.phase_times, plan.corners))
    packed = _deflated(np.concatenate(parts)), next(lists), next(lists)
    return _Plan(name, float(plan.stretch), len(offsets), *packed, plan.slowing.tolist())


def _saved_plan(record: _Plan) -> SavedPlan:
    count = record.pieces
    bits = _inflated(record.progress, 5 * count + 2)
    times, levels = map(_summed, bits[: 2 * count + 2].reshape(2, count + 1))
    rest, offsets = bits[2 * count + 2 :].reshape(3, count), np.zeros((4, count))
    offsets[1] = _floats(rest[0])
    offsets[2:] = _floats(rest[1:] ^ _bits(_last_offsets(times, levels, offsets[1])))
    phase_times, corners = (
        _summed(_inflated(each, count + 1)) for each in (record.phase_times, record.corners)
    )
    if len(phase_times) < 2 or (np.diff(times) <= 0).any() or (np.diff(levels) < 0).any():
        raise WeldlineError("a plan must go forwards")
    progress = MonotoneCurve(times, levels, offsets.T)
    stretch, *slowing = (positive(x, "a stretch") for x in (record.stretch, *record.slowing))
    return SavedPlan(progress, phase_times, corners, stretch, np.array(slowing or [1.0]))


def _last_offsets(times: Array, levels: Array, firsts: Array) -> Array:
    """Each piece's last two control points, if it ends at the next one's level and slope."""
    durations, rises = np.diff(times), np.diff(levels)
    return np.array([rises - np.roll(firsts / durations, -1) * durations, rises])


def _bits(values: Array) -> np.ndarray:
    return np.ascontiguousarray(values).view(np.int64)


def _floats(bits: np.ndarray) -> Array:
    return numbers(bits.view(float), "a plan's numbers")


def _steps(rising: Array) -> np.ndarray:
    return np.diff(_bits(rising), prepend=0)


def _summed(steps: np.ndarray) -> Array:
    return _floats(steps.cumsum())


def _deflated(bits: np.ndarray) -> bytes:
    """All the first bytes, then all the second, and so on: HDF5's shuffle filter, before zlib."""
    return zlib.compress(bits.astype(_BITS).view(np.uint8).reshape(-1, 8).T.tobytes(), 1)


def _inflated(data: bytes, most: int) -> np.ndarray:
    planes = np.frombuffer(zlib.decompressobj().decompress(data, 8 * most), np.uint8)
    return np.stack(list(planes.reshape(8, -1)), axis=1).view(_BITS)[:, 0]
