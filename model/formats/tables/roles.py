"""What a column of a table can stand for, and in which units."""

from math import pi

POSITION = ("x", "y", "z")
QUATERNION = ("qw", "qx", "qy", "qz")
EULER = ("rx", "ry", "rz")
ROLES = ("", "t", "frame", *POSITION, *QUATERNION, *EULER, "id")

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
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0}
DECIMAL_MARKS = {"point": ".", "comma": ","}
# Rz Ry Rx: yaw, pitch and roll, and also what Blender and Maya call XYZ.
USUAL_EULER_ORDER = "zyx"


def fault_in(roles: tuple[str, ...], chosen: bool = False) -> str:
    """Why these columns do not make a pose, if they do not. A user may choose a flat path."""
    given = set(roles)
    for role in ROLES[1:]:
        if roles.count(role) > 1:
            return f"More than one column could be {role}."
    if given & set(QUATERNION) and given & set(EULER):
        return "A rotation is either a quaternion or Euler angles, not both."
    if given >= {"t", "frame"}:
        return "Times come either from t or from frame, not both."
    for group in (QUATERNION,) if chosen else (POSITION, QUATERNION):
        if given & set(group) and (missing := [role for role in group if role not in given]):
            return f"No column is known to be {' or '.join(missing)}."
    if not given & {*POSITION, *QUATERNION, *EULER}:
        return "No column is known to be a position or a rotation."
    return ""
