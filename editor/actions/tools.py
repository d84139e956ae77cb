"""Commands that choose the viewport's tool."""

from ...render.gizmo import Tool
from .context import Context
from .record import Action, Menu, for_object


def _tool(tool: Tool, text: str, key: str, icon: str, tip: str) -> Action:
    def is_chosen(context: Context) -> bool:
        return context.canvas.display.tool == tool

    def choose(context: Context) -> None:
        # Drawing replaces the path, so its key also puts the pen down again.
        leaving = tool == Tool.DRAW and is_chosen(context)
        context.canvas.update_display(tool=Tool.TRACKBALL if leaving else tool)

    name = f"tool.{tool.value}"
    return for_object(name, text, choose, [key], icon, tip, checked=is_chosen)


_SUBJECT = "the object or the selected welds"
TOOLS = (
    _tool(
        Tool.TRACKBALL,
        "&Trackball",
        "Q",
        "cursor-default-outline",
        "Drag welds, and turn with the trackball",
    ),
    _tool(Tool.MOVE, "&Move", "W", "cursor-move", f"Move {_SUBJECT}"),
    _tool(Tool.ROTATE, "&Rotate", "E", "sync", f"Rotate {_SUBJECT}"),
    _tool(Tool.SCALE, "&Scale", "R", "resize", f"Scale {_SUBJECT}"),
    _tool(Tool.DRAW, "&Draw a Path", "D", "pencil", "Draw its path freehand"),
)
LOCAL_AXES = Action(
    "tool.local_axes",
    "&Local Axes",
    lambda c: c.canvas.update_display(local_axes=not c.canvas.display.local_axes),
    [","],
    "axis",
    "Gizmos use the object's own axes",
    checked=lambda c: c.canvas.display.local_axes,
)
TOOL_MENU = Menu("T&ool", (*TOOLS, None, LOCAL_AXES))
