"""The tables that other programs export, one record each.

A record tells how to recognise a program's files, rewrites its names into those of a plain table,
and says what its files leave unsaid. The reader knows no program by name.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...scene.lens import Lens
from ..exchange import ReadOptions
from .grid import Grid


@dataclass(frozen=True)
class Dialect:
    """How one program writes tables. The default is a plain table, which has to say it all."""

    title: str = ""
    # A pattern for the lines down to the first row, or for that row alone if there is no header.
    # Cells are split by tabs here, whatever splits them in the file.
    signature: str = ""
    # The first pattern that matches all of a column's path gives its plain name, and the group
    # "body" the object that it belongs to. Other columns keep their names.
    names: Mapping[str, str] = field(default_factory=dict)
    # Patterns for the lines above the header, and what they say in plain words.
    statements: Mapping[str, str] = field(default_factory=dict)
    # What holds where neither the file nor the user says otherwise.
    defaults: ReadOptions = field(default_factory=ReadOptions)
    further_columns: bool = True  # There may be more than `defaults.columns`.
    gaps: bool = False  # A lost object may leave part of its pose empty, or its row short.
    first_frame: int = 0
    lens: Lens | None = None  # if it records a camera
    field_of_view: float = 0.8
    refusal: str = ""  # why such a file cannot be read

    @property
    def is_known(self) -> bool:
        """Whether a known program or format wrote the table, which is then a recording."""
        return bool(self.title or self.defaults.columns)

    def plain_name(self, path: str) -> tuple[str, str]:
        """The object that a column belongs to, or "", and the column's name in a plain table."""
        for pattern, name in self.names.items():
            if found := re.fullmatch(pattern, path[:400], re.IGNORECASE):
                return (found.groupdict().get("body") or "").strip("./_ "), found.expand(name)
        return "", path


_REST_LEFT_OUT = {".*": ""}
_NUMBER, _FRAME_NAME = r"(?:\t(?:[-\u2212+.,\de]+|nan))", r"\t(?:[^\t\d+.-][^\t]*)?"


def _having(*names: str) -> str:
    """A signature for a header that has a column for each pattern, in any order."""
    return "^" + "".join(rf"(?=(?:.*\t)?(?:{name})(?:\t|$))" for name in names)


VICON = Dialect(
    "a Vicon export",
    _having("Frame", "Sub ?Frame"),
    names={
        r"\|*Frame(?: \(.*\))?": "frame",
        r"(?:(?:Global Angle (?:\(.*\) )?)?(?P<body>.*?)(?::(?P=body))?\|)?"
        r"(?P<name>[RT]?[XYZW](?: \(.*\))?)": r"\g<name>",
        **_REST_LEFT_OUT,
    },
    statements={
        r"^(?:Objects|Segments|Trajectories)\n([\d.,]+)$": r"rate: \1",
        r"Global Angle \(Euler ?([XYZ]{3})": r"rotation order: \1",
    },
    defaults=ReadOptions(up="+z", length_unit="mm", euler_order="vector"),
    gaps=True,
    first_frame=1,
)

_MOTIVE = r"\A(?>(?s:.*?)(?:^Format Version|Length Units)\t)(?s:.*)"
_MOTIVE_CLOCK = {r"(?:.*\|)?Frame": "frame", r"(?:.*\|)?Time(?: \(Seconds\))?": "t (s)"}
_MOTIVE_POSE = r"\|(?P<body>[^|]*)\|(?:.*\|)?(?P<kind>Position|Rotation)\|(?P<axis>[XYZW])"
MOTIVE = Dialect(
    "an OptiTrack Motive export",
    _MOTIVE + r"\t(?:Rigid Body|Bone)(?:\t|$)",
    names={**_MOTIVE_CLOCK, "(?:Rigid Body|Bone)" + _MOTIVE_POSE: r"\g<kind> \g<axis>"}
    | _REST_LEFT_OUT,
    statements={
        r"Rotation Type\t([XYZ]{3})\b": r"rotation order: \1 intrinsic",
        r"Capture Start Time\t(\S+ \d+)\.(\d+)\.": r"start time: \1:\2:",
        r"Take (?:Name|Notes)\t[^\t\n]*": "",
    },
    defaults=ReadOptions(up="+y", angle_unit="deg"),
    gaps=True,
)
MOTIVE_MARKERS = replace(
    MOTIVE,
    signature=_MOTIVE + r"\tMarker\t",
    names={**_MOTIVE_CLOCK, "Marker" + _MOTIVE_POSE: r"\g<kind> \g<axis>"} | _REST_LEFT_OUT,
)
MOTIVE_LOCAL_BONES = Dialect(
    signature=_MOTIVE + r"Coordinate Space\tLocal(?s:.*)\tBone\t",
    refusal="its bones are measured from their parents. Export it again with global coordinates",
)

