"""The 3D view: the widget that draws it, and what the mouse and the keyboard do in it."""
