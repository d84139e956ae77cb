"""Edits to the scene as a whole."""

from ..evaluation.scene import Scene


def set_duration(scene: Scene, seconds: float | None) -> Scene:
    """Set how long the scene lasts, or end it with its last key with None. No key moves."""
    end = None if seconds is None else scene.start + seconds
    return scene.changed(end=None if end == scene.last_key_time else end)


def set_frame_rate(scene: Scene, fps: float) -> Scene:
    """Set the frames a second. Keys keep their times in seconds."""
    return scene.changed(fps=fps)
