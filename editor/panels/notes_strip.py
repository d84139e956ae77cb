"""A strip above the viewport for what an import or an export has to say. It stays until closed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout

from ..state.workspace import Workspace
from ..widgets.form import button
from ..widgets.text import label, plain_tip

_MOST_LINES = 4


class Notes(QFrame):
    """The strip that shows the first few notes, with the rest in its tooltip."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("notes")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 5, 6, 5)
        layout.addWidget(self.text, 1)
        layout.addWidget(
            button("Close", "Close this note", self.hide), 0, Qt.AlignmentFlag.AlignTop
        )
        workspace.notice.connect(self._show)
        workspace.opened.connect(self.hide)
        self.hide()

    def copy_state_from(self, other: "Notes") -> None:
        """Show what another window's strip shows."""
        self.text.setText(other.text.text())
        self.setToolTip(other.toolTip())
        self.setHidden(other.isHidden())

    def _show(self, title: str, notes: list[str]) -> None:
        more = len(notes) - _MOST_LINES
        lines = notes if more <= 0 else [*notes[:_MOST_LINES], f"Point here for {more} more."]
        self.text.setText(f"{title}: " + "\n".join(lines))
        self.setToolTip(plain_tip("\n".join(notes[:50])) if more > 0 else "")
        self.setVisible(bool(notes))
