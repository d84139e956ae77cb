"""The 3D view: it shows the workspace from a view, and knows nothing of the mouse."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from ...model.analysis.visibility import is_visible
from ...model.arrays import Array
from ...render import camera_view, framing, grid_and_legends
from ...render.draw_list import Drawing, Inset, Item
from ...render.gl.progressive_renderer import ProgressiveRenderer
from ...render.picking import Hit, Part, pick, zoom_goal
from ...render.scene_display import SceneDisplay
from ...render.scene_drawing import scene_items
from ...render.view import View
from ..state.beat import FOLLOWING_MS, READING_MS, BeatTimer
from ..state.verdicts import close_calls, marked_problems
from ..state.workspace import Workspace
from ..widgets.job import is_busy
from .gl_surface import Surface
from .studio_ground import StudioGround
from .text_rendering import render_text

# A coarse picture is refined after this pause, in which an orbit or playback would have gone on.
_REFINE_AFTER_MS = 150
_IN_SIGHT = 0.45  # of the view's size from its centre, which leaves a margin at the edges


class Canvas(QWidget):
    """Draws the scene. `view` is where it is seen from, and `display` is what is shown of it."""

    settings_changed = Signal()  # the tool, a layer or the camera in use has changed

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.view, self.display, self.hover = View(), SceneDisplay(workspace.scene), Hit()
        self.follows_cuts = True  # or else it keeps to one camera, to work on that
        self._overlay: list[Item] = []
        self.is_late = False  # whether the picture lags behind the playhead
        self.surface = Surface(self, self._paint)
        self._renderer: ProgressiveRenderer | None = None
        self._free_view, self._caption = self.view, ""
        self._refine_timer = QTimer(self, singleShot=True)
        self._refine_timer.timeout.connect(self._refine)
        self.surface.context_made.connect(self._make_renderer)
        self.surface.frame_shown.connect(self._refine_later)
        self._ground = StudioGround(self)
        self._ground.finished.connect(lambda: self.surface.redraw())
        self._whole_scene: Array | None = None  # its extent, for as long as the view frames that
        self._verdict_timer = BeatTimer(self)
        self._verdict_timer.due.connect(self._follow_verdicts)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewport")
        self.setMinimumSize(240, 80)
        workspace.opened.connect(self._reset_view)
        workspace.scene_changed.connect(self._follow_workspace)
        workspace.selection_changed.connect(self._follow_workspace)
        workspace.document_changed.connect(self._finish_drag)
        workspace.imported.connect(self.frame_all)
        workspace.proposal_changed.connect(self._follow_workspace)
        workspace.clock.moved.connect(self._follow_camera)
        self._reset_view()

    @property
    def time(self) -> float:
        """The time at the playhead."""
        return self.workspace.clock.time

    def pick(self, pixel: Array) -> Hit:
        """What lies under a pixel."""
        return pick(self.display, self.view, self.time, pixel)

    def view_for_zoom(self, pixel: Array) -> View:
        """The same picture, with its target as deep as what a zoom there is heading for."""
        return self.view.focused(zoom_goal(self.display, self.view, self.time, pixel))

    def on_ball(self, pixel: Array) -> bool:
        """Whether a pixel lies within the active object's trackball."""
        return (
            self.display.has_ball(self.view)
            and self.display.ball(self.view, self.time).distance(pixel) < 0
        )

    def show_overlay(self, items: list[Item]) -> None:
        """Add a drag's guides to the picture, in place of any others."""
        self._overlay = items
        self.surface.redraw()

    def set_view(self, view: View) -> None:
        """Look from somewhere else."""
        self.view, self._whole_scene = view, None
        self.surface.redraw()

    def show_hover(self, hover: Hit) -> None:
        """Highlight what a press would take hold of."""
        if hover != self.hover:
            self.hover = hover
            self.surface.redraw()

    def look_through(self, name: str | None) -> None:
        """Look through a camera, or with None go back to the free view.

        The view can be moved off the camera, until the playhead or the scene next changes.
        """
        if not self.view.through:
            self._free_view = self.view
        self.set_view(replace(self._free_view, size=self.view.size, through=name))
        self.update_display(camera=name or self.display.camera)
        self._follow_camera()

    def set_follows_cuts(self, follows: bool) -> None:
        """Choose whether the camera in use changes at the cuts, or is the one that is selected."""
        self.follows_cuts, active = follows, self.workspace.active
        if not follows and active and active.traits.has_lens:
            self._use_camera(active.name)
        self.settings_changed.emit()
        self._follow_camera()

    def _use_camera(self, name: str | None) -> None:
        if self.view.through:
            self.view = replace(self.view, through=name)
        if name != self.display.camera:
            self.update_display(camera=name)

    def show_caption(self, caption: str) -> None:
        """Name a mode, such as flying, in the corner of the view."""
        self._caption = caption
        self.settings_changed.emit()
        self.surface.redraw()

    def update_display(self, **changes: Any) -> None:
        """Change some fields of the display, such as the tool or the layers."""
        self.display = self.display.changed(**changes)
        self.settings_changed.emit()
        self.surface.redraw()

    def frame_all(self, names: list[str] | None = None) -> None:
        """Fill the view with some objects and their paths, or with the whole scene."""
        self.look_through(None)
        self.display = framing.with_glyphs_sized(self.display, self.time, names)
        self._frame(points := framing.scene_extent(self.display, self.time, names))
        self._whole_scene = points if names is None else None

    def frame_selection(self) -> None:
        """Fill the view with the selected welds, or else with the active object."""
        self.look_through(None)
        self._frame(framing.selection_extent(self.display, self.time))

    def _frame(self, points: Array) -> None:
        self.set_view(camera_view.framing_beside_inset(self.display, self.view, points))

    def bring_into_view(self) -> None:
        """Slide to the active object, if it is out of sight."""
        point, size = self.display.pivot(self.time), np.array(self.view.size)
        if not (np.abs(self.view.project(point) / size - 0.5) < _IN_SIGHT).all():
            self.set_view(replace(self.view, target=point))

    def _reset_view(self) -> None:
        self.display = self.display.changed(camera=None)
        self._follow_workspace()
        self.view = View(up=self.workspace.scene.up_vector, size=self.view.size)
        if self.display.active_path and self.display.active_path.moves:
            self.view = self.view.facing(self.display.active_path.points)
        self.frame_all()

    def _finish_drag(self) -> None:
        """A drag redraws only part of a long path, and leaves the ground. Now redraw all."""
        if self._verdict_timer.isActive() or self.display.dragging:
            self._follow_workspace()

    def _follow_workspace(self) -> None:
        selection, scene = self.workspace.selection, self.workspace.scene
        picked = selection.name if selection.name != self.display.active else None
        is_camera = picked and not self.view.through and scene[picked].traits.has_lens
        self.display = self.display.changed(
            dragging=self.workspace.previewing,
            scene=self.workspace.shown_scene,
            draft=self.workspace.evaluator if self.workspace.evaluator.is_draft else None,
            former=self.workspace.scene if self.workspace.proposal else None,
            geometries=self.workspace.geometries,
            active=selection.name,
            companions=tuple(selection.companions),
            camera=picked if is_camera else self.display.camera,
            selected=selection.keys_of("position"),
        )
        if self.workspace.proposal:
            # The scene's problems are not the proposal's, whose own take a search.
            self.display = replace(self.display, problems=[], close_calls=[])
            self._verdict_timer.await_beat(FOLLOWING_MS)
        elif picked or not self.workspace.previewing:
            self._follow_verdicts()
        else:
            self._verdict_timer.await_beat(READING_MS)
        self._follow_camera()

    def _follow_verdicts(self) -> None:
        """Mark the problems. In a drag they are looked for as often as the text follows it."""
        self._verdict_timer.stop()
        workspace, display = self.workspace, self.display
        problems = [x for x in marked_problems(workspace) if is_visible(x, workspace.scene)]
        calls = close_calls(workspace)
        if (problems, calls) != (list(display.problems), list(display.close_calls)):
            self.display = replace(display, problems=problems, close_calls=calls)
            # The drag's next step shows them, so they need a frame of their own only if it pauses.
            self._refine_timer.start(FOLLOWING_MS)

    def _follow_camera(self) -> None:
        scene = self.display.scene
        if self.follows_cuts and scene.cuts:
            self._use_camera(scene.camera_at(self.time))
        if name := self.view.through:
            if name in self.display.shown or any(each.camera == name for each in scene.cuts):
                body = self.display.current_body(name, self.time)
                self.view = camera_view.framed_view(body, self.view.size, self.view.up)
            else:
                self.look_through(None)
        self.surface.redraw()

    def resizeEvent(self, _: QResizeEvent) -> None:
        """Keep the view in step with the widget's size."""
        self.view = replace(self.view, size=(max(self.width(), 1), max(self.height(), 1)))
        # The window settles on its size in steps, and the first framing should fit the last.
        points = self._whole_scene
        if points is not None and self.workspace.document.history.undo_label is None:
            self._frame(points)
            self._whole_scene = points
        self._follow_camera()

    def _camera_overlays(
        self, display: SceneDisplay, view: View, time: float
    ) -> tuple[list[Item], Inset | None]:
        """The caption with a camera's frame or the small view's border, and that small view."""
        if not display.layers.overlays:
            return _frame_guides(display, view), None
        looking = camera_view.caption(display, view, time)
        caption = grid_and_legends.caption(
            view, "  ·  ".join(filter(None, (looking, self._caption)))
        )
        if view.through:
            return _frame_guides(display, view) + caption, None
        name, box = camera_view.camera_of(display), camera_view.inset_box(display, view)
        if name is None or box is None:
            return caption, None
        width, height = box[1].astype(int).tolist()
        small = camera_view.view_through(display.current_body(name, time), (width, height), view.up)
        items = scene_items(display, small, time, Hit(), bare=True)
        ground = grid_and_legends.grid(small) if display.layers.grid else []
        frame = camera_view.inset_frame(name, *box, hovered=self.hover.part == Part.INSET)
        return frame + caption, Inset(items + ground, self._lit(display, small), box[0])

    def _lit(self, display: SceneDisplay, view: View, bare: bool = False) -> View:
        """A view through a camera has the look of a render. Any other stays flat."""
        look = replace(display.look, background=None)  # That is for renders alone.
        floor = partial(self._ground.height_in, display)
        return camera_view.with_look(view, floor, look, bare) if view.through else view

    def _make_renderer(self) -> None:
        self._renderer = ProgressiveRenderer(render_text)

    def _paint(self) -> Drawing:
        """A frame. If it takes several turns of the event loop, it shows things as they began.

        Starting again for each change would never finish one during playback or a drag.
        """
        assert self._renderer is not None
        display, view, time, hover = self.display, self.view, self.time, self.hover
        overlay, bodies, self.is_late = self._overlay, display.bodies(time), True
        yield from bodies.prepare()
        self.is_late = time != self.time
        display.return_to(bodies)
        bare = not display.layers.overlays
        items = scene_items(display, view, time, hover, bare) + overlay
        yield 0.0
        display.return_to(bodies)
        around, inset = self._camera_overlays(display, view, time)
        items, view = items + around, self._lit(display, view, bare)
        ratio = self.devicePixelRatioF()
        for each in [(items, view), *([(inset.items, inset.view)] if inset else [])]:
            yield from self._renderer.warm_up(*each, ratio)
        yield from self._renderer.drawing(items, view, ratio, inset)

    def _refine(self) -> None:
        """Paint again, but not during a command. In software, a render would slow each frame."""
        if is_busy() and self._renderer and self._renderer.unfinished:
            self._refine_timer.start(_REFINE_AFTER_MS)
        else:
            self.surface.redraw()

    def _refine_later(self) -> None:
        """Ask for another frame, if this one showed only a draft of something large."""
        self._refine_timer.stop()
        if self._renderer and self._renderer.unfinished:
            self._refine_timer.start(0 if self._renderer.parts_done else _REFINE_AFTER_MS)


def _frame_guides(display: SceneDisplay, view: View) -> list[Item]:
    if not view.through:
        return []
    return camera_view.frame_guides(view, display.scene[view.through].lens.aspect, display.layers)
