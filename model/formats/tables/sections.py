"""From a file's bytes to the table to read, which may be one of several."""

import re

from ...errors import WeldlineError
from ...scene.capacity import MOST_ROWS, check_size
from ..text import OPENING, decoded, opening
from .grid import SEARCHED_LINES, Grid

# Vicon heads each table with a title and a rate. The first of these titles that it has is read.
_WANTED = ("Objects", "Segments", "Trajectories")
_TITLES = "|".join((*_WANTED, "Devices", "Events", "Joints", "Model Outputs"))
_SECTION = re.compile(rf'\n[ "]*({_TITLES})[ ",;\t]*\n[ ",;\t\n]*\d[\d., ";\t]*(?=\n)')


def opening_grid(data: bytes) -> Grid:
    """The table, with only its first rows if the file is long."""
    text = opening(data)
    # The table that is wanted may follow a long one that is not.
    first = _SECTION.search("\n" + text)
    return _grid_in(decoded(data) if first and first[1] not in _WANTED[:2] else text, [])


def whole_grid(data: bytes, notes: list[str]) -> Grid:
    """The whole table. Any other tables in the file are named in `notes`."""
    # A large file is first looked over, so that a refusal need not wait for all to be decoded.
    if len(data) > 64 * OPENING:
        opening_grid(data)
    # Lines are worth counting only if the opening has enough for its size.
    crowded = _lines_in(data[:OPENING]) * len(data) / OPENING > MOST_ROWS / 2
    if crowded and (lines := _lines_in(data)) > MOST_ROWS + SEARCHED_LINES:
        check_size(lines, MOST_ROWS, "rows")
    return _grid_in(decoded(data), notes)


def _lines_in(data: bytes) -> int:
    return data.count(b"\n") or data.count(b"\r")


def _grid_in(text: str, notes: list[str]) -> Grid:
    if not _SECTION.search("\n" + text[:OPENING]):
        return Grid.of(text)
    sections = list(_SECTION.finditer("\n" + text))
    titles = [each[1] for each in sections]
    wanted = next((titles.index(title) for title in _WANTED if title in titles), None)
    if wanted is None:
        raise WeldlineError(f"it has {', '.join(titles)}, but no table of {' or '.join(_WANTED)}")
    start, end = [*(each.start() for each in sections), len(text)][wanted : wanted + 2]
    if others := titles[:wanted] + titles[wanted + 1 :]:
        notes.append(f"Read the table of {titles[wanted]}, and left out {', '.join(others)}.")
    return Grid.of(text[start:end], text.count("\n", 0, start))
