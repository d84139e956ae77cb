"""A track as the rows of a table: its keys, and between welds their handles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model import Handle, Scene, Smoothness, Spline, TrackId, continuity, edits
from ...model.arrays import Array, Indices
from ...model.curves.handles import Handles, handles_of
from ...model.curves.track import Track
from ..rotation_forms import RotationForms
from ..typed import format_number, parse_number
from ..widgets.numbers import DEGREES, METRES, PLAIN, Unit

NUMBER, TIME, FIRST_VALUE, MODE, CLASS = 0, 1, 2, 5, 6
COLUMNS = 7


@dataclass(frozen=True, eq=False)
class KeyRows:
    scene: Scene
    which: TrackId
    track: Track
    with_handles: bool
    rotations: RotationForms

    def __len__(self) -> int:
        return len(self.track) + len(self._handles or ())

    @cached_property
    def _handles(self) -> Handles | None:
        if self.with_handles and isinstance(self.track, Spline) and len(self.track) > 1:
            return handles_of(self.track, np.arange(len(self.track) - 1))
        return None

    @cached_property
    def key_rows(self) -> Indices:
        keys = np.arange(len(self.track))
        return keys + self._handles.segments.searchsorted(keys) if self._handles else keys

    @cached_property
    def owners(self) -> Indices:
        """The key that each row belongs to."""
        keys = np.arange(len(self.track))
        if not self._handles:
            return keys
        return np.insert(self._handles.welds, self._handles.segments.searchsorted(keys), keys)

    @property
    def unit(self) -> Unit:
        return {"position": METRES, "rotation": DEGREES, "field_of_view": DEGREES}.get(
            self.which.channel, PLAIN
        )

    def title(self, column: int) -> str:
        letters = {"colour": "RGB", "field_of_view": ("Vertical", "", "")}.get(
            self.which.channel, "XYZ"
        )
        values = [
            f"{letter} ({self.unit.symbol})" if self.unit.symbol else letter for letter in letters
        ]
        return ("#", "t (s)", *values, "Mode", "Class")[column]

    def handle(self, row: int) -> Handle | None:
        if self._handles is None or self.key_rows[self.owners[row]] == row:
            return None
        return self._handles[row - int(self.key_rows.searchsorted(row))]

    def smoothness(self, row: int) -> Smoothness | None:
        return None if self.handle(row) else continuity(self.track)[self.owners[row]]

    def editable(self, row: int, column: int) -> bool:
        if self.handle(row):
            return FIRST_VALUE <= column < MODE
        return TIME <= column <= MODE

    def text(self, row: int, column: int, exact: bool = False) -> str:
        key, handle = int(self.owners[row]), self.handle(row)
        if FIRST_VALUE <= column < MODE:
            value = self._values(row).take(column - FIRST_VALUE, mode="clip") * self.unit.factor
            return f"{value:z.10g}" if exact else format_number(value, self.unit.decimals)
        if column == NUMBER:
            return str(key + 1)
        if handle:
            return self._name_of(handle, key) if column == MODE else ""
        if column == TIME:
            return (
                f"{self.track.times[key]:z.10g}" if exact else format_number(self.track.times[key])
            )
        return self.track.mode(key).label if column == MODE else continuity(self.track)[key].label

    def _plays_at(self, key: int) -> float:
        return float(self.scene.played(self.which.name).scene_times(self.track.times[[key]])[0])

    def _name_of(self, handle: Handle, weld: int) -> str:
        assert isinstance(self.track, Spline)
        leaving = handle.segment == weld
        rank = (
            handle.place if leaving else self.track.shapes(handle.segment).degrees[0] - handle.place
        )
        side = "out" if leaving else "in"
        return f"handle {side}" if rank == 1 else "inner point"

    def edited(self, scene: Scene, row: int, column: int, text: str) -> Scene:
        name, key = self.which.name, int(self.owners[row])
        if column == MODE:
            return edits.set_mode(scene, self.which, [key], text)
        if column == TIME:
            return edits.set_times(scene, self.which, [key], [parse_number(text, "s")])
        values = self._values(row).copy()
        values[column - FIRST_VALUE] = parse_number(text, self.unit.symbol) / self.unit.factor
        if handle := self.handle(row):
            return edits.move_handle(scene, name, handle, values)
        if self.which.channel == "rotation":
            return self.rotations.with_euler(scene, name, self._plays_at(key), values)
        return edits.set_value(scene, self.which, key, values)

    @cached_property
    def _known_values(self) -> dict[int, Array]:
        return {}

    def _values(self, row: int) -> Array:
        if row not in self._known_values:
            key = self.owners[row]
            if self._handles and self.handle(row):
                values = self._handles.positions[row - self.key_rows.searchsorted(row)]
            elif self.which.channel == "rotation":
                values = self.rotations.euler(self.scene, self.which.name, self._plays_at(key))
            else:
                values = self.track.values[key]
            self._known_values[row] = values
        return self._known_values[row]
