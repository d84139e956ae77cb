"""The ways in which a key can choose its derivatives."""

from enum import IntEnum
from functools import cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags
from ..errors import WeldlineError

Modes = NDArray[np.uint8]
_SharedMode = Literal["auto", "rest", "c2", "c1", "linear", "step", "natural"]
# The names of the modes that suit a `Spline`, and of those that suit a `QuaternionSpline`.
WeldMode = Literal[_SharedMode, "level", "aligned", "corner", "min-jerk", "min-snap", "catmull-rom"]
RotationMode = Literal[_SharedMode, "squad", "normalised"]


class Mode(IntEnum):
    """The rule by which a key chooses the velocity and acceleration with which it is passed."""

    AUTO = 0
    REST = 1
    C2 = 2
    C1 = 3
    ALIGNED = 4
    CORNER = 5
    LINEAR = 6
    STEP = 7
    NATURAL = 8
    MIN_JERK = 9
    CATMULL_ROM = 10
    SQUAD = 11
    NORMALISED = 12
    LEVEL = 13
    MIN_SNAP = 14

    @property
    def label(self) -> str:
        """The name in files, scripts and menus."""
        return self.name.lower().replace("_", "-")

    @property
    def summary(self) -> str:
        """What the mode does, in a line for menus and tooltips."""
        return _SUMMARIES[self]

    @property
    def promise(self) -> str:
        """The class of continuity that it guarantees, such as "C2", or "" if there is none."""
        return self.summary[:2] if self.summary[1].isdigit() else ""


_SUMMARIES = {
    Mode.AUTO: "C2, chosen for you: smooth, local and free of overshoot",
    Mode.LEVEL: "C2, like auto, and each leg stays between the heights of its keys",
    Mode.REST: "C2: eases to a stop and away again",
    Mode.C2: "C2, with your velocity",
    Mode.C1: "C1, with your velocity: acceleration may jump",
    Mode.ALIGNED: "G1: one direction, two speeds",
    Mode.CORNER: "C0: two free handles",
    Mode.LINEAR: "C0: no handles",
    Mode.STEP: "Holds until the next key",
    Mode.NATURAL: "C2: the spline of least acceleration",
    Mode.MIN_JERK: "C4: the quintic spline of least jerk",
    Mode.MIN_SNAP: "C6: the spline of least snap, as quadrotors fly",
    Mode.CATMULL_ROM: "C1, with tension, continuity and bias",
    Mode.SQUAD: "C1: Shoemake's spherical cubic",
    Mode.NORMALISED: "Blends the four components, as glTF does",
}

_BY_LABEL = {mode.label: mode for mode in Mode}
_COMMON = (Mode.AUTO, Mode.REST, Mode.C2, Mode.C1)
# In the order of the menus, where `level` is next to `auto`, and `min-snap` to `min-jerk`.
MODES = tuple(dict.fromkeys((Mode.LEVEL, *list(Mode)[: Mode.MIN_JERK + 1], Mode.MIN_SNAP, *Mode)))
WELD_MODES = tuple(mode for mode in MODES if mode not in (Mode.SQUAD, Mode.NORMALISED))
ROTATION_MODES = (*_COMMON, Mode.NATURAL, Mode.SQUAD, Mode.LINEAR, Mode.STEP, Mode.NORMALISED)

# Modes that store a velocity, and those of them that use one for both sides.
ONE_VELOCITY = (Mode.C1, Mode.C2)
USER_VELOCITY = (*ONE_VELOCITY, Mode.ALIGNED, Mode.CORNER, Mode.NORMALISED)
# A step may store one too, at which it is reached with no acceleration. Repairs set it to zero.
STORED_VELOCITY = (*USER_VELOCITY, Mode.STEP)
# Each such key depends on all the others.
SOLVED_TOGETHER = (Mode.NATURAL, Mode.MIN_JERK, Mode.MIN_SNAP)
# Modes that promise a continuous acceleration.
AUTOMATIC = (Mode.AUTO, Mode.LEVEL)
SMOOTHEST = (*AUTOMATIC, Mode.REST, Mode.C2, *SOLVED_TOGETHER)


def parse_mode(name: str | Mode, allowed: tuple[Mode, ...]) -> Mode:
    """The mode of this name, in any letter case, which must be one of those allowed."""
    wanted = name.label if isinstance(name, Mode) else str(name).strip().lower().replace("_", "-")
    if (mode := _BY_LABEL.get(wanted)) is not None and mode in allowed:
        return mode
    choices = ", ".join(mode.label for mode in allowed)
    raise WeldlineError(f"there is no mode {wanted!r} here; choose from {choices}")


def among(modes: Modes, *wanted: Mode) -> Flags:
    """For each mode in an array, whether it is one of these. It is a faster `np.isin`."""
    return _membership(wanted).take(modes)


@cache
def _membership(wanted: tuple[Mode, ...]) -> Flags:
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return table
