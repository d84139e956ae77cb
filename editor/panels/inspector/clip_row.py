"""The inspector's row that chooses a model's clip, and whether it loops."""

from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ....model import WeldlineError, choose_clip
from ....model.storage import Stamp, stamp_of
from ...state.workspace import Workspace
from ...widgets.form import Choice, check_box, row_layout


class ClipRow(QWidget):
    """Offers the clips of the model that the active object is a part of, or carries."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._clip = workspace, Choice("Clip")
        self._loop = check_box("Loop", lambda _: self._choose())
        self._clip.activated.connect(self._choose)
        row = row_layout(self, spacing=8)
        row.addWidget(self._clip, 1)
        row.addWidget(self._loop)

    def refresh(self) -> bool:
        """Show the clip that plays. Returns whether there is any to choose."""
        family = self._workspace.scene.family(self._workspace.active_name)
        source = next((each.source for each in family if each.source), None)
        names = source and _clip_names(source.path, stamp_of(Path(source.path)))
        if source and names:
            self._clip.offer(["None", *(name[:60] for name in names)])
            self._clip.setCurrentIndex(0 if source.clip is None else source.clip + 1)
            self._loop.setChecked(source.loop)
            self._loop.setEnabled(source.clip is not None)
        return bool(names)

    def _choose(self) -> None:
        place, name = self._clip.currentIndex(), self._workspace.active_name
        clip, loop = place - 1 if place > 0 else None, self._loop.isChecked()
        self._workspace.apply("Choose clip", partial(choose_clip, name=name, clip=clip, loop=loop))
        self.refresh()


@lru_cache(maxsize=16)
def _clip_names(path: str, _stamp: Stamp | None) -> tuple[str, ...]:
    from ....model.formats.assets import load_model  # Most scenes have no model.
    from ....model.formats.gltf.clips import clip_names

    try:
        return clip_names(load_model(path))
    except WeldlineError:
        return ()
