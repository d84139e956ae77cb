"""Shows how a file would be read, and lets the user correct its columns, units and up axis."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QScrollArea, QWidget

from ...model import WeldlineError, formats
from ...model.formats import Format, ReadOptions, Survey
from ...model.formats.tables.roles import (
    ANGLE_ORDERS,
    ANGLE_UNITS,
    DATE_ORDERS,
    DECIMAL_MARKS,
    LENGTH_UNITS,
    ROLES,
    TIME_UNITS,
)
from ...model.scene.authored import UpAxis
from ..widgets.form import Choice
from ..widgets.form_dialog import FormDialog
from ..widgets.job import run_job
from ..widgets.text import label, sentence

_CHOICES: dict[str, tuple[str, Sequence[str]]] = {
    "decimal": ("Decimal mark", list(DECIMAL_MARKS)),
    "time_unit": ("Times in", list(TIME_UNITS)),
    "date_order": ("Date order", DATE_ORDERS),
    "length_unit": ("Lengths in", list(LENGTH_UNITS)),
    "angle_unit": ("Angles in", list(ANGLE_UNITS)),
    "euler_order": ("Euler order", ANGLE_ORDERS),
    "up": ("Up axis", get_args(UpAxis)),
}
_ROW_KINDS = {
    "Guessed from their content": None,
    "Waypoints, to join by a smooth path": "waypoints",
    "A recording, to keep as it is": "recording",
}
_SHOWN_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _LONGEST_NAME = 4, 200, 14, 24
_COLUMNS_AT_ONCE = 20  # Each takes a few milliseconds to make.


class ImportDialog(FormDialog):
    """The first rows of a file and how they would be read. `options` holds the user's answers."""

    def __init__(
        self, parent: QWidget, path: Path, options: ReadOptions, kind: Format, survey: Survey
    ) -> None:
        super().__init__(parent, f"Read {path.name}", "Read")
        self.options, self._path = options, path
        self._columns: list[Choice] = []
        self._roles: Sequence[str] = ()
        if survey.headers:
            self.column.insertWidget(0, self._table(survey))
        self.form.add("Format", label(kind.title))
        self._choices = {"clip": self.form.choice("Clip", survey.clips)}
        self._choices["clip"].activated.connect(partial(self._change, "clip"))
        self._choices["topic"] = self.form.choice("Topic", survey.topics)
        self._choices["topic"].setPlaceholderText("Choose…")
        self._choices["topic"].setToolTip("/odom@map is /odom, placed in the frame map by tf")
        self._choices["topic"].textActivated.connect(partial(self._change, "topic"))
        self._loop = self.form.add("", QCheckBox("Loop the clip"))
        self._loop.setChecked(options.loop)
        self._loop.toggled.connect(lambda on: self._change("loop", on))
        for option, (caption, words) in _CHOICES.items():
            choice = self._choices[option] = self.form.choice(caption, words)
            choice.setPlaceholderText("Choose…")
            choice.textActivated.connect(partial(self._change, option))
        self._read_as = self.form.choice("Rows are", list(_ROW_KINDS))
        self._read_as.setCurrentIndex(list(_ROW_KINDS.values()).index(options.read_as))
        self._read_as.textActivated.connect(lambda text: self._change("read_as", _ROW_KINDS[text]))
        self._fps = self.number("Frame rate", "fps", survey.options.input_fps or 30, 0.1)
        self._fps.accepted.connect(lambda: self._change("input_fps", self._fps.value))
        self._question = label(role="error", wrap=True)
        self.column.insertWidget(self.column.count() - 1, self._question)
        self._confirm = QPushButton("Use These Columns", autoDefault=False)
        self._confirm.clicked.connect(self._change_columns)
        self.column.insertWidget(self.column.count() - 1, self._confirm)
        self._show(survey)

    def offer_placement(self) -> Callable[[], dict[str, Any]]:
        """Also ask how it should join a scene. Returns what gives `import_scene` the answers."""
        self.setWindowTitle(f"Import {self._path.name}")
        self.accept_button.setText("Import")
        scale = self.number("Scale", "×", 1.0, 0.01)
        scale.setToolTip("0.01 turns a model in centimetres into metres")
        still = self.form.add("", QCheckBox("No animation"))
        still.setToolTip("Everything stands still in its first pose")
        return lambda: {"scale": scale.value, "animated": not still.isChecked()}

    def _table(self, survey: Survey) -> QWidget:
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setContentsMargins(0, 0, 0, 10)
        self._add_columns(grid, survey)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(sheet)
        area.setMinimumWidth(min(sheet.sizeHint().width(), 860))
        area.setFixedHeight(sheet.sizeHint().height() + 8)
        return area

    def _add_columns(self, grid: QGridLayout, survey: Survey) -> None:
        """Add more columns than can be seen at once, and any others once the window has drawn."""
        headers, first = survey.headers[:_MOST_COLUMNS], len(self._columns)
        for column, header in enumerate(headers[first : first + _COLUMNS_AT_ONCE], first):
            choice = Choice(f"Column {column + 1}", [role or "ignore" for role in ROLES])
            choice.setPlaceholderText("?")
            choice.setEnabled("columns" in survey.offered)
            choice.activated.connect(self._change_columns)
            self._columns.append(choice)
            grid.addWidget(choice, 0, column)
            cells = (row[column] if column < len(row) else "" for row in survey.rows[:_SHOWN_ROWS])
            texts = [label(_shortened(cell), "quiet") for cell in cells]
            for row, text in enumerate([label(_shortened_name(header), "heading"), *texts]):
                text.setIndent(7)
                grid.addWidget(text, row + 1, column)
                # Only now, as with no parent it would open as a window of its own.
                text.setVisible(bool(row) or any(survey.headers))
        self._show_roles()
        if len(self._columns) < len(headers):
            QTimer.singleShot(1, self, partial(self._add_columns, grid, survey))

    def _show_roles(self) -> None:
        for column, choice in enumerate(self._columns):
            role = self._roles[column] if column < len(self._roles) else ""
            choice.setCurrentIndex(ROLES.index(role) if self._roles else -1)

    def _change_columns(self) -> None:
        # A column with no choice yet has the index -1, and is ignored like those with the first.
        roles = [ROLES[max(choice.currentIndex(), 0)] for choice in self._columns]
        self._change("columns", (*roles, *self._roles[len(roles) :]))

    def _change(self, option: str, value: Any) -> None:
        self.options = replace(self.options, **{option: value})
        try:
            surveyed = run_job(
                self, "Looking again…", partial(formats.survey, self._path, self.options)
            )
        except WeldlineError as error:
            self._ask(str(error).rpartition(f"{self._path}: ")[2])
        else:
            if surveyed:
                self._show(surveyed[1])

    def _show(self, survey: Survey) -> None:
        detected = survey.options
        self._roles = detected.columns or survey.suggested_columns
        self._show_roles()
        self._confirm.setVisible(bool(self._roles) and not detected.columns)
        for option, choice in self._choices.items():
            value = getattr(detected, option)
            if self.form.show_row(choice, option in survey.offered):
                choice.setCurrentIndex(
                    value or 0 if option == "clip" else choice.findText(value or "")
                )
        self.form.show_row(self._loop, "loop" in survey.offered)
        self.form.show_row(self._read_as, "read_as" in survey.offered)
        self.form.show_row(self._fps, "input_fps" in survey.offered)
        if detected.input_fps:
            self._fps.show_value(detected.input_fps)
        self._ask(survey.question)

    def _ask(self, question: str) -> None:
        self._question.setText(sentence(question))
        self._question.setVisible(bool(question))
        self.accept_button.setEnabled(not question)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]}…"


def _shortened_name(name: str) -> str:
    """Long names such as field.pose.position.x differ at their ends, so the end is kept."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"
