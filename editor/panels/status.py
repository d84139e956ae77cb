"""The status line: what the mouse would do, what just happened, and how smooth the motion is."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy

from ...model.curves.arc_length import travelled
from ...model.scene.objects import Channel
from ..state.effort import verdicts_on
from ..state.workspace import Workspace
from ..widgets.text import label, sentence
from ..wording import rough_number
from .panel import Panel

NOTICE_MS = 5000
_TITLES: dict[Channel, str] = {"position": "path", "rotation": "rotation"}
_AT_LEISURE = (
    "Space plays  ·  Drag an object to turn it  ·  Drag a weld or a handle to shape the path"
)


class Status(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.message, self.summary = label(_AT_LEISURE, "quiet"), label()
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._hint = ""
        self._notice = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._notice.timeout.connect(self._show_hint)
        workspace.hinted.connect(self._hinted)
        workspace.told.connect(self._tell)
        workspace.refused.connect(self._refuse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 0, 8, 2)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.summary)

    def refresh(self) -> None:
        scene, name = self.workspace.judged, self.workspace.selection.name
        name = name if name in scene else None
        parts = [f"{_TITLES[channel]} {worst.label}" for channel, worst in verdicts_on(scene, name)]
        if name and (path := scene[name].position) and len(path) > 1:
            parts.append(f"{rough_number(travelled(path))} m")
        self.summary.setText("  ·  ".join([*parts, f"{scene.duration:.2f} s"]))

    def _hinted(self, hint: str) -> None:
        self._hint = hint
        if self.workspace.previewing or not self._notice.isActive():
            self._show_hint()

    def _show_hint(self) -> None:
        self._notice.stop()
        self._show(self._hint or _AT_LEISURE, "quiet")

    def _tell(self, text: str) -> None:
        if not text:
            self._show_hint()
            return
        self._notice.start()
        self._show(text, "")

    def _refuse(self, reason: str) -> None:
        self._notice.start()
        self._show(sentence(reason), "error")

    def _show(self, text: str, role: str) -> None:
        self.message.setText(text)
        if role != self.message.property("role"):
            self.message.setProperty("role", role)
            self.style().polish(self.message)
