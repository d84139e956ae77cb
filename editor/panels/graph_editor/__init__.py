"""The graph editor, which shows a track's values against time."""
