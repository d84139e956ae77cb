"""The inspector: a page for each side of the active object."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from ...state.workspace import Workspace
from ...widgets.dock import TabbedDock
from .aim_page import AimPage
from .limits_page import LimitsPage
from .object_page import ObjectPage
from .rig_page import RigPage
from .rotation_page import RotationPage
from .timing_page import TimingPage
from .weld_page import WeldPage

_PAGE_FOR = {"position": "Weld", "rotation": "Rotation"}  # Other channels are on the Object page.


class Inspector(TabbedDock):
    """The dock of pages. It turns to the page of whatever keys are selected."""

    def __init__(self, workspace: Workspace) -> None:
        kinds = {
            "Weld": WeldPage,
            "Rotation": RotationPage,
            "Object": ObjectPage,
            "Timing": TimingPage,
            "Limits": LimitsPage,
            "Aim": AimPage,
            "Rig": RigPage,
        }
        self.pages = {name: kind(workspace) for name, kind in kinds.items()}
        super().__init__("Inspector", {name: _scrolling(page) for name, page in self.pages.items()})
        self._workspace = workspace
        workspace.selection_changed.connect(self._follow_selection)
        self._turn_to("Rotation")

    def show_page(self, name: str) -> None:
        """Bring the page with this title into view."""
        self.show()
        self._turn_to(name)

    def _turn_to(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self.pages).index(name))

    def _follow_selection(self) -> None:
        selection = self._workspace.selection
        if len(selection.keys):
            self._turn_to(_PAGE_FOR.get(selection.channel, "Object"))


def _scrolling(page: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area
