"""The up axis of a table that `weldline sample` printed.

Programs rely on its header, and many cannot skip a comment, so neither can name the axis. Instead,
that axis's number in the first row gets an exponent of zero, with the axis's sign: a z of 1.638E+0
means +Z up. To every other program it is still 1.638.
"""

import re
from collections.abc import Sequence
from decimal import Decimal

_HEADER = ("t", "x", "y", "z")


def with_up_mark(rows: str, up: str) -> str:
    """Rows that start with t, x, y and z, with the mark of an axis such as "+z" in the first."""
    cells, column = rows.split(",", len(_HEADER)), _HEADER.index(up[1])
    cells[column] = f"{Decimal(cells[column]):f}E{up[0]}0"
    return ",".join(cells)


def marked_up_axis(headers: Sequence[str], first_row: Sequence[str]) -> str | None:
    """The axis that is marked, if any. A row with other such exponents was not written here."""
    exponents = [column for column, cell in enumerate(first_row) if re.search(r"\dE[-+]", cell)]
    if tuple(headers[: len(_HEADER)]) != _HEADER or exponents not in ([1], [2], [3]):
        return None
    mark = re.search(r"E([-+])0$", first_row[exponents[0]])
    return mark[1] + _HEADER[exponents[0]] if mark else None
