"""The picture that the camera takes, as the Camera layout shows it beside the set."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent

from ...model import Scene
from ...render import camera_view, grid_and_legends
from ...render.draw_list import Inset, Item
from ...render.scene_display import SceneDisplay
from ...render.view import View
from .canvas import Canvas

_NO_CAMERA = "No camera yet: find a view of the set, and press K"


class ShotView(Canvas):
    """Looks through whichever camera the viewport's small view would, and takes no input."""

    def __init__(self, viewport: Canvas) -> None:
        self._viewport = viewport
        super().__init__(viewport.workspace)
        self.setAccessibleName("Shot")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(120)
        viewport.settings_changed.connect(self._follow_workspace)

    def frame_all(self, names: list[str] | None = None) -> None:
        """The camera alone decides what it frames."""
        self._follow_workspace()

    def showEvent(self, _: QShowEvent) -> None:
        """Catch up with what happened while it was hidden."""
        self._follow_workspace()

    def hideEvent(self, event: QHideEvent) -> None:
        """Let go of the scene and its meshes. The shaders stay, as they are slow to compile."""
        if self._renderer and not event.spontaneous():
            self._follow_workspace()
            self.surface.drop_frame()
            self.surface.make_current()
            self._renderer.keep_only(())

    def _camera(self) -> str | None:
        """The viewport hears of each change first, so its choice of camera is up to date."""
        return camera_view.camera_of(self._viewport.display) if self.isVisible() else None

    def _follow_workspace(self) -> None:
        source = self._viewport.display if self._camera() else SceneDisplay(Scene())
        bare = replace(source.layers, overlays=False)
        self.display = replace(source, layers=bare)
        self._follow_camera()

    def _follow_camera(self) -> None:
        display, view = self.display, self.view
        if name := self._camera():
            body = display.current_body(name, self.time)
            self.view = camera_view.framed_view(body, view.size, display.scene.up_vector)
        else:
            self.view = replace(view, through=None)
        self.surface.redraw()

    def _camera_overlays(
        self, display: SceneDisplay, view: View, time: float
    ) -> tuple[list[Item], Inset | None]:
        layers = self._viewport.display.layers
        if view.through is None:
            return grid_and_legends.caption(view, _NO_CAMERA), None
        guides = camera_view.frame_guides(view, display.scene[view.through].lens.aspect, layers)
        if not layers.overlays:
            return guides, None
        name = camera_view.lens_text(display.current_body(view.through, time))
        ground = grid_and_legends.grid(view) if layers.grid else []
        return ground + guides + grid_and_legends.caption(view, name), None
