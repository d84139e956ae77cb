"""Dialogs that leave the window in use. Those about files are with the code for files."""
