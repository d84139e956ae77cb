"""The OpenGL widget: it shows the workspace from a view, and knows nothing of the mouse."""

import logging
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtOpenGLWidgets import QOpenGLWidget

from ...model.arrays import Array
from ...render.drawing import Item
from ...render.gl.renderer import Renderer
from ...render.picking import Hit, pick
from ...render.picture import picture
from ...render.stage import Layers, Stage
from ...render.view import View
from ..workspace import Workspace
from .lettering import lettering


class Canvas(QOpenGLWidget):
    view_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.view, self.stage, self.hover = View(), Stage(workspace.scene), Hit()
        self.overlay: list[Item] = []  # what a drag adds to the picture
        self._renderer: Renderer | None = None
        self.fault = ""
        # Otherwise a change to any label repaints the whole window.
        self.setAttribute(Qt.WidgetAttribute.WA_DontCreateNativeAncestors)
        self.setAttribute(Qt.WidgetAttribute.WA_NativeWindow)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Viewport")
        self.setMinimumSize(240, 160)
        workspace.opened.connect(self._start_afresh)
        workspace.scene_changed.connect(self._restage)
        workspace.selection_changed.connect(self._restage)
        workspace.imported.connect(self.frame_all)
        workspace.proposed.connect(self._restage)
        workspace.clock.moved.connect(self.update)
        self._start_afresh()

    @property
    def time(self) -> float:
        return self.workspace.clock.time

    def pick(self, pixel: Array) -> Hit:
        return pick(self.stage, self.view, self.time, pixel)

    def on_ball(self, pixel: Array) -> bool:
        return self.stage.editable and self.stage.ball(self.view, self.time).distance(pixel) < 0

    def look(self, view: View) -> None:
        self.view, self._as_framed = view, False
        self.view_changed.emit()
        self.update()

    def show_hover(self, hover: Hit) -> None:
        if hover != self.hover:
            self.hover = hover
            self.update()

    def show_layers(self, layers: Layers) -> None:
        self.stage = self.stage.changed(layers=layers)
        self.view_changed.emit()
        self.update()

    def frame_all(self, names: list[str] | None = None) -> None:
        self.stage = self.stage.with_glyphs_to_suit(self.time, names)
        self.look(self.view.framing(self.stage.everything(self.time, names)))
        self._as_framed = names is None

    def frame_selection(self) -> None:
        self.look(self.view.framing(self.stage.selection_extent(self.time)))

    def bring_into_view(self) -> None:
        """Slide to the active object, if it is out of sight."""
        point, size = self.stage.pivot(self.time), np.array(self.view.size)
        if not (np.abs(self.view.project(point) / size - 0.5) < 0.45).all():
            self.look(replace(self.view, target=point))

    def _start_afresh(self) -> None:
        self._restage()
        self.view = View(up=self.workspace.scene.up_vector, size=self.view.size)
        if self.stage.route and self.stage.route.moves:
            self.view = self.view.facing(self.stage.route.points)
        self.frame_all()

    def _restage(self) -> None:
        selection = self.workspace.selection
        self.stage = self.stage.changed(
            scene=self.workspace.shown,
            former=self.workspace.scene if self.workspace.proposal else None,
            geometries=self.workspace.geometries,
            active=selection.name,
            selected=selection.keys_of("position"),
        )
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.view = replace(self.view, size=(max(self.width(), 1), max(self.height(), 1)))
        # The window settles on its size in steps, and the first framing should fit the last.
        if self._as_framed and self.workspace.document.history.undo_label is None:
            self.frame_all()
        super().resizeEvent(event)

    def initializeGL(self) -> None:
        self._renderer = None

    def paintGL(self) -> None:
        try:
            self._renderer = self._renderer or Renderer(lettering)
            items = picture(self.stage, self.view, self.time, self.hover) + self.overlay
            self._renderer.draw(items, self.view, self.devicePixelRatioF())
        except Exception as error:
            # Qt would swallow it and leave the view blank.
            if repr(error) != self.fault:
                self.fault = repr(error)
                logging.exception("The viewport cannot be drawn")
                self.workspace.refused.emit(f"the viewport cannot be drawn: {error}")
