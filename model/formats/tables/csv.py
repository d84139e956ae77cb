"""CSV: a table of poses whose columns are found by name."""

import numpy as np

from ...analysis.channel_motion import POSE_CHANNELS
from ...curves.blocks import BLOCK
from ...evaluation.scene import Scene
from ..exchange import ReadOptions, Source, Survey, Target
from ..export_selection import chosen_objects
from . import rows
from .cells import name_cells
from .extra_columns import HELD, ExtraColumns
from .grid import opening_grid
from .naming import roles_named
from .reading import read_table
from .sampled_motion import SampledMotion, check_frame_count, report_samples, with_stamps
from .surveying import survey_table


def recognises(source: Source) -> bool:
    """Any table that is not split by tabs."""
    return source.parsed_once(opening_grid).separator != "\t"


def read(source: Source) -> Scene:
    """Read a plain table, or the export of a program that has a dialect."""
    return read_table(source)


def survey(source: Source) -> Survey:
    """How the table would be read."""
    return survey_table(source)


def write(target: Target, separator: str = ",") -> bytes:
    """A table of world poses. Several objects follow one another, named in a last column."""
    motions = [with_stamps(target, each) for each in chosen_objects(target)]
    check_frame_count(sum(len(motion.times) for motion in motions))
    derivatives, named, up = target.options.derivatives, len(motions) > 1, target.scene.up
    # A table is read as +Y up, unless a column such as up_z holds 1 or -1.
    upright = {} if up == "+y" else {f"up_{up[1]}": "1" if up[0] == "+" else "-1"}
    options, names = target.options, [each.name for each in motions]
    extra = ExtraColumns(
        target.scene, names, options.extra_columns, options.fps, options.angle_order
    )
    header = [*rows.header(derivatives), *extra.header, *upright]
    roles = list(roles_named(header))
    if named:
        header, roles = [*header, "object"], [*roles, "id"]
    parts = [(separator.join(header) + "\n").encode()]
    for motion, name in zip(motions, name_cells(names), strict=True):
        text = _lines(motion, extra, derivatives, separator)
        last_cells = [*upright.values(), name] if named else upright.values()
        ending = separator.join(["", *last_cells]) + "\n"
        parts.append(text.replace(b"\n", ending.encode()))
    data = b"".join(parts)
    if derivatives:
        target.notes.extend(rows.estimate_notes(target.scene, names))
    stated = ReadOptions(columns=tuple(roles), time_unit="s")
    held = (*POSE_CHANNELS, *(HELD[each] for each in options.extra_columns if each in HELD))
    report_samples(target, motions, data, read, stated, held)
    return data


def _lines(motion: SampledMotion, extra: ExtraColumns, derivatives: bool, separator: str) -> bytes:
    scene, name = motion.scene, motion.name
    blocks = np.split(motion.times, range(BLOCK, len(motion.times), BLOCK))
    table = np.vstack(
        [extra.added_to(rows.sampled(scene, name, each, derivatives), name) for each in blocks]
    )
    return rows.lines(table, separator, motion.stamps())
