"""The status line: what the mouse would do, what just happened, and how smooth the motion is."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from ...model import Problem, Scene, Smoothness
from ...model.analysis.channel_motion import dependency_delays
from ...model.curves.arc_length import total_length
from ...model.scene.channels import Channel
from ..state.beat import FOLLOWING_MS, BeatTimer
from ..state.scheduling import verdicts_on
from ..state.verdicts import split_problems
from ..state.workspace import Workspace
from ..widgets.text import label, sentence
from ..wording import problems_text, rough_number, total_keys
from .panel import Panel

NOTICE_MS = 5000  # how long a message stays before the hint returns
_TITLES: dict[Channel, str] = {"position": "path", "rotation": "rotation"}
_AT_LEISURE = (
    "Space plays  ·  Drag an object to turn it  ·  Drag a weld or a handle to shape the path"
)


def _verdicts(scene: Scene, name: str | None, problems: list[Problem]) -> list[str]:
    """The class of each channel of an object. Beside a listed problem, C2 never stands alone."""
    verdicts = verdicts_on(scene, name)
    shown = [each for each in verdicts if not problems or each[1] < Smoothness.C2]
    parts = [f"{_TITLES[channel]} {worst.label}" for channel, worst in shown]
    if not problems:
        return parts
    smooth = " and ".join(_TITLES[channel] for channel, worst in verdicts if worst == Smoothness.C2)
    felt = dependency_delays(scene, name) if name else {}
    if smooth and not any(each.track.name in felt for each in problems):
        return [*parts, f"{smooth} C2, but {problems_text(problems)} elsewhere"]
    return [*parts, problems_text(problems)]


class _Unmeasured(QWidget):
    """Holds a label outside any layout, or each new text would lay out the whole window again."""

    def __init__(self, held: QLabel) -> None:
        super().__init__()
        self._held = held
        held.setParent(self)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._held.resize(event.size())


class Status(Panel):
    """A hint or a message on the left, and a summary of the motion on the right."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.message, self.summary = label(_AT_LEISURE, "quiet"), label()
        self._hint = ""
        self._notice = QTimer(self, singleShot=True, interval=NOTICE_MS)
        self._notice.timeout.connect(self._show_hint)
        self._hinting = BeatTimer(self)
        self._hinting.due.connect(self._show_hint)
        workspace.hint_changed.connect(self._hinted)
        workspace.status_message.connect(self._tell)
        workspace.refused.connect(self._refuse)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 0, 8, 2)
        layout.addWidget(_Unmeasured(self.message), 1)
        layout.addWidget(self.summary)

    def refresh(self) -> None:
        """Give the active object's classes and length, and the scene's duration."""
        scene, name = self.workspace.checked_scene, self.workspace.selection.name
        name = name if name in scene else None
        listed, folded = split_problems(self.workspace)
        parts = _verdicts(scene, name, listed) + [f"{total_keys(folded):,} folded away"] * bool(
            folded
        )
        if name and (path := scene[name].position) and len(path) > 1:
            parts.append(f"{rough_number(total_length(path))} m")
        self.summary.setText("  ·  ".join([*parts, f"{scene.duration:.2f} s"]))

    def _hinted(self, hint: str) -> None:
        self._hint = hint
        if self.workspace.previewing:
            self._hinting.await_beat(FOLLOWING_MS)
        elif not self._notice.isActive():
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
        self._hinting.stop()
        self.message.setText(text)
        if role != self.message.property("role"):
            self.message.setProperty("role", role)
            self.style().polish(self.message)
