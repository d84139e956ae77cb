"""The dock that holds the plots or the graph editor. Its tabs run down the side, to save height."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QTabBar, QWidget

from ....render.theme import THEME
from ...widgets.dock import TabbedDock


class PlotsDock(TabbedDock):
    """A dock with one tab for the plots and one for the graph editor."""

    def __init__(self, plots: QWidget, graph_editor: QWidget) -> None:
        super().__init__("Plots", {"Plots": plots, "Graph": graph_editor})
        self.setFeatures(self.features() | QDockWidget.DockWidgetFeature.DockWidgetVerticalTitleBar)
        self.tabs.setShape(QTabBar.Shape.RoundedWest)
        self.tabs.setTabToolTip(0, "Velocities and accelerations  (G)")
        self.tabs.setTabToolTip(
            1, "Graph editor: the values of a track, with keys and handles  (G)"
        )
        self.tabs.setStyleSheet(
            "QTabBar::tab { padding: 8px 2px; border: none; border-right: 2px solid transparent; }"
            f"QTabBar::tab:selected {{ border-color: {THEME.accent}; }}"
        )
        self.header.setDirection(QBoxLayout.Direction.TopToBottom)
        self.header.setContentsMargins(1, 2, 1, 2)
        self.header.setAlignment(self.tabs, Qt.AlignmentFlag.AlignRight)
