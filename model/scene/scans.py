"""Which object of a scene is its scan, and so has the coordinates that the scan's programs use."""

from zlib import crc32

from .authored import AuthoredScene
from .objects import SceneObject


def main_scan(scene: AuthoredScene) -> SceneObject | None:
    """Splats come first, then a reconstruction's cameras or points, and then any point cloud.

    Among equals, one that carries cameras wins, and then one that is shown.
    """
    return scene.by_name.get(scene.outline.cached("main scan", lambda: _main_scan(scene)))


def _main_scan(scene: AuthoredScene) -> str:
    carriers = {each.name for x in scene if x.capture for each in scene.ancestry(x.parent)}
    scans = [each for each in scene if each.traits.is_scan or each.traits.is_cloud or each.capture]
    scans.sort(
        key=lambda x: (not x.traits.is_scan, x.name not in carriers, not x.capture, x.hidden)
    )
    return scans[0].name if scans else ""


def space_of(scan: SceneObject) -> str | None:
    """The object whose own space is a scan's coordinates. None stands for the world."""
    return scan.name if scan.asset and not scan.capture else scan.parent


def path_checksum(obj: SceneObject) -> int:
    """A number that changes with the times, the places or the modes of an object's welds."""
    if obj.position is None:
        return 0
    keys = obj.position.times, obj.position.values, obj.position.modes
    return crc32(b"".join((each + 0.0).astype("<f8").tobytes() for each in keys))
