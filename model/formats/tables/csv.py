"""CSV: a table of poses whose columns are found by name."""

import numpy as np

from ...curves.blocks import BLOCK
from ...scene.names import unique_names
from ...scene.scene import Scene
from ..exchange import ReadOptions, Source, Survey, Target
from . import rows
from .cells import name_cell
from .reading import read_table
from .sheet import Dialect
from .surveying import survey_table
from .writing import Take, check_count, chosen, report, take_of


def read(source: Source) -> Scene:
    return read_table(source, Dialect())


def survey(source: Source) -> Survey:
    return survey_table(source, Dialect())


def write(target: Target, separator: str = ",") -> bytes:
    """Several objects follow one another, with their names in a last column."""
    takes = [take_of(target, each) for each in chosen(target)]
    check_count(sum(len(take.times) for take in takes))
    derivatives, named = target.options.derivatives, len(takes) > 1
    parts = [(separator.join(rows.header(derivatives) + ["object"] * named) + "\n").encode()]
    for take, name in zip(takes, unique_names(_one_line(t.name) for t in takes), strict=True):
        text = _lines(take, derivatives, separator)
        ending = f"{separator}{name_cell(name)}\n".encode()
        parts.append(text.replace(b"\n", ending) if named else text)
    data = b"".join(parts)
    columns = (*rows.header(False), *[""] * 12 * derivatives, *["id"] * named)
    report(target, takes, data, read, ReadOptions(columns=columns, time_unit="s"))
    return data


def _one_line(name: str) -> str:
    return "".join(each if each.isprintable() else " " for each in name).strip() or "Object"


def _lines(take: Take, derivatives: bool, separator: str) -> bytes:
    blocks = np.split(take.times, range(BLOCK, len(take.times), BLOCK))
    table = np.vstack([rows.sampled(take.scene, take.name, each, derivatives) for each in blocks])
    return rows.lines(table, separator, take.stamps())
