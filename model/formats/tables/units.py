"""Units that a file leaves out, where the numbers themselves tell. Otherwise they are asked."""

import numpy as np

from ...arrays import Array
from ...evaluation.stamps import UNIX_TIMES
from ..text import ask
from .roles import TIME_UNITS

SURELY_DEGREES = 8 * np.pi
_SERIAL_DAYS = (36_892, 51_136)  # 2001 to 2040, in a spreadsheet's days since 1899
# The longest usual step, in seconds, at which Unix time is believed in each unit. A device's
# microseconds or nanoseconds since it started can have as many digits, but then seem far apart.
_UNIX_STEPS = {"s": 100, "ms": 100, "us": 2, "ns": np.inf}
# So many rows, at least so far apart, are more often a device's ticks than seconds. These are
# judgements: 100 rows 2 apart are a 500 Hz log, whereas 30 may be a drone's waypoints.
_TICKS = ((100, 1.5), (30, 4), (10, 15), (5, 250), (2, 1e6))
# Rates whose frames are no whole number of milliseconds, and so are told from a few rows.
_FRAME_RATES = (24, 30, 60, 72, 90, 120, 144, 240)
# The intervals, in minutes, at which people log into spreadsheets.
_LOGGING_MINUTES = np.array([2, 5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440])


def time_unit_of(values: Array, label: str, rate: float | None = None) -> str:
    """The unit of a column of times, from their size and spacing and from any stated rate."""
    values = np.unique(values[~np.isnan(values)])
    if not len(values):
        return "s"
    first, step = values[0], float(np.median(np.diff(values))) if len(values) > 1 else 0.0
    for unit, factor in TIME_UNITS.items():
        if rate and 0.5 < step * factor * rate < 2:
            return unit
    for unit, longest in _UNIX_STEPS.items():
        factor = TIME_UNITS[unit]
        if UNIX_TIMES[0] < first * factor < UNIX_TIMES[1] and step * factor < longest:
            return unit
    if step and _may_be_days(values, step):
        question = f"Is column {label} in seconds, or in a spreadsheet's days?"
        raise ask(question, "time_unit", "d or --time-unit s")
    # Counting in ones from somewhere in the middle, as a 1 kHz log does.
    counter = len(values) >= 200 and step >= 1 and first > 1
    frames = any(abs(step * rate / 1000 - 1) < 1e-3 for rate in _FRAME_RATES)
    if counter or frames or any(len(values) >= rows and step >= apart for rows, apart in _TICKS):
        # The likeliest unit is the coarsest that gives over a row a second.
        units = sorted(("ms", "us", "ns", "s"), key=lambda unit: step * TIME_UNITS[unit] > 1)
        question = f"What is the unit of time in column {label}? The rows are {step:g} apart."
        raise ask(question, "time_unit", f"{', '.join(units[:-1])} or {units[-1]}")
    return "s"


def _may_be_days(values: Array, step: float) -> bool:
    """A phone's seconds since midnight have the size of date serials, but a frame rate's step."""
    if 0 < values[0] < 1:  # A time of day alone. As seconds, it would be over 10 kHz.
        return bool(step < 1e-4 and values[0] > values[-1] - values[0])
    logged = (np.abs(step * 1440 / _LOGGING_MINUTES - 1) < 0.003).any()
    in_range = _SERIAL_DAYS[0] < values[0] < _SERIAL_DAYS[1]
    return bool(in_range and (step < 9e-4 or logged or len(values) < 10))


def angle_unit_of(angles: Array, labels: str) -> str:
    """Degrees or radians, for a table of angles with one column for each axis."""
    angles = angles[~np.isnan(angles).any(axis=1)]
    reach = np.abs(angles).max(axis=0, initial=0)
    if not reach.any():
        return "deg"
    # Radians pass a whole turn only on an axis that spins, and not in round numbers.
    beyond = int((reach > 2 * np.pi + 0.02).sum())
    if beyond > 1 or (beyond and (reach.max() > SURELY_DEGREES or not (angles % 0.5).any())):
        return "deg"
    steps = np.abs(np.diff(angles, axis=0))
    wraps = np.abs(steps - 2 * np.pi) < 0.3
    if not beyond and wraps.any() and len(angles) >= 10 and steps[~wraps].max(initial=0) < 1:
        return "rad"
    twelfths = angles / (np.pi / 12)
    if reach.max() > 0.5 and np.abs(twelfths - twelfths.round()).max() < 0.004:
        return "rad"
    question = f"Are the angles in {labels} degrees or radians? The largest is {reach.max():.4g}."
    raise ask(question, "angle_unit", "deg or --angle-unit rad")
