"""What a rendered picture or film shows: from where, with what on top, and at which times."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from math import ceil
from typing import cast

import numpy as np

from ..model import Asset, Lens, Scene, WeldlineError
from ..model.arrays import Array, lengths
from ..model.evaluation.evaluator import evaluate
from ..model.runtime.caching import cached_property
from ..model.scene.authored import check_rate
from ..model.scene.channels import CHANNELS, TRANSFORM
from ..model.scene.geometry import Geometry
from . import framing
from .camera_view import view_through, with_look
from .curved_lens import CurvedLens
from .draw_list import Item, Label, Lines, Space
from .look import Look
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
_CLOSED = 1e-4  # It allows for keys that have been through 32-bit floats.
_FRAMING_MOMENTS = 16  # at which the objects are measured, to frame the overview
_SHUTTER = 0.5  # the share of a frame for which it is open, as in most films
_MOST_MOMENTS = 32  # in one blurred frame, which otherwise has one for each pixel of motion
_FEWEST_PIXELS = 16  # A lens with no longer side than this gives only a shape.
_BURN_IN_HEIGHT = 24  # pixels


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
    look: Look = field(default=Look())
    motion_blur: bool = False
    burn_in: bool = False  # whether the frame's number and the lens are written on each picture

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

    @property
    def is_transparent(self) -> bool:
        """Whether its background shows through."""
        return self.look.background is not None and self.look.background[3] < 1

    def at(self, time: float, frame_time: float | None = None) -> tuple[list[Item], View]:
        """The draw list and the view at a moment, by the camera that has the frame's time."""
        view, bare = self._view(time, time if frame_time is None else frame_time), not self.overlays
        view = with_look(view, lambda: self._display.floor, self.look, bare)
        return self.items(view, time), view

    def items(self, view: View, time: float) -> list[Item]:
        """The draw list for a view at a moment."""
        return scene_items(self._display, view, time, Hit(), not self.overlays)

    def curved_lens(self, view: View, time: float) -> CurvedLens | None:
        """The lens that a view is through at a moment, if it is a fisheye or a panorama."""
        if view.through is None or not isinstance(self.viewpoint, str):
            return None
        return CurvedLens.of(self._display.body(view.through, time), self.size[0] / self.size[1])

    def exposure_times(self, time: float, fps: float) -> list[float]:
        """The moments whose mean is the frame at a time: as many as its motion needs."""
        if not self.motion_blur:
            return [time]
        offsets = np.array([-0.5, 0, 0.5]) * _SHUTTER / fps
        middle, pixels = self._view(time, time), []
        # These stand for whatever surrounds the eye, whose corners are out of sight.
        around = [middle.beside(middle.target, np.multiply(middle.size, x)) for x in (0, 0.5, 1)]
        for moment in (time + offsets).tolist():
            corners = self._display.bodies(moment).corners.reshape(-1, 3)
            pixels.append(self._view(moment, time).project(np.vstack([corners, *around])))
        travel = np.nansum(lengths(np.diff(pixels, axis=0)), axis=0).max() * self.pixel_ratio
        # A limb or a morph can move within a box that stands still.
        fewest = 8 if any(each and each.rig for each in self._display.table.geometries) else 1
        count = int(np.clip(np.ceil(travel), fewest, _MOST_MOMENTS))
        return (time + ((np.arange(count) + 0.5) / count - 0.5) * _SHUTTER / fps).tolist()

    def burn_in_items(self, time: float, fps: float) -> list[Item]:
        """A strip along the bottom, with the frame and the time, and the camera and its lens."""
        if not self.burn_in:
            return []
        (width, height), white = self._view_size, np.ones(4)
        middle, lens = height - _BURN_IN_HEIGHT / 2, ""
        if name := self.camera_at(time):
            lens = f"{name[:40]}  ·  {self.scene[name].lens.projection}"
            if self.scene[name].lens.projection == "perspective":
                angle = self._display.body(name, time).value("field_of_view")[0]
                lens = f"{name[:40]}  ·  {self.scene[name].lens.focal_length(angle):.1f} mm"
        strip = np.array([[(0, middle), (width, middle)]])
        texts = {0: f"Frame {round(time * fps)}  ·  {time:.2f} s", 1: lens}
        return [
            Lines(strip, (0, 0, 0, 0.6), _BURN_IN_HEIGHT, Space.SCREEN),
            *(
                Label(text, np.array([10 + side * (width - 20), middle]), white, (side, 0.5), False)
                for side, text in texts.items()
                if text
            ),
        ]

    def _view(self, time: float, frame_time: float) -> View:
        if (name := self.camera_at(frame_time)) is None:
            return self._fixed_view
        return view_through(self._display.body(name, time), self._view_size, self.scene.up_vector)

    @property
    def duration(self) -> float:
        """The seconds of the scene that it shows."""
        return self.part[1] - self.part[0] if self.part else self.scene.duration

    def frame_times(self, fps: float) -> Array:
        """The time of each frame. The last one is on show until the end, so no time is added."""
        check_rate(fps)
        start, duration = self.part[0] if self.part else self.scene.start, self.duration
        if duration * fps > MOST_FRAMES:
            many = f"{duration:g} s at {fps:g} fps is more than {MOST_FRAMES:,} frames"
            raise WeldlineError(f"{many}; lower the rate")
        if self.closes:
            # A whole number of equal steps, so that the one across the seam is like the rest.
            count = max(round(duration * fps), 1)
            return start + np.arange(count) * duration / count
        return start + np.arange(max(ceil(duration * fps - 1e-3), 1)) / fps

    @cached_property
    def closes(self) -> bool:
        """Whether everything ends as it began, so that the film can loop."""
        start, stop = self.scene.start, self.scene.stop
        if self.part or self.camera_at(start) != self.camera_at(stop):
            return False
        key = "closes", frozenset(self.geometries.items())
        return evaluate(self.scene).cached(key, self._objects_close) and self._close(
            self.used_cameras
        )

    def _objects_close(self) -> bool:
        display, ends = self._display, (self.scene.start, self.scene.stop)
        first, last = (display.bodies(time) for time in ends)
        moves = np.abs(first.corners - last.corners).max(axis=(1, 2)) / display.glyph_size
        tints = np.abs(first.placements.tint - last.placements.tint).max(axis=1)
        # Only a lens, and what has ended elsewhere or in another colour, needs a closer look.
        changed = {display.shown[row] for row in np.flatnonzero(moves + tints > _CLOSED / 2)}
        return self._close(
            filter(changed.union(cameras(self.scene)).__contains__, self.scene.outline.shown)
        )

    def _close(self, names: Iterable[str]) -> bool:
        def look(name: str, time: float) -> Array:
            body = self._display.body(name, time)
            others = [body.value(each) for each in CHANNELS if each not in TRANSFORM]
            return np.concatenate([body.corners.ravel() / self._display.glyph_size, *others])

        start, stop = self.scene.start, self.scene.stop
        return all(np.abs(look(name, start) - look(name, stop)).max() < _CLOSED for name in names)

    @property
    def _view_size(self) -> Size:
        # Not rounded, or the picture would be stretched by up to a pixel.
        return cast(Size, tuple(side / self.pixel_ratio for side in self.size))

    @property
    def marked(self) -> str | None:
        """The object whose path the overlays mark. It is never the camera looked through."""
        moving = (each.name for each in self.scene.shown if each.animated)
        return next(
            (x for x in chain([self.subject], moving) if x and x not in self.used_cameras), None
        )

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
    return scene.outline.cameras


def has_scenery(scene: Scene) -> bool:
    """Whether a camera has anything to see. A recording often holds the camera alone."""
    return any(each.traits.has_surface and not each.hidden for each in scene)


def usual_size(scene: Scene, camera: str | None) -> Size:
    """A camera's own size in pixels. If it has none, or too large a one, a size of its shape."""
    if camera is None or camera not in scene:
        return USUAL_SIZE
    lens = scene[camera].lens
    sides = np.array([lens.width, lens.height])
    if lens.projection == "orthographic" or sides.max() < _FEWEST_PIXELS:
        sides = 2 * np.round(sides * Lens.width / sides.max() / 2)
    width, height = np.maximum(np.round(sides * min(LONGEST_SIDE / sides.max(), 1)), 1)
    return int(width), int(height)


def check_size(size: Size) -> None:
    """Refuse a picture whose sides are too short or too long."""
    if not 1 <= min(size) <= max(size) <= LONGEST_SIDE:
        limits = f"from 1 to {LONGEST_SIDE} pixels"
        raise WeldlineError(f"each side must be {limits}, not {size[0]}x{size[1]}")
