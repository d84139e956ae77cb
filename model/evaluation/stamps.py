"""Times on the clock that a scene was recorded by."""

from decimal import Decimal

from .scene import Scene

UNIX_TIMES = (9.8e8, 4.1e9)  # from 2001 to 2100


def origin_of(scene: Scene) -> Decimal:
    """The stamp of the scene's time zero, with all of its digits."""
    return Decimal(repr(scene.time_origin)) + Decimal(repr(scene.time_origin_remainder))


def with_origin(scene: Scene, origin: Decimal) -> Scene:
    """The scene with this stamp for its time zero."""
    remainder = float(origin - Decimal(repr(float(origin))))
    return scene.changed(time_origin=float(origin), time_origin_remainder=remainder)


def scene_time(scene: Scene, time: float) -> float:
    """A time that the user gave, which may be a stamp, as seconds into the scene.

    It is a stamp if it lies nearer to the recording's stamps than to the scene's own times.
    """
    since = float(Decimal(repr(float(time))) - origin_of(scene))
    return min(time, since, key=lambda t: max(scene.start - t, t - scene.stop, 0))
