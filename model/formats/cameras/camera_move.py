"""What the writers for a scan's own renderers share: the camera, its frames, and its lens."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...scene.authored import UpAxis
from ...scene.capacity import MOST_CAMERA_FRAMES
from ...scene.channels import Channel
from ...scene.lens import Lens, Looks, Projection
from ...scene.objects import SceneObject
from ..exchange import ReadOptions, Source, Target
from ..export_selection import note_choice, single_object
from ..tables.sampled_motion import SampledMotion, evenly_spaced, report_samples


@dataclass(frozen=True)
class CameraMove:
    """One camera's frames, with the picture's size in whole pixels."""

    motion: SampledMotion
    fps: float
    size: tuple[int, int]
    projection: Projection

    @classmethod
    def of(
        cls,
        target: Target,
        program: str,
        projections: Collection[str],
        looks: Looks = "-z",
        up: UpAxis | None = None,
    ) -> "CameraMove":
        """The shot of a target's scene. A projection that the program lacks becomes perspective.

        The world is turned to have the axis `up` only if there is no scan to keep to.
        """
        camera, scene = chosen_camera(target), target.scene
        fps = scene.fps if target.options.fps is None else target.options.fps
        motion = evenly_spaced(scene, camera, fps, MOST_CAMERA_FRAMES)
        lens = camera.lens if camera.lens.projection != "orthographic" else Lens()
        if (projection := camera.lens.projection) not in projections:
            target.notes.append(
                f"{program} has no {projection} camera, so this one has perspective."
            )
            projection = "perspective"
        width, height = (max(round(size), 1) for size in (lens.width, lens.height))
        motion = replace(motion, looks=looks, space=target.space, up=None if target.space else up)
        return cls(motion, fps, (width, height), projection)

    def matrices(self, times: Array | None = None) -> Array:
        """The 4 by 4 matrix from the camera to the world at each frame, or at other times."""
        positions, rotations = self.motion.poses(times)
        matrices = np.tile(np.eye(4), (len(positions), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = quaternion.to_matrix(rotations), positions
        return matrices + 0.0

    def fields_of_view(self, times: Array | None = None) -> Array:
        """The vertical angle at each frame, or at other times."""
        played = self.motion.scene.played(self.motion.name)
        times = self.motion.times if times is None else times
        return played.jet("field_of_view", times, 0, "right")[0][:, 0]

    def focal_lengths(self) -> Array:
        """In pixels, for each frame. A fisheye is equidistant."""
        angles = self.fields_of_view().clip(
            1e-6, None if self.projection != "perspective" else 3.14
        )
        heights = 2 * np.tan(angles / 2) if self.projection == "perspective" else angles
        return (self.size[1] / heights).round(9)

    def report(self, target: Target, data: bytes, read: Callable[[Source], Scene]) -> None:
        """Read the file back, and note how far that is from the shot."""
        options = ReadOptions(input_fps=self.fps, read_as="recording")
        held: tuple[Channel, ...] = "position", "rotation", "field_of_view"
        report_samples(target, [self.motion], data, read, options, held)


def image_names(count: int) -> list[str]:
    """A name for each frame's picture. They sort in order, even letter by letter."""
    return [f"frame_{number:0{max(len(str(count)), 5)}}.png" for number in range(count)]


def chosen_camera(target: Target) -> SceneObject:
    """A camera that moves, or rides on something that does, comes before the lead object."""
    scene = target.scene
    cameras = [each for each in scene.shown if each.traits.has_lens]
    moving = [x for x in cameras if any(each.animated for each in scene.played(x.name).lineage)]
    # A still view of a scan is a shot too, and the scan itself never is.
    moving = moving or (cameras if target.space else [])
    if not moving or target.options.names:
        return single_object(target)
    note_choice(target, moving[0])
    return moving[0]
