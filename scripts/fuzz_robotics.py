"""Small ROS bags, a GPX track and a table of places, for the fuzzer and the tests."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

GPX = """<?xml version="1.0"?>
<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1"><trk><name>Walk</name><trkseg>
<trkpt lat="0" lon="0"><ele>0</ele><time>2024-05-01T10:00:00Z</time></trkpt>
<trkpt lat="0.0001" lon="0"><time>2024-05-01T12:00:02+02:00</time></trkpt></trkseg><trkseg>
<trkpt lat="0.0001" lon="0.0001"><ele>4</ele><time>2024-05-01T10:00:04.5Z</time></trkpt>
</trkseg></trk><trk></trk></gpx>
"""
PLACES = "time,lat,lon,alt (ft),yaw (deg)\n0,47,8,100,0\n1,47.0001,8,110,90\n"
_TF = "tf2_msgs/msg/TFMessage"
_ARRIVAL = 1_800_000_000 * 10**9  # of the first message, on another clock than its stamp

# A stamp in nanoseconds, a parent frame, a child frame, a position, and a quaternion with w last.
Row = tuple[int, str, str, Sequence[float], Sequence[float]]


class Messages:
    """Makes the messages of ROS 1 or ROS 2."""

    def __init__(self, ros1: bool) -> None:
        self.ros1 = ros1
        self.store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.LATEST)
        if _TF not in self.store.types:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(definition, _TF))

    def make(self, kind: str, rows: Sequence[Row]) -> Any:
        """A "tf" or "path" message of all the rows, or a "pose" or "odometry" one of the first."""
        stamp, parent, child, position, rotation = rows[0]
        time = self._new("builtin_interfaces/Time", *divmod(stamp, 10**9))
        header = self._new("std_msgs/Header", *[0] * self.ros1, time, parent)
        point = self._new("geometry_msgs/Vector3", *position)
        turn = self._new("geometry_msgs/Quaternion", *rotation)
        pose = self._new("geometry_msgs/Pose", point, turn)
        if kind == "pose":
            return self._new("geometry_msgs/PoseStamped", header, pose)
        if kind == "transform":
            transform = self._new("geometry_msgs/Transform", point, turn)
            return self._new("geometry_msgs/TransformStamped", header, child, transform)
        if kind == "path":
            return self._new("nav_msgs/Path", header, [self.make("pose", [x]) for x in rows])
        if kind == "tf":
            return self._new("tf2_msgs/TFMessage", [self.make("transform", [x]) for x in rows])
        twist = self._new("geometry_msgs/Twist", point, point)
        twist = self._new("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
        pose = self._new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
        return self._new("nav_msgs/Odometry", header, child, pose, twist)

    def _new(self, name: str, *fields: Any) -> Any:
        return self.store.types[name.replace("/", "/msg/")](*fields)


def write_bag(
    path: Path, messages: Iterable[tuple[str, str, Sequence[Row]]], mcap: bool = False
) -> Path:
    """Write each topic, kind and rows: for ROS 1 if the name ends in .bag, or else as a folder."""
    maker, connections = Messages(path.suffix == ".bag"), {}
    plugin = rosbag2.StoragePlugin.MCAP if mcap else rosbag2.StoragePlugin.SQLITE3
    encode = maker.store.serialize_ros1 if maker.ros1 else maker.store.serialize_cdr
    writer: Any = (
        rosbag1.Writer(path)
        if maker.ros1
        else rosbag2.Writer(path, version=9, storage_plugin=plugin)
    )
    with writer:
        for number, (topic, kind, rows) in enumerate(messages):
            name = (message := maker.make(kind, rows)).__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, name, typestore=maker.store)
            writer.write(connections[topic], _ARRIVAL + number * 10**7, encode(message, name))
    return path


def drive() -> list[tuple[str, str, Sequence[Row]]]:
    """A robot that drives along +X at 1 m/s from the stamp 1000 s, in a map that lies 5 m off."""
    rows = [
        (10**12 + n * 10**8, "odom", "base_link", (n / 10, 0, 0), (0, 0, 0, 1)) for n in range(11)
    ]
    fixed = ("/tf_static", "tf", [(0, "map", "odom", (0, 5, 0), (0, 0, 0, 1))])
    return [fixed, *(("/tf", "tf", [row]) for row in rows)]


def robotics_seeds() -> dict[str, list[bytes]]:
    """Seeds by the name of their format."""
    path = [("/plan", "path", [rows[0] for _, _, rows in drive()[1:]])]
    with TemporaryDirectory() as folder:
        bags = [write_bag(Path(folder, f"{n}.bag"), x) for n, x in enumerate((drive(), path))]
        for mcap, suffix in ((True, "mcap"), (False, "db3")):
            bags += write_bag(Path(folder, suffix), drive(), mcap).glob(f"*.{suffix}")
        return {"rosbag": [each.read_bytes() for each in bags], "gpx": [GPX.encode()]}
