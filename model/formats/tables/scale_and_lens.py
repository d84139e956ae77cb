"""Reads the columns that hold a scale and a lens, which `extra_columns.py` writes."""

from dataclasses import replace

import numpy as np

from ...arrays import LARGEST, Array
from ...curves.spline import Spline
from ...scene.channels import Channel
from ...scene.objects import SceneObject
from .columns import Body
from .poses import Poses
from .reader import TableReader
from .roles import SCALE


def with_scale_and_lens(
    obj: SceneObject, reader: TableReader, body: Body, poses: Poses, recording: bool
) -> SceneObject:
    """An object with what those of its columns hold. A field of view makes it a camera."""
    if body.keys().isdisjoint((*SCALE, "fov", "focal")):
        return obj

    def column(role: str, otherwise: float = np.nan) -> Array:
        if role not in body:
            return np.full(len(poses.rows), otherwise)
        return reader.numbers(body[role], poses.rows)

    def keyed(obj: SceneObject, channel: Channel, rows: Array) -> SceneObject:
        """Rows with an empty cell give no key, and values that never change need none."""
        given = (np.abs(rows) <= LARGEST).all(axis=1)
        times, rows = poses.times[given], rows[given]
        if (rows == rows[:1]).all():
            return obj.with_rest(channel, rows[0]) if len(rows) else obj
        return obj.with_track(
            channel, Spline.through(times, rows, "linear" if recording else "auto")
        )

    obj = keyed(obj, "scale", np.column_stack([column(role, 1.0) for role in SCALE]))
    lens, focal = obj.lens, column("focal")
    view = np.radians(column("fov")) if "fov" in body else lens.field_of_view(focal)
    usable = (view > 0) & (view < np.pi)
    if (~usable & ~np.isnan(view)).any():
        reader.notes.append("Left out a lens, as a field of view lies between 0° and 180°.")
    elif usable.any():
        # The two together give the sensor's size. Of the picture's shape a table says nothing.
        ratios = (focal / lens.focal_length(view))[(focal > 0) & (focal < LARGEST) & usable]
        width = float(f"{lens.sensor_width * np.median(ratios):.12g}") if len(ratios) else None
        looks = "+z" if column("looks")[0] > 0 else lens.looks
        lens = replace(lens, sensor_width=width or lens.sensor_width, looks=looks)
        obj = keyed(replace(obj, kind="camera", lens=lens), "field_of_view", view[:, None])
    return obj
