"""The inspector: a page for each side of the active object."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from ...state.workspace import Workspace
from ...widgets.dock import TabbedDock
from .aim_page import AimPage
from .lens_page import LensPage
from .limits_page import LimitsPage
from .object_page import ObjectPage
from .page import Page
from .rig_page import RigPage
from .timing_page import TimingPage
from .transform_page import TransformPage
from .weld_page import WeldPage

PAGES: dict[str, type[Page]] = {
    "Transform": TransformPage,
    "Weld": WeldPage,
    "Object": ObjectPage,
    "Lens": LensPage,
    "Aim": AimPage,
    "Rig": RigPage,
    "Timing": TimingPage,
    "Limits": LimitsPage,
}


class Inspector(TabbedDock):
    """The dock of pages. Only the user turns them."""

    def __init__(self, workspace: Workspace) -> None:
        self.pages = {name: kind(workspace) for name, kind in PAGES.items()}
        super().__init__("Inspector", {name: _scrolling(page) for name, page in self.pages.items()})
        self.tabs.setUsesScrollButtons(True)

    def show_page(self, name: str) -> None:
        """Bring the page with this title into view."""
        self.show()
        self.tabs.setCurrentIndex(list(self.pages).index(name))


def _scrolling(page: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(page)
    return area
