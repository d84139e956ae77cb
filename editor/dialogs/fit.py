"""The Fit Keys dialog: its tolerances, and the keys and errors that they give."""

from collections.abc import Iterator
from functools import partial
from math import degrees, log10, radians

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QMainWindow, QSlider, QWidget

from ...model import Scene, edits
from ...model.analysis.acceleration import acceleration_lines
from ...model.edits.fit import ANGLE_TOLERANCE, TOLERANCE
from ...model.fitting.report import FitReport, fit_report
from ...model.runtime.jobs import report_progress
from ...model.scene.channels import CHANNELS
from ..state.scheduling import precompute
from ..state.workspace import Workspace
from ..widgets.form import row_layout
from ..widgets.job import BackgroundJobs
from ..widgets.number_field import NumberField
from ..widgets.text import label, sentence
from ..wording import FIT_HEADINGS, fit_notes, fit_table
from .proposal import ProposalDialog

Result = tuple[Scene, FitReport, list[str]]
_NO_FIT = FitReport([], [], [])
# Work that is out of date may still finish within this time, so that figures follow a drag.
_GRACE = 0.3  # seconds
_NOTCHES = 20  # of a slider, for each factor of ten


def fittable(scene: Scene) -> Iterator[str]:
    """The names of the objects that move and are not locked."""
    return (each.name for each in scene if each.animated and not each.locked)


def _fit_with_report(scene: Scene, names: list[str], distance: float, angle: float) -> Result:
    fitted = edits.fit(scene, names, distance, angle, report_progress)
    precompute(fitted)
    return fitted, fit_report(scene, fitted, names), acceleration_lines(scene, fitted, names)


class _ToleranceSlider(QWidget):
    """A logarithmic slider, and a field that may go beyond its ends."""

    changed = Signal()

    def __init__(self, name: str, unit: str, value: float, powers: tuple[int, int]) -> None:
        super().__init__()
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(name)
        self._slider.setRange(powers[0] * _NOTCHES, powers[1] * _NOTCHES)
        self._slider.setPageStep(_NOTCHES // 2)
        self.field = NumberField(name, unit, value / 50, decimals=9)
        self.field.trims_zeros = True
        row = row_layout(self, spacing=10)
        row.addWidget(self._slider, 2)
        row.addWidget(self.field, 1)
        self._set_value(value)
        self.setFocusProxy(self._slider)
        self._slider.valueChanged.connect(self._slide)
        self.field.proposed.connect(self._set_value)

    def _slide(self, notch: int) -> None:
        self.field.show_value(float(f"{10 ** (notch / _NOTCHES):.2g}"))
        self.changed.emit()

    def _set_value(self, value: float) -> None:
        if value <= 0:
            self.field.refuse("it must be more than zero")
            return
        self.field.show_value(value)
        with QSignalBlocker(self._slider):
            self._slider.setValue(round(log10(value) * _NOTCHES))
        self.changed.emit()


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


class FitDialog(ProposalDialog):
    """Fits in the background whenever a tolerance changes, and proposes the result."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window, workspace, "Fit Keys", width=440)
        self._applying = False

        names = list(fittable(self.scene))
        self._objects = self.form.choice("Objects", ["All", *names])
        self.form.show_row(self._objects, len(names) > 1)
        self._distance = _ToleranceSlider("Distance", "mm", TOLERANCE * 1000, (-2, 3))
        self._angle = _ToleranceSlider("Angle", "°", degrees(ANGLE_TOLERANCE), (-3, 1))
        self._figures, self._status = _ReportTable(), label("Fitting…", "quiet", wrap=True)
        self._status.setAccessibleName("Status")
        self.form.add("Distance", self._distance)
        self.form.add("Angle", self._angle)
        self.column.insertWidget(1, self._figures)
        self.column.insertWidget(2, self._status)
        self._distance.setFocus()

        self._jobs = BackgroundJobs(self, _GRACE)
        self._jobs.finished.connect(self._show_result)
        self._jobs.failed.connect(lambda cause: self._show(self.scene, _NO_FIT, sentence(cause)))
        self._jobs.progressed.connect(lambda done: self._status.setText(f"Fitting… {done:.0%}"))
        for signal in (self._distance.changed, self._angle.changed, self._objects.activated):
            signal.connect(self._start_fit)
        self._start_fit()

    def accept(self) -> None:
        """Apply the fit for the numbers on show, first waiting for it if it is still running."""
        self._applying = self._jobs.running
        if not self._applying:
            super().accept()

    def conclude(self, accepted: bool) -> None:
        """Stop any fit that is still running."""
        self._jobs.cancel()
        super().conclude(accepted)

    def _start_fit(self, *_: object) -> None:
        self.accept_button.setEnabled(True)
        chosen = self._objects.currentIndex()
        names = [self._objects.currentText()] if chosen else list(fittable(self.scene))
        limits = self._distance.field.value / 1000, radians(self._angle.field.value)
        self._jobs.submit(partial(_fit_with_report, self.scene, names, *limits))

    def _show_result(self, result: Result) -> None:
        fitted, report, accelerations = result
        status = "The viewport and the plots show the fit."
        if fitted is self.scene:
            status = "These keys are already few and smooth."
        self._show(
            fitted, report, "\n".join([*accelerations, " ".join(fit_notes(report)) or status])
        )

    def _show(self, fitted: Scene, report: FitReport, status: str) -> None:
        self._figures.show_report(report)
        self._status.setText("Fitting…" if self._jobs.running else status)
        # Redrawing the views would hold up the slider, so they wait for the latest numbers.
        if not self._jobs.running:
            self.propose("Fit keys", None if fitted is self.scene else fitted)
            if self._applying:
                self._applying = False
                self.accept_button.click()
