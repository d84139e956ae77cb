"""The OpenGL widget: it shows the workspace from a view, and knows nothing of the mouse."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from ...model.arrays import Array
from ...render import backdrop, lookout
from ...render.drawing import Inset, Item
from ...render.gl.live import LiveRenderer
from ...render.picking import Hit, Part, pick, zoom_goal
from ...render.picture import picture
from ...render.stage import Stage
from ...render.view import View
from ..state.verdicts import marked_problems
from ..state.workspace import Workspace
from .lettering import lettering

_PAUSE_MS = 150


class Canvas(QOpenGLWidget):
    staged = Signal()  # the tool, a layer or the camera in use has changed

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.view, self.stage, self.hover = View(), Stage(workspace.scene), Hit()
        self.overlay: list[Item] = []  # what a drag adds to the picture
        self._renderer: LiveRenderer | None = None
        self._own_view, self._caption = self.view, ""
        self._go_on = QTimer(self, singleShot=True)
        self._go_on.timeout.connect(self.update)
        self.frameSwapped.connect(self._finish_picture)
        # Otherwise a change to any label repaints the whole window.
        self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewport")
        self.setMinimumSize(240, 80)
        workspace.opened.connect(self._start_afresh)
        workspace.scene_changed.connect(self._restage)
        workspace.selection_changed.connect(self._restage)
        workspace.settled.connect(self._catch_up)
        workspace.imported.connect(self.frame_all)
        workspace.proposed.connect(self._restage)
        workspace.clock.moved.connect(self._follow_camera)
        self._start_afresh()

    @property
    def time(self) -> float:
        return self.workspace.clock.time

    def pick(self, pixel: Array) -> Hit:
        return pick(self.stage, self.view, self.time, pixel)

    def view_for_zoom(self, pixel: Array) -> View:
        """The same picture, with its target as deep as what a zoom there is heading for."""
        return self.view.focused(zoom_goal(self.stage, self.view, self.time, pixel))

    def on_ball(self, pixel: Array) -> bool:
        return (
            self.stage.has_ball(self.view)
            and self.stage.ball(self.view, self.time).distance(pixel) < 0
        )

    def look(self, view: View) -> None:
        self.view, self._as_framed = view, False
        self.update()

    def show_hover(self, hover: Hit) -> None:
        if hover != self.hover:
            self.hover = hover
            self.update()

    def look_through(self, name: str | None) -> None:
        """The view can be moved off the camera, until the playhead or the scene next changes."""
        if not self.view.through:
            self._own_view = self.view
        self.look(replace(self._own_view, size=self.view.size, through=name))
        self.restage(camera=name or self.stage.camera)
        self._follow_camera()

    def show_caption(self, caption: str) -> None:
        self._caption = caption
        self.staged.emit()
        self.update()

    def restage(self, **changes: Any) -> None:
        self.stage = self.stage.changed(**changes)
        self.staged.emit()
        self.update()

    def frame_all(self, names: list[str] | None = None) -> None:
        self.look_through(None)
        self.stage = self.stage.with_glyphs_to_suit(self.time, names)
        self._frame(self.stage.everything(self.time, names))
        self._as_framed = names is None

    def frame_selection(self) -> None:
        self.look_through(None)
        self._frame(self.stage.selection_extent(self.time))

    def _frame(self, points: Array) -> None:
        self.look(lookout.framing_beside_inset(self.stage, self.view, points))

    def bring_into_view(self) -> None:
        """Slide to the active object, if it is out of sight."""
        point, size = self.stage.pivot(self.time), np.array(self.view.size)
        if not (np.abs(self.view.project(point) / size - 0.5) < 0.45).all():
            self.look(replace(self.view, target=point))

    def _start_afresh(self) -> None:
        self.stage = self.stage.changed(camera=None)
        self._restage()
        self.view = View(up=self.workspace.scene.up_vector, size=self.view.size)
        if self.stage.route and self.stage.route.moves:
            self.view = self.view.facing(self.stage.route.points)
        self.frame_all()

    def _catch_up(self) -> None:
        if self.stage.route and self.stage.route.before:
            self._restage()

    def _restage(self) -> None:
        selection, scene = self.workspace.selection, self.workspace.scene
        picked = selection.name if selection.name != self.stage.active else None
        is_camera = picked and not self.view.through and scene[picked].kind == "camera"
        self.stage = self.stage.changed(
            self.workspace.previewing,
            scene=self.workspace.shown,
            draft=self.workspace.evaluator if self.workspace.evaluator.is_draft else None,
            former=self.workspace.scene if self.workspace.proposal else None,
            geometries=self.workspace.geometries,
            active=selection.name,
            camera=picked if is_camera else self.stage.camera,
            selected=selection.keys_of("position"),
            problems=marked_problems(self.workspace),
        )
        self._follow_camera()

    def _follow_camera(self) -> None:
        if name := self.view.through:
            if name in self.stage.shown:
                body = self.stage.bodies(self.time)[name]
                self.view = lookout.framed_view(body, self.view.size, self.view.up)
            else:
                self.look_through(None)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view = replace(self.view, size=(max(self.width(), 1), max(self.height(), 1)))
        # The window settles on its size in steps, and the first framing should fit the last.
        if self._as_framed and self.workspace.document.history.undo_label is None:
            self.frame_all()
        self._follow_camera()
        super().resizeEvent(event)

    def _camera_parts(self) -> tuple[list[Item], Inset | None]:
        stage, view = self.stage, self.view
        looking = lookout.caption(stage, view, self.time)
        caption = backdrop.caption(view, "  ·  ".join(filter(None, (looking, self._caption))))
        if view.through:
            return lookout.frame_and_thirds(
                view, stage.scene[view.through].lens.aspect
            ) + caption, None
        name, box = lookout.camera_of(stage), lookout.inset_box(stage, view)
        if name is None or box is None:
            return caption, None
        width, height = box[1].astype(int).tolist()
        small = lookout.view_through(stage.bodies(self.time)[name], (width, height), view.up)
        items = picture(stage, small, self.time, Hit(), bare=True)
        ground = backdrop.grid(small) if stage.layers.grid else []
        frame = lookout.inset_frame(name, *box, hot=self.hover.part == Part.INSET)
        return frame + caption, Inset(items + ground, small, box[0])

    def hideEvent(self, event: QHideEvent) -> None:
        if self._renderer and not event.spontaneous():
            self.makeCurrent()
            self._renderer.delete()
            self._renderer = None

    def initializeGL(self) -> None:
        self._renderer = None

    def paintGL(self) -> None:
        self._renderer = self._renderer or LiveRenderer(lettering)
        items = picture(self.stage, self.view, self.time, self.hover) + self.overlay
        around, inset = self._camera_parts()
        self._renderer.draw(items + around, self.view, self.devicePixelRatioF(), inset)

    def _finish_picture(self) -> None:
        """After a pause, in which an orbit or playback would have gone on."""
        self._go_on.stop()
        if self._renderer and self._renderer.unfinished:
            self._go_on.start(0 if self._renderer.parts_done else _PAUSE_MS)