# A message's fields, after its topic if the dump has one. The stamp is the pose's own time.
_TOPIC = r"(?:field)?(?P<body>(?:/[^/]+)?.*?)(?:[./_]?(?:pose|transform)){0,3}[./_]?"
_ROS_NAMES = {
    _TOPIC + r"header[./_]stamp(?:[./_](?P<unit>n?secs?|nanosec))?": r"t \g<unit>",
    _TOPIC + r"(?P<kind>position|translation|orientation|rotation)[./_](?P<axis>[xyzw])": (
        r"\g<kind> \g<axis>"
    ),
    r"[_%]*(?:time|timestamp|rosbagTimestamp)": "arrival time",
}
ROS = Dialect(
    "a ROS dump",
    r"header[./_]stamp|" + _having("__time", r"/[^\t]*"),
    _ROS_NAMES,
    {},
    ReadOptions(up="+z"),
    gaps=True,
)
ROS_TRANSFORMS = replace(
    ROS,
    signature=_having(r"[^\t]*child_frame_id", r"[^\t]*transform[./_]translation[./_]x"),
    names={_TOPIC + "child_frame_id": "id", _TOPIC + "header[./_]frame_id": "parent frame"}
    | _ROS_NAMES,
)
_ROSTOPIC = _having("%?time", r"field\.[^\t]*")
ROSTOPIC = replace(ROS, signature=_ROSTOPIC, defaults=ReadOptions(up="+z", time_unit="ns"))
ROSTOPIC_TRANSFORMS = replace(
    ROSTOPIC, signature=_ROSTOPIC + ROS_TRANSFORMS.signature, names=ROS_TRANSFORMS.names
)


def _ros2_echo(frames: tuple[str, ...], numbers: int) -> Dialect:
    """`ros2 topic echo --csv` writes a message's fields in order, with no header."""
    signature = rf"\A\d+\t\d{{1,9}}{_FRAME_NAME * len(frames)}{_NUMBER}{{{numbers}}}\t?\Z"
    columns = ("t", "nanosec", *frames, "x", "y", "z", "qx", "qy", "qz", "qw")
    return Dialect("a ROS 2 dump", signature, defaults=ReadOptions(up="+z", columns=columns))


_PX4_FIELDS = r"timestamp_sample|ref_timestamp|xy_valid|quat_reset_counter|rollspeed|eph"
PX4 = Dialect(
    "a PX4 log",
    _having("timestamp", _PX4_FIELDS) + r"|^timestamp\t.*\tq\[3\].*\n\d{6,11}\t",
    names={
        "timestamp": "t",
        r"[xyz]|q\[[0-3]\]|roll|pitch|yaw|heading": r"\g<0>",
        **{rf"position\[{index}\]": axis for index, axis in enumerate("xyz")},
        **_REST_LEFT_OUT,
    },
    defaults=ReadOptions(up="-z", time_unit="us", angle_unit="rad", euler_order="zyx"),
    gaps=True,
)
PX4_SENSOR = Dialect(
    signature=_having("timestamp", "timestamp_sample", "device_id", "x"),
    refusal="it holds a PX4 sensor's readings, not poses. Open the log's vehicle_local_position, "
    "vehicle_attitude or vehicle_odometry",
)
AIRSIM = Dialect(
    "an AirSim recording",
    _having(
        "Time ?Stamp", r"POS[_ ]X|Position\(x\)", r"(?-i:Q_W)|Vehicle ?Name|Image ?(?:File|Name)"
    ),
    defaults=ReadOptions(up="-z", time_unit="ms"),
)
# EuRoC's order. Velocities, or the comma that ends each row, tell it from other bare tables.
VINS = Dialect(
    "a VINS result",
    rf"\A\d{{18,19}}{_NUMBER}{{7}}(?:{_NUMBER}{{3}}\t?|\t)\Z",
    defaults=ReadOptions(
        up="+z", time_unit="ns", columns=("t", "x", "y", "z", "qw", "qx", "qy", "qz")
    ),
)
SPLIT_CLOCK = Dialect(
    signature=_having("hours?", "minutes?", "seconds?") + r"(?!(?:.*\t)?(?:t\t|[^\t]*time))",
    refusal="its hours, minutes and seconds are in separate columns. Join them into one time",
)
CRAZYFLIE = Dialect(
    signature=r"\tx\^0\tx\^1\t",
    refusal="it is a Crazyflie trajectory, whose rows are the coefficients of polynomial "
    "pieces and not poses. Read it with --from crazyflie",
)

# The first that matches is taken.
DIALECTS = (
    VICON,
    MOTIVE_LOCAL_BONES,
    MOTIVE,
    MOTIVE_MARKERS,
    ROSTOPIC_TRANSFORMS,
    ROSTOPIC,
    ROS_TRANSFORMS,
    ROS,
    _ros2_echo(("",), 7),  # PoseStamped
    _ros2_echo(("",), 7 + 36),  # PoseWithCovarianceStamped
    _ros2_echo(("", ""), 7 + 36 + 6 + 36),  # Odometry
    _ros2_echo(("parent", "id"), 7),  # TransformStamped
    PX4_SENSOR,
    PX4,
    AIRSIM,
    VINS,
    SPLIT_CLOCK,
    CRAZYFLIE,
)


def dialect_of(grid: Grid) -> Dialect:
    """That of the program that wrote a table, or the plain one."""
    text = "\t".join(grid.first_rows[0])
    if any(grid.headers):
        names = "\t".join(path.rpartition("|")[2] for path in grid.paths)
        text = f"{grid.preamble}\n{names}\n{text}".replace("\u00a0", " ")
    else:
        line = grid.text[grid.start : grid.start + 4096].partition("\n")[0]
        if line.endswith(grid.separator) and grid.separator != " ":
            text += "\t"
    flags = re.MULTILINE | re.IGNORECASE
    return next((each for each in DIALECTS if re.search(each.signature, text, flags)), Dialect())
