"""The parts of the window that lie around the viewport."""
