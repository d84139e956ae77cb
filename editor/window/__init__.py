"""The main window, and the Qt actions and menus that it makes from the command records."""

from .main_window import Window as Window
from .main_window import open_windows as open_windows
