"""Says what the mouse would do in the viewport, by the cursor and in words."""

from PySide6.QtCore import Qt

from ...model import Smoothness
from ...model.analysis.problem import key_classes
from ...render.gizmo import Tool
from ...render.picking import Hit, Part
from ..state.verdicts import marked_problems
from .canvas import Canvas

_HINTS = {
    Part.NOTHING: (
        "Drag orbits  ·  Middle drag pans  ·  Wheel zooms  ·  "
        "Ctrl+click extends the path  ·  Shift+drag selects"
    ),
    Part.WELD: "Drag moves it  ·  Click selects  ·  Shift+click adds  ·  Right click sets its mode",
    Part.HANDLE: "Drag the handle to shape the path",
    Part.BALL: "Drag turns it and sets a key  ·  Middle drag moves it  ·  Right drag zooms",
    Part.RIM: "Drag round the ring to roll, and on for whole turns",
    Part.OBJECT: "Click selects it  ·  Shift+click adds it to the selection",
    Part.PATH: "Double click inserts a weld without changing the motion",
    Part.GIZMO: "Drag it  ·  Then type a value, lock an axis with X, Y or Z, or snap with Ctrl",
    Part.COMPASS: "Click to look along this axis",
    Part.INSET: "Click to look through the camera",
}
_CURSORS = {
    Part.WELD: Qt.CursorShape.SizeAllCursor,
    Part.HANDLE: Qt.CursorShape.SizeAllCursor,
    Part.BALL: Qt.CursorShape.OpenHandCursor,
    Part.RIM: Qt.CursorShape.OpenHandCursor,
    Part.COMPASS: Qt.CursorShape.PointingHandCursor,
    Part.INSET: Qt.CursorShape.PointingHandCursor,
}


def cursor(hit: Hit) -> Qt.CursorShape:
    """The pointer's shape over a part of the picture."""
    return _CURSORS.get(hit.part, Qt.CursorShape.ArrowCursor)


def hint(canvas: Canvas, hit: Hit) -> str:
    """The status line's text for what lies under the pointer."""
    if canvas.display.tool == Tool.DRAW:
        return "Drag to draw a new path for the object  ·  Q goes back to the trackball"
    if canvas.view.through and hit.part == Part.NOTHING:
        return "Move the view, then K keys the camera  ·  Shift+F flies  ·  0 leaves it"
    obj = canvas.workspace.active
    path = obj and obj.position
    if hit.weld is None or hit.part in (Part.HANDLE, Part.GIZMO) or not obj or not path:
        return _HINTS[hit.part]
    if hit.part == Part.BALL:
        return f"Drag turns it and sets a key  ·  Click selects weld {hit.weld + 1} beneath"
    time = canvas.workspace.times_of("position")[hit.weld]
    problems = marked_problems(canvas.workspace, "position")
    dead = [each.title.lower() for each in problems if each.standstill and each.key == hit.weld]
    smoothness = Smoothness(key_classes(path, problems)[hit.weld])
    facts = ", ".join([path.mode(hit.weld).label, smoothness.label, *dead])
    return f"Weld {hit.weld + 1} at {time:.2f} s ({facts})  ·  {_HINTS[hit.part]}"
