"""Renders and exported plots, for the window and the commands alike."""
