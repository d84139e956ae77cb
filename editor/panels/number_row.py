"""A row of number fields that edits the scene."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtWidgets import QWidget

from ...model import Scene, WeldlineError
from ...model.arrays import Array
from ...render.theme import THEME
from ..state.workspace import Workspace
from ..widgets.form import row_layout
from ..widgets.number_field import NumberField
from ..widgets.units import PLAIN, Unit

# Gives the scene with the values of a row's fields in it.
ValuesEdit = Callable[[Scene, Array], Scene]


class NumberRow(QWidget):
    """Fields for the parts of one value. A drag previews the edit, and its end commits it."""

    def __init__(
        self,
        workspace: Workspace,
        title: str,
        edit: ValuesEdit,
        unit: Unit = PLAIN,
        parts: Sequence[str] = ("",),
    ) -> None:
        """`edit` gets all the values. Untouched ones keep the digits that their fields hide."""
        super().__init__()
        self.title, self._workspace, self._edit, self._unit = title, workspace, edit, unit
        self._values = self._proposed = np.zeros(len(parts))
        self.fields: list[NumberField] = []
        layout = row_layout(self)
        for index, part in enumerate(parts):
            field = NumberField(f"{title} {part}".strip(), unit.symbol, unit.step, unit.decimals)
            field.stripe = dict(zip("XYZRGB", THEME.axes * 2, strict=True)).get(part)
            field.setToolTip(f"{field.accessibleName()}: click to type, or drag")
            field.proposed.connect(partial(self._propose, index))
            field.accepted.connect(self._accept)
            field.dropped.connect(workspace.drop_preview)
            layout.addWidget(field)
            self.fields.append(field)

    def show_values(self, values: ArrayLike) -> None:
        """Show a value that is given in the model's units."""
        shown = np.atleast_1d(np.array(values, float))
        if not self._workspace.previewing:
            self._values = self._proposed = shown
        for field, value in zip(self.fields, shown * self._unit.factor, strict=True):
            field.beside = self._unit.size_of(shown)
            field.show_value(value)

    def _propose(self, index: int, value: float) -> None:
        values = self._values.copy()
        values[index] = value / self._unit.factor
        self._workspace.clock.pause()
        self._workspace.preview(partial(self._edited, self.fields[index], values))

    def _edited(self, field: NumberField, values: Array, scene: Scene) -> Scene:
        try:
            scene = self._edit(scene, values)
        except WeldlineError as error:
            field.refuse(str(error))
            raise
        self._proposed = values
        return scene

    def _accept(self) -> None:
        # The next field may be edited before the panel has caught up.
        self._values = self._proposed
        self._workspace.commit(f"Set {self.title.lower()}")
