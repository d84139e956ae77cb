"""CSV: a table of poses whose columns are found by name."""

import numpy as np

from ...curves.blocks import BLOCK
from ...evaluation.scene import Scene
from ..exchange import ReadOptions, Source, Survey, Target
from . import rows
from .cells import name_cells
from .reading import read_table
from .sections import opening_grid
from .surveying import survey_table
from .writing import Take, check_count, chosen, report, take_of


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
    """Several objects follow one another, with their names in a last column."""
    takes = [take_of(target, each) for each in chosen(target)]
    check_count(sum(len(take.times) for take in takes))
    derivatives, named, up = target.options.derivatives, len(takes) > 1, target.scene.up
    # A table is read as +Y up, unless a column such as up_z holds 1 or -1.
    upright = {} if up == "+y" else {f"up_{up[1]}": "1" if up[0] == "+" else "-1"}
    header = [*rows.header(derivatives), *upright, *["object"] * named]
    parts = [(separator.join(header) + "\n").encode()]
    for take, name in zip(takes, name_cells(take.name for take in takes), strict=True):
        text = _lines(take, derivatives, separator)
        ending = separator.join(["", *upright.values(), *[name] * named]) + "\n"
        parts.append(text.replace(b"\n", ending.encode()))
    data = b"".join(parts)
    columns = (*rows.header(False), *[""] * (12 * derivatives + len(upright)), *["id"] * named)
    report(target, takes, data, read, ReadOptions(columns=columns, time_unit="s"))
    return data


def _lines(take: Take, derivatives: bool, separator: str) -> bytes:
    blocks = np.split(take.times, range(BLOCK, len(take.times), BLOCK))
    table = np.vstack([rows.sampled(take.scene, take.name, each, derivatives) for each in blocks])
    return rows.lines(table, separator, take.stamps())
