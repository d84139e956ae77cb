"""Tables of plain numbers under one header, as drones' programs write them."""

import numpy as np

from ...arrays import LARGEST, Array
from ...errors import WeldlineError

_COMMAS = str.maketrans(";\t", ",,", '"')  # as a spreadsheet may have saved it


def number_rows(lines: list[str], widths: tuple[int, ...], layout: str) -> Array:
    """The numbers below the first line. `layout` says what they should be, for an error."""
    rows = [row for line in lines[1:] if (row := line.strip().translate(_COMMAS).rstrip(","))]
    if not rows:
        raise WeldlineError(f"it has no rows; {layout}")
    try:
        table = np.loadtxt(rows, delimiter=",", comments=None, ndmin=2)
    except ValueError as error:
        raise WeldlineError(f"{str(error).partition(';')[0][:120].rstrip('.')}; {layout}") from None
    if table.shape[1] not in widths:
        raise WeldlineError(f"it has {table.shape[1]} columns; {layout}")
    if not (np.abs(table) <= LARGEST).all():
        raise WeldlineError(f"its numbers must be finite and within ±{LARGEST:g}")
    return table
