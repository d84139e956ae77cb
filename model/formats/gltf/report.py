"""Reading an export back, to say how closely it follows the scene."""

from math import ceil, isinf

import numpy as np

from ...analysis.excesses import excesses
from ...arrays import Array, lengths
from ...curves.blocks import blocks
from ...curves.modes import Mode
from ...rotation import quaternion
from ...scene.motion import Lineage
from ...scene.scene import Scene
from ...timing.settings import Limit
from ..exchange import Routine, Source, Target
from .keys import rotation_error
from .players import least_gap
from .reader import read
from .reel import Reel
from .rounding import in_words, inside, within_blur

# The check of a very large scene is thinned to about this many tracks, and samples of tracks.
_MOST_LINKS, _MOST_SAMPLES = 6000, 3_000_000
_FLAT = 1e-3
_NEGLIGIBLE = 1e-3  # as a share of a limit


def report(target: Target, scene: Scene, data: bytes, upright: Array, key_count: int) -> None:
    start, stop = target.scene.start, target.scene.stop
    copy = read(Source(data, target.path))
    pairs = [(each.name, twin.name) for each, twin in zip(scene, copy, strict=False)]
    links = sum(len(scene.lineage(name)) for name, _ in pairs)
    stride = max(ceil(links / _MOST_LINKS), 1)
    for_blender = target.options.for_blender
    distance, angle, gap = 0.0, 0.0, least_gap(for_blender)
    for name, twin in pairs[::-stride]:
        times = _probes(copy.lineage(twin), stop - start, _MOST_SAMPLES * stride // links)
        # The slack is for the rounding of a time that is shifted, or wrapped by a loop.
        jumps, slack = _jumps(scene.lineage(name), start, stop), 1e-12 * max(stop - start, 1)
        times = times[~(within_blur(times, jumps, gap) | within_blur(times - slack, jumps, gap))]
        for rows in blocks(len(times)):
            moments, found = times[rows] + start, copy.pose(twin, times[rows])
            apart, turned = _apart(scene, name, moments, upright, found)
            distance, angle = max(distance, apart), max(angle, turned)
    if start < 0:
        target.notes.append(f"Every time is {-start:g} s later, as a clip starts at 0.")
    worst = in_words(distance, angle)
    part = f" (for one object in {stride})" * (stride > 1)
    target.notes.append(
        Routine(f"Wrote {key_count:,} keys. Read back, the worst error is {worst}{part}.")
    )
    if distance > target.options.tolerance or angle > target.options.angle_tolerance:
        means = "glTF's float32 times and values"
        if for_blender:
            means = f"Float32 keys {gap * 1000:g} ms apart, the closest that Blender keeps,"
        target.notes.append(f"{means} cannot hold the tolerances here. They hold {worst}.")
    shape = "linear" if for_blender else "cubic"
    for name, twin in pairs:
        for limit in scene[name].limits.given:
            own, peak = _peak(scene, name, limit), _peak(copy, twin, limit)
            if peak > own * (1 + _NEGLIGIBLE):
                by = "without bound" if isinf(peak) else f"by up to {peak / limit.most - 1:.1%}"
                target.notes.append(
                    f"As glTF's {shape} keys, {name!r} passes its limit on {limit.title} {by}."
                )


def _apart(
    scene: Scene, name: str, times: Array, upright: Array, found: tuple[Array, Array]
) -> tuple[float, float]:
    wanted = scene.pose(name, times)
    apart = lengths(quaternion.rotate(upright, wanted[0]) - found[0])
    turned = rotation_error(quaternion.multiply(upright, wanted[1]), found[1])
    for parent in scene.lineage(name)[1:]:
        # As a parent's scale passes zero, its children flip at once.
        if parent.scale is not None:
            turned[np.abs(parent.scale(times)).min(axis=1) < _FLAT] = 0
    return apart.max(), turned.max()


def _peak(scene: Scene, name: str, limit: Limit) -> float:
    """The limit itself, if it is kept."""
    return max((each.size for each in excesses(scene, name, [limit])), default=limit.most)


def _probes(lineage: Lineage, duration: float, most: int) -> Array:
    """At and between the file's keys. They are not those at which the keys were fitted."""
    keys = np.unique(
        np.concatenate(
            [(0.0, duration), *(track.times for each in lineage for track in each.tracks.values())]
        )
    )
    times = np.append(keys, inside(keys, int(np.clip(most // len(keys) - 1, 1, 13))))
    return times[times <= duration][:: ceil(len(times) / max(most, 1))]


def _jumps(lineage: Lineage, start: float, stop: float) -> Array:
    found = [np.empty(0)]
    for track in (track for each in lineage for track in each.tracks.values()):
        if len(track) > 1 and ((track.modes == Mode.STEP).any() or track.loop):
            reel = Reel(track, start, stop, -start)
            before, after, _ = reel.sides(reel.knots)
            found.append(reel.knots[reel.apart(before, after) > 1e-9])
    return np.unique(np.concatenate(found))
