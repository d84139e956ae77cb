"""Bags, against SciPy's rotations for what tf would give."""

import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from weldline.model import WeldlineError, load, save

START, STILL = 1_714_741_164_177_519_307, (0, 0, 0, 1)
TIMES = np.arange(21) / 10


class Link:
    def __init__(self, parent, child, rate, seed):
        rng, self.times = np.random.default_rng(seed), np.arange(2 * rate + 1) / rate
        self.positions = rng.normal(size=(len(self.times), 3))
        self.rotations = Rotation.from_rotvec(rng.normal(0, 0.4, self.positions.shape))
        poses = zip(self.times, self.positions, self.rotations.as_quat(), strict=True)
        self.rows = [(START + round(t * 1e9), parent, child, p, q) for t, p, q in poses]

    def at(self, times):
        positions = np.column_stack([np.interp(times, self.times, x) for x in self.positions.T])
        return positions, Slerp(self.times, self.rotations)(times)


MAP, BASE = Link("/map", "odom", 3, 1), Link("odom", "base_link", 10, 2)
MOUNT = np.array([0.2, 0, 0.5]), Rotation.from_rotvec([0, 0.3, 1])
MESSAGES = [
    ("/tf_static", "tf", [(0, "base_link", "laser", MOUNT[0], MOUNT[1].as_quat())]),
    *(("/tf", "tf", [row]) for row in (*BASE.rows, *MAP.rows)),
    *(("/odom", "odometry", [row]) for row in BASE.rows),
]


def chained(outer, inner):
    return outer[0] + outer[1].apply(inner[0]), outer[1] * inner[1]


def assert_plays(scene, name, times, wanted):
    positions, quaternions = scene.pose(name, times)
    assert positions == pytest.approx(wanted[0], abs=1e-7)
    turns = Rotation.from_quat(quaternions, scalar_first=True) * wanted[1].inv()
    assert turns.magnitude().max() < 1e-7


@pytest.fixture(params=["a.bag", "folder", "db3", "mcap"])
def bag(request, robotics, tmp_path):
    path = robotics.write_bag(tmp_path / request.param, MESSAGES, mcap=request.param == "mcap")
    return next(path.glob(f"*.{request.param}"), path)


def test_poses_are_read_by_their_stamps_and_through_the_chain(bag):
    odometry = load(bag, topic="/odom")
    assert_plays(odometry, "base_link", TIMES, BASE.at(TIMES))
    assert (odometry.up, odometry.fps) == ("+z", 10)
    save(odometry, bag.parent / "out.euroc")
    assert (bag.parent / "out.euroc").read_text().split("\n")[1].startswith(f"{START},")
    in_map = chained(MAP.at(TIMES), BASE.at(TIMES))
    assert_plays(load(bag, topic="odom@map"), "base_link", TIMES, in_map)
    assert_plays(load(bag, topic="/tf:laser"), "laser", TIMES, chained(in_map, MOUNT))
    assert_plays(load(bag, topic="/tf:base_link@odom"), "base_link", TIMES, BASE.at(TIMES))
    tree, between = load(bag, topic="/tf"), np.linspace(0, 2, 37)
    assert tree.lead.name == "base_link"
    wanted = chained(chained(MAP.at(between), BASE.at(between)), MOUNT)
    assert_plays(tree, "laser", between, wanted)


def test_refusals_name_the_cause(bag, monkeypatch):
    for topic, cause in {
        None: r"/odom \(Odometry\), /tf \(TFMessage\). Say so with --topic",
        "/gps": "choose from /odom, /tf",
        "/odom@moon": "does not link the frames 'odom' and 'moon'",
        "/tf:tail": "no object 'tail'",
    }.items():
        with pytest.raises(WeldlineError, match=cause):
            load(bag, topic=topic)
    file = next(bag.glob("*.db3"), bag)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(WeldlineError, match="damaged, cut short"):
        load(bag, topic="/odom")
    monkeypatch.setitem(sys.modules, "rosbags", None)
    with pytest.raises(WeldlineError, match=r"pip install \"\.\[ros\]\""):
        load(bag)


def test_a_bag_may_be_larger_than_other_files(robotics, tmp_path, monkeypatch):
    bag = robotics.write_bag(tmp_path / "a.bag", robotics.drive())
    monkeypatch.setattr("weldline.model.storage.LARGEST_FILE", 100)
    assert load(bag).pose("base_link", 0.5)[0] == pytest.approx((0.5, 5, 0))


def test_the_last_path_is_read_with_or_without_times(robotics, tmp_path):
    planned = [(START, "map", "", (x, 0, 0), (0, 0, 0, 0)) for x in range(4)]
    plans = [("/plan", "path", rows) for rows in (planned[:2], planned)]
    bag = robotics.write_bag(tmp_path / "a.bag", [*plans, ("/trail", "path", BASE.rows)])
    plan = load(bag, topic="/plan", input_fps=2)["plan"]
    assert (plan.position.times.tolist(), plan.rotation) == ([0, 0.5, 1, 1.5], None)
    assert_plays(load(bag, topic="/trail"), "trail", TIMES, BASE.at(TIMES))


def test_unset_stamps_and_dropouts(robotics, tmp_path):
    rows = [(0, "map", "", (x, 0, 0), STILL) for x in (0, np.nan, 2)]
    bag = robotics.write_bag(tmp_path / "a.bag", [("/pose", "pose", [row]) for row in rows])
    assert load(bag)["pose"].position.times == pytest.approx([0, 0.02])


def test_a_frame_that_changes_its_parent_keeps_its_place(robotics, tmp_path):
    parents = ["map", "map", "hand"]
    cup = [(START + n * 10**9, name, "cup", (1, 0, 0), STILL) for n, name in enumerate(parents)]
    messages = [("/tf", "tf", [row]) for row in [(0, "map", "hand", (0, 0, 3), STILL), *cup]]
    scene = load(robotics.write_bag(tmp_path / "a.bag", messages))
    assert scene.pose("cup", [1, 2])[0].tolist() == [[1, 0, 0], [1, 0, 3]]


def test_bags_that_ros_recorded(samples):
    odometry = load(samples / "ros/nav2_turtlebot.mcap", topic="/odom")
    assert (len(odometry.lead.position), odometry.time_origin) == (2639, 928.8)
    # The robot's own localiser says where it is in the map.
    tree = load(samples / "ros/nav2_turtlebot.mcap", topic="/tf")
    located = load(samples / "ros/nav2_turtlebot.mcap", topic="/amcl_pose")
    track = located.lead.position
    times = track.times + located.time_origin - tree.time_origin
    assert np.median(np.abs(tree.pose("base_link", times)[0] - track.values).max(axis=1)) < 0.1
    assert len(load(samples / "ros/tf_example").lead.position) == 517
