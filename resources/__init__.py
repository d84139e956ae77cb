"""Shaders, the style sheet, icons and the examples."""
