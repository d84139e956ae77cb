"""Units that a header leaves out, where the numbers themselves tell."""

import numpy as np

from ...arrays import Array
from ..text import ask

SURELY_DEGREES = 8 * np.pi
# Unix time from 1973 to 2286 has ten digits or nearly, and three more in each finer unit.
_UNIX = {"ms": (1e11, 1e13), "us": (1e14, 1e16), "ns": (1e17, 1e19)}


def time_unit_of(values: Array) -> str:
    values = values[~np.isnan(values)]
    if not len(values):
        return "s"
    for unit, (low, high) in _UNIX.items():
        if low <= values.min() < high:
            return unit
    step = float(np.median(np.abs(np.diff(values)))) if len(values) >= 30 else 0.0
    # Many whole numbers far apart are more often the ticks of a device than seconds.
    if step >= 10 and not (values % 1).any():
        question = f"What is the unit of time? The rows are {step:g} apart, in no stated unit."
        raise ask(question, "time_unit", "s, ms, us or ns")
    return "s"


def angle_unit_of(angles: Array) -> str:
    """One column for each axis."""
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
    question = f"Are the angles in degrees or radians? The largest is {reach.max():.4g}."
    raise ask(question, "angle_unit", "deg or --angle-unit rad")
