"""What a column of a table can stand for, and in which units."""

from collections.abc import Container, Iterable
from math import pi
from typing import get_args

from ...rotation.euler import ORDERS
from ..exchange import ColumnRole

POSITION = ("x", "y", "z")
QUATERNION = ("qw", "qx", "qy", "qz")
ANGLES = ("rx", "ry", "rz")
GLOBE = ("lat", "lon")  # in degrees, in place of x and y; z is then the height
POSE = (*POSITION, *QUATERNION, *ANGLES, *GLOBE)
SCALE = ("sx", "sy", "sz")
# "date" and "nanosec" are added to "t". An empty role leaves a column out.
CLOCK = ("t", "frame", "date", "nanosec")
LABELS = ("id", "parent")
ROLES: tuple[str, ...] = get_args(ColumnRole)

# Each gives metres, radians or seconds.
LENGTH_UNITS = {
    "m": 1.0,
    "cm": 0.01,
    "mm": 0.001,
    "um": 1e-6,
    "km": 1e3,
    "in": 0.0254,
    "ft": 0.3048,
}
ANGLE_UNITS = {"deg": pi / 180, "rad": 1.0}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "d": 86400.0}
# For each option, the roles that it covers and the units that it knows.
UNITS = {
    "length_unit": (POSITION, LENGTH_UNITS),
    "angle_unit": (ANGLES, ANGLE_UNITS),
    "time_unit": (("t",), TIME_UNITS),
}
DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")
# Three angles are Euler angles in some order, or a rotation vector: the axis times the angle.
ANGLE_ORDERS = (*ORDERS, "vector")
# Rz Ry Rx: yaw, pitch and roll, and also what Blender and Maya call XYZ.
USUAL_EULER_ORDER = "zyx"


def without(roles: Iterable[str], unwanted: Container[str]) -> tuple[str, ...]:
    """The same roles, but with the columns that have an unwanted one left out."""
    return tuple("" if role in unwanted else role for role in roles)
