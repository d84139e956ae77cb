"""Asks what to render, or which plots to export."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from ...model import Scene, WeldlineError
from ...render.shot import LONGEST_SIDE, Shot, Size, cameras, has_scenery, usual_size
from ...render.view import View
from ..files.range_box import add_range_box
from ..widgets.form import side_by_side
from ..widgets.form_dialog import FormDialog
from ..widgets.number_field import NumberField
from ..widgets.text import label, sentence
from ..wording import counted, rough_number
from . import plot_page
from .look_rows import LookRows
from .render_files import RenderFormat
from .render_job import RenderJob
from .video import can_write_video

_CUTS = "Following the cuts"


class _SizedDialog(FormDialog):
    """A dialog with a row for a picture's width and height."""

    def add_size(self) -> None:
        """Add the row."""
        self._sides = [self._side(name) for name in ("Width", "Height")]
        self._suggested = self.pixel_size
        row = side_by_side(self._sides[0], label("×", "quiet"), self._sides[1], stretched=(0, 2))
        self.form.add("Size", row)

    def _side(self, name: str) -> NumberField:
        field, outside = NumberField(name, "px", 2, 0), f"it must be from 1 to {LONGEST_SIDE}"
        return field.hold(1, lambda side: "" if 1 <= side <= LONGEST_SIDE else outside)

    def suggest_size(self, size: Size) -> None:
        """Show a size, unless the user has typed another than the last one suggested."""
        if self.pixel_size == self._suggested:
            self._suggested = size
            for field, side in zip(self._sides, size, strict=True):
                field.show_value(side)

    @property
    def pixel_size(self) -> Size:
        """The width and height that are shown."""
        return int(self._sides[0].value), int(self._sides[1].value)


class RenderDialog(_SizedDialog):
    """Asks for a render's format, view, size, rate and look. The result is in `job`."""

    def __init__(
        self, parent: QWidget, shot: Shot, viewport: View, playhead: float, camera: str | None
    ) -> None:
        super().__init__(parent, "Render", "Render…")
        self._shot, self._playhead, scene = shot, playhead, shot.scene
        self._viewpoints: list[str | View | None] = [*cameras(scene), None, viewport]
        views = [
            *(f"Through {name}" for name in cameras(scene)),
            "Whole motion",
            "As in the viewport",
        ]
        if scene.cuts:
            views.append(_CUTS)
            self._viewpoints.append(scene.camera_at(scene.start))
        usual = RenderFormat.MP4 if can_write_video() else RenderFormat.GIF
        titles = [each.title for each in RenderFormat]
        self._format = self.lasting_choice("Format", titles, "render format", usual.title)
        self._view = self.form.choice("View", views)
        self.add_size()
        self._fps = self.number("Frame rate", "fps", scene.fps, 0.1)
        self._keep_to_range = add_range_box(self.form, scene)
        self._keep_to_range.toggled.connect(self._describe)
        self._look = LookRows(self.form, shot.look)
        self._blur = self.form.add("", QCheckBox("Motion blur"))
        self._burn_in = self.form.add("", QCheckBox("Burn in the frame and the lens"))
        self._overlays = self.form.add("", QCheckBox("Overlays: grid, paths and labels"))
        self._summary = self.form.add("", label("", "quiet", wrap=True))
        self._summary.setAccessibleName("Summary")

        if scene.duration <= 0:
            self._format.setCurrentText(RenderFormat.PICTURE.title)
        if not (has_scenery(scene) or viewport.through):
            self._view.setCurrentIndex(self._viewpoints.index(None))
        elif scene.cuts:
            self._view.setCurrentText(_CUTS)
        elif camera:
            self._view.setCurrentIndex(self._viewpoints.index(camera))
        self._format.currentIndexChanged.connect(self._describe)
        self._look.changed.connect(self._describe)
        self._view.currentIndexChanged.connect(self._follow_view)
        for field in (*self._sides, self._fps):
            field.accepted.connect(self._describe)
        self._follow_view()

    @property
    def format(self) -> RenderFormat:
        """The kind of file that is chosen."""
        return list(RenderFormat)[self._format.currentIndex()]

    def accept(self) -> None:
        """Close, unless the render is not possible."""
        self._describe()
        if self.accept_button.isEnabled():
            super().accept()

    def _follow_view(self) -> None:
        viewpoint = self._viewpoints[self._view.currentIndex()]
        camera = viewpoint if isinstance(viewpoint, str) else None
        self.suggest_size(usual_size(self._shot.scene, camera))
        # A camera shows the result of a move, and the other views explain it.
        self._overlays.setChecked(camera is None)
        self._describe()

    def _describe(self) -> None:
        """Make the job that the controls stand for, and sum it up or say why it cannot run."""
        shot = replace(
            self._shot,
            size=self.pixel_size,
            part=self._shot.part if self._keep_to_range.isChecked() else None,
            viewpoint=self._viewpoints[self._view.currentIndex()],
            look=self._look.look,
            motion_blur=self._blur.isChecked(),
            burn_in=self._burn_in.isChecked(),
            cuts=self._view.currentText() == _CUTS,
            overlays=self._shot.overlays if self._overlays.isChecked() else None,
        )
        self.job = RenderJob(shot, self.format, self._fps.value, self._playhead)
        moving = self.format is not RenderFormat.PICTURE
        self.form.show_row(self._fps, moving)
        self.form.show_row(self._keep_to_range, moving and self._shot.part is not None)
        try:
            self.job.check()
            text, possible = " ".join([_extent(self.job), *self.job.notes]), True
        except WeldlineError as error:
            text, possible = sentence(str(error)), False
        self._summary.setText(text)
        self.accept_button.setEnabled(possible)


def _extent(job: RenderJob) -> str:
    if job.format is RenderFormat.PICTURE:
        return f"One frame, at the playhead: {job.moment:.2f} s."
    length = f"{counted(len(job.times), 'frame')}, {rough_number(job.shot.duration)} s"
    if job.shot.part:
        length += ": the play range"
    return f"{length}, as a seamless loop." if job.shot.closes else f"{length}."


class PlotsDialog(_SizedDialog):
    """Asks which objects to plot. The result is in `names`, `kind`, `suffix` and `chosen_size`."""

    _FORMATS = (("PNG picture", ".png"), ("SVG drawing", ".svg"))

    def __init__(self, parent: QWidget, scene: Scene, active: str | None) -> None:
        super().__init__(parent, "Export Plots", "Export…")
        self._format = self.lasting_choice("Format", list(dict(self._FORMATS)), "plots format", "")
        self._objects = self.form.choice("Object", [each.name for each in scene])
        self._groups, moving = [[each.name] for each in scene], plot_page.moving_objects(scene)
        if 1 < len(moving) <= plot_page.MOST_OBJECTS:
            self._objects.addItem("All that move")
            self._groups.append(moving)
        carried = active and any(each.name in moving for each in scene.ancestry(active))
        self._objects.setCurrentIndex(
            self._groups.index([active if active and carried else moving[0]])
        )
        self.add_size()
        self._objects.currentIndexChanged.connect(self._follow_objects)
        self._follow_objects()

    def _follow_objects(self) -> None:
        self.names = self._groups[self._objects.currentIndex()]
        self.suggest_size(plot_page.usual_size(len(self.names)))

    def accept(self) -> None:
        """Take the result from the controls, and close."""
        self.kind, self.suffix = self._FORMATS[self._format.currentIndex()]
        self.chosen_size = self.pixel_size
        super().accept()
