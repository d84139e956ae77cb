"""The manual's screenshots of the real window, each staged in one of the examples."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageQt
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from weldline.editor.examples import example
from weldline.editor.window import Window
from weldline.model import TrackId, edits

_SETTLE = 2500  # milliseconds, for checks and plots that go on in the background


def show_example(name: str, size: tuple[int, int] = (1280, 760)) -> Window:
    """Open one of the examples in a window of its own."""
    window = Window(example(name))
    window.showNormal()
    window.resize(*size)
    QTest.qWaitForWindowExposed(window)
    return window


def grab(window: Window, *parts: QWidget, wait: int = _SETTLE) -> Image.Image:
    """The window as the screen shows it after a wait, cropped to any parts that are given."""
    QTest.qWait(wait)
    area = QRect()
    for part in parts or (window,):
        area |= QRect(part.mapTo(window, QPoint()), part.size())
    shot = window.screen().grabWindow(window.winId()).toImage().copy(area)
    return ImageQt.fromqimage(shot).convert("RGB")


def put_away(window: Window) -> None:
    """Hide a window without a question about its unsaved work, or a recovery file of it."""
    window.recovery.close()
    window.hide()


def _keep_docks(window: Window, heights: dict[str, int]) -> list[QWidget]:
    """Close all docks but these, give them their heights, and return them."""
    docks = {each.windowTitle(): each for each in window.docks.all}
    for title, dock in docks.items():
        dock.setVisible(title in heights)
    kept: list = [docks[title] for title in heights]
    QTest.qWait(300)
    window.resizeDocks(kept, list(heights.values()), Qt.Orientation.Vertical)
    return kept


def _frame(window: Window, nearer: float = 1.0, **changes: Any) -> None:
    """Frame the scene once the layout has settled, then move in and change the view."""
    QTest.qWait(300)
    window.canvas.frame_all()
    view = window.canvas.view
    window.canvas.set_view(replace(view, distance=view.distance / nearer, **changes))


def _marks(window: Window) -> list[QWidget]:
    """A path with a corner, so that it and its plots show most of the marks."""
    workspace, path = window.workspace, TrackId("Cube", "position")
    workspace.apply("Set mode", partial(edits.set_mode, which=path, keys=[4], mode="linear"))
    workspace.clock.go_to(2.1)
    docks = _keep_docks(window, {"Problems": 380, "Plots": 270})
    _frame(window)
    return [window.canvas, *docks]


def _graph(window: Window) -> list[QWidget]:
    """The move gizmo on a weld, over the same key in the graph editor."""
    for command in ("motion.graph_editor", "tool.move"):
        window.commands[command].trigger()
    window.workspace.select("position", [2])
    docks = _keep_docks(window, {"Plots": 270})
    _frame(window)
    return [window.canvas, *docks]


def _timeline(window: Window) -> list[QWidget]:
    """The dope sheet of a scene that has markers, cuts and sound, with some keys selected."""
    window.docks.switch_to("Animate")
    window.workspace.select("position", [5, 6, 7])
    window.workspace.clock.go_to(2.7)
    return _keep_docks(window, {"Timeline": 315})


def _shots(window: Window) -> list[QWidget]:
    """The set beside the shot, over the timeline's cuts and sound."""
    window.docks.switch_to("Camera")
    window.workspace.select_object("Follower")
    window.workspace.clock.go_to(3.0)
    window.resize(window.width(), 570)
    docks = _keep_docks(window, {"Timeline": 200})
    _frame(window, 1.05)
    return [window.docks.views, *docks]


def _repair(window: Window) -> list[QWidget]:
    """The preview of Smooth All, on a path with a corner."""
    parts = _marks(window)
    _frame(window, 3.2, target=window.workspace.shown_scene.pose("Cube", 4.0)[0], yaw=0.0)
    window.workspace.clock.go_to(0.0)
    window.commands["repair.all"].trigger()
    return parts


def _clearance(window: Window) -> list[QWidget]:
    """A drone of the swarm, with a weld moved to the middle pillar."""
    move = partial(edits.move_welds, name="Drone 1", welds=[2], offset=(0, 0, 0.95))
    window.workspace.apply("Move", move)
    window.workspace.clock.go_to(8.6)
    layers = replace(window.canvas.display.layers, handles=False, arrows=False)
    window.canvas.update_display(layers=layers)
    docks = _keep_docks(window, {"Problems": 420, "Plots": 230})
    _frame(window, 1.2, yaw=0.0, pitch=1.15)
    return [window.canvas, *docks]


def _flight(window: Window) -> list[QWidget]:
    """A flight that is timed by its limits, which its plots touch."""
    window.docks.inspector.show_page("Limits")
    window.workspace.clock.go_to(5.0)
    window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.BottomDockWidgetArea)
    docks = _keep_docks(window, {"Inspector": 380, "Plots": 270})
    window.resizeDocks(docks[:1], [408], Qt.Orientation.Horizontal)
    _frame(window)
    return [window.canvas, *docks]


# By file name: the example, and the function that stages it and returns the parts to show.
SCREENSHOTS: dict[str, tuple[str, Callable[[Window], list[QWidget]]]] = {
    "marks.png": ("first-flight", _marks),
    "graph.png": ("first-flight", _graph),
    "timeline.png": ("chase", _timeline),
    "shots.png": ("chase", _shots),
    "repair.png": ("first-flight", _repair),
    "clearance.png": ("swarm", _clearance),
    "flight.png": ("under-limits", _flight),
}


def save_screenshot(path: Path) -> None:
    """Take the one of the `SCREENSHOTS` that has this file name."""
    name, stage = SCREENSHOTS[path.name]
    window = show_example(name, (1000, 720))
    picture = grab(window, *stage(window))
    # A palette makes the file about a quarter as large.
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)
    put_away(window)
