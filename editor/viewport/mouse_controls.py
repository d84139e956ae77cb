"""What each button does in the viewport, depending on what is under the pointer."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QNativeGestureEvent, QWheelEvent

from ...model import TrackId, edits
from ...model.arrays import Array
from ...model.scene.frames import snapped
from ...model.scene.models import parts_of_models
from ...render.camera_view import camera_of
from ...render.gizmo import Tool
from ...render.grid_and_legends import COMPASS_DIRECTIONS
from ...render.picking import Hit, Part, surface_under
from ...render.unprojection import level_with
from ..state.keying import add_key, key_near
from ..widgets.mouse import Button, Drag, Gesture, Mouse, Pointer
from . import drags, flight, hints, tool_drags
from .canvas import Canvas
from .flight import Flight

ZOOM_PER_NOTCH = 0.85  # so that 14 notches come ten times as close
_NOTCH = 120  # Qt counts a wheel's turn in eighths of a degree
_ON_OBJECT = (Part.BALL, Part.RIM, Part.OBJECT)


class MouseControls(QObject):
    """Chooses a click or a drag for each press in the viewport, and zooms with the wheel."""

    menu_wanted = Signal(str)  # the name of a context menu

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._workspace = canvas, canvas.workspace
        self._mouse = Mouse(canvas, self._pressed, self._double_clicked, self._hovered)
        canvas.installEventFilter(self)
        self.flight = Flight(canvas)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self._workspace.document_changed.connect(self._forget_hover)

    def _hit(self, pointer: Pointer) -> Hit:
        return Hit() if pointer.alt or self.flight.active else self._canvas.pick(pointer.pixel)

    def _whole(self, name: str) -> str:
        """What a click on an object selects: its model, unless a part of that is selected."""
        models = parts_of_models(self._workspace.scene)
        within = models.get(self._workspace.selection.name or "")
        return name if models.get(name) in (None, within) else models[name]

    def _pressed(self, press: Pointer) -> Gesture:
        hit = self._hit(press)
        self._canvas.show_hover(hit)
        clicks = {Button.LeftButton: self._click, Button.RightButton: self._right_click}
        click = clicks.get(press.button) if not press.alt else None
        return Gesture(self._drag(press, hit), click and partial(click, press, hit))

    def _drag(self, press: Pointer, hit: Hit) -> Drag:
        """The drag that a press starts. It does nothing until the pointer moves."""
        canvas = self._canvas
        if self.flight.active and press.button != Button.MiddleButton:
            return self.flight.look_around(press)
        if press.button == Button.LeftButton and not press.alt:
            if canvas.display.tool == Tool.DRAW and canvas.display.editable:
                return tool_drags.draw_path(canvas, press)
            if hit.grip is not None:
                return tool_drags.use_gizmo(canvas, press, hit.grip)
        name = canvas.display.active if hit.part in (Part.BALL, Part.RIM) else None
        if hit.part == Part.OBJECT and hit.name:
            # A mesh may be the whole set, and dragging across it must not turn it.
            obj = canvas.display.scene[hit.name]
            name = None if obj.asset or obj.traits.stand_in else hit.name
        if press.button == Button.RightButton and not press.shift:
            return drags.zoom(canvas, press)
        if press.button != Button.LeftButton:
            if hit.weld is not None and canvas.on_ball(press.pixel):
                name = canvas.display.active
            return drags.move_object(canvas, press, name) if name else drags.pan(canvas, press)
        if name is not None:
            return drags.turn_object(canvas, press, name)
        if hit.weld is None:
            return drags.select_box(canvas, press) if press.shift else drags.orbit(canvas, press)
        if hit.handle is not None:
            return drags.move_handle(canvas, press, hit.weld, hit.handle)
        return drags.move_welds(canvas, press, hit.weld)

    def _click(self, press: Pointer, hit: Hit) -> None:
        workspace = self._workspace
        if hit.way is not None:
            self._look_along(COMPASS_DIRECTIONS[hit.way])
        elif hit.part == Part.INSET:
            self._canvas.look_through(camera_of(self._canvas.display))
        elif hit.weld is not None and press.shift:
            workspace.toggle_key("position", hit.weld)
        elif hit.weld is not None:
            workspace.select("position", [hit.weld])
        elif press.ctrl and hit.part not in (Part.BALL, Part.RIM):
            self._place_weld(press)
        elif press.shift and (hit.name or hit.part in _ON_OBJECT):
            workspace.toggle_object(self._whole(hit.name or workspace.active_name))
        elif hit.name is not None:
            workspace.select_object(self._whole(hit.name))
        elif hit.part in _ON_OBJECT:
            workspace.select_object(workspace.selection.name)
        elif not press.shift and hit.part != Part.GIZMO:
            workspace.select()

    def _right_click(self, press: Pointer, hit: Hit) -> None:
        """Select what was clicked, and open its menu."""
        if not self._is_one_of_several(hit):
            self._click(replace(press, ctrl=False, shift=False), hit)
        if hit.weld is not None:
            self.menu_wanted.emit("key")
        elif hit.part == Part.PATH and hit.time is not None:
            # The path's commands work at the playhead.
            self._workspace.clock.go_to(snapped(hit.time, self._workspace.scene.fps))
            self.menu_wanted.emit("path")
        else:
            self.menu_wanted.emit("object" if hit.part in _ON_OBJECT else "view")

    def _is_one_of_several(self, hit: Hit) -> bool:
        """Whether a menu for what was hit should keep the selection, as that is part of it."""
        selection = self._workspace.selection
        if hit.weld is not None:
            return self._canvas.display.is_selected(hit.weld)
        several = bool(selection.companions) and hit.part in _ON_OBJECT
        return several and (hit.name is None or selection.has_object(hit.name))

    def _look_along(self, way: Array) -> None:
        """Look from that side, or from the opposite one if the view is from there already."""
        view = self._canvas.view
        self._canvas.set_view(
            view.seen_from(-way if way @ view.axes[2] > 1 - 1e-9 else way).flattened()
        )

    def _place_weld(self, press: Pointer) -> None:
        """Add a last weld under the pointer, or with Shift put the selected welds there."""
        canvas, workspace, motion_path = (
            self._canvas,
            self._workspace,
            self._canvas.display.active_path,
        )
        if motion_path is None:
            return
        obj, selected = motion_path.obj.authored, canvas.display.selected
        if press.shift and len(selected):
            start = motion_path.welds[selected[0]]
            goal = self._point_under(press, start)
            offset = motion_path.parent_transform(int(selected[0])).offset_from_world(goal - start)
            edit = partial(edits.move_welds, name=obj.name, welds=selected, offset=offset)
            workspace.apply("Place weld", edit)
            return
        last = motion_path.welds[-1] if obj.position else canvas.display.pivot(canvas.time)
        frame = motion_path.obj.path_transform(workspace.evaluator.last_key_time)
        place = frame.from_world(self._point_under(press, last)) - obj.pivot
        if workspace.apply("Extend path", lambda scene: edits.extend_path(scene, obj.name, place)):
            path = edits.path_of(workspace.scene, obj.name)
            workspace.select("position", [len(path) - (2 if path.loop else 1)])

    def _point_under(self, press: Pointer, level: Array) -> Array:
        """The point under the pointer on a mesh or a cloud, or else at the height of `level`."""
        canvas = self._canvas
        surface = surface_under(canvas.display, canvas.view, canvas.time, press.pixel)
        return level_with(canvas.view, level, press.pixel) if surface is None else surface

    def _double_clicked(self, press: Pointer) -> bool:
        """Insert a weld on the path, on the nearest frame unless a weld is there already.

        Away from the path, the surface under the pointer becomes the orbit's centre.
        """
        workspace, hit, obj = self._workspace, self._hit(press), self._workspace.active
        if press.button != Button.LeftButton:
            return False
        if (time := hit.time) is None or not (obj and obj.position):
            on_body = hit.part in (Part.NOTHING, *_ON_OBJECT) and hit.weld is None
            return on_body and not press.ctrl and self._centre_on(press.pixel)
        on_frame = snapped(time, workspace.scene.fps)
        taken = key_near(workspace, "position", on_frame, 1e-9) is not None
        add_key(workspace, TrackId(obj.name, "position"), time if taken else on_frame)
        return True

    def _centre_on(self, pixel: Array) -> bool:
        canvas = self._canvas
        point = surface_under(canvas.display, canvas.view, canvas.time, pixel, of_active=True)
        if point is not None:
            canvas.set_view(canvas.view.centred(point))
        return point is not None

    def _hovered(self, pointer: Pointer | None) -> None:
        # While the picture lags, finding what is under the pointer would hold the window.
        hit = self._hit(pointer) if pointer and not self._canvas.is_late else Hit()
        self._canvas.show_hover(hit)
        self._canvas.setCursor(hints.cursor(hit))
        hint = flight.HINT if self.flight.active else hints.hint(self._canvas, hit)
        self._workspace.hint_changed.emit(hint if pointer else "")

    def _forget_hover(self) -> None:
        self._canvas.show_hover(Hit())

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Zoom towards the pointer for a wheel or a pinch."""
        if isinstance(event, QWheelEvent):
            factor = ZOOM_PER_NOTCH ** (np.sum(event.angleDelta().toTuple()) / _NOTCH)
        elif (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            factor = np.exp(-event.value())
        else:
            return False
        if not self._mouse.dragging:
            pixel = Pointer.of(event).pixel
            self._canvas.set_view(self._canvas.view_for_zoom(pixel).zoomed(factor, pixel))
        return True
