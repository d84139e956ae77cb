"""Run by Blender as it starts: says when its window has first been drawn."""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from probe import end_with_cost


def drawn() -> None:
    # Timers run in the next turn of the event loop, after the buffers are swapped.
    bpy.app.timers.register(end_with_cost)


bpy.types.SpaceView3D.draw_handler_add(drawn, (), "WINDOW", "POST_PIXEL")
