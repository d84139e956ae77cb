"""One topic of a bag as a scene."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np

from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...evaluation.stamps import with_origin
from ...scene.objects import SceneObject
from ..exchange import Routine, Source, Survey
from ..tables import poses
from ..text import ask, shown
from . import frames
from .bag import PATH, TRANSFORMS, Bag, StampedPose, opened
from .frames import Links

_MOST_NOTES = 10
_QUESTION = "Which topic holds the motion?"


def read(source: Source) -> Scene:
    """Read the topic that the options name, or the only one that holds poses.

    A topic may be followed by `:FRAME`, for one frame of a tf topic, and by `@FRAME`, for the frame
    to give the poses in.
    """
    notes: list[str] = []
    with opened(source) as bag:
        topics = _topics(bag)
        if source.options.topic is None and len(topics) > 1:
            listed = ", ".join(f"{x} ({bag.types[x].rpartition('/')[2]})" for x in topics[:30])
            raise ask(f"{_QUESTION} The bag has {listed}.", "topic", topics[0])
        named, _, frame = (source.options.topic or topics[0]).partition("@")
        wanted, _, child = named.partition(":")
        topic = next((each for each in topics if each.strip("/") == wanted.strip("/")), None)
        if topic is None:
            raise WeldlineError(
                f"it has no poses in {shown(wanted)}; choose from {', '.join(topics[:30])}"
            )
        frame, child = frame.lstrip("/"), child.lstrip("/")
        if bag.types[topic] in TRANSFORMS:
            scene, origin = _read_tf(bag, topic, child, frame, notes)
        elif child:
            raise WeldlineError(f"only a tf topic has frames to choose from, and {topic} is none")
        else:
            scene, origin = _read_poses(bag, topic, frame, source, notes)
    source.notes.extend(notes[:_MOST_NOTES])
    if len(notes) > _MOST_NOTES:
        source.notes.append(f"There are {len(notes) - _MOST_NOTES:,} more such notes.")
    lead = scene.lead
    fps = poses.rate_of(lead.position.times) if lead and lead.position else scene.fps
    return with_origin(scene.changed(fps=fps), Decimal(origin).scaleb(-9))


def survey(source: Source) -> Survey:
    """The topics to choose from. One that tf can place in a wider frame is listed both ways."""
    choices = []
    with opened(source) as bag:
        for topic in (topics := _topics(bag)):
            choices.append(topic)
            if bag.types[topic] in TRANSFORMS or not _tf_topic(bag, topic):
                continue
            # A fault in one topic must not keep the others from being offered.
            with suppress(WeldlineError, StopIteration):
                frame = next(filter(None, bag.messages(topic)))[0].parent
                if (top := frames.root(_tree_for(bag, topic, 0, []), frame)) != frame:
                    choices.append(f"{topic}@{top}")
    chosen = source.options.topic or (topics[0] if len(topics) == 1 else None)
    return Survey(
        replace(source.options, topic=chosen),
        ("topic",) if len(choices) > 1 else (),
        topics=tuple(dict.fromkeys([*choices, *filter(None, [chosen])])),
        question="" if chosen else _QUESTION,
    )


def _topics(bag: Bag) -> list[str]:
    """Those that hold a motion, with tf last."""
    topics = [each for each in bag.types if not each.endswith("tf_static")]
    if not topics:
        found = ", ".join(map(shown, bag.all_topics[:10])) or "no topics"
        raise WeldlineError(f"it has no pose, odometry, path or tf messages; it has {found}")
    return sorted(topics, key=lambda each: bag.types[each] in TRANSFORMS)


def _tf_topic(bag: Bag, topic: str) -> str:
    """The tf topic of the namespace nearest to a topic's, or "" if the bag has none."""
    names = {x.removesuffix("_static") for x, kind in bag.types.items() if kind in TRANSFORMS}
    near = [each for each in names if topic.startswith(each.removesuffix("tf"))]
    return max(near, key=len, default="")


