"""The inspector: a page for each side of the active object."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...state.workspace import Workspace
from ...widgets.dock import TabbedDock
from ...widgets.screen import Scroller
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
    """The dock of pages. Only the user turns them, and each is made when it is first turned to."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._areas = workspace, {name: Scroller() for name in PAGES}
        super().__init__("Inspector", dict(self._areas))
        self.pages: dict[str, Page] = {}
        self.tabs.setUsesScrollButtons(True)
        self.tabs.currentChanged.connect(self._make_page)
        self._make_page(0)

    def show_page(self, name: str) -> None:
        """Bring the page with this title into view."""
        self.show()
        self.tabs.setCurrentIndex(list(PAGES).index(name))

    def _make_page(self, index: int) -> None:
        if (name := list(PAGES)[index]) not in self.pages:
            page = self.pages[name] = PAGES[name](self._workspace)
            controls = list(_tab_stops(page))
            self._areas[name].setWidget(page)
            # Qt puts what is new last in the whole window's order.
            for pair in pairwise([self.tabs, *controls]):
                self.setTabOrder(*pair)


def _tab_stops(page: QWidget) -> Iterator[QWidget]:
    """The controls of a page that has no parent yet, in the order in which Tab reaches them."""
    each = page.nextInFocusChain()
    while each and each is not page:
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield each
        each = each.nextInFocusChain()
