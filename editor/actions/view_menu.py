"""The View menu."""

from dataclasses import replace
from functools import partial
from math import pi

from PySide6.QtWidgets import QDockWidget

from ...render.view import View
from ..layouts import LAYOUTS
from ..style import is_light
from .camera import CAMERA_MENU
from .context import Context
from .look import LOOK_MENU
from .record import Action, Entries, Menu


def _frame_all(context: Context) -> None:
    context.canvas.frame_all()
    context.clock.show_all()


def _frame_selection(context: Context) -> None:
    context.canvas.frame_selection()


def _look_from(yaw: float, pitch: float, context: Context) -> None:
    context.canvas.look_through(None)
    context.canvas.set_view(context.canvas.view.off_axis(yaw, pitch))


def _look_along(yaw: float, pitch: float, context: Context) -> None:
    _look_from(yaw, pitch, context)
    context.canvas.set_view(context.canvas.view.flattened())


def _is_orthographic(context: Context) -> bool:
    return context.canvas.view.orthographic


def _toggle_projection(context: Context) -> None:
    canvas = context.canvas
    canvas.look_through(None)
    canvas.set_view(replace(canvas.view, orthographic=not canvas.view.orthographic, axial=False))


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


def _layout(name: str, key: str) -> Action:
    return Action(
        f"layout.{name.lower()}",
        name,
        lambda c: c.docks.switch_to(name),
        [key],
        tip=LAYOUTS[name].tip,
        checked=lambda c: c.docks.layout == name,
    )


LAYOUT_CHOICES = [_layout(name, f"Ctrl+{number}") for number, name in enumerate(LAYOUTS, start=1)]
OVERLAYS = _layer("overlays", "O&verlays", "layers-outline", "Show or hide every overlay", "O")
FRAME_SELECTION = Action(
    "view.frame_selection", "&Frame Selection", _frame_selection, ["F"], "image-filter-center-focus"
)
FRAME_ALL = Action("view.frame_all", "Frame &All", _frame_all, ["Home"], "home-outline")
DIRECTIONS = (
    Action("view.front", "Fro&nt", partial(_look_along, 0, 0), ["1"]),
    Action("view.side", "&Side", partial(_look_along, pi / 2, 0), ["3"]),
    Action("view.top", "&Top", partial(_look_along, 0, pi / 2), ["7"]),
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
    *(*DIRECTIONS, CAMERA_MENU, LOOK_MENU, None),
    OVERLAYS,
    _layer("grid", "&Grid"),
    _layer("path", "Path"),
    _layer("frame_dots", "Frame &Dots"),
    _layer("handles", "&Handles", "vector-bezier"),
    _layer("ghosts", "Ghosts at &Keys", "cube-scan"),
    _layer("arrows", "Velocity and Acceleration A&rrows", "arrow-top-right"),
    CONSTRUCTION,
    COMB,
    _layer("camera_view", "Small Camera Vie&w"),
    _layer("safe_areas", "Safe Areas", tip="For action and for titles, in a camera's frame"),
    _layer("colour_by_acceleration", "Co&lour by Acceleration"),
    None,
    Menu("La&yout", LAYOUT_CHOICES),
    Menu("&Panels", _panels),
    Action("view.light", "Light Theme", lambda c: c.switch_theme(), checked=lambda _: is_light()),
)
VIEW = Menu("&View", _ENTRIES)