def _links(bag: Bag, topic: str, notes: list[str]) -> tuple[Links, Links]:
    """The moving and the static links that go with a tf topic."""
    moving = frames.links_in(bag.messages(topic)) if topic in bag.types else {}
    static: Links = {}
    for each in dict.fromkeys(["/tf_static", f"{topic}_static"]):
        if bag.types.get(each) in TRANSFORMS:
            static |= frames.links_in(bag.messages(each))
    for name, rows in list(moving.items()):
        # ROS 1 repeats fixed links on the same topic, often with no stamps or on another clock.
        if not frames.has_stamps(rows) and len({row.values for row in rows}) == 1:
            static[name] = moving.pop(name)
        else:
            moving[name] = frames.stamped(rows, notes)
    return moving, static


def _tree_for(bag: Bag, topic: str, origin: int, notes: list[str]) -> Scene:
    return frames.frame_tree(*_links(bag, _tf_topic(bag, topic), notes), origin, notes)


def _read_tf(bag: Bag, topic: str, child: str, frame: str, notes: list[str]) -> tuple[Scene, int]:
    """The whole tree with the robot first, or the one frame `child`. Also gives the first stamp."""
    moving, static = _links(bag, topic, notes)
    if not moving:
        raise WeldlineError(f"no frame moves in {topic}")
    origin = min(row.stamp for rows in moving.values() for row in rows)
    tree = frames.frame_tree(moving, static, origin, notes)
    if not (child or frame):
        robot = replace(_robot(tree), kind="cube")
        return tree.with_objects([robot, *(x for x in tree if x.name != robot.name)]), origin
    child = tree[child].name if child else _robot(tree).name
    frame = tree[frame].name if frame else frames.root(tree, child)
    links = [each for each in (*tree.ancestry(child), *tree.ancestry(frame)) if each.name in moving]
    # It takes the stamps of the nearest link that moves.
    stamps = sorted({row.stamp for row in moving[links[0].name]}) if links else [origin]
    rows = [StampedPose(each, each, child, "", (0, 0, 0, 1, 0, 0, 0)) for each in stamps]
    found = frames.in_frame(frames.poses_of(rows, origin, notes), rows, frame, tree)
    return _alone(replace(found, times=found.times - found.times[0]), child, True), stamps[0]


def _robot(tree: Scene) -> SceneObject:
    """The moving frame that carries `base_link`, or else the one that ranges the farthest."""
    for name in ("base_link", "base_footprint"):
        chain = tree.ancestry(name) if name in tree else []
        if carrier := next((each for each in chain if each.animated), None):
            return carrier
    return max(tree, key=lambda x: np.ptp(x.position.values, axis=0).sum() if x.position else -1)


def _read_poses(
    bag: Bag, topic: str, frame: str, source: Source, notes: list[str]
) -> tuple[Scene, int]:
    """A topic's poses in `frame`, or else in that of its first message, and its first stamp."""
    is_path, rows = bag.types[topic] == PATH, list[StampedPose]()
    for message in filter(None, bag.messages(topic)):
        if is_path:  # Each message is the whole path.
            rows.clear()
        rows += message
    if not rows:
        raise WeldlineError(f"every path in {topic} is empty")
    # A planner stamps its poses all alike, or each as it works it out.
    span = max(row.stamp for row in rows) - min(row.stamp for row in rows)
    planned = is_path and span < 10**5 * len(rows)
    if planned:
        fps, made = poses.input_fps(source.options), rows[0].stamp or rows[0].arrival
        notes.append(f"The path has no times, so it plays at {fps:g} poses a second.")
        rows = [row._replace(stamp=made + round(n * 1e9 / fps)) for n, row in enumerate(rows)]
    rows = frames.stamped(rows, notes)
    origin, frame = min(row.stamp for row in rows), frame or rows[0].parent
    found = frames.poses_of(rows, origin, notes)
    if any(row.parent not in (frame, "") for row in rows) or frame != rows[0].parent:
        found = frames.in_frame(found, rows, frame, _tree_for(bag, topic, origin, notes))
    if frame:
        notes.append(Routine(f"The poses are in the frame {shown(frame)}."))
    recording = source.options.is_recording(not planned or poses.is_dense(found.times, False))
    if recording:
        poses.remark_on(found, notes)
    name = rows[0].child or topic.strip("/") or source.object_name
    return _alone(found, name, recording), 0 if planned else origin


def _alone(found: poses.Poses, name: str, recording: bool) -> Scene:
    return Scene((found.as_object(name, recording, forward="+x", top="+z"),), up="+z")
