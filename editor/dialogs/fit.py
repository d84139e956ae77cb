"""The Fit Keys dialog: its tolerances, and the keys and errors that they give."""

from collections.abc import Callable
from functools import partial
from math import degrees, radians

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QMainWindow, QWidget

from ...model import Scene, edits
from ...model.analysis.acceleration import acceleration_lines
from ...model.edits.fit import ANGLE_TOLERANCE, TOLERANCE, without_noise
from ...model.fitting.error_budget import Tolerance
from ...model.fitting.recordings import recordings_in
from ...model.fitting.report import FitReport, fit_report
from ...model.runtime.jobs import report_progress
from ...model.scene.channels import CHANNELS
from ..state.scheduling import precompute
from ..state.workspace import Workspace
from ..widgets.form import check_box
from ..widgets.log_slider import LogSlider
from ..widgets.text import label
from ..wording import FIT_HEADINGS, fit_notes, fit_table, noise_notes
from .live import LiveDialog, Outcome

_NO_FIT = FitReport([], [], [])


def _fitted(scene: Scene, names: list[str], total: Tolerance, denoising: bool) -> Outcome:
    start = without_noise(scene, names, total) if denoising else scene
    fitted = precompute(edits.fit(start, names, total.distance, total.angle, report_progress))
    report = fit_report(scene, fitted, names)
    notes = fit_notes(report) + (noise_notes(report, total) if denoising else [])
    usual = "The viewport and the plots show the fit."
    if fitted is scene:
        usual = "These keys are already few and smooth."
    lines = [*acceleration_lines(scene, fitted, names), " ".join(notes) or usual]
    return Outcome(fitted, "\n".join(lines), report)


class _ReportTable(QWidget):
    """The table of key counts and errors, with a row for each channel."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 6, 0, 0)
        grid.setVerticalSpacing(5)
        self._rows: list[list[QLabel]] = []
        for row in range(len(CHANNELS) + 1):
            self._rows.append(
                [label(text, "" if row else "quiet", wrap=not row) for text in FIT_HEADINGS]
            )
            for column, cell in enumerate(self._rows[-1]):
                side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
                cell.setAlignment(side | Qt.AlignmentFlag.AlignBottom)
                grid.addWidget(cell, row, column)
        self.show_report(_NO_FIT)

    def show_report(self, report: FitReport) -> None:
        """Fill the table, and hide the rows and columns that it does not need."""
        table = fit_table(report)
        for column in range(len(FIT_HEADINGS)):
            self._grid.setColumnStretch(column, int(column < len(table[0])))
        for index, row in enumerate(self._rows):
            texts = table[index] if index < len(table) else []
            for column, cell in enumerate(row):
                text = texts[column] if column < len(texts) else ""
                cell.setText(text)
                cell.setAccessibleName(text and f"{texts[0]}: {table[0][column].lower()}")
                cell.setVisible(bool(text))


class FitDialog(LiveDialog):
    """Fits in the background whenever a tolerance changes, and proposes the result."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window, workspace, "Fit Keys", "Fit keys", "Fitting…")
        self._distance = LogSlider("Distance", "mm", TOLERANCE * 1000, (-2, 3))
        self._angle = LogSlider("Angle", "°", degrees(ANGLE_TOLERANCE), (-3, 1))
        self._figures = _ReportTable()
        self.form.add("Distance", self._distance)
        self.form.add("Angle", self._angle)
        self._denoising = self.form.add("", check_box("Remove noise first", self.restart))
        self._denoising.setChecked(True)
        self.form.show_row(
            self._denoising, workspace.work_out(partial(recordings_in, self.scene, self.names))
        )
        self.column.insertWidget(1, self._figures)
        self._distance.setFocus()
        for signal in (self._distance.changed, self._angle.changed):
            signal.connect(self._tolerance_given)
        self.restart()

    def work(self) -> Callable[[], Outcome]:
        """The fit for the numbers on show."""
        total = Tolerance(self._distance.field.value / 1000, radians(self._angle.field.value))
        return partial(_fitted, self.scene, self.names, total, self._denoising.isChecked())

    def show_outcome(self, outcome: Outcome) -> None:
        """Fill the table too."""
        self._figures.show_report(outcome.figures or _NO_FIT)
        super().show_outcome(outcome)

    def _tolerance_given(self) -> None:
        """A tolerance that the user sets holds at the samples, as on the command line."""
        self._denoising.setChecked(False)
        self.restart()
