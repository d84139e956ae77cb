"""Dialogs that leave the window in use. Those about files are in `files` and `output`."""
