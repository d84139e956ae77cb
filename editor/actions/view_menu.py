"""The View menu."""

from dataclasses import replace
from functools import partial
from math import pi

from PySide6.QtWidgets import QDockWidget

from ...render.view import View
from ..style import is_light
from .camera import CAMERA_MENU
from .context import Context
from .record import Action, Entries, Menu


def _frame_all(context: Context) -> None:
    context.canvas.frame_all()
    context.clock.show_all()


def _frame_selection(context: Context) -> None:
    context.canvas.frame_selection()


def _look_from(yaw: float, pitch: float, context: Context) -> None:
    context.canvas.look_through(None)
    context.canvas.set_view(replace(context.canvas.view, yaw=yaw, pitch=pitch))


def _is_orthographic(context: Context) -> bool:
    return context.canvas.view.orthographic


def _toggle_projection(context: Context) -> None:
    canvas = context.canvas
    canvas.look_through(None)
    canvas.set_view(replace(canvas.view, orthographic=not canvas.view.orthographic))


def _layer(name: str, text: str, icon: str = "", tip: str = "", *keys: str) -> Action:
    """The switch for one of the viewport's `Layers`."""

    def is_shown(context: Context) -> bool:
        return getattr(context.canvas.display.layers, name)

    def toggle(context: Context) -> None:
        layers = replace(context.canvas.display.layers, **{name: not is_shown(context)})
        context.canvas.update_display(layers=layers)

    return Action(f"show.{name}", text, toggle, keys, icon, tip, checked=is_shown)


def _panel(dock: QDockWidget) -> Action:
    title, hidden = dock.windowTitle(), dock.isHidden()
    return Action("", title, lambda _: dock.setVisible(hidden), checked=lambda _: not hidden)


def _panels(context: Context) -> Entries:
    reset = Action("", "&Reset the Layout", lambda c: c.docks.reset())
    return [*map(_panel, context.docks.all), None, reset]


FRAME_SELECTION = Action(
    "view.frame_selection", "&Frame Selection", _frame_selection, ["F"], "image-filter-center-focus"
)
FRAME_ALL = Action("view.frame_all", "Frame &All", _frame_all, ["Home"], "fit-to-screen-outline")
DIRECTIONS = (
    Action("view.front", "Fro&nt", partial(_look_from, 0, 0), ["1"]),
    Action("view.side", "&Side", partial(_look_from, pi / 2, 0), ["3"]),
    Action("view.top", "&Top", partial(_look_from, 0, pi / 2), ["7"]),
    Action("view.oblique", "O&blique", partial(_look_from, View.yaw, View.pitch), ["9"]),
    Action(
        "view.orthographic", "&Orthographic", _toggle_projection, ["5"], checked=_is_orthographic
    ),
)
_CONSTRUCTION_TIP = "De Casteljau's construction at the playhead"
CONSTRUCTION = _layer("construction", "&Construction", "vector-polyline", _CONSTRUCTION_TIP, "C")
COMB = _layer("comb", "Curvature Co&mb", "sine-wave", "A step in the comb is a jump in curvature")
_ENTRIES = (
    *(FRAME_SELECTION, FRAME_ALL, None),
    *(*DIRECTIONS, CAMERA_MENU, None),
    _layer("grid", "&Grid"),
    _layer("path", "Path"),
    _layer("frame_dots", "Frame &Dots"),
    _layer("handles", "&Handles", "vector-bezier"),
    _layer("ghosts", "Ghosts at &Keys", "cube-scan"),
    _layer("arrows", "Velocity and Acceleration A&rrows", "arrow-top-right"),
    CONSTRUCTION,
    COMB,
    _layer("camera_view", "Small Camera Vie&w"),
    _layer("colour_by_acceleration", "Co&lour by Acceleration"),
    None,
    Menu("&Panels", _panels),
    Action("view.light", "Light Theme", lambda c: c.switch_theme(), checked=lambda _: is_light()),
)
VIEW = Menu("&View", _ENTRIES)
