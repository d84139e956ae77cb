"""Draws scenes and picks from them, with no Qt.

A `SceneDisplay` and a `View` give a draw list (`scene_drawing`) and tell what lies under the
pointer (`picking`). Only `gl` speaks OpenGL, to put a draw list on the screen or into a picture.
"""
