"""What a rendered picture or film shows: from where, with what on top, and at which times."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from ..model import Asset, Scene, WeldlineError
from ..model.arrays import Array
from ..model.scene.authored import check_rate
from ..model.scene.channels import CHANNELS, TRANSFORM
from ..model.scene.geometry import Geometry
from . import framing
from .camera_view import view_through
from .draw_list import Item
from .picking import Hit
from .scene_display import Layers, SceneDisplay
from .scene_drawing import scene_items
from .view import View

Size = tuple[int, int]
USUAL_SIZE = (1280, 720)
LONGEST_SIDE = 8192
MOST_FRAMES = 1_000_000
# Beyond this many pixels on the shorter side, lines and text grow with the picture.
_NATURAL_SIDE = 720
_FRAMING_MOMENTS = 16  # at which the objects are measured, to frame the overview


class _ReadOnlyDisplay(SceneDisplay):
    """A display with no handles and no trackball, as nobody can take hold of a picture."""

    @property
    def editable(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Shot:
    """A scene to render, with its size in pixels, its viewpoint and its overlays."""

    scene: Scene
    size: Size = USUAL_SIZE
    viewpoint: str | View | None = None  # a camera's name, a fixed view, or else the overview
    overlays: Layers | None = field(default_factory=Layers)
    geometries: Mapping[Asset, Geometry] = field(default_factory=dict)
    subject: str | None = None  # whose path the overlays explain, if not the first that moves
    part: tuple[float, float] | None = None  # the stretch of time to show, if not all
    cuts: bool = False  # whether the camera changes at the scene's cuts

    def __post_init__(self) -> None:
        check_size(self.size)
        if isinstance(self.viewpoint, str) and self.viewpoint not in cameras(self.scene):
            names = ", ".join(map(repr, cameras(self.scene)[:10])) or "none"
            raise WeldlineError(f"there is no camera {self.viewpoint!r}; the scene has {names}")

    @property
    def pixel_ratio(self) -> float:
        """How many pixels of the picture stand for one pixel of a line's width or of text."""
        return max(1.0, min(self.size) / _NATURAL_SIDE)

    def camera_at(self, time: float) -> str | None:
        """The camera that it looks through at a moment, if any."""
        if not isinstance(self.viewpoint, str):
            return None
        return self.scene.camera_at(time) if self.cuts else self.viewpoint

    @cached_property
    def used_cameras(self) -> list[str]:
        """Every camera that it looks through."""
        moments = [self.scene.start, *(each.time for each in self.scene.cuts)]
        return list(dict.fromkeys(filter(None, map(self.camera_at, moments))))

    def at(self, time: float) -> tuple[list[Item], View]:
        """The draw list and the view at a moment."""
        if name := self.camera_at(time):
            camera = self._display.body(name, time)
            view = view_through(camera, self._view_size, self.scene.up_vector)
        else:
            view = self._fixed_view
        return scene_items(self._display, view, time, Hit(), bare=self.overlays is None), view

    @property
    def duration(self) -> float:
        """The seconds of the scene that it shows."""
        return self.part[1] - self.part[0] if self.part else self.scene.duration

    def frame_times(self, fps: float) -> Array:
        """The time of each frame from start to end, but for an end that repeats the start."""
        check_rate(fps)
        start, duration = self.part[0] if self.part else self.scene.start, self.duration
        if duration * fps > MOST_FRAMES:
            many = f"{duration:g} s at {fps:g} fps is more than {MOST_FRAMES:,} frames"
            raise WeldlineError(f"{many}; lower the rate")
        if self.closes:
            # A whole number of equal steps, so that the one across the seam is like the rest.
            count = max(round(duration * fps), 1)
            return start + np.arange(count) * duration / count
        return start + np.arange(int(duration * fps + 1e-3) + 1) / fps

    @cached_property
    def closes(self) -> bool:
        """Whether everything ends as it began, so that the film can loop."""
        start, stop = self.scene.start, self.scene.stop
        if self.part or self.camera_at(start) != self.camera_at(stop):
            return False
        display = self._display
        names = [*(each.name for each in self.scene.shown), *self.used_cameras]

        def look(name: str, time: float) -> Array:
            body = display.body(name, time)
            others = [body.value(each) for each in CHANNELS if each not in TRANSFORM]
            return np.concatenate([body.corners.ravel() / display.glyph_size, *others])

        # The tolerance allows for keys that have been through 32-bit floats.
        return all(np.abs(look(name, start) - look(name, stop)).max() < 1e-4 for name in names)

    @property
    def _view_size(self) -> Size:
        # Not rounded, or the picture would be stretched by up to a pixel.
        return cast(Size, tuple(side / self.pixel_ratio for side in self.size))

    @property
    def marked(self) -> str | None:
        """The object whose path the overlays mark. It is never the camera looked through."""
        moving = (each.name for each in self.scene.shown if each.animated)
        return next((x for x in (self.subject, *moving) if x and x not in self.used_cameras), None)

    @cached_property
    def _display(self) -> SceneDisplay:
        layers, active = self.overlays or Layers(), self.marked
        display: SceneDisplay
        display = _ReadOnlyDisplay(self.scene, active, layers=layers, geometries=self.geometries)
        display = framing.with_glyphs_sized(display, self.scene.start, None)
        scene = self.scene
        for name in (each for each in self.used_cameras if not self.scene.children(each)):
            # Its own path would run through the lens and across every frame.
            scene = scene.with_settings(name, hidden=True)
        return display.changed(scene=scene)

    @cached_property
    def _fixed_view(self) -> View:
        if isinstance(self.viewpoint, View):
            return replace(self.viewpoint, size=self._view_size)
        display, view = self._display, View(up=self.scene.up_vector, size=self._view_size)
        if display.active_path and display.active_path.moves:
            view = view.facing(display.active_path.points)
        # Objects turn and grow on their way, so no one moment gives the room that they need.
        moments = np.linspace(self.scene.start, self.scene.stop, _FRAMING_MOMENTS).tolist()
        return view.framing(
            np.vstack([framing.extent(display, display.shown, time) for time in moments])
        )


def cameras(scene: Scene) -> list[str]:
    """The names of a scene's cameras."""
    return [each.name for each in scene if each.traits.has_lens]


def has_scenery(scene: Scene) -> bool:
    """Whether a camera has anything to see. A recording often holds the camera alone."""
    return any(each.traits.has_surface and not each.hidden for each in scene)


def usual_size(scene: Scene, camera: str | None) -> Size:
    """A size in the shape of a camera's frame, with even sides as video players need."""
    if camera is None or camera not in scene:
        return USUAL_SIZE
    aspect = scene[camera].lens.aspect
    sides = max(USUAL_SIZE) * min(aspect, 1), max(USUAL_SIZE) * min(1 / aspect, 1)
    width, height = (max(2 * round(side / 2), 2) for side in sides)
    return width, height


def check_size(size: Size) -> None:
    """Refuse a picture whose sides are too short or too long."""
    if not 1 <= min(size) <= max(size) <= LONGEST_SIDE:
        limits = f"from 1 to {LONGEST_SIDE} pixels"
        raise WeldlineError(f"each side must be {limits}, not {size[0]}x{size[1]}")
