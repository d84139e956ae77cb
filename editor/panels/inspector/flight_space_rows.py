"""The rows that say what must stay clear: an object's radius, the floor and the flight volume."""

from functools import partial

import numpy as np

from ....model import Scene, SceneObject, edits
from ....model.arrays import Array
from ....model.edits.several_objects import edit_each
from ...widgets.form import check_box, side_by_side
from ...widgets.text import label
from ...widgets.units import METRES
from .page import Page

_SAMPLES = 200  # of the motion, to find how far it reaches


class FlightSpaceRows:
    """Adds its rows to the end of a page's form."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._radius = page.add_numbers("Radius", self._set_radius, METRES, "")
        self._radius.setToolTip("The ball round its origin that must stay clear of everything")
        heading = label("Flight space of the scene", "heading")
        heading.setContentsMargins(0, 6, 0, 2)
        page.form.addRow(heading)
        self._has_floor = check_box("Floor", self._switch_floor)
        self._has_volume = check_box("Flight volume", self._switch_volume)
        page.form.add("", side_by_side(self._has_floor, self._has_volume, stretched=(0, 1)))
        self._floor = page.add_numbers("Floor height", self._set_floor, METRES, "")
        self._low = page.add_numbers("Volume from", partial(self._set_corner, 0), METRES)
        self._high = page.add_numbers("Volume to", partial(self._set_corner, 1), METRES)

    def show_object(self, obj: SceneObject) -> None:
        """Show an object's radius, and whichever of the floor and the volume the scene has."""
        scene, form = self._page.workspace.scene, self._page.form
        self._radius.show_values(obj.radius)
        self._has_floor.setChecked(form.show_row(self._floor, scene.floor is not None))
        self._floor.show_values(scene.floor or 0.0)
        self._has_volume.setChecked(scene.volume is not None)
        for row, corner in (self._low, "low"), (self._high, "high"):
            if form.show_row(row, scene.volume):
                row.show_values(getattr(scene.volume, corner))

    def _set_radius(self, scene: Scene, values: Array) -> Scene:
        """Every selected object gets it, so that a swarm is set at once."""
        edit = partial(edits.set_radius, radius=max(values[0], 0))
        return edit_each(scene, self._page.workspace.selection.names, edit)

    def _set_floor(self, scene: Scene, values: Array) -> Scene:
        return edits.set_floor(scene, values[0])

    def _set_corner(self, end: int, scene: Scene, values: Array) -> Scene:
        assert scene.volume is not None
        corners = np.array([scene.volume.low, scene.volume.high])
        corners[end] = values
        return edits.set_volume(scene, *corners)

    def _switch_floor(self, on: bool) -> None:
        self._page.apply("Set floor", edits.set_floor, height=0.0 if on else None)

    def _switch_volume(self, on: bool) -> None:
        """A new volume holds all the motion, with a metre or so to spare."""

        def switch(scene: Scene) -> Scene:
            points = scene.poses(np.linspace(scene.start, scene.stop, _SAMPLES))[0]
            spare = 1 + max(each.radius for each in scene)
            low, high = points.min(axis=(0, 1)) - spare, points.max(axis=(0, 1)) + spare
            return edits.set_volume(scene, np.floor(low) if on else None, np.ceil(high))

        self._page.apply("Set flight volume", switch)
