"""The View menu."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import pi
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDockWidget

from ...render.view import View
from ..look.style import is_light
from .record import Action, Menu
from .themes import switch_theme
from .tools import CAMERA

if TYPE_CHECKING:
    from ..window import Window


def _frame_all(window: Window) -> None:
    window.canvas.frame_all()
    window.workspace.clock.show_all()


def _look_from(yaw: float, pitch: float, window: Window) -> None:
    window.canvas.look_through(None)
    window.canvas.look(replace(window.canvas.view, yaw=yaw, pitch=pitch))


def _toggle_projection(window: Window) -> None:
    window.canvas.look_through(None)
    view = window.canvas.view
    window.canvas.look(replace(view, orthographic=not view.orthographic))


def _layer(
    name: str, text: str, icon: str = "", tip: str = "", keys: tuple[str, ...] = ()
) -> Action:
    def shown(window: Window) -> bool:
        return getattr(window.canvas.stage.layers, name)

    def toggle(window: Window) -> None:
        window.canvas.restage(
            layers=replace(window.canvas.stage.layers, **{name: not shown(window)})
        )

    return Action(f"show.{name}", text, toggle, keys, icon, tip, checked=shown)


def _panel(dock: QDockWidget) -> Action:
    def toggle(_: Window) -> None:
        dock.setVisible(dock.isHidden())

    return Action("", dock.windowTitle(), toggle, checked=lambda _: not dock.isHidden())


def _panels(window: Window) -> list[Action | None]:
    reset = Action("", "&Reset the Layout", lambda w: w.docks.reset())
    return [*map(_panel, window.docks.all), None, reset]


FRAME_SELECTION = Action(
    "view.frame_selection",
    "&Frame Selection",
    lambda w: w.canvas.frame_selection(),
    ["F"],
    "image-filter-center-focus",
)
FRAME_ALL = Action("view.frame_all", "Frame &All", _frame_all, ["Home"], "fit-to-screen-outline")
DIRECTIONS = (
    Action("view.front", "Fro&nt", partial(_look_from, 0, 0), ["1"]),
    Action("view.side", "&Side", partial(_look_from, pi / 2, 0), ["3"]),
    Action("view.top", "&Top", partial(_look_from, 0, pi / 2), ["7"]),
    Action("view.oblique", "O&blique", partial(_look_from, View.yaw, View.pitch), ["9"]),
    Action(
        "view.orthographic",
        "&Orthographic",
        _toggle_projection,
        ["5"],
        checked=lambda w: w.canvas.view.orthographic,
    ),
)
HANDLES = _layer("handles", "&Handles", "vector-bezier")
GHOSTS = _layer("ghosts", "Ghosts at &Keys", "cube-scan")
ARROWS = _layer("arrows", "Velocity and Acceleration A&rrows", "arrow-top-right")
CONSTRUCTION = _layer(
    "construction",
    "&Construction",
    "vector-polyline",
    "De Casteljau's construction at the playhead",
    ("C",),
)
COMB = _layer("comb", "Curvature Co&mb", "sine-wave", "A step in the comb is a jump in curvature")
VIEW = Menu(
    "&View",
    (
        FRAME_SELECTION,
        FRAME_ALL,
        None,
        *DIRECTIONS,
        CAMERA,
        None,
        _layer("grid", "&Grid"),
        _layer("path", "Path"),
        _layer("frame_dots", "Frame &Dots"),
        HANDLES,
        GHOSTS,
        ARROWS,
        CONSTRUCTION,
        COMB,
        _layer("camera_view", "Small Camera Vie&w"),
        _layer("colour_by_acceleration", "Co&lour by Acceleration"),
        None,
        Menu("&Panels", _panels),
        Action("view.light", "Light Theme", switch_theme, checked=lambda _: is_light()),
    ),
)
