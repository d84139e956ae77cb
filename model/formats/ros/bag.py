"""The pose messages of a bag, as `rosbags` decodes them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from ... import storage
from ...errors import WeldlineError
from ...runtime.jobs import report_progress
from ...scene.capacity import MOST_ROWS, check_size
from ..exchange import Source

TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
PATH = "nav_msgs/msg/Path"
_SINGLE_POSES = (
    "nav_msgs/msg/Odometry",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/TransformStamped",
)
_MISSING = (
    'ROS bags need the ros extra. Run `pip install ".[ros]"` in Weldline\'s folder, '
    "or `pip install rosbags`."
)


class StampedPose(NamedTuple):
    """The pose of the frame `child` in the frame `parent`. Times are in nanoseconds."""

    stamp: int
    arrival: int
    parent: str
    child: str  # empty if the message does not name it
    values: tuple[float, ...]  # x, y, z, and the quaternion with w first


class Bag:
    """An open bag. `types` gives the message type of each topic that holds poses."""

    def __init__(self, reader: Any, is_ros1: bool) -> None:
        self._reader, self._is_ros1 = reader, is_ros1
        self.all_topics = sorted({each.topic for each in reader.connections})
        known = (*TRANSFORMS, PATH, *_SINGLE_POSES)
        self._connections = [x for x in reader.connections if x.msgtype in known and x.msgcount]
        self.types: dict[str, str] = dict(sorted((x.topic, x.msgtype) for x in self._connections))

    def messages(self, topic: str) -> Iterator[list[StampedPose]]:
        """The poses in each message of a topic, in order of arrival."""
        connections = [each for each in self._connections if each.topic == topic]
        total, poses = sum(each.msgcount for each in connections), 0
        check_size(total, MOST_ROWS, "messages")
        store = _typestore(self._is_ros1)
        decode = store.deserialize_ros1 if self._is_ros1 else store.deserialize_cdr
        with _library_errors():
            for done, (connection, arrival, data) in enumerate(self._reader.messages(connections)):
                if not done % 1000:
                    report_progress(min(done / total, 1.0), topic)
                kind = TRANSFORMS[0] if connection.msgtype in TRANSFORMS else connection.msgtype
                found = _poses_in(decode(data, kind), arrival)
                # Only one message of a path is kept.
                poses = len(found) + (0 if kind == PATH else poses)
                check_size(poses, MOST_ROWS, "poses")
                yield found


@contextmanager
def opened(source: Source) -> Iterator[Bag]:
    """The bag of a file, or of the folder that a `metadata.yaml` describes."""
    try:
        from rosbags import rosbag1, rosbag2
    except ImportError:
        raise WeldlineError(_MISSING) from None
    path, is_ros1 = source.path, source.data.startswith(b"#ROSBAG")
    if path.suffix == ".yaml":
        path = path.parent
        for member in path.iterdir():
            if member.suffix in (".db3", ".mcap", ".zstd"):
                storage.record_read(member)
    elif not (is_ros1 or path.suffix in (".db3", ".mcap")):
        raise WeldlineError("the name of a ROS 2 bag must end in .mcap or .db3")
    with _library_errors():
        reader = rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(path)
        reader.open()
    try:
        with _library_errors():
            bag = Bag(reader, is_ros1)
        yield bag
    finally:
        reader.close()


@contextmanager
def _library_errors() -> Iterator[None]:
    """Damage shows as the error of whichever parser meets it: SQLite, YAML, zstd or struct.

    A damaged length shows as a lack of memory.
    """
    try:
        yield
    except WeldlineError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise WeldlineError(f"the bag is damaged, cut short or not from ROS: {cause}") from None


@cache
def _typestore(is_ros1: bool) -> Any:
    """The standard definitions. A bag's own are never used, as `rosbags` turns them into code."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.LATEST)
    if TRANSFORMS[0] not in store.types:
        definition = "geometry_msgs/TransformStamped[] transforms"
        store.register(get_types_from_msg(definition, TRANSFORMS[0]))
    return store


def _poses_in(message: Any, arrival: int) -> list[StampedPose]:
    if hasattr(message, "poses"):  # The frame of a path holds for all its poses.
        return [_pose(each, arrival, message.header.frame_id) for each in message.poses]
    parts: Sequence[Any] = getattr(message, "transforms", [message])
    return [_pose(each, arrival) for each in parts]


def _pose(message: Any, arrival: int, frame: str = "") -> StampedPose:
    if hasattr(message, "transform"):
        p, q = message.transform.translation, message.transform.rotation
    else:
        pose = getattr(message.pose, "pose", message.pose)
        p, q = pose.position, pose.orientation
    header = message.header
    return StampedPose(
        header.stamp.sec * 10**9 + header.stamp.nanosec,
        arrival,
        # To tf, /map and map are one frame.
        (frame or header.frame_id).lstrip("/"),
        getattr(message, "child_frame_id", "").lstrip("/"),
        (p.x, p.y, p.z, q.w, q.x, q.y, q.z),
    )
